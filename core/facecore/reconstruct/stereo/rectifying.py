"""Turning two cameras so that they look the same way, and a point has the same row in both pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.arrays import Array
from facecore.geometry.normals import unit_vectors
from facecore.io.views import Camera, View

MARGINS = np.array([0.05, 0.05, 0.015])  # of the subject's size: across, down and in disparity
LEAST_DISPARITY = 1e-3  # nothing is sought beyond a thousand baselines
ZOOM = 1.5  # small pictures are enlarged this much at most, so that the matching windows blur less


@dataclass(frozen=True, eq=False)
class Rig:
    """Two cameras with the same axes, whose x runs from the left one to the right.

    A point's *sighting* is (x/z, y/z, baseline/z) from the left camera: its place and its disparity
    for a focal length of one.
    """

    left: Camera
    right: Camera
    rotation: Array  # from the world to these axes

    @classmethod
    def of(cls, left: Camera, right: Camera) -> "Rig":
        x = unit_vectors(right.centre - left.centre)
        y = unit_vectors(np.cross(left.gaze + right.gaze, x))
        return cls(left, right, np.array([x, y, np.cross(x, y)]))

    @property
    def baseline(self) -> float:
        return float(np.linalg.norm(self.right.centre - self.left.centre))

    def sightings(self, points: Array) -> Array:
        x, y, z = self.rotation @ (points - self.left.centre).T
        return np.column_stack([x / z, y / z, self.baseline / z])

    def points(self, sightings: Array) -> Array:
        x, y, disparity = sightings.T
        rays = np.column_stack([x, y, np.ones(len(x))]) @ self.rotation
        return np.asarray(self.left.centre + rays * (self.baseline / disparity)[:, None])


@dataclass(frozen=True, eq=False)
class Frame:
    """The part of a rig's sight that is matched. Column, row and disparity are (sighting − low) × focal."""

    rig: Rig
    low: Array
    high: Array
    focal: float

    @classmethod
    def whole(cls, rig: Rig, pixels: int) -> "Frame":
        """All of the left picture, at any depth that keeps its middle within the right one."""
        left, right = (rig.rotation @ camera.gaze for camera in (rig.left, rig.right))
        middle = np.array([*left[:2] / left[2], left[0] / left[2] - right[0] / right[2]])
        half = rig.left.half_field
        low = np.maximum(middle - half, [-np.inf, -np.inf, LEAST_DISPARITY])
        return cls(rig, low, np.maximum(middle + half, low + half), pixels / (2 * half))

    @classmethod
    def around(cls, rig: Rig, subject: Array, most_pixels: int) -> "Frame":
        """Just these points, as finely as the pictures and `most_pixels` allow."""
        whole = cls.whole(rig, 1)
        seen = rig.sightings(subject).clip(whole.low, whole.high)
        size = max(np.ptp(seen[:, :2], axis=0).max(), rig.left.half_field / 20)
        low = np.maximum(seen.min(axis=0) - MARGINS * size, whole.low)
        high = seen.max(axis=0) + MARGINS * size
        finest = np.sqrt(most_pixels / np.prod((high - low)[:2]))
        return cls(rig, low, high, float(min(ZOOM * rig.left.focal, ZOOM * rig.right.focal, finest)))

    @property
    def size(self) -> tuple[int, int]:
        width, height, _ = np.ceil((self.high - self.low) * self.focal).clip(16)
        return int(width), int(height)

    @property
    def disparities(self) -> int:
        """How many are tried; OpenCV wants a multiple of 16."""
        return 16 * int(np.ceil((self.high[2] - self.low[2]) * self.focal / 16))

    def rectify(self, left: View, right: View) -> tuple[Array, Array]:
        """Both pictures without distortion, as RGBA that is clear beyond their edges.

        They begin `disparities` columns before the frame, where the first column's matches may lie.
        """
        return self._turned(left, self.low[0]), self._turned(right, self.low[0] - self.low[2])

    def _turned(self, view: View, first_x: float) -> Array:
        focal, (width, height) = self.focal, self.size
        view = view.reduced(1.2 * focal / view.camera.focal)  # or fine detail would alias
        camera, shift = view.camera, (self.disparities - focal * first_x, -focal * self.low[1])
        maps = cv2.initUndistortRectifyMap(
            camera.matrix,
            camera.distortion,
            self.rig.rotation @ camera.rotation.T,
            np.array([[focal, 0, shift[0]], [0, focal, shift[1]], [0, 0, 1]]),
            (self.disparities + width, height),
            cv2.CV_32FC1,
        )
        pixels = cv2.cvtColor(view.pixels, cv2.COLOR_RGB2RGBA)
        pixels[[0, -1], :, 3] = pixels[:, [0, -1], 3] = 0  # the rim is smeared outwards, and makes no edge
        return cv2.remap(pixels, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
