"""What a point on a photograph says about the face: where it lies, and how loosely."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.geometry.normals import unit_vectors, vertex_normals
from facecore.landmarks import SCHEMES
from facecore.memo import built_once
from facecore.model.shape import Anchors, Region, ShapeModel

# How far, in mm over the skin, people's idea of a point strays from the model's anchor.
SLIP_MM, OFF_SKIN_MM = 1.2, 0.5
VAGUE = {"metopion": 6, "glabella": 3, "superciliare": 4, "temple": 6, "cheek": 6, "jaw": 6, "pogonion": 3}
# The curves of the 68 points: first and last number, and the slip along and across each.
CURVES = [
    (1, 17, 8, 5),
    (18, 22, 5, 4),
    (23, 27, 5, 4),
    (28, 30, 3, 1),
    (32, 36, 2.5, 1.5),
    (37, 40, 2.5, 1.2),
    (40, 42, 2.5, 1.2),
    (43, 46, 2.5, 1.2),
    (46, 48, 2.5, 1.2),
    (49, 55, 2.5, 1.2),
    (55, 60, 2.5, 1.2),
    (61, 65, 3, 1.5),
    (66, 68, 3, 1.5),
]
CORNERS = 34, 37, 40, 43, 46, 49, 52, 55, 58  # on those curves, but sharply defined
JAW_LINE = tuple(name for name in SCHEMES["68"][:17] if name != "ibug_09")
TRAIL_STEPS = 16


@dataclass(frozen=True, eq=False)
class NamedPoints:
    """A model at its named points. Each point of the jaw line also has a trail towards the middle of the
    face, along which it moves to stay on the outline. The trails' places follow those of the points."""

    names: tuple[str, ...]
    places: Array  # (n + trail places, 3) on the mean face
    modes: Array  # (n + trail places, 3, identity + expression)
    slip: Array  # (n, 3, 3) covariance in mm²
    trails: Array  # (n, TRAIL_STEPS) indices of places; just the point itself if it is not on the jaw line

    def places_on(self, shape: Array) -> Array:
        moves = self.modes.reshape(self.places.size, len(shape)) @ shape.astype(np.float32)
        return np.asarray(self.places + moves.reshape(-1, 3))

    def on(self, shape: Array) -> dict[str, Array]:
        """The named points of the face with these coefficients of identity and expression."""
        return dict(zip(self.names, self.places_on(shape)))


@built_once
def named_points_of(model: ShapeModel) -> NamedPoints:
    names, anchors = model.landmark_names, model.landmark_anchors
    points = anchors.at(model.mean)
    jaw = [names.index(name) for name in JAW_LINE]
    passed = np.concatenate([_trail(model, points[index]) for index in jaw])
    trails = np.arange(len(names)).repeat(TRAIL_STEPS).reshape(-1, TRAIL_STEPS)
    trails[jaw, 1:] = len(names) + np.arange(len(passed)).reshape(len(jaw), -1)
    everywhere = Anchors.joined(
        [anchors, Anchors(passed[:, None].repeat(3, axis=1), np.full((len(passed), 3), 1 / 3))]
    )
    modes = np.dstack([everywhere.on(model.identity), everywhere.on(model.expression)])
    normals = unit_vectors(anchors.on(vertex_normals(model.mean, model.triangles)))
    return NamedPoints(names, everywhere.at(model.mean), modes, _slips(names, points, normals), trails)


def _trail(model: ShapeModel, start: Array) -> Array:
    """Vertices at the height of a point of the jaw line, from there to beside the nose or the chin."""
    skin = np.flatnonzero((model.region == Region.FACE) & (model.mean[:, 2] > start[2] - 5))
    x, y, z = model.mean[skin].T
    share = 1 - 0.65 * np.linspace(0.1, 1, TRAIL_STEPS - 1)[:, None] ** 2  # close together where it is steep
    return np.asarray(skin[np.argmin((x - share * start[0]) ** 2 + (y - start[1]) ** 2 - 0.02 * z, axis=1)])


def _slips(names: tuple[str, ...], points: Array, normals: Array) -> Array:
    across = np.array([VAGUE.get(name.split("_")[0], SLIP_MM) for name in names], float)
    along = np.zeros((len(names), 3))
    for first, last, lengthwise, crosswise in CURVES:
        numbers = np.arange(first, last + 1)
        curve = np.array([names.index(SCHEMES["68"][number - 1]) for number in numbers])
        loose = ~np.isin(numbers, CORNERS)
        along[curve[loose]] = lengthwise * unit_vectors(np.gradient(points[curve], axis=0))[loose]
        across[curve[loose]] = crosswise
    outward = normals[:, :, None] * normals[:, None]
    spread = across[:, None, None] ** 2 * (np.eye(3) - outward) + OFF_SKIN_MM**2 * outward
    return np.asarray(spread + along[:, :, None] * along[:, None])
