"""Finding as many bases as the tracks support."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from facecore.arrays import Array
from facecore.io.progress import Progress
from facecore.reconstruct.motion.factorisation import factorise, filled
from facecore.reconstruct.motion.refinement import freedom, misses, noise_of, refine
from facecore.reconstruct.motion.scene import Scene, radius

MOST_BASES = 8
WORTH_A_BASIS = 2.5  # its gain for each unknown, in variances of the noise; on pure noise it gains under 2
DRIFT = 0.007  # in radii: a tracker's errors can be this large and still move together, like a basis
FINEST = 2e-5  # noise, in radii, that only rounding explains
TRIAL_STEPS, STEPS = 5, 40


def best_scene(tracks: Array, progress: Progress) -> Scene:
    report = partial(progress, "Finding the bases", 0, 0)
    scene = refine(factorise(filled(tracks), 1), tracks, STEPS, report)
    drift = 0 if _is_of_low_rank(tracks) else DRIFT * radius(tracks)
    while _has_room(scene, tracks):
        richer = _with_refined_basis(scene, tracks, report)
        if not _is_worth(richer, scene, tracks) or _may_be_drift(richer, scene, tracks, drift):
            break
        scene = refine(richer, tracks, STEPS, report)
    # Refining a weaker basis would bend the whole face to fit a tracker's drift. It may still be a blink.
    while _has_room(scene, tracks):
        if not _is_worth(richer := _with_missed_basis(scene, tracks), scene, tracks):
            break
        scene = richer
    return scene


def _is_of_low_rank(tracks: Array) -> bool:
    """Exactly, as no tracker's output is."""
    if np.isnan(tracks).any():
        return False
    stacked = np.vstack((tracks - tracks.mean(axis=1, keepdims=True)).mT)
    return bool(np.linalg.matrix_rank(stacked, rtol=FINEST) <= min(3 * MOST_BASES, min(stacked.shape) - 3))


def _unknowns_of_a_basis(tracks: Array) -> int:
    return len(tracks) + 3 * len(tracks[0])


def _has_room(scene: Scene, tracks: Array) -> bool:
    return (
        len(scene.bases) < MOST_BASES
        and noise_of(scene, tracks) > FINEST * radius(tracks)
        and freedom(tracks, len(scene.bases) + 1) > _unknowns_of_a_basis(tracks)
    )


def _is_worth(richer: Scene, scene: Scene, tracks: Array) -> bool:
    gain = np.sum(misses(scene, tracks) ** 2 - misses(richer, tracks) ** 2)
    return bool(gain > WORTH_A_BASIS * noise_of(richer, tracks) ** 2 * _unknowns_of_a_basis(tracks))


def _may_be_drift(richer: Scene, scene: Scene, tracks: Array, drift: float) -> bool:
    """Drift is weak, and comes as many patterns of like strength."""
    before, after = noise_of(scene, tracks) ** 2, noise_of(richer, tracks) ** 2
    weak = before - after < min(drift**2, before / 2)
    return weak and _is_worth(_with_missed_basis(richer, tracks), richer, tracks)


def _with_missed_basis(scene: Scene, tracks: Array) -> Scene:
    """The strongest pattern in what the scene misses, given no more depth than it must have."""
    lifted = np.einsum("fpia,fpi,f->fpa", scene.slopes()[1], misses(scene, tracks), scene.scales**-2)
    left, strengths, right = np.linalg.svd(lifted.reshape(len(tracks), -1), full_matrices=False)
    root = np.sqrt(len(tracks))
    bases = np.vstack([scene.bases, strengths[0] / root * right[0].reshape(1, -1, 3)])
    return replace(scene, bases=bases, weights=np.c_[scene.weights, root * left[:, 0]])


def _with_refined_basis(scene: Scene, tracks: Array, between_steps: Callable[[], None]) -> Scene:
    """The closed form is brittle under noise, so it competes with the scene and what that misses."""
    count, starts = len(scene.bases) + 1, [_with_missed_basis(scene, tracks)]
    if 3 * count < min(2 * len(tracks), tracks.shape[1]):
        starts.append(factorise(scene.projected() + misses(scene, tracks), count))
    trials = [refine(start, tracks, TRIAL_STEPS, between_steps) for start in starts]
    return min(trials, key=lambda trial: noise_of(trial, tracks))
