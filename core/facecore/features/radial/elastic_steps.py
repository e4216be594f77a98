"""The inner loops of the elastic metric. `elastic.py` says what they are for.

The tables of the dynamic programme are flat. Cell (i, j) holds LANES pairs of curves side by side, so a
stretch of a row is one long vector, and unsigned indices let the compiler treat it as one.
"""

from functools import cache
from math import gcd
from typing import NamedTuple

import numpy as np

from facecore.arrays import Array, inlined, kernel

LONGEST_MOVE = 7
LANES = 16


class Moves(NamedTuple):
    """The straight pieces that a re-parametrisation is made of. The first is the plain step, (1, 1)."""

    sizes: Array  # (moves, 2): steps along each curve
    bounds: Array  # move m crosses `cells[bounds[m] : bounds[m + 1]]`
    cells: Array  # (crossings, 2), counted back from the move's end
    weights: Array  # (crossings,): the time spent in the cell, times the square root of the slope


@cache
def moves() -> Moves:
    lengths = range(1, LONGEST_MOVE + 1)
    sizes = [(a, b) for a in lengths for b in lengths if gcd(a, b) == 1]
    cells, weights, bounds = [], [], [0]
    for a, b in sizes:
        edges = np.union1d(np.arange(a + 1) * b, np.arange(b + 1) * a)
        cells += [(a - edge // b, b - edge // a) for edge in edges[:-1]]
        weights += list(np.diff(edges) / np.sqrt(a * b))
        bounds.append(len(cells))
    return Moves(np.array(sizes), np.array(bounds), np.array(cells), np.array(weights, np.float32))


@kernel
def root_velocities(curves: Array) -> Array:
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
def slide(first: Array, second: Array, curves: Array, band: int, moves: Moves) -> Array:
    """Both sides of (2, pairs, points, 3) `curves`, each slid to match the other. Also give their SRVFs."""
    size = first.shape[1]
    cells, slid = size * size * LANES, np.empty_like(curves)
    products, chosen = np.zeros(cells, np.float32), np.zeros(cells, np.int32)
    best = np.full(cells, -np.inf, np.float32)  # the largest inner product of the first i and j steps
    one, other = np.zeros((3, size * LANES), np.float32), np.zeros((3, size * LANES), np.float32)
    total = np.empty(size * LANES, np.float32)
    best[:LANES] = 0
    for batch in range(0, len(first), LANES):
        lanes = min(LANES, len(first) - batch)
        for lane in range(lanes):
            for i in range(size - 1):
                for axis in range(3):
                    n, place = batch + lane, i * LANES + lane
                    one[axis, place] = first[n, i, axis] + first[n, i + 1, axis]
                    other[axis, place] = second[n, i, axis] + second[n, i + 1, axis]
        for i in range(1, size):
            _multiply_row(i - 1, size, band, one, other, products)
            _solve_row(i, size, band, moves, products, total, best, chosen)
        for lane in range(lanes):
            for side in range(2):
                _trace_back(
                    chosen[lane:], moves.sizes, side, curves[side, batch + lane], slid[side, batch + lane]
                )
    return slid


@inlined
def _multiply_row(i: int, size: int, band: int, one: Array, other: Array, products: Array) -> None:
    for j in range(max(i - band - 1, 0), min(i + band + 2, size - 1)):
        u, v, cell = np.uint64(i * LANES), np.uint64(j * LANES), np.uint64((i * size + j) * LANES)
        for k in range(np.uint64(LANES)):
            products[cell + k] = (
                one[0, u + k] * other[0, v + k]
                + one[1, u + k] * other[1, v + k]
                + one[2, u + k] * other[2, v + k]
            )


@inlined
def _solve_row(
    i: int, size: int, band: int, moves: Moves, products: Array, total: Array, best: Array, chosen: Array
) -> None:
    sizes, bounds, cells, weights = moves
    best[i * size * LANES : (i + 1) * size * LANES] = -np.inf
    for move in range(len(sizes)):
        a, b = sizes[move, 0], sizes[move, 1]
        low, high = max(b, i - band + max(b - a, 0)), min(size - 1, i + band + min(b - a, 0))
        if a > i or low > high:
            continue
        here, count = (i * size + low) * LANES, np.uint64((high + 1 - low) * LANES)
        source = np.uint64(here - (a * size + b) * LANES)
        for k in range(count):
            total[k] = best[source + k]
        for crossed in range(bounds[move], bounds[move + 1]):
            source = np.uint64(here - (cells[crossed, 0] * size + cells[crossed, 1]) * LANES)
            weight = weights[crossed]
            for k in range(count):
                total[k] += weight * products[source + k]
        target = np.uint64(here)
        for k in range(count):
            old, earlier = best[target + k], chosen[target + k] * np.int32(move > 0)
            chosen[target + k] = max(earlier, np.int32(move) * np.int32(total[k] > old))  # needs no branch
            best[target + k] = max(old, total[k])


@inlined
def _trace_back(chosen: Array, sizes: Array, side: int, curve: Array, slid: Array) -> None:
    """Step i of the other side meets step j of this one."""
    i = j = len(curve) - 1
    for axis in range(3):
        slid[i, axis] = curve[j, axis]
    while i > 0:
        move = chosen[(i * len(curve) + j if side else j * len(curve) + i) * LANES]
        a, b = sizes[move, 1 - side], sizes[move, side]
        i, j = i - a, j - b
        for step in range(a):
            k, share = j + step * b // a, step * b % a / a
            for axis in range(3):
                slid[i + step, axis] = (1 - share) * curve[k, axis] + share * curve[k + 1, axis]
