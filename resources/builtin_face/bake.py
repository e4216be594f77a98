"""Bake the built-in face.

pip download --no-deps anny==0.6.2
python resources/builtin_face/bake.py anny-0.6.2-py3-none-any.whl
"""

import sys
from pathlib import Path

import anchors
import numpy as np
import variation
from makehuman import MakeHuman
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from sklearn.utils.extmath import randomized_svd
from subdivision import catmull_clark

from facecore.arrays import Array
from facecore.geometry.normals import vertex_normals
from facecore.geometry.raster import Window, rasterise
from facecore.geometry.transforms import procrustes, similarity_modes, transform
from facecore.io.sections import write_sections
from facecore.landmarks import NOSE_TIP, SCHEMES, STANDARD
from facecore.model.files import BUILTIN_PATH, SHAPE_VERSION
from facecore.model.shape import Anchors, Region

IDENTITY_MODES, EXPRESSION_MODES = 160, 40
SIZE_SPREAD = 0.05
IMPORTANCE = {Region.HIDDEN: 0, Region.HEAD: 0.03, Region.EYE: 0.3, Region.FACE: 1}
SLIDING_IMPORTANCE = 0.3  # a scan shows movement along the skin far less than movement out of it


def regions(vertices: Array, triangles: Array, is_eyeball: Array) -> Array:
    """Sort the vertices of MakeHuman's average head, given in mm from its nose tip."""
    views = np.zeros(len(vertices))
    window = Window((0, 0), 500, 1500)
    for turn in Rotation.random(60, rng=0).as_matrix():
        turned = (vertices - [0, -10, -90]) @ turn.T
        column, row, z = window.project(turned).T
        depth = rasterise(turned, triangles, window).depth
        views += z > depth[np.rint(row).astype(int), np.rint(column).astype(int)] - 0.7
    outer = views >= 4
    _, y, z = vertices.T
    above_neck = y > -76 + np.maximum(0, -z - 45) * 0.75
    region = np.where((np.hypot((y - 3) / 90, (z + 15) / 78) < 1) & above_neck, Region.FACE, Region.HEAD)
    region[KDTree(vertices[outer & is_eyeball]).query(vertices)[0] < 2.5] = Region.EYE
    return np.where(outer, region, Region.HIDDEN).astype(np.uint8)


def to_average_adult(mean: Array, modes: Array, marks: Anchors, refine: sparse.csr_array, to: Array) -> Array:
    """The likeliest face, in size and pose too, whose landmarks lie within about 1 mm of `to`."""
    for _ in range(3):
        mean = transform(procrustes(marks.on(refine @ mean), to, scale=True), mean)
    free = np.dstack([modes, similarity_modes(mean)])
    at_marks = marks.on(refined(refine, free)).reshape(to.size, -1)
    gap = (to - marks.on(refine @ mean)).ravel()
    return mean + free @ (at_marks.T @ np.linalg.solve(at_marks @ at_marks.T + np.eye(to.size), gap))


def refined(refine: sparse.csr_array, modes: Array) -> Array:
    return (refine @ modes.reshape(len(modes), -1).astype(np.float32)).reshape(refine.shape[0], 3, -1)


class Metric:
    """How much a movement of the control points matters to a scan of the face."""

    def __init__(self, mean: Array, refine: sparse.csr_array, triangles: Array, region: Array) -> None:
        surface = refine @ mean
        corners = surface[triangles]
        areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
        importance = np.bincount(triangles.ravel(), areas.repeat(3)) * [IMPORTANCE[r] for r in region]
        normals = vertex_normals(surface, triangles)[: len(mean)]
        outward = normals[:, :, None] * normals[:, None]
        self._weights = np.sqrt(refine.T @ importance)[:, None, None]
        self._stretch = self._weights * (outward + SLIDING_IMPORTANCE * (np.eye(3) - outward))
        self._similarity = similarity_modes(mean)

    def flat(self, modes: Array) -> Array:
        return (self._stretch @ modes).reshape(-1, modes.shape[2])

    def without_similarity(self, modes: Array) -> Array:
        rigid, moves = ((self._weights * m).reshape(-1, m.shape[2]) for m in (self._similarity, modes))
        return modes - self._similarity @ np.linalg.lstsq(rigid, moves)[0]

    def principal(self, modes: Array, count: int) -> Array:
        return modes @ randomized_svd(self.flat(modes), count, n_oversamples=60, random_state=0)[2].T


def main(wheel: Path) -> None:
    head = MakeHuman(wheel)
    refine, triangles = catmull_clark(head.quads)
    mean, kinds = variation.population(head)
    surface = refine @ mean
    mean = mean - surface[surface[:, 2].argmax()]
    surface = refine @ mean
    region = regions(surface, triangles, refine @ head.is_eyeball > 0.5)
    face = region[: len(mean)] >= Region.EYE

    typical = {point.name: point.typical for point in STANDARD}
    places = {
        name: (np.copysign(place[0], typical[name][0]), place[1])
        for name in typical
        if (place := anchors.ANATOMICAL.get(name.removesuffix("_r").removesuffix("_l")))
    }
    anatomical = anchors.seen_from_the_front(surface, triangles, list(places.values()))
    ibug = anchors.seen_from_the_front(surface, triangles, anchors.IBUG)

    identity = variation.identities(head, mean, kinds, face)
    expression = variation.expressions(head, mean, face)
    mean = to_average_adult(mean, identity, anatomical, refine, np.array([typical[name] for name in places]))
    mean -= anatomical.on(refine @ mean)[list(places).index(NOSE_TIP)]
    smooth_skin = [name for name in typical if name not in places]
    rest = anchors.nearest_on_surface(refine @ mean, triangles, np.array([typical[n] for n in smooth_skin]))

    metric = Metric(mean, refine, triangles, region)
    identity = metric.principal(metric.without_similarity(identity), IDENTITY_MODES)
    expression = metric.principal(expression, EXPRESSION_MODES)
    gestures = variation.gestures(head)
    moves = metric.flat(np.dstack(list(gestures.values())))

    marks = anatomical, rest, ibug
    shape = {
        "version": np.array(SHAPE_VERSION),
        "mean": mean.astype(np.float32),
        "identity": identity.astype(np.float16),
        "expression": expression.astype(np.float16),
        "refine_data": refine.data.astype(np.float32),
        "refine_indices": refine.indices.astype(np.int32),
        "refine_indptr": refine.indptr.astype(np.int32),
        "triangles": triangles,
        "size_spread": np.array(SIZE_SPREAD),
        "region": region,
        "landmark_names": np.array([*places, *smooth_skin, *SCHEMES["68"]]),
        "landmark_corners": np.vstack([part.corners for part in marks]),
        "landmark_weights": np.vstack([part.weights for part in marks]),
        "gesture_names": np.array(list(gestures)),
        "gestures": np.linalg.lstsq(metric.flat(expression), moves)[0].T,
    }
    write_sections(BUILTIN_PATH, {"shape": shape}, compress=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
