"""Sorting points into cubes, in time and memory that follow the number of points."""

import numpy as np

from facecore.arrays import Array, inlined, kernel
from facecore.memo import lazy

_BITS = 21  # of a key, for each axis. Cubes 2**21 apart share a key, which only wild outliers meet.
_MASK = (1 << _BITS) - 1


class Voxels:
    """The occupied cubes of a grid, numbered in the order in which points first reach them."""

    def __init__(self, points: Array, size: float) -> None:
        self._table = np.full(1 << int(len(points) * 1.5 + 1).bit_length(), -1, np.int32)
        self.of_point, self._keys, sums, self.counts = _sort(points, 1 / size, self._table)
        self.means: Array = sums / self.counts[:, None]

    def weighted_means(self, values: Array, weights: Array) -> Array:
        """Each cube's mean of (points, k) values."""
        sums = np.column_stack([np.bincount(self.of_point, weights * column) for column in values.T])
        return np.asarray(sums / np.bincount(self.of_point, weights)[:, None])

    @lazy
    def neighbours(self) -> Array:
        """(cubes, 27): each cube and those that touch it, padded at the end with -1."""
        return _touching(self._keys, self._table)


@inlined
def _slot(key: int, keys: Array, table: Array) -> int:
    last = len(table) - 1
    slot = ((key ^ (key >> 29)) * 0x2545F4914F6CDD1D >> 32) & last
    while table[slot] >= 0 and keys[table[slot]] != key:
        slot = (slot + 1) & last
    return slot


@kernel
def _sort(points: Array, per_unit: float, table: Array) -> tuple[Array, Array, Array, Array]:
    of_point, keys = np.empty(len(points), np.int32), np.empty(len(points), np.int64)
    sums, counts = np.empty((len(points), 3)), np.empty(len(points))
    cubes = 0
    for i in range(len(points)):
        key = 0
        for axis in range(3):
            # Counted from the first point, so that shifting a scan changes nothing.
            index = int(np.floor((points[i, axis] - points[0, axis]) * per_unit + 0.4619))
            key = key << _BITS | (index + (_MASK >> 1)) & _MASK
        slot = _slot(key, keys, table)
        if table[slot] < 0:
            table[slot], keys[cubes] = cubes, key
            sums[cubes, 0] = sums[cubes, 1] = sums[cubes, 2] = counts[cubes] = 0
            cubes += 1
        cube = of_point[i] = table[slot]
        counts[cube] += 1
        for axis in range(3):
            sums[cube, axis] += points[i, axis]
    return of_point, keys[:cubes], sums[:cubes], counts[:cubes]


@kernel
def _touching(keys: Array, table: Array) -> Array:
    found, counts = np.full((len(keys), 27), -1, np.int32), np.ones(len(keys), np.int32)
    for cube in range(len(keys)):
        found[cube, 0] = cube
        for step in range(14, 27):  # half of the directions: each meeting is noted on both sides
            offset = (step // 9 - 1 << 2 * _BITS) + (step // 3 % 3 - 1 << _BITS) + step % 3 - 1
            other = table[_slot(keys[cube] + offset, keys, table)]
            if other >= 0:
                found[cube, counts[cube]], found[other, counts[other]] = other, cube
                counts[cube], counts[other] = counts[cube] + 1, counts[other] + 1
    return found
