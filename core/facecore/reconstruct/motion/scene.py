"""A deforming shape in front of a moving camera: equation 17."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from facecore.arrays import Array

Y_DOWN = np.array([1.0, -1.0])  # in a picture y runs down; in space it runs up, and z towards the camera
POSE = 6  # a frame's first unknowns: three turns, the log of its scale, two shifts


@dataclass(frozen=True, eq=False)
class Scene:
    """Frame f has the shape `weights[f] @ bases`, and sees it turned, scaled and shifted."""

    bases: Array  # (bases, points, 3): the mean shape, then the ways in which it deforms
    weights: Array  # (frames, bases); the first is 1
    rotations: Array  # (frames, 3, 3)
    scales: Array  # (frames,) pixels for each unit of the shape
    shifts: Array  # (frames, 2): where the shape's origin lies in the picture
    perspective: float = 0.0  # 1 / the focal length in pixels; 0 is weak perspective

    @property
    def shapes(self) -> Array:
        """(frames, points, 3), without the head's turning."""
        return np.tensordot(self.weights, self.bases, 1)

    @property
    def posed(self) -> Array:
        """The shapes as each frame's camera sees them."""
        return np.asarray(self.shapes @ self.rotations.mT)

    @property
    def angles(self) -> Array:
        """(frames, 3): yaw, pitch and roll in degrees, which are turns about y, then x, then z."""
        posed = np.isfinite(self.scales)
        angles = np.full((len(posed), 3), np.nan)
        angles[posed] = Rotation.from_matrix(self.rotations[posed]).as_euler("yxz", degrees=True)
        return angles

    def projected(self) -> Array:
        """(frames, points, 2), in pixels."""
        placed = self.posed * self.scales[:, None, None]
        flat = placed[..., :2] / (1 - self.perspective * placed[..., 2:])
        return np.asarray(flat * Y_DOWN + self.shifts[:, None])

    def slopes(self) -> tuple[Array, Array, Array]:
        """How each projected point moves with its frame's unknowns, its own place, and the perspective."""
        cameras = self.rotations * self.scales[:, None, None]
        placed = self.shapes @ cameras.mT
        nearness = 1 / (1 - self.perspective * placed[..., 2:])
        flat = placed[..., :2] * nearness * Y_DOWN
        lens = np.zeros((*flat.shape, 3))
        lens[..., 0, 0], lens[..., 1, 1] = nearness[..., 0], -nearness[..., 0]
        lens[..., 2] = self.perspective * flat * nearness
        by_place = (lens.reshape(len(lens), -1, 3) @ cameras).reshape(lens.shape)
        by_frame = [
            np.cross(placed[:, :, None], lens),
            (flat * nearness)[..., None],
            np.broadcast_to(np.eye(2), (*flat.shape, 2)),
            by_place @ self.bases[1:].transpose(1, 2, 0),
        ]
        return np.concatenate(by_frame, axis=3), by_place, flat * nearness * placed[..., 2:]

    def stepped(self, steps: Array) -> "Scene":
        """With (frames, unknowns) added to the frames' unknowns."""
        return replace(
            self,
            rotations=Rotation.from_rotvec(steps[:, :3]).as_matrix() @ self.rotations,
            scales=self.scales * np.exp(steps[:, 3].clip(-1, 1)),
            shifts=self.shifts + steps[:, 4:POSE],
            weights=np.c_[self.weights[:, 0], self.weights[:, 1:] + steps[:, POSE:]],
        )

    def in_frame(self, axes: Array, scale: float, origin: Array) -> "Scene":
        """The same scene with its shapes at `scale * axes @ (shape - origin)`. The axes may mirror.

        Moving the origin in depth changes the perspective slightly, so locate the frames again after it.
        """
        bases = self.bases.copy()
        bases[0] -= origin
        mirror = np.sign(np.linalg.det(axes))
        rotations = self.rotations @ axes.T * np.array([1, 1, mirror])[:, None]
        shifts = self.shifts + (self.rotations @ origin)[:, :2] * self.scales[:, None] * Y_DOWN
        return Scene(
            scale * bases @ axes.T,
            self.weights,
            rotations,
            self.scales / scale,
            shifts,
            self.perspective * mirror,
        )


def nearest_rotations(cameras: Array) -> tuple[Array, Array]:
    """The rotations and scales nearest to (frames, 2, 3) affine cameras."""
    left, strengths, right = np.linalg.svd(cameras, full_matrices=False)
    rows = left @ right
    return np.concatenate([rows, np.cross(rows[:, :1], rows[:, 1:])], axis=1), strengths.mean(axis=1)


def radius(points: Array) -> float:
    """The root mean square distance of (..., points, axes) from their centres. NaN is a missing point."""
    return float(np.sqrt(np.nanmean(np.nanvar(points, axis=-2).sum(axis=-1))))
