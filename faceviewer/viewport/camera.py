"""Where the view looks from. The projection is parallel, so a pixel is the same length everywhere."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from facecore.arrays import Array
from facecore.landmarks import Position, position_of

FAR_MM = 5000.0
NEAREST_MM, WIDEST_MM = 8.0, 4000.0


@dataclass(frozen=True)
class Camera:
    focus: Position = (0, 10, -50)
    span: float = 270.0  # mm across the view's shorter side
    yaw: float = 0.0  # degrees towards the subject's left
    pitch: float = 0.0  # degrees upwards
    roll: float = 0.0

    @cached_property
    def axes(self) -> Array:
        """Rows: to the right of the screen, up it, and out of it."""
        return Rotation.from_euler("YXZ", [self.yaw, -self.pitch, self.roll], degrees=True).as_matrix().T

    def turned(self, yaw: float = 0, pitch: float = 0, roll: float = 0) -> "Camera":
        return replace(self, yaw=self.yaw + yaw, pitch=self.pitch + pitch, roll=self.roll + roll)

    def shifted(self, offset: Array) -> "Camera":
        return replace(self, focus=position_of(self.focus + offset))

    def zoomed(self, factor: float, about: Array | None = None) -> "Camera":
        """Closer by a factor, keeping one place still on the screen."""
        span = float(np.clip(self.span / factor, NEAREST_MM, WIDEST_MM))
        offset = np.zeros(3) if about is None else (about - self.focus) * (1 - span / self.span)
        return replace(self.shifted(offset), span=span)

    def facing(self, normal: Array) -> "Camera":
        """Looking straight at a surface with this normal."""
        yaw, pitch = np.degrees([np.arctan2(normal[0], normal[2]), np.arcsin(np.clip(normal[1], -1, 1))])
        return replace(self, yaw=float(yaw), pitch=float(pitch), roll=0)
