"""Closest points by table look-up, for a surface that many poses are tried against."""

from typing import NamedTuple

import numpy as np

from facecore.arrays import Array, kernel

_STEPS = 2**16  # in a squared cell


class ClosestGrid(NamedTuple):
    """For the centre of each cell, the index of the nearest point, or -1 where none is in reach."""

    nearest: Array
    corner: Array
    cell: float

    @classmethod
    def around(cls, points: Array, cell: float, reach: float) -> "ClosestGrid":
        columns = np.ascontiguousarray(points.T)  # extremes down the rows of an (n, 3) array are slow
        corner = columns.min(axis=1) - reach - cell
        shape = np.ceil((columns.max(axis=1) + reach + cell - corner) / cell).astype(int)
        claims = np.full(shape, int((reach / cell) ** 2 * _STEPS) << 32 | 0xFFFFFFFF)  # whose index reads -1
        _claim((points - corner) / cell - 0.5, reach / cell, claims)
        return cls(claims.astype(np.int32), corner, float(cell))

    def lookup(self, points: Array) -> Array:
        return _looked_up(np.array(points, float, order="C"), *self)


@kernel
def _looked_up(points: Array, nearest: Array, corner: Array, cell: float) -> Array:
    found = np.full(len(points), -1, np.int32)
    for i in range(len(points)):
        a, b, c = (
            (points[i, 0] - corner[0]) / cell,
            (points[i, 1] - corner[1]) / cell,
            (points[i, 2] - corner[2]) / cell,
        )
        if 0 <= a < nearest.shape[0] and 0 <= b < nearest.shape[1] and 0 <= c < nearest.shape[2]:
            found[i] = nearest[int(a), int(b), int(c)]
    return found


@kernel
def _claim(points: Array, reach: float, claims: Array) -> None:
    """A claim holds the squared distance above the point's index, so the smallest is the nearest point's."""
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        for a in range(int(x - reach) + 1, int(x + reach) + 1):
            for b in range(int(y - reach) + 1, int(y + reach) + 1):
                flat = (a - x) ** 2 + (b - y) ** 2
                if flat < reach**2:
                    for c in range(int(z - reach) + 1, int(z + reach) + 1):
                        cell = np.uint64(a), np.uint64(b), np.uint64(c)
                        claims[cell] = min(claims[cell], int((flat + (c - z) ** 2) * _STEPS) << 32 | i)
