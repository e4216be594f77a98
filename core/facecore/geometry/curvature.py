"""Curvature of a surface."""

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud


def mean_curvature(cloud: Cloud, places: Array, neighbours: int = 12) -> Array:
    """Per mm at each place, from how the normals around it spread: 1 / r on a ball, below 0 in a bowl."""
    tree, count = KDTree(cloud.points), min(neighbours, len(cloud))
    around = np.asarray(tree.query(cloud.points, range(1, count + 1))[1])
    steps, normals = cloud.points[around] - cloud.points[:, None], cloud.normals[around]
    normals *= np.sign(np.einsum("nkc,nc->nk", normals, cloud.normals))[..., None]
    spread = np.sum((normals - cloud.normals[:, None]) * steps, axis=(1, 2))
    at_points = spread / np.sum(steps**2, axis=(1, 2)).clip(1e-12)
    return np.asarray(at_points[tree.query(places, range(1, min(4, count) + 1))[1]].mean(axis=1))
