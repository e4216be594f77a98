"""Least squares for a square picture that is to stay smooth."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.fft import dctn, idctn
from scipy.sparse.linalg import LinearOperator, cg

from facecore.arrays import Array

GAUSSIAN_PIXELS = 0.5


@dataclass(frozen=True, eq=False)
class Smoothness:
    """The cost of a field d is λ|ΔG ⋆ d|² + |d / reach|². Among cosines it is one weight for each.

    The second term stands in for a condition at the border: the first leaves d's level and tilt free.
    """

    weights: Array

    @classmethod
    def of(cls, pixels: int, pitch: float, bend: float, reach: float) -> "Smoothness":
        """`bend` is the Laplacian, to the mm², that costs 1 over a mm², and `reach` the value that does."""
        waves = np.pi * np.arange(pixels) / pixels
        squares = waves[:, None] ** 2 + waves**2
        laplacian_of_gaussian = squares / pitch**2 * np.exp(-squares * GAUSSIAN_PIXELS**2 / 2)
        return cls(pitch**2 * ((laplacian_of_gaussian / bend) ** 2 + reach**-2))

    def cost(self, field: Array) -> float:
        return float(np.sum(self.weights * dctn(field, norm="ortho") ** 2))

    def solve(self, jacobian: sparse.csr_array, wanted: Array, start: Array) -> Array:
        """The field that minimises |jacobian @ field - wanted|² and this cost, by conjugate gradients."""
        spread, back = self.weights**-0.5, jacobian.T.tocsr()

        def field(whitened: Array) -> Array:
            return np.asarray(idctn(whitened.reshape(spread.shape) * spread, norm="ortho"))

        def pull(misfits: Array) -> Array:
            return np.asarray(dctn((back @ misfits).reshape(spread.shape), norm="ortho") * spread).ravel()

        normal = LinearOperator(
            (spread.size,) * 2, lambda x: x + pull(jacobian @ field(x).ravel()), dtype=float
        )
        first = (dctn(start, norm="ortho") / spread).ravel()
        return field(cg(normal, pull(wanted), first, rtol=1e-3, maxiter=60)[0])
