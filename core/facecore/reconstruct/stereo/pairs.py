"""Choosing which views to match, from their cameras alone."""

from collections.abc import Sequence

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.geometry.normals import unit_vectors
from facecore.io.views import Camera

# Degrees between a pair's two lines of sight. A narrow pair gives poor depth; a wide one matches poorly.
NARROWEST, BEST, WIDEST = 2.0, 14.0, 47.0
APART_DEGREES = 10.0  # pairs that look from nearer together than this add little to each other
MOST_PAIRS, MOST_CANDIDATES = 16, 500


def choose_pairs(cameras: Sequence[Camera]) -> list[tuple[int, int]]:
    """Indices of a left and a right camera, for pairs that between them cover every side."""
    if len(cameras) < 2:
        raise FaceError(f"stereo needs two or more pictures, but has {len(cameras)}")
    step = -(-len(cameras) // MOST_CANDIDATES)
    centres, gazes = np.array([(camera.centre, camera.gaze) for camera in cameras[::step]]).swapaxes(0, 1)
    sights = unit_vectors(_focus(centres, gazes) - centres)
    first, second = np.triu_indices(len(centres), 1)
    angles, middles = _degrees(sights[first], sights[second]), unit_vectors(sights[first] + sights[second])
    # One camera behind the other cannot be rectified.
    sideways = np.abs(_degrees(unit_vectors(centres[second] - centres[first]), middles) - 90) < 45
    usable = sideways & (angles > NARROWEST) & (angles < WIDEST)
    usable = np.flatnonzero(usable & (_degrees(gazes[first], gazes[second]) < 1.5 * WIDEST))
    if not len(usable):
        raise FaceError(f"no two cameras stand side by side, {NARROWEST:g}° to {WIDEST:g}° apart")
    best_first = usable[np.argsort(np.abs(np.log(angles[usable] / BEST)).round(6), kind="stable")]
    apart = APART_DEGREES
    while len(chosen := _spread(best_first, middles, np.maximum(apart, angles / 2))) > MOST_PAIRS:
        apart *= 1.2
    pairs = sorted((int(first[pair]) * step, int(second[pair]) * step) for pair in chosen)
    return [(a, b) if _is_left_of(cameras[a], cameras[b]) else (b, a) for a, b in pairs]


def _is_left_of(camera: Camera, other: Camera) -> bool:
    return bool(camera.rotation[0] @ (other.centre - camera.centre) >= 0)


def _focus(centres: Array, gazes: Array) -> Array:
    """Where the cameras' gazes meet. Parallel ones are taken to look at what suits their widest pair."""
    middle, across = centres.mean(axis=0), np.eye(3) - gazes[:, :, None] * gazes[:, None]
    if np.linalg.eigvalsh(across.mean(axis=0))[0] > np.radians(NARROWEST) ** 2:
        meeting = middle + np.linalg.solve(
            across.sum(axis=0), np.einsum("nij,nj->i", across, centres - middle)
        )
        if np.median(np.sum((meeting - centres) * gazes, axis=1)) > 0:
            return np.asarray(meeting)
    width = 2 * np.linalg.norm(centres - middle, axis=1).max()
    return np.asarray(middle + unit_vectors(gazes.mean(axis=0)) * width / np.radians(BEST))


def _spread(candidates: Array, directions: Array, apart: Array) -> list[int]:
    """Each candidate in turn, unless its direction is near that of one already chosen."""
    chosen = []
    while len(candidates):
        chosen.append(int(candidates[0]))
        away = _degrees(directions[candidates], directions[candidates[0]])
        candidates = candidates[away > apart[candidates]]
    return chosen


def _degrees(first: Array, second: Array) -> Array:
    return np.asarray(np.degrees(np.arccos(np.sum(first * second, axis=-1).clip(-1, 1))))
