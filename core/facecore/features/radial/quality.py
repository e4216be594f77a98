"""The quality filter: which curves are kept, and why not the others."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from facecore.arrays import Array
from facecore.features.radial.curves import Curves


class Flag(StrEnum):
    GOOD = "good"
    BROKEN = "broken"
    SHORT = "too short"
    NOISY = "noisy"
    FILLED = "across a filled hole"


@dataclass(frozen=True)
class Thresholds:
    longest_gap_mm: float = 15.0
    shortest_mm: float = 35.0
    roughest_mm: float = 0.8
    most_filled_mm: float = 20.0


@dataclass(frozen=True)
class Quality:
    flag: Flag
    kept: bool  # a curve across a filled hole is kept, unless too much of it is made up
    value_mm: float  # the measurement behind the flag; for a good curve, its length
    limit_mm: float
    reason: str


_REASONS = {
    Flag.BROKEN: "it has a gap of {value:.1f} mm, and {limit:g} mm are allowed",
    Flag.SHORT: "it is {value:.1f} mm long, and {limit:g} mm are needed",
    Flag.NOISY: "smoothing moved it by {value:.2f} mm, and {limit:g} mm are allowed",
    Flag.FILLED: "{value:.1f} mm of it lie on filled holes, and {limit:g} mm are allowed",
    Flag.GOOD: "it is {value:.1f} mm long and smooth, and its widest gap is {gap:.1f} mm",
}


def kept(curves: Curves, limits: Thresholds) -> Array:
    """Whether each curve passes."""
    return np.asarray(~np.any([failed for _, _, failed in _tests(curves, limits).values()], axis=0))


def qualities(curves: Curves, limits: Thresholds) -> tuple[Quality, ...]:
    """The first test that a curve fails gives its flag."""
    tests = _tests(curves, limits)

    def quality(index: int) -> Quality:
        failures = [flag for flag, (_, _, failed) in tests.items() if failed[index]]
        flag = [*failures, Flag.FILLED if curves.filled_mm[index] else Flag.GOOD][0]
        values, limit, _ = tests.get(flag, tests[Flag.SHORT])
        reason = _REASONS[flag].format(value=values[index], limit=limit, gap=curves.gap_mm[index])
        return Quality(flag, not failures, float(values[index]), limit, reason)

    return tuple(map(quality, range(len(curves))))


def _tests(curves: Curves, limits: Thresholds) -> dict[Flag, tuple[Array, float, Array]]:
    """The measurements, their limit, and which of them fail."""

    def at_most(values: Array, limit: float) -> tuple[Array, float, Array]:
        return values, limit, values > limit

    return {
        Flag.BROKEN: at_most(curves.gap_mm, limits.longest_gap_mm),
        Flag.SHORT: (curves.length_mm, limits.shortest_mm, curves.length_mm < limits.shortest_mm),
        Flag.NOISY: at_most(curves.roughness_mm, limits.roughest_mm),
        Flag.FILLED: at_most(curves.filled_mm, limits.most_filled_mm),
    }
