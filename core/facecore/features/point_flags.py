"""Which salient points to keep, and why not the others. Nothing here looks at the surface again."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from facecore.arrays import Array
from facecore.features.ranges import check_settings
from facecore.features.salient import FIELDS, SalientPoints


class PointFlag(StrEnum):
    GOOD = "good"
    BORDER = "near a border"
    SPIKE = "on a spike"
    BARE = "too little surface"
    WEAK = "weak"


_REASONS = {
    PointFlag.GOOD: "strength {value:.2f}, and every test passed",
    PointFlag.BORDER: "{value:.1f} mm from a border; at least {limits.border_mm:g} mm is needed",
    PointFlag.SPIKE: "a spike of {value:.1f} mm; at most {limits.spike_mm:g} mm is allowed",
    PointFlag.BARE: "{value:.0%} of the daisy has surface under it; at least {limits.coverage:.0%} is needed",
    PointFlag.WEAK: "strength {value:.2f}; only the {limits.points} strongest of its field are kept",
}


@dataclass(frozen=True)
class PointThresholds:
    border_mm: float = 4.0  # the least distance to a border
    spike_mm: float = 2.5  # the most that the scan may stand off the smoothed surface
    coverage: float = 0.5  # the least share of the daisy that has surface under it
    points: int = 100  # the most that are kept of each field

    def __post_init__(self) -> None:
        check_settings(self, PointThresholds, {"coverage": (0, 1)})


@dataclass(frozen=True, eq=False)
class PointFlags:
    """A point that fails several tests gets the flag of the first."""

    flags: tuple[PointFlag, ...]
    values: Array  # (n,): what the failed test measured; the strength of a good point
    kept: Array  # (n,) bool
    thresholds: PointThresholds

    def reason(self, point: int) -> str:
        return _REASONS[self.flags[point]].format(value=self.values[point], limits=self.thresholds)


def flag_points(points: SalientPoints, thresholds: PointThresholds) -> PointFlags:
    failed = [
        points.border_distances < thresholds.border_mm,
        points.spike_heights > thresholds.spike_mm,
        points.coverages < thresholds.coverage,
    ]
    sound = ~np.any(failed, axis=0)
    ranks = np.select(
        [points.fields == f for f in FIELDS], [np.cumsum(sound & (points.fields == f)) for f in FIELDS]
    )
    codes = np.select([*failed, ranks > thresholds.points], range(1, len(PointFlag)))
    values = np.select(
        failed, [points.border_distances, points.spike_heights, points.coverages], points.strengths
    )
    return PointFlags(tuple(map(list(PointFlag).__getitem__, codes.tolist())), values, codes == 0, thresholds)
