"""The product's one ICP: to planes or to points, robust or trimmed, with or without scale."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.geometry import icp_steps
from facecore.geometry.closest import ClosestGrid
from facecore.geometry.cloud import Cloud, thin
from facecore.geometry.icp_steps import Pairs, Rules, TargetArrays
from facecore.geometry.orientation import one_sided
from facecore.memo import lazy
from facecore.scan import Scan

TIGHTENING = 0.8  # of the tolerance, at each step
PAIR_SPACING_MM, PAIR_POINTS = 3.3, 4000
MOST_CELLS = 30_000_000


class Fate(IntEnum):
    """What became of a source point in one step."""

    USED = icp_steps.USED
    TOO_FAR = icp_steps.TOO_FAR
    BORDER = icp_steps.BORDER
    TURNED_AWAY = icp_steps.TURNED_AWAY
    OUTLIER = icp_steps.OUTLIER


@dataclass(frozen=True)
class IcpSettings:
    metric: Literal["plane", "point"] = "plane"
    weighting: Literal["robust", "trimmed"] = "robust"
    first_tolerance_mm: float = 3.5  # robust: the error at which a pair keeps a quarter of its weight
    last_tolerance_mm: float = 1.8
    kept_share: float = 0.8  # trimmed: of the pairs, the closest first
    reject_borders: bool = True
    widest_angle: float = 60.0  # degrees between the normals of a pair
    scale: bool = False
    steps: int = 40

    @lazy
    def tolerances(self) -> Array:
        tightened = self.first_tolerance_mm * TIGHTENING ** np.arange(self.steps + 1)
        return np.asarray(np.maximum(tightened * (self.weighting == "robust"), self.last_tolerance_mm))

    @lazy
    def rules(self) -> Rules:
        kept, cosine = self.kept_share * (self.weighting == "trimmed"), np.cos(np.radians(self.widest_angle))
        return Rules(self.metric == "plane", float(kept), self.reject_borders, float(cosine), 6 + self.scale)


@dataclass(frozen=True, eq=False)
class Target:
    """A surface that points are drawn to."""

    cloud: Cloud
    weights: Array  # (n,): how much each point is trusted
    grid: ClosestGrid
    spacing: float  # a source point farther than this to the side of its partner lies past a border

    @classmethod
    def of(cls, cloud: Cloud, spacing: float, reach_mm: float = 7.0) -> "Target":
        if not len(cloud):
            raise FaceError("the target has too little surface for ICP")
        volume = np.prod(np.ptp(cloud.points.T.copy(), axis=1) + 2 * reach_mm)
        cell = max(0.9 * spacing, np.cbrt(volume / MOST_CELLS))
        return cls(
            cloud,
            np.ones(len(cloud)),
            ClosestGrid.around(cloud.points, cell, max(reach_mm, cell)),
            max(spacing, cell),
        )

    @lazy
    def arrays(self) -> TargetArrays:
        cloud = self.cloud
        borders = np.zeros(len(cloud), bool) if cloud.borders is None else cloud.borders
        return cloud.points, cloud.normals, self.weights, borders, float(self.spacing), *self.grid


@dataclass(frozen=True, eq=False)
class Registration:
    source: Cloud
    target: Target
    settings: IcpSettings
    trace: Array  # (steps + 1, 4, 4) from source to target: the start first, the answer last
    converged: bool
    pairs: Pairs  # at the answer

    @property
    def pose(self) -> Array:
        return np.asarray(self.trace[-1])

    def pairs_at(self, step: int) -> Pairs:
        """Exactly the pairs that a step used, worked out again."""
        return self._pairs(self.source, self.settings.tolerances[step], self.trace[step])

    def pairs_for(self, points: Cloud, pose: Array) -> Pairs:
        """Those that other points, or another pose, would have at the end."""
        return self._pairs(points, self.settings.last_tolerance_mm, pose)

    def _pairs(self, source: Cloud, tolerance: float, pose: Array) -> Pairs:
        pairs, target = Pairs.blank(len(source)), self.target.arrays
        icp_steps.pair_up(
            source.points, source.normals, target, self.settings.rules, float(tolerance), pose, pairs
        )
        return pairs

    def progress(self) -> tuple[Array, Array]:
        """For each step: the used pairs' root-mean-square error in mm, and the overlap.

        That is the share of the source that lies on the target, to within the last tolerance.
        """
        errors, overlaps = [], []
        for pairs in map(self.pairs_at, range(len(self.trace))):
            used = pairs.errors[pairs.fates == Fate.USED.value]
            close = (pairs.partners >= 0) & (np.abs(pairs.gaps) < self.settings.last_tolerance_mm)
            errors.append(np.sqrt(np.mean(used**2)) if len(used) else np.nan)
            overlaps.append(close.sum() / max(len(close), 1))
        return np.array(errors), np.array(overlaps)


def icp(source: Cloud, target: Target, start: Array, settings: IcpSettings) -> Registration:
    """It stops once the tolerance is at its last value and the pose no longer moves."""
    trace, pairs = np.empty((settings.steps + 1, 4, 4)), Pairs.blank(len(source))
    trace[0] = start
    steps, converged = icp_steps.iterate(
        source.points, source.normals, target.arrays, settings.rules, settings.tolerances, trace, pairs
    )
    return Registration(source, target, settings, trace[: steps + 1], converged, pairs)


def register(
    source: Scan, target: Scan, start: Array, settings: IcpSettings | None = None, *, signed: bool = False
) -> Registration:
    """ICP of one scan onto another, both in mm, from a start that is within about 7 mm.

    Gaps are positive outside the target only if `signed`, which takes longer.
    """
    with ThreadPoolExecutor(1) as beside:
        moving = beside.submit(lambda: thin(source, PAIR_SPACING_MM, outward=False).at_most(PAIR_POINTS))
        cloud = thin(target, PAIR_SPACING_MM, outward=signed)
        fixed = Target.of(one_sided(cloud) if signed else cloud, PAIR_SPACING_MM)
    return icp(moving.result(), fixed, start, settings or IcpSettings())
