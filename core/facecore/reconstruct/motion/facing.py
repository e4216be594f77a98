"""What the tracks leave open, settled by their being a face: which way depth runs, the axes and the size."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.geometry.transforms import procrustes, rotation_of, scale_of
from facecore.model.shape import ShapeModel
from facecore.reconstruct.motion.refinement import locate
from facecore.reconstruct.motion.scene import Scene, radius

RADIUS_MM = 60.0  # of points spread over a whole face
USUAL_DEPTH = 0.25  # of points on a face, in radii
# Talking can pass for a turn of 25°, unless the average face is there to tell them apart.
LEAST_TURN, LEAST_TURN_UNNAMED = 20, 28
MIRROR = np.diag([1.0, 1.0, -1.0])


def average_points(model: ShapeModel, names: Sequence[str]) -> Array | None:
    """Where these points lie on the model's mean face, if it knows them all."""
    return model.anchors(names).on(model.mean) if set(names) <= set(model.landmark_names) else None


def upright(scene: Scene, average: Array | None) -> Scene:
    """In the frame and at the size of the average face's points or, without them, facing the mean view."""
    mean_view = Rotation.from_matrix(scene.rotations).mean().as_matrix()
    scene = scene.in_frame(mean_view, RADIUS_MM / radius(scene.bases[0]), scene.bases[0].mean(axis=0))
    if _is_hollow(scene.bases[0], average):
        scene = scene.in_frame(MIRROR, 1.0, np.zeros(3))
    if average is None:
        return scene
    fit = procrustes(scene.bases[0], average, scale=True)
    return scene.in_frame(rotation_of(fit), scale_of(fit), np.linalg.inv(fit)[:3, 3])


def check_turn(scene: Scene, tracks: Array, average: Array | None) -> None:
    """The head must turn far enough to give depth."""
    # A flat shape can seem to turn far while its picture hardly changes.
    spreads = np.linalg.svd(scene.bases[0] - scene.bases[0].mean(axis=0), compute_uv=False)
    turn = _widest_angle(scene) * min(1, spreads[2] / np.linalg.norm(spreads) / USUAL_DEPTH)
    least = LEAST_TURN_UNNAMED
    if average is not None:
        witness = locate((average - average.mean(axis=0))[None], tracks)
        turn, least = min(_widest_angle(scene), _widest_angle(witness)), LEAST_TURN
    if not turn >= least:
        raise FaceError(
            f"the head turns too little to give depth: at most about {turn:.0f}° between the frames that "
            f"have points, and {least}° are needed"
        )


def _widest_angle(scene: Scene) -> float:
    """Between two views of the head. Roll gives no depth, and does not count."""
    sights = scene.rotations[:, 2]
    return float(np.degrees(np.arccos(np.clip(sights @ sights.T, -1, 1).min())))


def _is_hollow(points: Array, average: Array | None) -> bool:
    """Of centred points: they mirror the average face, or their middle is further away than their rim."""
    if average is not None:
        return bool(np.linalg.det(points.T @ average) < 0)
    axes = np.linalg.svd(points, full_matrices=False)[2]
    outwards = axes[2] * np.sign(axes[2, 2])
    from_middle = np.sum((points @ axes[:2].T) ** 2, axis=1)
    return bool(from_middle @ points @ outwards > 0)
