"""Scoring pairs by their likelihood ratio.

Coefficients alone mislead on partial scans: what was not scanned falls back to the mean, so scans would
group by viewpoint. A likelihood keeps what is unknown unknown.
"""

from collections.abc import Iterable

import numpy as np

from facecore.arrays import Array, kernel
from facecore.geometry.solving import solve_damped
from facecore.model.face import Likelihood


class Scorer:
    """Holds what many scans say about a standard normal vector, in about 8 kB each."""

    def __init__(self, scans: Iterable[Likelihood], count: int, dimensions: int) -> None:
        self._lower = np.tri(dimensions + 1, dtype=bool)
        self._packed = np.empty((count, np.count_nonzero(self._lower)), np.float32)
        self.directions = np.empty((count, dimensions), np.float32)
        for row, scan in enumerate(scans):
            self._packed[row], self.directions[row] = self._pack(scan), direction(scan)
        self._own = _log_integrals(np.zeros_like(self._packed[0]), self._packed, np.arange(count), dimensions)

    def log_ratios(self, scan: Likelihood, rows: Array) -> Array:
        """Above zero, one face is likelier than two."""
        packed, size = self._pack(scan), len(scan.information)
        (own,) = _log_integrals(np.zeros_like(packed), packed[None], np.arange(1), size)
        return np.asarray(_log_integrals(packed, self._packed, rows, size) - self._own[rows] - own)

    def _pack(self, scan: Likelihood) -> Array:
        """The precision's lower triangle row by row, with the information as one more row."""
        bordered = np.zeros(self._lower.shape, np.float32)
        bordered[:-1, :-1], bordered[-1, :-1] = scan.precision, scan.information
        return np.asarray(bordered[self._lower])


def nearest(cosines: Array, count: int) -> Array:
    return np.argpartition(-cosines, min(count, len(cosines)) - 1)[:count]


def direction(scan: Likelihood) -> Array:
    """The unit vector from the average face to the likeliest one."""
    likeliest = solve_damped(scan.precision, np.ones(len(scan.precision)), scan.information)
    return np.asarray(likeliest / (np.linalg.norm(likeliest) or 1), np.float32)


@kernel
def _log_integrals(first: Array, seconds: Array, rows: Array, size: int) -> Array:
    """Of the standard normal times two packed likelihoods, by Gaussian elimination."""
    integrals, upper = np.zeros(len(rows)), np.empty((size + 1, size + 1))
    for r in range(len(rows)):
        second, cell = seconds[rows[r]], 0
        for j in range(size + 1):
            for i in range(j + 1):
                upper[i, j] = np.float64(first[cell]) + second[cell]
                cell += 1
        for k in range(size):
            pivot = upper[k, k] + 1
            integrals[r] += (upper[k, size] ** 2 / pivot - np.log(pivot)) / 2
            for i in range(k + 1, size):
                share, above, row = upper[k, i] / pivot, upper[k, i:], upper[i, i:]
                for j in range(len(row)):
                    row[j] -= share * above[j]
    return integrals
