"""Small linear systems. For one vector, NumPy's and SciPy's `solve` keep other threads waiting."""

import numpy as np

from facecore.arrays import Array, kernel


@kernel
def solve_damped(matrix: Array, damping: Array, side: Array) -> Array:
    """Solve `(matrix + diag(damping)) @ x = side`. That sum must be symmetric and positive definite."""
    size = len(side)
    upper, x = np.empty((size, size + 1)), np.empty(size)
    for i in range(size):
        row = upper[i, i:]
        for j in range(size - i):
            row[j] = matrix[i, i + j]
        row[0], row[-1] = row[0] + damping[i], side[i]
        for k in range(i):
            share, above = upper[k, i] / upper[k, k], upper[k, i:]
            for j in range(len(row)):
                row[j] -= share * above[j]
    for i in range(size - 1, -1, -1):
        rest = upper[i, size]
        for j in range(i + 1, size):
            rest -= upper[i, j] * x[j]
        x[i] = rest / upper[i, i]
    return x
