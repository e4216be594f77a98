"""Least squares on the distances in the picture. Every step is linear in frames and in points."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from facecore.arrays import Array
from facecore.reconstruct.motion.scene import POSE, Y_DOWN, Scene, nearest_rotations, radius

# Gaussian priors, in radii of the face. They weigh as much as the noise does, so exact tracks stay exact.
MEAN_SPREAD, DEFORMATION_SPREAD, PERSPECTIVE_SPREAD = 1.0, 0.02, 0.1
EXACT = 1e-9  # noise, in radii, that only rounding explains
SETTLED = 1e-3  # a step that gains less than this share of the cost is the last


def misses(scene: Scene, tracks: Array) -> Array:
    """From each projected point to its track; zero where that is missing."""
    return np.asarray(np.nan_to_num(tracks - scene.projected()))


def freedom(tracks: Array, count: int) -> int:
    """How many more numbers the tracks hold than a scene of `count` bases does."""
    frames, points, _ = tracks.shape
    return int(np.isfinite(tracks).sum() - frames * (POSE + count - 1) - 3 * (points - 2) * count)


def noise_of(scene: Scene, tracks: Array) -> float:
    """The deviation of a tracked coordinate, in pixels."""
    return float(np.sqrt(np.sum(misses(scene, tracks) ** 2) / max(freedom(tracks, len(scene.bases)), 1)))


class FrameProblems:
    """The linearised problem of each frame's own unknowns, with the bases held."""

    def __init__(self, scene: Scene, slopes: Array, noise: float, damping: float = 1e-9) -> None:
        self._slopes = slopes.reshape(len(slopes), -1, slopes.shape[3])
        prior = noise**2 * (np.arange(slopes.shape[3]) >= POSE)
        normal = self._slopes.mT @ self._slopes
        self._inverse = np.linalg.inv(normal + np.eye(len(prior)) * (damping * (normal + 1) + prior))
        self._pull = -prior * np.pad(scene.weights[:, 1:], ((0, 0), (POSE, 0)))

    def steps(self, wanted: Array, *, pulled: bool = True) -> Array:
        """(frames, unknowns) that best move the points by `wanted`, and the weights towards zero."""
        gradient = wanted.reshape(len(wanted), 1, -1) @ self._slopes + pulled * self._pull[:, None]
        return np.asarray(gradient @ self._inverse)[:, 0]

    def left_over(self, wanted: Array, *, pulled: bool = True) -> Array:
        """What those steps do not achieve."""
        moves = self._slopes @ self.steps(wanted, pulled=pulled)[..., None]
        return np.asarray(wanted - moves.reshape(wanted.shape))


def locate(bases: Array, tracks: Array, perspective: float = 0, noise: float = 0, steps: int = 8) -> Scene:
    """The pose and weights of known bases in each of these frames."""
    seen = np.isfinite(tracks[..., :1])
    design = np.c_[bases[0], np.ones(tracks.shape[1])] * seen
    affine = np.linalg.pinv(design.mT @ design, hermitian=True) @ design.mT @ np.nan_to_num(tracks)
    rotations, scales = nearest_rotations((affine[:, :3] * Y_DOWN).mT)
    at_rest = np.eye(len(bases))[np.zeros(len(tracks), int)]
    scene = Scene(bases, at_rest, rotations, scales, affine[:, 3], perspective)
    for _ in range(steps):
        frames = FrameProblems(scene, scene.slopes()[0] * seen[..., None], noise)
        scene = scene.stepped(frames.steps(misses(scene, tracks)))
    return scene


def refine(scene: Scene, tracks: Array, steps: int, between_steps: Callable[[], None]) -> Scene:
    """Levenberg-Marquardt on everything at once."""
    size, damping = radius(tracks), 1e-3
    spreads = np.full(scene.bases.shape, DEFORMATION_SPREAD * size)
    spreads[0] = MEAN_SPREAD * size
    prior = np.r_[spreads.ravel(), PERSPECTIVE_SPREAD / size] ** -2

    def cost(scene: Scene, noise: float) -> float:
        unlikely = prior @ _shared(scene) ** 2 + np.sum(scene.weights[:, 1:] ** 2)
        return float(np.sum(misses(scene, tracks) ** 2) + noise**2 * unlikely)

    for _ in range(steps):
        between_steps()
        if (noise := noise_of(scene, tracks)) < EXACT * size:
            break
        trial = _step(scene, tracks, noise, noise**2 * prior, damping)
        gain = 1 - cost(trial, noise) / cost(scene, noise)
        scene, damping = (trial, max(damping / 5, 1e-9)) if gain > 0 else (scene, damping * 10)
        if 0 <= gain < SETTLED:
            break
    return scene


def _shared(scene: Scene) -> Array:
    return np.append(scene.bases, scene.perspective)


def _step(scene: Scene, tracks: Array, noise: float, prior: Array, damping: float) -> Scene:
    """The frames' unknowns are eliminated, and conjugate gradients solve for those that they share."""
    seen, count = np.isfinite(tracks), len(scene.bases)
    by_frame, by_place, by_perspective = scene.slopes()
    frames = FrameProblems(scene, by_frame * seen[..., None], noise, damping)
    by_place, by_perspective = by_place * seen[..., None], by_perspective * seen
    by_axis = np.ascontiguousarray(by_place.transpose(3, 2, 0, 1))  # long rows are several times faster

    def forward(step: Array) -> Array:
        places = scene.weights @ step[:-1].reshape(count, -1, 3).transpose(2, 0, 1)
        return np.asarray(np.einsum("aifp,afp->fpi", by_axis, places) + step[-1] * by_perspective)

    def backward(moves: Array) -> Array:
        places = np.einsum("aifp,ifp->afp", by_axis, np.ascontiguousarray(moves.transpose(2, 0, 1)))
        return np.append((scene.weights.T @ places).transpose(1, 2, 0), np.vdot(moves, by_perspective))

    # Each point's own block of the normal equations is the preconditioner.
    pairs = scene.weights[:, :, None] * scene.weights[:, None]
    blocks = np.tensordot(by_place.mT @ by_place, pairs, (0, 0)).transpose(0, 3, 1, 4, 2)
    blocks = blocks.reshape(-1, 3 * count, 3 * count)
    order = np.arange(len(prior) - 1).reshape(count, -1, 3).swapaxes(0, 1).reshape(len(blocks), -1)
    diagonal = np.full(len(prior), np.sum(by_perspective**2))
    diagonal[order] = np.diagonal(blocks, axis1=1, axis2=2)
    stiffness = prior + damping * diagonal
    inverses = np.linalg.inv(blocks + stiffness[order][..., None] * np.eye(3 * count))

    def preconditioned(gradient: Array) -> Array:
        step: Array = gradient / (diagonal + stiffness)
        step[order] = (inverses @ gradient[order][..., None])[..., 0]
        return step

    def normal(step: Array) -> Array:
        return np.asarray(backward(frames.left_over(forward(step), pulled=False)) + stiffness * step)

    wanted, shape = misses(scene, tracks), (len(prior), len(prior))
    step, _ = cg(
        LinearOperator(shape, normal, dtype=float),
        backward(frames.left_over(wanted)) - prior * _shared(scene),
        M=LinearOperator(shape, preconditioned, dtype=float),
        rtol=1e-2,
        maxiter=40,
    )
    return replace(
        scene.stepped(frames.steps(wanted - forward(step))),
        bases=scene.bases + step[:-1].reshape(scene.bases.shape),
        perspective=scene.perspective + step[-1],
    )
