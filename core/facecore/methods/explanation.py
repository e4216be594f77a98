"""Why a method finds two faces as alike as it does, in a form that can be drawn.

Places are in the frame and unit of each scan's own file.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from facecore.arrays import Array


@dataclass(frozen=True, eq=False)
class MatchedPoints:
    on_query: Array  # (n, 3)
    on_other: Array  # (n, 3)
    agree: Array  # (n,): whether each pair agrees with one rigid alignment


@dataclass(frozen=True, eq=False)
class PairedCurves:
    on_query: Sequence[Array]  # each (points, 3)
    on_other: Sequence[Array]
    distances: Array  # in radians; NaN for a pair that was left out


@dataclass(frozen=True, eq=False)
class DistanceMap:
    points: Array  # (n, 3) on the query
    gaps: Array  # (n,): how far the other face lies, in mm; NaN where one of the two was not scanned


@dataclass(frozen=True, eq=False)
class Explanation:
    summary: str  # a sentence or two
    points: MatchedPoints | None = None
    curves: PairedCurves | None = None
    surface: DistanceMap | None = None
    coefficients: Array | None = None  # (2, k): the query's and the other's, in standard deviations
