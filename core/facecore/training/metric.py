"""How much a movement of a face matters to a scan of it."""

import numpy as np
from scipy import sparse

from facecore.arrays import Array
from facecore.geometry.normals import vertex_normals
from facecore.geometry.sampling import triangle_areas
from facecore.geometry.transforms import similarity_modes
from facecore.model.shape import Region

IMPORTANCE = {Region.HIDDEN: 0, Region.HEAD: 0.03, Region.EYE: 0.3, Region.FACE: 1}
SLIDING_IMPORTANCE = 0.3  # a scan shows movement along the skin far less than movement out of it


class Metric:
    """For modes (points, 3, k) on a mesh's vertices, or on the control points that `refine` takes to them."""

    def __init__(
        self, mean: Array, triangles: Array, region: Array, refine: sparse.csr_array | None = None
    ) -> None:
        surface = mean if refine is None else refine @ mean
        areas = np.bincount(triangles.ravel(), triangle_areas(surface, triangles).repeat(3))
        importance = areas * [IMPORTANCE[kind] for kind in region]
        importance = importance if refine is None else refine.T @ importance
        normals = vertex_normals(surface, triangles)[: len(mean)]
        outward = normals[:, :, None] * normals[:, None]
        self._weights = np.sqrt(importance / importance.sum())[:, None, None]
        self._stretch = self._weights * (outward + SLIDING_IMPORTANCE * (np.eye(3) - outward))
        self._similarity = similarity_modes(mean)

    def flat(self, modes: Array) -> Array:
        """A column for each mode, whose length is a root mean square over the skin."""
        return np.asarray(self._stretch.astype(modes.dtype) @ modes).reshape(-1, modes.shape[2])

    def without_similarity(self, modes: Array) -> Array:
        rigid = (self._weights * self._similarity).reshape(-1, self._similarity.shape[2])
        amounts = (np.linalg.pinv(rigid) * self._weights.repeat(3)).astype(modes.dtype)
        flat = modes.reshape(len(rigid), -1)
        return np.asarray(modes - self._similarity.astype(modes.dtype) @ (amounts @ flat))
