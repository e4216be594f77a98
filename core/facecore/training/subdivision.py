"""The morphable model's correspondence: a coarse mesh on the 26 landmarks, subdivided onto the scan."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.cloud import thin
from facecore.landmarks import SCHEMES, STANDARD
from facecore.scan import Scan

ROUNDS = 4  # which brings the edges down to about 2.5 mm
CLOUD_MM = 1.5
_LEFT_HALF = """
    metopion glabella superciliare, metopion superciliare temple, temple superciliare exocanthion,
    temple exocanthion cheek, glabella sellion endocanthion, glabella endocanthion superciliare,
    superciliare endocanthion exocanthion, sellion pronasale alare, sellion alare endocanthion,
    endocanthion alare exocanthion, exocanthion alare cheek, pronasale subnasale alare,
    subnasale labiale_superius cheilion, subnasale cheilion alare, alare cheilion cheek, cheek cheilion jaw,
    labiale_superius labiale_inferius cheilion, labiale_inferius sublabiale cheilion,
    sublabiale pogonion cheilion, pogonion jaw cheilion, pogonion gnathion jaw
"""  # each triangle anticlockwise from the front


def subdivide_onto(upright: Scan, landmarks: Array) -> list[Scan]:
    """The coarse mesh on the 26 points, then the mesh after each subdivision."""
    cloud = thin(upright, CLOUD_MM, outward=False)
    tree = KDTree(cloud.points)

    def onto_scan(points: Array) -> Array:
        """Over a hole or beyond the border, onto the plane in which the nearest skin runs on."""
        near = cloud[np.asarray(tree.query(points)[1])]
        return np.asarray(
            points - near.normals * np.sum((points - near.points) * near.normals, axis=1)[:, None]
        )

    return _subdivided(landmarks, lambda midpoints: onto_scan(onto_scan(midpoints)))


@cache
def layout() -> Scan:
    """The finest mesh on an average adult's landmarks. It is exactly symmetric."""
    return _subdivided(np.array([point.typical for point in STANDARD], float), lambda points: points)[-1]


def _subdivided(landmarks: Array, settle: Callable[[Array], Array]) -> list[Scan]:
    meshes = [Scan(landmarks, _coarse_triangles())]
    for _ in range(ROUNDS):
        vertices, triangles = meshes[-1].vertices, meshes[-1].triangles
        sides = np.sort(np.dstack([triangles, np.roll(triangles, -1, axis=1)]), axis=2)
        edges, edge_of = np.unique(sides @ [len(vertices), 1], return_inverse=True)
        midpoints = sum(vertices[ends] for ends in np.divmod(edges, len(vertices))) / 2
        corners = np.hstack([triangles, edge_of + len(vertices)])  # a, b, c, then the middles of ab, bc, ca
        quarters = corners[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3)
        meshes.append(Scan(np.vstack([vertices, settle(np.asarray(midpoints))]), quarters))
    return meshes


def _coarse_triangles() -> Array:
    index = {name: number for number, name in enumerate(SCHEMES["26"])}
    left, right = (
        np.array([index.get(name + side, index.get(name)) for name in _LEFT_HALF.replace(",", " ").split()])
        for side in ("_l", "_r")
    )
    return np.vstack([left.reshape(-1, 3), right.reshape(-1, 3)[:, ::-1]])
