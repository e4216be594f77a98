"""A model's outer skin as evenly spaced samples: what scans are fitted to."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.closest import ClosestGrid
from facecore.geometry.normals import tangents, unit_vectors, vertex_normals
from facecore.geometry.sampling import scatter, spaced_out, triangle_areas
from facecore.model.shape import Anchors, Region, ShapeModel

NEIGHBOURS = 8
REACH_MM = 20.0
FOLD_MM = 3.0  # samples count as twice this much farther apart when they face opposite ways


@dataclass(frozen=True, eq=False)
class Skin:
    spacing: float
    anchors: Anchors  # of the samples
    points: Array  # (n, 3) on the mean face
    normals: Array  # (n, 3)
    modes: Array  # (n, 3, k) float32: identity, then expression
    identity_modes: int
    region: Array  # (n,)
    trust: Array  # (n,) from 0 to 1
    neighbours: Array  # (n, NEIGHBOURS)
    tangents: Array  # (n, 2, NEIGHBOURS): weights of the neighbours' offsets that give two tangents
    grid: ClosestGrid

    def shaped(self, coefficients: Array) -> Array:
        moves = self.modes.reshape(-1, len(coefficients)) @ coefficients.astype(np.float32)
        return np.asarray(self.points + moves.reshape(-1, 3))


def sample_skin(
    model: ShapeModel, spacing: float, modes: tuple[int, int], trust: dict[Region, float]
) -> Skin:
    """Sample the regions that `trust` names, with the leading identity and expression `modes`."""
    triangles = model.triangles[np.isin(model.region[model.triangles], list(trust)).all(axis=1)]
    covered = np.cumsum(triangle_areas(model.mean, triangles)) * 8 / spacing**2
    owners, weights = scatter(np.diff(covered.astype(int), prepend=0))
    anchors = Anchors(triangles[owners], weights)
    anchors = anchors[spaced_out(anchors.on(model.mean), 0.83 * spacing)]
    points = anchors.on(model.mean)
    normals = unit_vectors(anchors.on(vertex_normals(model.mean, model.triangles)))
    folded = np.hstack([points, FOLD_MM * normals])
    neighbours = np.asarray(KDTree(folded).query(folded, range(2, NEIGHBOURS + 2))[1], np.int32)
    identity, expression = model.identity[..., : modes[0]], model.expression[..., : modes[1]]
    region = model.region[anchors.corners[:, 0]]
    return Skin(
        spacing=spacing,
        anchors=anchors,
        points=points,
        normals=normals,
        modes=np.ascontiguousarray(np.dstack([anchors.on(identity), anchors.on(expression)])),
        identity_modes=identity.shape[2],
        region=region,
        trust=np.array([trust.get(kind, 0.0) for kind in Region])[region],
        neighbours=neighbours,
        tangents=_tangent_weights(points[neighbours] - points[:, None], normals),
        grid=ClosestGrid.around(points, 3.0, REACH_MM),
    )


def _tangent_weights(offsets: Array, normals: Array) -> Array:
    """The least-squares gradient of position over each sample's own tangent plane."""
    return np.ascontiguousarray(np.linalg.pinv(offsets @ np.stack(tangents(normals), axis=2)))
