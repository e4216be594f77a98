"""Robust PCA's correspondence: a template, warped onto the scan from the 12 landmarks."""

import numpy as np

from facecore.arrays import Array
from facecore.geometry.sampling import surface_points
from facecore.geometry.transforms import procrustes, transform
from facecore.geometry.triangles import renumbered
from facecore.geometry.voxels import Voxels
from facecore.landmarks import SCHEMES
from facecore.memo import built_once
from facecore.model.files import builtin_face
from facecore.model.fit import Pins
from facecore.model.shape import Region
from facecore.model.warp import Level, warp
from facecore.scan import Scan

LEVELS = (
    Level(48, 3, 10, 3, steps=3),
    Level(24, 1, 4, 1.5, steps=2),
    Level(12, 0.5, 2, 0.7),
    Level(6, 0.3, 1.5, 0.5),
)
STIFFNESS = 20.0  # of the first warp, so that it does not follow every tremor of the annotator's hand
POINTS_MM = 1.5


def warp_onto(upright: Scan, landmarks: Array) -> list[Scan]:
    """The template placed by the 12 points, then bent through them, then after each finer warp."""
    from scipy.interpolate import RBFInterpolator  # slow to load, and only training needs it

    face, (used, triangles) = builtin_face(), template_part()
    anchors = face.anchors(SCHEMES["12"])
    known = anchors.on(face.mean)
    pose = procrustes(landmarks, known, scale=True)
    # The variational implicit function of three dimensions: a sum of distances to the landmarks.
    bend = RBFInterpolator(known, transform(pose, landmarks) - known, kernel="linear", smoothing=STIFFNESS)
    placed, bent = (transform(np.linalg.inv(pose), face.mean + moves) for moves in (0, bend(face.mean)))
    points = Voxels(surface_points(upright, POINTS_MM), POINTS_MM).means
    warped = warp(face, bent, pose, points, LEVELS, Pins(anchors, landmarks, face))
    return [Scan(vertices[used], triangles) for vertices in (placed, *warped.stages)]


@built_once
def template_part() -> tuple[Array, Array]:
    """The vertices of the built-in face that make the template, and its triangles in their own numbering."""
    face = builtin_face()
    on_face = (face.region[face.triangles] >= Region.EYE).all(axis=1)
    on_face |= np.isin(face.triangles, face.anchors(SCHEMES["12"]).corners).any(axis=1)
    return renumbered(face.triangles[on_face])
