"""One Catmull-Clark step as a matrix."""

import numpy as np
from scipy import sparse

from facecore.arrays import Array


def _incidence(rows: Array, columns: int) -> sparse.csr_array:
    """A one in row i for each index that rows[i] lists."""
    owner = np.arange(len(rows)).repeat(rows.shape[1])
    return sparse.csr_array((np.ones(rows.size), (owner, rows.ravel())), (len(rows), columns))


def _scaled(factors: Array, matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(factors.astype(float)) @ matrix


def catmull_clark(quads: Array) -> tuple[sparse.csr_array, Array]:
    """The matrix from old vertices to new ones (the old come first), and the new triangles."""
    count = quads.max() + 1
    sides = np.sort(np.stack([quads, np.roll(quads, -1, axis=1)], axis=2).reshape(-1, 2), axis=1)
    edges, edge_of, uses = np.unique(sides, axis=0, return_inverse=True, return_counts=True)
    edge_of = edge_of.reshape(-1, 4)
    corners, ends, rims = _incidence(quads, count), _incidence(edges, count), _incidence(edge_of, len(edges))
    centres, midpoints = corners / 4, ends / 2

    inner = uses == 2
    on_edges = _scaled(np.where(inner, 0.5, 1), midpoints) + _scaled(inner / 4, rims.T @ centres)
    valence = ends.sum(axis=0)
    free = ~np.isin(np.arange(count), edges[~inner])
    around = corners.T @ centres + 2 * ends.T @ midpoints
    on_corners = _scaled(free / valence**2, around) + sparse.diags_array(1 - 3 * free / valence)

    after = edge_of + count
    before = np.roll(after, 1, axis=1)
    centre = np.broadcast_to(np.arange(len(quads))[:, None] + count + len(edges), quads.shape)
    # Every diagonal runs from a corner to a centre, so the triangles stay mirror-symmetric.
    triangles = np.stack([quads, after, centre, quads, centre, before], axis=2).reshape(-1, 3)
    return sparse.vstack([on_corners, on_edges, centres], format="csr"), triangles.astype(np.int32)
