"""The points within a radius of each of many places."""

from typing import NamedTuple

import numpy as np

from facecore.arrays import Array, kernel
from facecore.geometry.voxels import Voxels


class Neighbourhoods(NamedTuple):
    """Place i has the points `members[starts[i] : starts[i + 1]]`."""

    starts: Array
    members: Array

    @classmethod
    def within(cls, radius: float, places: Array, points: Array) -> "Neighbourhoods":
        cubes = Voxels(np.vstack([points, places]), radius)
        of_point, of_place = np.split(cubes.of_point, [len(points)])
        order = np.argsort(of_point, kind="stable").astype(np.int32)
        counts = np.bincount(of_point, minlength=len(cubes.means) + 1)  # the last is for the padding, -1
        most = counts[cubes.neighbours].sum(axis=1)[of_place].sum()
        found = cls(np.zeros(len(places) + 1, np.int64), np.empty(most + 1, np.int32))
        bounds = np.append(0, np.cumsum(counts))
        _collect(radius, np.array(places), of_place, cubes.neighbours, bounds, points[order], order, *found)
        return cls(found.starts, found.members[: found.starts[-1]])

    @property
    def owners(self) -> Array:
        """The place that each entry of `members` belongs to."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def of(self, place: int) -> Array:
        return self.members[self.starts[place] : self.starts[place + 1]]

    def of_each(self, places: Array) -> "Neighbourhoods":
        counts = np.diff(self.starts)[places]
        starts = np.append(0, np.cumsum(counts))
        entries = np.arange(starts[-1]) + np.repeat(self.starts[places] - starts[:-1], counts)
        return Neighbourhoods(starts, self.members[entries])


@kernel
def _collect(
    radius: float,
    places: Array,
    cube_of: Array,
    touching: Array,
    bounds: Array,
    points: Array,
    names: Array,
    starts: Array,
    members: Array,
) -> None:
    count = np.uint64(0)  # unsigned indices spare the test for a negative one
    for i in range(len(places)):
        x, y, z = places[i, 0], places[i, 1], places[i, 2]
        for cube in touching[cube_of[i]]:
            if cube < 0:
                break
            for j in range(np.uint64(bounds[cube]), np.uint64(bounds[cube + 1])):
                squared = (points[j, 0] - x) ** 2 + (points[j, 1] - y) ** 2 + (points[j, 2] - z) ** 2
                members[count] = names[j]  # kept only if the count moves on, which needs no branch
                count += np.uint64(squared < radius**2)
        starts[i + 1] = count
