"""The elastic metric on open curves: equations 1 to 3 of the paper, and the geodesic path.

Curves come in batches, as (curves, points, 3), at even steps of their parameter. Neither place nor size
counts, but rotation does.
"""

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.features.radial import elastic_steps


def srvf(curves: Array) -> Array:
    """The square-root velocity function at each point, scaled so that its squares add up to one."""
    return elastic_steps.root_velocities(np.ascontiguousarray(curves, np.float32))


def shape_distances(first: Array, second: Array) -> Array:
    """Equation 3 for each pair, in radians."""
    # The arccosine of the inner product, by way of the chord, which keeps small angles exact.
    apart = srvf(first) - srvf(second)
    chords = np.sqrt(np.einsum("nij,nij->n", apart, apart), dtype=float)
    return np.asarray(2 * np.arcsin(np.minimum(chords / 2, 1)))


def reparametrised(first: Array, second: Array, band: int | None = None) -> tuple[Array, Array]:
    """The best re-parametrisation, both ways: the first curves slid to match the second, and the reverse.

    No point slides more than `band` steps along its curve. Time grows in proportion to that.
    """
    if first.shape != second.shape or first.shape[2:] != (3,) or first.shape[1] < 2:
        raise FaceError(f"curves must share a shape (n, 2 or more, 3), not {first.shape} and {second.shape}")
    curves, band = (
        np.array([first, second], np.float32, order="C"),
        first.shape[1] if band is None else max(band, 0),
    )
    slid = elastic_steps.slide(srvf(curves[0]), srvf(curves[1]), curves, band, elastic_steps.moves())
    return slid[0], slid[1]


def elastic_distances(first: Array, second: Array, band: int | None = None) -> Array:
    """Equation 3 after the best re-parametrisation.

    Sampled curves give a slightly different answer for whichever of them slides. The mean is symmetric.
    """
    slid_first, slid_second = reparametrised(first, second, band)
    return np.asarray((shape_distances(first, slid_second) + shape_distances(slid_first, second)) / 2)


def geodesic(first: Array, second: Array, share: float) -> Array:
    """The curves this share of the way along the great circle from the first shapes to the second.

    Shapes have neither length nor place, so those change in proportion.
    """
    steps = np.diff([first, second], axis=2).astype(float)
    speeds = np.linalg.norm(steps, axis=3, keepdims=True)
    lengths = speeds.sum(axis=2, keepdims=True)
    roots = steps / np.sqrt(np.maximum(speeds * lengths, 1e-300))
    cosines = np.sum(roots[0] * roots[1], axis=(1, 2), keepdims=True)
    angles = np.arccos(np.clip(cosines, -1, 1)).clip(1e-9, np.pi - 1e-9)
    root = (np.sin((1 - share) * angles) * roots[0] + np.sin(share * angles) * roots[1]) / np.sin(angles)
    between = (
        root * np.linalg.norm(root, axis=2, keepdims=True) * (lengths[0] + share * (lengths[1] - lengths[0]))
    )
    starts = first[:, :1] + share * (second[:, :1] - first[:, :1])
    return np.cumsum(np.concatenate([starts, between], axis=1), axis=1)
