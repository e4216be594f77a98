"""Where a set of annotated scans puts each point, and which points stray from that."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.landmarks import opposite
from facecore.model.shape import ShapeModel

STRAY_MM, STRAY_TIMES = 7.5, 2.0  # a stray is this far off, plus so many times the usual distance
FEW_SCANS_MM = 12.0  # or this far, where too few scans show what is usual
ANOTHER_POINT_MM = 25.0  # no reading of a standard point's definition puts it this far from the usual place
FEWEST_VOTES = 3


@dataclass(frozen=True)
class Consensus:
    """All places are on the model's mean face, so that the people's own differences are gone."""

    places: Mapping[str, Array]
    limits: Mapping[str, float]

    @classmethod
    def of(cls, scans: Sequence[Mapping[str, Array]], model: ShapeModel) -> "Consensus":
        """The model's own place stands in where the scans are too few, or mostly plainly wrong."""
        standard = dict(zip(model.landmark_names, model.landmark_anchors.at(model.mean)))
        places, limits = {}, {}
        for name, votes in _by_name(scans).items():
            if name in standard:
                votes = votes[np.linalg.norm(votes - standard[name], axis=1) < ANOTHER_POINT_MM]
            if name in standard and len(votes) < FEWEST_VOTES:
                places[name], limits[name] = standard[name], FEW_SCANS_MM
            else:
                places[name] = np.median(votes, axis=0)
                usual = np.median(np.linalg.norm(votes - places[name], axis=1))
                limits[name] = STRAY_MM + STRAY_TIMES * float(usual)
        return cls(places, limits)

    def strays(self, points: Mapping[str, Array]) -> dict[str, str]:
        """What is wrong with each suspect point of one scan."""
        flags = {}
        for name, point in points.items():
            away = {other: float(np.linalg.norm(point - place)) for other, place in self.places.items()}
            nearest = min(away, key=away.__getitem__)
            # Neighbours may be nearer than the limit: two points that have changed places still show.
            exchanged = nearest != name and nearest in points and self._nearest(points[nearest]) == name
            if exchanged and away[name] > self.limits[name] / 2:
                flags[name] = (
                    "left and right are swapped" if opposite(name, nearest) else f"swapped with {nearest}"
                )
            elif away[name] > self.limits[name] and away[nearest] < self.limits[nearest] / 2:
                flags[name] = f"it lies where {nearest} belongs"
            elif away[name] > self.limits[name]:
                flags[name] = f"misplaced: {away[name]:.0f} mm from where it is expected"
        return flags

    def _nearest(self, point: Array) -> str:
        return min(self.places, key=lambda name: np.linalg.norm(point - self.places[name]))


def mean_by_name(scans: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    return {name: votes.mean(axis=0) for name, votes in _by_name(scans).items()}


def _by_name(scans: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    votes = defaultdict(list)
    for points in scans:
        for name, point in points.items():
            votes[name].append(point)
    return {name: np.array(points) for name, points in votes.items()}
