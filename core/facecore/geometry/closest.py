"""Closest points by table look-up, for a surface that many poses are tried against."""

from typing import NamedTuple

import numpy as np

from facecore.arrays import Array, kernel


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
        nearest = np.full(shape, -1, np.int32)
        _claim(
            (points - corner) / cell - 0.5, reach / cell, nearest, np.full(shape, (reach / cell) ** 2, "f4")
        )
        return cls(nearest, corner, float(cell))

    def lookup(self, points: Array) -> Array:
        cells = np.clip((points - self.corner) / self.cell, 0, np.array(self.nearest.shape) - 1).astype(int)
        return np.asarray(self.nearest[*cells.T])


@kernel
def _claim(points: Array, reach: float, nearest: Array, best: Array) -> None:
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        for a in range(int(x - reach) + 1, int(x + reach) + 1):
            for b in range(int(y - reach) + 1, int(y + reach) + 1):
                flat = (a - x) ** 2 + (b - y) ** 2
                half = np.sqrt(max(reach**2 - flat, 0.0))
                for c in range(int(z - half) + 1, int(z + half) + 1):
                    squared = flat + (c - z) ** 2
                    closer = squared < best[a, b, c]
                    best[a, b, c], nearest[a, b, c] = (
                        min(squared, best[a, b, c]),
                        i if closer else nearest[a, b, c],
                    )
