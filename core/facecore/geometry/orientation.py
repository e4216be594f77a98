"""Turning all of a cloud's normals to the same side of the surface."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud

NEIGHBOURS = 12


def one_sided(cloud: Cloud) -> Cloud:
    """Hand the side on from point to point along the surest steps, as Hoppe and others do.

    Each connected piece ends up on the side that most of its normals had. This mends the hollows at the
    border of a scan, which look like bulges to any local test.
    """
    count = len(cloud)
    if count <= NEIGHBOURS:
        return cloud
    first = np.repeat(np.arange(count), NEIGHBOURS)
    second = np.asarray(KDTree(cloud.points).query(cloud.points, range(2, NEIGHBOURS + 2))[1]).ravel()
    lengths = np.linalg.norm(cloud.points[first] - cloud.points[second], axis=1)
    doubt = (1.05 - np.abs(_cosines(cloud.normals, first, second))) * lengths
    here, there = minimum_spanning_tree(coo_array((doubt, (first, second)), (count, count))).nonzero()

    # A graph with a node for each side of each point falls into two halves, one for each side of a piece.
    flip = count * (_cosines(cloud.normals, here, there) < 0)
    links = np.append(here, here + count), np.append(there + flip, there + count - flip)
    sides = connected_components(coo_array((np.ones(len(links[0])), links), (2 * count, 2 * count)))[1]
    front, back = np.split(sides, 2)
    votes = np.bincount(front, minlength=2 * count) + np.linspace(0, 0.5, 2 * count)  # never a tie
    return replace(cloud, normals=cloud.normals * np.sign(votes[front] - votes[back])[:, None])


def _cosines(normals: Array, first: Array, second: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", normals[first], normals[second]))
