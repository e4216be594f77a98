"""Normals of meshes."""

import numpy as np

from facecore.arrays import Array, kernel


def unit_vectors(vectors: Array) -> Array:
    """Each row at length one. Zero rows stay zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300))


def tangents(normals: Array) -> tuple[Array, Array]:
    """Two unit vectors that make a right-handed frame with each normal."""
    first = unit_vectors(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
    return first, np.cross(normals, first)


def vertex_normals(vertices: Array, triangles: Array) -> Array:
    """Area-weighted unit normals, on the side from which the triangles run anticlockwise."""
    return unit_vectors(_summed_cross_products(vertices, triangles))


@kernel
def _summed_cross_products(vertices: Array, triangles: Array) -> Array:
    sums = np.zeros((len(vertices), 3))
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        for axis in range(3):
            i, j = (axis + 1) % 3, (axis + 2) % 3
            cross = (vertices[b, i] - vertices[a, i]) * (vertices[c, j] - vertices[a, j])
            cross -= (vertices[b, j] - vertices[a, j]) * (vertices[c, i] - vertices[a, i])
            sums[a, axis] += cross
            sums[b, axis] += cross
            sums[c, axis] += cross
    return sums
