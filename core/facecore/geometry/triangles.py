"""Making and renumbering the triangles of meshes."""

import numpy as np

from facecore.arrays import Array
from facecore.scan import Scan


def renumbered(triangles: Array) -> tuple[Array, Array]:
    """The vertices that some triangles use, and those triangles as a mesh of these alone has them."""
    used, corners = np.unique(triangles, return_inverse=True)
    return used, corners.reshape(-1, 3).astype(np.int32)


def grid_triangles(present: Array) -> Array:
    """Two for each square of a grid, but for those that lack a corner. Cells are numbered row by row."""
    index = np.arange(present.size).reshape(present.shape)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    triangles = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)
    return np.asarray(triangles[present.ravel()[triangles].all(axis=1)])


def grid_mesh(points: Array) -> Scan | None:
    """Triangles between the finite ones of (rows, columns, 3) points; None if there are no triangles."""
    present = np.isfinite(points[..., 0])
    triangles = (np.cumsum(present) - 1)[grid_triangles(present)]
    return Scan(points[present], triangles) if len(triangles) else None
