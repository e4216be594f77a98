"""The faces that a shape model can make, and how much they vary."""

import numpy as np

from facecore.arrays import Array
from facecore.model.shape import ShapeModel


def spread(modes: Array) -> Array:
    """The root mean square distance in mm of each vertex from its mean place, for (n, 3, k) modes."""
    return np.asarray(np.sqrt(np.einsum("nck,nck->n", modes, modes)))


def random_identity(model: ShapeModel, seed: int | None = None) -> Array:
    """The coefficients of someone from the population that the model describes."""
    return np.random.default_rng(seed).standard_normal(model.identity.shape[2:])
