"""Where to look for a head in a scan of much more than a head: a body, a wall, a room."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from facecore.geometry.cloud import Cloud
from facecore.geometry.voxels import Voxels

CLUTTERED_POINTS = 12_000  # at 5 mm; a whole head with its neck has about 9,000
SITE_STEP_MM, SITE_RADIUS_MM = 100.0, 125.0
FEWEST_POINTS, MOST_SITES = 120, 80


def sites(cloud: Cloud) -> Iterator[Cloud]:
    """Head-sized parts of a large cloud, the roundest first. Flat walls and rough noise come last."""
    if len(cloud) < CLUTTERED_POINTS:
        return
    blocks, tree = Voxels(cloud.points, SITE_STEP_MM), KDTree(cloud.points)
    parts = [
        np.array(tree.query_ball_point(centre, SITE_RADIUS_MM, return_sorted=True))
        for centre in blocks.means[blocks.counts >= FEWEST_POINTS]
    ]
    for part in sorted(parts, key=lambda part: -_roundness(cloud[part[::4]]))[:MOST_SITES]:
        yield cloud[part]


def _roundness(part: Cloud) -> float:
    """How well the normals point away from the middle, along the weaker of the two main directions."""
    offsets = part.points - part.points.mean(axis=0)
    spread = (part.normals - part.normals.mean(axis=0)).T @ offsets / len(part)
    return float(np.linalg.eigvalsh(spread + spread.T)[1])
