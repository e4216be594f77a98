"""From tracks to an upright scene."""

from dataclasses import dataclass, replace

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.progress import Progress, unwatched
from facecore.reconstruct.motion.bases import best_scene
from facecore.reconstruct.motion.facing import check_turn, upright
from facecore.reconstruct.motion.refinement import locate, noise_of
from facecore.reconstruct.motion.repeats import without_blends, without_repeats
from facecore.reconstruct.motion.scene import Scene

FEWEST_FRAMES, FEWEST_POINTS = 3, 6
LEARNING_FRAMES = 200  # the bases come from this many at most, and are then located in all


@dataclass(frozen=True, eq=False)
class Motion:
    """Frames with too few points, and points in too few frames, are NaN throughout."""

    scene: Scene  # upright, in mm of an average face; deformations have weights of unit variance
    residuals: Array  # (frames,) mean pixels from the tracks to the projected shape
    noise: float  # pixels, on each axis


def recover_motion(tracks: Array, average: Array | None = None, progress: Progress = unwatched) -> Motion:
    """`tracks` are (frames, points, 2) pixels, NaN where missing. `average` is from `average_points`."""
    tracks = np.where(np.isfinite(tracks).all(axis=2, keepdims=True), tracks, np.nan)
    frames, points = _usable(tracks)
    learning = without_blends(without_repeats(tracks[np.ix_(frames, points)]))
    if len(learning) < FEWEST_FRAMES:
        raise FaceError(f"the head turns too little to give depth: {FEWEST_FRAMES} frames must differ")
    scene = best_scene(learning, progress)
    average = None if average is None else average[points]
    check_turn(scene, learning, average)
    noise = noise_of(scene, learning)
    scene = upright(_standardised(scene), average)
    bases = np.full((len(scene.bases), tracks.shape[1], 3), np.nan)
    bases[:, points] = scene.bases
    return follow(Motion(replace(scene, bases=bases), np.zeros(0), noise), tracks, progress)


def follow(motion: Motion, tracks: Array, progress: Progress = unwatched) -> Motion:
    """The same bases, with the pose and weights that they have in other frames."""
    points = np.isfinite(motion.scene.bases[0, :, 0])
    bases, perspective, tracks = motion.scene.bases[:, points], motion.scene.perspective, tracks[:, points]
    shapes = {"weights": (len(bases),), "rotations": (3, 3), "scales": (), "shifts": (2,)}
    found = {name: np.full((len(tracks), *shape), np.nan) for name, shape in shapes.items()}
    residuals, frames = np.full(len(tracks), np.nan), _with_enough_points(tracks)
    for start in range(0, len(frames), LEARNING_FRAMES):
        progress("Posing the frames", start, len(frames))
        some = frames[start : start + LEARNING_FRAMES]
        scene = locate(bases, tracks[some], perspective, motion.noise)
        residuals[some] = np.nanmean(np.linalg.norm(tracks[some] - scene.projected(), axis=2), axis=1)
        for name, values in found.items():
            values[some] = getattr(scene, name)
    scene = Scene(motion.scene.bases, **found, perspective=perspective)
    return replace(motion, scene=scene, residuals=residuals)


def _with_enough_points(tracks: Array) -> Array:
    frames = np.flatnonzero(np.isfinite(tracks[..., 0]).sum(axis=1) >= FEWEST_POINTS)
    spread = np.nanstd(tracks[frames], axis=1).min(axis=1)
    return np.asarray(frames[spread > 0])  # some trackers write zeros where they found no face


def _usable(tracks: Array) -> tuple[Array, Array]:
    """The frames to learn from, and the points that they show more than once."""
    frames = _with_enough_points(tracks)
    frames = frames[np.linspace(0, len(frames) - 1, min(len(frames), LEARNING_FRAMES)).astype(int)]
    points = np.flatnonzero(np.isfinite(tracks[frames, :, 0]).sum(axis=0) > 1)
    if len(points) >= FEWEST_POINTS:
        frames = frames[_with_enough_points(tracks[np.ix_(frames, points)])]
        if len(frames) >= FEWEST_FRAMES:
            return frames, points
    raise FaceError(f"depth needs {FEWEST_FRAMES} or more frames that share {FEWEST_POINTS} or more points")


def _standardised(scene: Scene) -> Scene:
    """The same shapes as their mean and principal deformations."""
    centre = scene.weights.mean(axis=0)
    left, strengths, right = np.linalg.svd((scene.weights - centre)[:, 1:], full_matrices=False)
    root = np.sqrt(len(left))
    mixing = np.vstack([centre, np.c_[np.zeros(len(right)), strengths[:, None] * right / root]])
    return replace(
        scene, bases=np.tensordot(mixing, scene.bases, 1), weights=np.c_[np.ones(len(left)), root * left]
    )
