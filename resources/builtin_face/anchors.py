"""Where the landmarks lie on MakeHuman's average head. The places are model-labelled."""

import numpy as np
import trimesh
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.raster import Window, rasterise
from facecore.model.shape import Anchors

# Seen from the front, in mm from the nose tip; the subject's left for pairs.
ANATOMICAL = {
    "exocanthion": (42, 35),
    "endocanthion": (16.5, 33.3),
    "sellion": (0, 39),
    "pronasale": (0, 0),
    "alare": (17, -1),
    "subnasale": (0, -10.3),
    "cheilion": (23, -31.8),
    "pogonion": (0, -59),
    "labiale_superius": (0, -23),
    "labiale_inferius": (0, -40),
    "sublabiale": (0, -46),
    "gnathion": (0, -68),
}

_JAW = [(68.5, 33), (66.5, 15), (63.5, -3), (58.5, -20), (52, -36), (42, -50), (29, -61), (15, -67)]
_BROW = [(10, 50), (20, 53.5), (31, 55), (42, 54), (51, 48)]
_EYE = [(16.5, 33.3), (25, 39.5), (35, 39.5), (42, 35), (35, 31), (25, 31)]


def _mirrored(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    return [(-x, y) for x, y in points]


def _across(left: list[tuple[float, float]], middle: float) -> list[tuple[float, float]]:
    """From the subject's right to their left, given the left half from the outside in."""
    return [*_mirrored(left), (0, middle), *left[::-1]]


IBUG = [
    *_across(_JAW, -68),
    *_mirrored(_BROW[::-1]),
    *_BROW,
    *[(0, 37), (0, 24.5), (0, 12), (0, 0)],
    *_across([(12, -8), (6, -9.5)], -10.3),
    *_mirrored([_EYE[i] for i in (3, 2, 1, 0, 5, 4)]),
    *_EYE,
    *_across([(23, -31.8), (15, -26), (6, -22.5)], -23),
    *_across([(16, -37), (7.5, -39.5)], -40)[::-1],
    *_across([(20, -30.2), (7, -29.2)], -29.7),
    *_across([(7, -31)], -31.3)[::-1],
]


def seen_from_the_front(vertices: Array, triangles: Array, places: list[tuple[float, float]]) -> Anchors:
    hits = [rasterise(vertices, triangles, Window(place, 1, 1)) for place in places]
    found = np.array([hit.triangle[0, 0] for hit in hits])
    assert (found >= 0).all(), "a landmark lies beside the head"
    return Anchors(triangles[found], np.array([hit.weights[0, 0] for hit in hits]))


def nearest_on_surface(vertices: Array, triangles: Array, points: Array) -> Anchors:
    corners = vertices[triangles]
    near = KDTree(corners.mean(axis=1)).query(points, 30)[1]
    feet = trimesh.triangles.closest_point(corners[near.ravel()], points.repeat(30, axis=0)).reshape(
        -1, 30, 3
    )
    best = np.arange(len(points)), np.linalg.norm(feet - points[:, None], axis=2).argmin(axis=1)
    weights = trimesh.triangles.points_to_barycentric(corners[near[best]], feet[best])
    return Anchors(triangles[near[best]], weights)
