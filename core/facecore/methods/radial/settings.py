"""The plain settings of a run, and what they make of curves."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.features.radial.curves import cut
from facecore.features.radial.pairing import closest_share, curve_distances
from facecore.features.radial.quality import Thresholds, kept
from facecore.features.ranges import check_settings
from facecore.methods.radial.face import Face

RANGES = {"curves": (4, 360), "smoothing_mm": (0, 10), "share": (0.01, 1), "shortest_mm": (1, np.inf)}


@dataclass(frozen=True, eq=False)
class Fan:
    """The curves of one face, or of several along the first axis."""

    points: Array  # (..., curves, stations, 3)
    usable: Array  # (..., curves)

    @classmethod
    def stacked(cls, fans: list["Fan"]) -> "Fan":
        return cls(np.array([fan.points for fan in fans]), np.array([fan.usable for fan in fans]))

    def __getitem__(self, chosen: Array) -> "Fan":
        return Fan(self.points[chosen], self.usable[chosen])


@dataclass(frozen=True)
class RadialSettings(Thresholds):
    curves: int = 40
    smoothing_mm: float = 1.5  # the only setting that a description depends on
    elastic: bool = True  # whether a curve is re-parametrised to match its partner
    filtered: bool = True  # whether the quality filter applies
    share: float = 1.0  # of the pairs of curves that count, the best-matching first
    short_list: int = 0  # gallery scans that are ranked again after ICP; the gallery's size for all pairs
    mirror: bool = False  # whether the query's mirror image is compared too

    def __post_init__(self) -> None:
        check_settings(self, RadialSettings, RANGES)

    def views(self, query: Face) -> list[Face]:
        return [query, query.mirrored] if self.mirror else [query]

    def fan(self, face: Face) -> Fan:
        curves = cut(face.relief, self.curves)
        return Fan(curves.points.astype(np.float32), kept(curves, self) | (not self.filtered))

    def pair_distances(self, views: list[Fan], others: Fan) -> Array:
        """For each pair of curves, one view after another; NaN for the pairs that do not count."""
        found = [
            curve_distances(view.points, others.points, view.usable & others.usable, elastic=self.elastic)
            for view in views
        ]
        return closest_share(np.concatenate(found, axis=-1), self.share)
