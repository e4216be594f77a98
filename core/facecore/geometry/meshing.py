"""A mesh through oriented points: the zero set of their blended tangent planes, by surface nets."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from facecore.arrays import Array, kernel
from facecore.errors import FaceError
from facecore.geometry.cloud import Cloud
from facecore.scan import Scan

REACH = 3  # in cells: how far a point speaks for the surface, and so half of the widest hole that closes
MOST_NODES = 40_000_000  # a larger grid gets larger cells
SMALLEST_PIECE = 0.02  # of the largest


def mesh_through(cloud: Cloud, weights: Array, colours: Array, cell: float) -> Scan:
    """Its edges are about `cell` long, it is wound to face as the normals do, and it has no crumbs."""
    low, extent = cloud.points.min(axis=0), np.ptp(cloud.points, axis=0)
    while np.prod(shape := (extent / cell).astype(np.int64) + 2 * REACH + 4, dtype=float) > MOST_NODES:
        cell *= 1.1
    origin, strides = low - (REACH + 1) * cell, np.array([shape[1] * shape[2], shape[2], 1])
    row_of = np.zeros(shape.prod(), np.int32)  # 0 for a node that no point reaches
    nodes, sums = _blend((cloud.points - origin) / cell, cloud.normals, weights, colours, strides, row_of)
    with np.errstate(invalid="ignore"):
        heights, tints = sums[:, 1] / sums[:, 0], sums[:, 2:] / sums[:, :1]

    crossings, quads = [], []
    for axis in range(3):
        ahead = row_of[nodes + strides[axis]]
        rows = np.flatnonzero(((heights < 0) != (heights[ahead] < 0)) & (ahead > 0))
        places = np.column_stack(np.unravel_index(nodes[rows], shape)).astype(float)
        places[:, axis] += heights[rows] / (heights[rows] - heights[ahead[rows]])
        crossings.append(np.hstack([places, tints[rows]]))
        # The four cells around an edge that the surface crosses make a quad.
        first, second = strides[(axis + 1) % 3], strides[(axis + 2) % 3]
        around = nodes[rows, None] - np.array([0, first, first + second, second])
        quads.append(np.where(heights[rows, None] < 0, around, around[:, ::-1]))
    vertices, corners = _net(np.vstack(crossings), np.vstack(quads))
    triangles = corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return _large_pieces(Scan(origin + cell * vertices[:, :3], triangles, vertices[:, 3:].round()))


def _net(crossings: Array, quads: Array) -> tuple[Array, Array]:
    """One vertex in each cell, at the mean of the crossings on its edges."""
    if not len(quads):
        raise FaceError("the points make no surface")
    _, corners, counts = np.unique(quads.ravel(), return_inverse=True, return_counts=True)
    sums = np.column_stack([np.bincount(corners, column.repeat(4)) for column in crossings.T])
    return sums / counts[:, None], corners.reshape(-1, 4)


def pieces_of(count: int, starts: Array, ends: Array) -> Array:
    """The number of the connected piece of each of `count` things, given the links between them."""
    links = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    return connected_components(links, directed=False)[1]


def _large_pieces(mesh: Scan) -> Scan:
    pieces = pieces_of(len(mesh.vertices), mesh.triangles[:, :2].ravel(), mesh.triangles[:, 1:].ravel())
    sizes = np.bincount(pieces)
    kept = sizes[pieces] >= SMALLEST_PIECE * sizes.max()
    triangles = (np.cumsum(kept) - 1)[mesh.triangles[kept[mesh.triangles[:, 0]]]]
    return Scan(mesh.vertices[kept], triangles, None if mesh.colours is None else mesh.colours[kept])


@kernel
def _blend(
    points: Array, normals: Array, weights: Array, colours: Array, strides: Array, row_of: Array
) -> tuple[Array, Array]:
    """The nodes near the points, with their sums of weight, of height above the planes, and of colour."""
    most = min(len(row_of), len(points) * (2 * REACH) ** 3) + 1
    nodes, sums, rows = np.empty(most, np.int32), np.empty((most, 5), np.float32), 1
    nodes[0], sums[0] = 0, 0
    for p in range(len(points)):
        px, py, pz = points[p, 0], points[p, 1], points[p, 2]
        u, v, w = normals[p, 0], normals[p, 1], normals[p, 2]
        for i in range(int(px) - REACH + 1, int(px) + REACH + 1):
            for j in range(int(py) - REACH + 1, int(py) + REACH + 1):
                for k in range(int(pz) - REACH + 1, int(pz) + REACH + 1):
                    near = 1 - ((i - px) ** 2 + (j - py) ** 2 + (k - pz) ** 2) / REACH**2
                    if near < 0.1:
                        continue
                    node = i * strides[0] + j * strides[1] + k
                    if not row_of[node]:
                        row_of[node], nodes[rows], sums[rows] = rows, node, 0
                        rows += 1
                    row, weight = row_of[node], weights[p] * (near * near) ** 3
                    sums[row, 0] += weight
                    sums[row, 1] += weight * ((i - px) * u + (j - py) * v + (k - pz) * w)
                    for channel in range(3):
                        sums[row, 2 + channel] += weight * colours[p, channel]
    return nodes[:rows], sums[:rows]
