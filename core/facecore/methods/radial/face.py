"""A described face, and laying it on another."""

from dataclasses import dataclass, field, replace

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.features.radial.preprocessing import Preprocessing
from facecore.geometry.closest import ClosestGrid
from facecore.geometry.icp import IcpSettings, Target, icp
from facecore.geometry.relief import Relief
from facecore.geometry.transforms import scaling
from facecore.memo import lazy
from facecore.pose.verdict import Pose

RIGID = IcpSettings(first_tolerance_mm=3, last_tolerance_mm=1, steps=15)
SCALING = replace(RIGID, scale=True)
TARGET_STRIDE, SOURCE_STRIDE, SPACING_MM = 2, 3, 2.5
FEWEST_PAIRS = 150  # on less overlap than this, ICP slides, and the poses are the better guide


@dataclass(frozen=True, eq=False)
class Face:
    relief: Relief
    size: float  # against an average adult's
    size_known: bool
    matrix: Array = field(default_factory=lambda: np.eye(4))  # from the upright frame to where it lies now

    @classmethod
    def of(cls, description: NamedArrays) -> "Face":
        relief = Relief(description["ranges"], description["filled"], description["roughness"])
        return cls(relief, float(description["size"]), bool(description["size_known"]))

    @classmethod
    def prepared(cls, preprocessing: Preprocessing, pose: Pose) -> "Face":
        return cls(preprocessing.face, pose.size, pose.size_known)

    def description(self) -> NamedArrays:
        layers = {name: getattr(self.relief, name) for name in ("ranges", "filled", "roughness")}
        return layers | {"size": np.array(self.size), "size_known": np.array(self.size_known)}

    @lazy
    def sizeless(self) -> "Face":
        """At the average size, which is how it meets a face of unknown size."""
        if not self.size_known:
            return self
        return replace(self._moved(scaling(1 / self.size)), size=1.0, size_known=False)

    @lazy
    def mirrored(self) -> "Face":
        return replace(self, relief=self.relief.mirrored(), matrix=np.diag([-1.0, 1, 1, 1]) @ self.matrix)

    def laid_on(self, other: "Face") -> "Face":
        """By ICP, starting with the nose tips together."""
        if self._target is None:
            return self
        # The other face is the one that ICP moves, so that one look-up grid serves a whole gallery.
        settings = RIGID if self.size_known and other.size_known else SCALING
        found = icp(other.relief.cloud(SOURCE_STRIDE), self._target, np.eye(4), settings)
        if np.sum(found.pairs.partners >= 0) < FEWEST_PAIRS:
            return self
        return self._moved(np.linalg.inv(found.pose))

    def _moved(self, matrix: Array) -> "Face":
        return replace(self, relief=self.relief.moved(matrix), matrix=matrix @ self.matrix)

    @lazy
    def _target(self) -> Target | None:
        cloud = self.relief.cloud(TARGET_STRIDE)
        if not len(cloud):
            return None
        return Target(cloud, np.ones(len(cloud)), ClosestGrid.around(cloud.points, 1.5, 7.0), SPACING_MM)
