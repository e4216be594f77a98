"""The elastic metric on open curves: equations 1 to 3 of the paper, and the geodesic path.

Curves come in batches, as (curves, points, 3), at even steps of their parameter. Neither place nor size
counts, but rotation does.
"""

from functools import cache
from math import gcd

import numpy as np

from facecore.arrays import Array, kernel

LONGEST_MOVE = 7  # a re-parametrisation is made of straight pieces, each at most this many steps long
LANES = 16  # pairs that are solved side by side, so that the processor's vector units have work


def srvf(curves: Array) -> Array:
    """The square-root velocity function at each point, scaled so that its squares add up to one."""
    return _srvf(np.ascontiguousarray(curves, np.float32))


def shape_distances(first: Array, second: Array) -> Array:
    """Equation 3 for each pair, in radians."""
    # The arccosine of the inner product, by way of the chord, which keeps small angles exact.
    apart = srvf(first) - srvf(second)
    chords = np.sqrt(np.einsum("nij,nij->n", apart, apart), dtype=float)
    return np.asarray(2 * np.arcsin(np.minimum(chords / 2, 1)))


def reparametrised(first: Array, second: Array, band: int | None = None) -> Array:
    """The second curves, with their points slid along them to match those of the first best.

    No point slides more than about `band` steps. Time grows in proportion to that.
    """
    second = np.ascontiguousarray(second, np.float32)
    return _slide(srvf(first), srvf(second), second, second.shape[1] if band is None else band, *_moves())


def elastic_distances(first: Array, second: Array, band: int | None = None) -> Array:
    """Equation 3 after the best re-parametrisation."""
    return shape_distances(first, reparametrised(first, second, band))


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


@cache
def _moves() -> tuple[Array, Array, Array, Array]:
    """The straight pieces (a, b). Piece m crosses `cells[bounds[m] : bounds[m + 1]]`, with these weights."""
    lengths = range(1, LONGEST_MOVE + 1)
    moves = [(a, b) for a in lengths for b in lengths if gcd(a, b) == 1]
    cells, weights, bounds = [], [], [0]
    for a, b in moves:
        edges = np.union1d(np.arange(a + 1) * b, np.arange(b + 1) * a)
        cells += [(a - edge // b, b - edge // a) for edge in edges[:-1]]  # counted back from its end
        weights += list(np.diff(edges) / np.sqrt(a * b))
        bounds.append(len(cells))
    return np.array(moves), np.array(bounds), np.array(cells), np.array(weights, np.float32)


@kernel
def _srvf(curves: Array) -> Array:
    roots, last = np.empty_like(curves), curves.shape[1] - 1
    for n in range(len(curves)):
        length = 1e-30
        for i in range(last + 1):
            before, after = max(i - 1, 0), min(i + 1, last)
            x = curves[n, after, 0] - curves[n, before, 0]
            y = curves[n, after, 1] - curves[n, before, 1]
            z = curves[n, after, 2] - curves[n, before, 2]
            chord = np.sqrt(x * x + y * y + z * z)
            scale = 1 / np.sqrt(chord * np.float32(after - before) + np.float32(1e-30))
            roots[n, i, 0], roots[n, i, 1], roots[n, i, 2] = x * scale, y * scale, z * scale
            length += chord / (after - before)
        scale = np.float32(1 / np.sqrt(length))
        for i in range(last + 1):
            for axis in range(3):
                roots[n, i, axis] *= scale
    return roots


@kernel
def _slide(
    first: Array,
    second: Array,
    curves: Array,
    band: int,
    moves: Array,
    bounds: Array,
    cells: Array,
    weights: Array,
) -> Array:
    """Dynamic programming: `best[i, j]` is the largest inner product of the first i and j steps.

    A row of each table holds LANES pairs for each j, and is worked on as one long vector.
    """
    size = first.shape[1]
    width, slid = size * LANES, np.empty_like(curves)
    products, best = np.zeros(size * width, np.float32), np.full(size * width, -np.inf, np.float32)
    chosen, total = np.zeros(size * width, np.int32), np.empty(width, np.float32)
    steps = np.zeros((2, 3, width), np.float32)
    for batch in range(0, len(curves), LANES):
        lanes = min(LANES, len(curves) - batch)
        for lane in range(lanes):
            for i in range(size - 1):
                for axis in range(3):
                    steps[0, axis, i * LANES + lane] = (
                        first[batch + lane, i, axis] + first[batch + lane, i + 1, axis]
                    )
                    steps[1, axis, i * LANES + lane] = (
                        second[batch + lane, i, axis] + second[batch + lane, i + 1, axis]
                    )
        best[:LANES] = 0
        for i in range(1, size):
            for j in range(max(i - band - 2, 0), min(i + band + 1, size - 1)):
                one, other = np.uint64((i - 1) * LANES), np.uint64(j * LANES)
                cell = np.uint64((i - 1) * width + j * LANES)
                for k in range(np.uint64(LANES)):
                    products[cell + k] = (
                        steps[0, 0, one + k] * steps[1, 0, other + k]
                        + steps[0, 1, one + k] * steps[1, 1, other + k]
                        + steps[0, 2, one + k] * steps[1, 2, other + k]
                    )
            best[i * width : (i + 1) * width] = -np.inf
            for move in range(len(moves)):
                a, b = moves[move, 0], moves[move, 1]
                low = max(b, i - band, i - a - band + b)
                high = min(size - 1, i + band, i - a + band + b)
                if a > i or low > high:
                    continue
                here, count = i * width + low * LANES, np.uint64((high + 1 - low) * LANES)
                source = np.uint64(here - a * width - b * LANES)
                for k in range(count):
                    total[k] = best[source + k]
                for crossed in range(bounds[move], bounds[move + 1]):
                    source = np.uint64(here - cells[crossed, 0] * width - cells[crossed, 1] * LANES)
                    weight = weights[crossed]
                    for k in range(count):
                        total[k] += weight * products[source + k]
                target, name = np.uint64(here), np.int32(move)
                for k in range(count):
                    old = best[target + k]
                    chosen[target + k] = max(
                        chosen[target + k] * np.int32(move > 0), name * np.int32(total[k] > old)
                    )
                    best[target + k] = max(old, total[k])
        for lane in range(lanes):
            n, i, j = batch + lane, size - 1, size - 1
            for axis in range(3):
                slid[n, i, axis] = curves[n, j, axis]
            while i > 0:
                move = chosen[i * width + j * LANES + lane]
                a, b = moves[move, 0], moves[move, 1]
                i, j = i - a, j - b
                for step in range(a):
                    k, share = j + step * b // a, step * b % a / a
                    for axis in range(3):
                        slid[n, i + step, axis] = (1 - share) * curves[n, k, axis] + share * curves[
                            n, k + 1, axis
                        ]
    return slid
