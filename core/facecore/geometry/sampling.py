"""Spreading points over a surface."""

import numpy as np

from facecore.arrays import Array, frozen, kernel
from facecore.scan import Scan

MOST_ADDED_POINTS = 1_000_000
NEGLIGIBLE = 0.005  # of the area: so few large triangles are spikes, not surface
_PLASTIC = 1.324717957244746  # its powers spread a sequence evenly over a square


def surface_points(scan: Scan, spacing: float) -> Array:
    """The vertices, and points about `spacing` apart inside every triangle that is larger than that."""
    vertices = scan.vertices if scan.is_cloud else _corners(scan)
    probed = triangle_areas(
        scan.vertices, np.ascontiguousarray(scan.triangles[:: len(scan.triangles) // 4000 | 1])
    )
    if probed[probed >= spacing**2].sum() <= NEGLIGIBLE * probed.sum():
        return vertices
    areas = triangle_areas(scan.vertices, scan.triangles)
    area_each = max(spacing**2, areas.sum() / MOST_ADDED_POINTS)
    large = np.flatnonzero(areas >= area_each)
    owners, weights = scatter((areas[large] / area_each).astype(int))
    inside = np.einsum("nc,nck->nk", weights, scan.vertices[scan.triangles[large[owners]]])
    return np.vstack([vertices, inside])


def _corners(mesh: Scan) -> Array:
    """Editors that delete triangles often leave their vertices, which nobody sees."""
    used = _used(mesh.triangles, len(mesh.vertices))
    return mesh.vertices if used.all() else frozen(mesh.vertices[used])


@kernel
def _used(triangles: Array, vertices: int) -> Array:
    used = np.zeros(vertices, np.bool_)
    for corner in triangles.flat:
        used[corner] = True
    return used


def scatter(counts: Array) -> tuple[Array, Array]:
    """The triangle and the barycentric coordinates of `counts[t]` evenly spread points in each."""
    owners = np.repeat(np.arange(len(counts)), counts)
    square = (0.5 + np.arange(len(owners))[:, None] / [_PLASTIC, _PLASTIC**2]) % 1
    folded = np.where(square.sum(axis=1, keepdims=True) > 1, 1 - square, square)
    return owners, np.column_stack([1 - folded.sum(axis=1), folded])


def spaced_out(points: Array, distance: float) -> Array:
    """Indices of points, no two closer than `distance`, that leave no larger gap. For some thousands."""
    return _spaced_out(np.array(points, float, order="C"), float(distance))


@kernel
def _spaced_out(points: Array, distance: float) -> Array:
    chosen, count = np.empty(len(points), np.int64), 0
    for i in range(len(points)):
        for earlier in range(count - 1, -1, -1):  # the latest are the likeliest to be near
            j, squared = chosen[earlier], 0.0
            for axis in range(points.shape[1]):
                squared += (points[j, axis] - points[i, axis]) ** 2
            if squared <= distance**2:
                break
        else:
            chosen[count], count = i, count + 1
    return chosen[:count]


@kernel
def triangle_areas(vertices: Array, triangles: Array) -> Array:
    areas = np.empty(len(triangles))
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        first = second = shared = 0.0
        for axis in range(3):
            u, v = vertices[b, axis] - vertices[a, axis], vertices[c, axis] - vertices[a, axis]
            first, second, shared = first + u * u, second + v * v, shared + u * v
        areas[t] = np.sqrt(max(first * second - shared * shared, 0.0)) / 2
    return areas
