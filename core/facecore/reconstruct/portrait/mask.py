"""The part of a model that photographs show: the face and the eyes, without the scalp, ears and neck."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.normals import tangents, vertex_normals
from facecore.geometry.sampling import triangle_areas
from facecore.geometry.triangles import renumbered
from facecore.landmarks import SCHEMES
from facecore.memo import built_once, lazy
from facecore.model.files import builtin_face
from facecore.model.shape import Region, ShapeModel

LINING_MM = 16.0  # of the inside of the lips and the lids, which shows when those part


@dataclass(frozen=True, eq=False)
class Mask:
    model: ShapeModel
    kept: Array  # (n,) indices of the model's vertices
    triangles: Array

    @lazy
    def mean(self) -> Array:
        return np.asarray(self.model.mean[self.kept])

    @lazy
    def modes(self) -> Array:
        """(3n, identity + expression) float32."""
        modes = np.dstack([self.model.identity[self.kept], self.model.expression[self.kept]])
        return modes.reshape(3 * len(self.kept), -1).astype(np.float32, copy=False)

    @lazy
    def areas(self) -> Array:
        """Each vertex's share of the mean face, in mm²."""
        return np.bincount(self.triangles.ravel(), triangle_areas(self.mean, self.triangles).repeat(3) / 3)

    @lazy
    def gradient(self) -> sparse.csr_array:
        """Takes values at the vertices to their slopes along two tangents, as real and imaginary parts."""
        corners = self.mean[self.triangles]
        edges = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)  # each opposite its corner
        normals = np.cross(edges[:, 0], edges[:, 1])
        slopes = np.cross(normals[:, None], edges) / np.linalg.norm(normals, axis=1)[:, None, None].clip(
            1e-12
        )
        first, second = tangents(vertex_normals(self.mean, self.triangles))
        frames = (first + 1j * second) / (6 * self.areas[:, None])
        weights = np.einsum("tik,tjk->tij", frames[self.triangles], slopes)
        places = self.triangles.repeat(3, axis=1).ravel(), np.tile(self.triangles, 3).ravel()
        return sparse.csr_array((weights.ravel(), places))

    def vertices(self, coefficients: Array) -> Array:
        return np.asarray(self.mean + (self.modes @ coefficients.astype(np.float32)).reshape(-1, 3))

    def hemmed(self, vertices: Array) -> Array:
        """With the steps of the border smoothed away."""
        hemmed, (starts, ends) = vertices.copy(), self._border.T
        for _ in range(8):
            after, before = hemmed.copy(), hemmed.copy()
            after[starts], before[ends] = hemmed[ends], hemmed[starts]
            hemmed = (after + before + 2 * hemmed) / 4
        return hemmed

    @lazy
    def _border(self) -> Array:
        edges = self.triangles[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2).astype(int)
        return np.asarray(edges[~np.isin(edges @ [1, len(self.kept)], edges @ [len(self.kept), 1])])


@built_once
def mask_of(model: ShapeModel) -> Mask:
    """Of the built-in face, or of one trained from it: they share their mesh."""
    face = builtin_face()
    shown = np.isin(face.region, (Region.FACE, Region.EYE))
    rims = face.anchors(SCHEMES["68"][36:]).on(face.mean)
    depths = KDTree(rims).query(face.mean, distance_upper_bound=LINING_MM)[0]
    shown |= (face.region == Region.HIDDEN) & np.isfinite(depths)
    return Mask(model, *renumbered(face.triangles[shown[face.triangles].any(axis=1)]))
