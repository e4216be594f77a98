"""The surface through a range scanner's grid of points."""

import numpy as np

from facecore.arrays import Array
from facecore.io.surface import NO_TRIANGLES

JUMP = 5  # a triangle this many times as long as the usual one bridges a gap in depth


def numbered(valid: Array) -> Array:
    """Each cell's place among the valid ones, or -1."""
    return np.where(valid, np.cumsum(valid, dtype=np.int32).reshape(valid.shape) - 1, -1)


def grid_triangles(cells: Array, vertices: Array) -> Array:
    """Neighbours joined, and wound to face a scanner at +z. A cell holds its vertex's number, or -1."""
    a, b, c, d = cells[:-1, :-1], cells[1:, :-1], cells[1:, 1:], cells[:-1, 1:]
    squares = np.stack([a, b, c, d], axis=-1).reshape(-1, 4)
    # Cut along the other diagonal where this one lacks an end, so that three corners still give a triangle.
    turned = (squares[:, ::2] < 0).any(axis=1)
    squares[turned] = np.roll(squares[turned], 1, axis=1)
    triangles = squares[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    triangles = triangles[(triangles >= 0).all(axis=1)]
    first, second = (vertices[triangles[:, corner]] - vertices[triangles[:, 0]] for corner in (1, 2))
    longest = np.max([np.linalg.norm(side, axis=1) for side in (first, second, second - first)], axis=0)
    if not np.isfinite(longest).any():
        return NO_TRIANGLES
    kept = longest <= JUMP * np.nanmedian(longest)
    facing = (first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0])[kept].sum()
    wound: Array = triangles[kept] if facing >= 0 else triangles[kept, ::-1]
    return wound
