"""Robust point-to-plane ICP."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facecore.arrays import Array, kernel
from facecore.geometry.closest import ClosestGrid
from facecore.geometry.cloud import Cloud

MIN_NORMAL_COSINE = 0.5
SETTLED_MM = 0.02
LEVER_MM = 60.0  # turns count as the movement that they cause this far from the origin


@dataclass(frozen=True, eq=False)
class Target:
    """A surface near the origin that points are drawn to."""

    cloud: Cloud
    weights: Array  # (n,): how much each point is trusted
    grid: ClosestGrid
    spacing: float  # a source point farther than this to the side of its partner lies past a border


@dataclass(frozen=True, eq=False)
class Registration:
    trace: Array  # (steps + 1, 4, 4) from source to target: the start first, the answer last
    converged: bool
    partners: Array  # for each source point at the end, its target point, or -1
    gaps: Array  # the signed distance to that partner's plane in mm, positive outside
    cosines: Array  # between the two normals

    @property
    def pose(self) -> Array:
        return np.asarray(self.trace[-1])


def icp(
    source: Cloud, target: Target, start: Array, tolerances: Array, *, scale: bool = False
) -> Registration:
    """Take one step for each of the `tolerances`: the gap in mm at which a pair loses most of its weight.

    It stops early once it has reached the last tolerance and no longer moves.
    """
    trace = np.empty((len(tolerances) + 1, 4, 4))
    trace[0] = start
    pairs = np.empty(len(source), np.int32), np.empty(len(source)), np.empty(len(source))
    surface = target.cloud.points, target.cloud.normals, target.weights, target.spacing, *target.grid
    steps, converged = _iterate(source.points, source.normals, surface, tolerances, 6 + scale, trace, pairs)
    return Registration(trace[: steps + 1], converged, *pairs)


def is_compiled() -> bool:
    """False on a first run, when numba has yet to compile this loop and the others."""
    compiled: Any = _iterate
    return bool(compiled.signatures) or any(Path(compiled.stats.cache_path).glob("icp._iterate-*.nbi"))


_Surface = tuple[Array, Array, Array, float, Array, Array, float]
_Pairs = tuple[Array, Array, Array]


@kernel
def _iterate(
    points: Array,
    normals: Array,
    surface: _Surface,
    tolerances: Array,
    free: int,
    trace: Array,
    pairs: _Pairs,
) -> tuple[int, bool]:
    system = np.empty((free, free + 1))
    step, converged = 0, False
    while True:
        tolerance = tolerances[min(step, len(tolerances) - 1)]
        _pair_up(points, normals, surface, trace[step], tolerance, system, pairs)
        if converged or step == len(tolerances):
            return step, converged
        moved = _advance(system, trace[step], trace[step + 1])
        converged = moved < SETTLED_MM and tolerance == tolerances[-1]
        step += 1


@kernel
def _pair_up(
    points: Array,
    normals: Array,
    surface: _Surface,
    pose: Array,
    tolerance: float,
    system: Array,
    pairs: _Pairs,
) -> None:
    """Fill in the pairs, and the upper half of the normal equations with their right-hand side."""
    targets, target_normals, weights, spacing, nearest, corner, cell = surface
    partners, gaps, cosines = pairs
    size = np.sqrt(pose[0, 0] ** 2 + pose[0, 1] ** 2 + pose[0, 2] ** 2)
    sums, row = np.zeros((8, 8)), np.empty(8)
    for i in range(len(points)):
        x, y, z = _turned(pose, points, i)
        x, y, z = x + pose[0, 3], y + pose[1, 3], z + pose[2, 3]
        a, b, c = (x - corner[0]) / cell, (y - corner[1]) / cell, (z - corner[2]) / cell
        inside = 0 <= a < nearest.shape[0] and 0 <= b < nearest.shape[1] and 0 <= c < nearest.shape[2]
        j = nearest[int(a), int(b), int(c)] if inside else -1
        partners[i], gaps[i], cosines[i] = -1, 0, 0
        if j < 0:
            continue
        nx, ny, nz = target_normals[j, 0], target_normals[j, 1], target_normals[j, 2]
        dx, dy, dz = x - targets[j, 0], y - targets[j, 1], z - targets[j, 2]
        gap = dx * nx + dy * ny + dz * nz
        if dx * dx + dy * dy + dz * dz > spacing**2 + 2 * gap**2:
            continue
        u, v, w = _turned(pose, normals, i)
        partners[i], gaps[i], cosines[i] = j, gap, (u * nx + v * ny + w * nz) / size
        if abs(cosines[i]) < MIN_NORMAL_COSINE:
            continue
        weight = weights[j] / (1 + (gap / tolerance) ** 2) ** 2
        row[0], row[1], row[2] = (y * nz - z * ny), (z * nx - x * nz), (x * ny - y * nx)
        # Growth is measured at the partner, not at the point: else shrinking would always pay.
        row[3], row[4], row[5], row[6], row[7] = nx, ny, nz, x * nx + y * ny + z * nz - gap, -gap
        for k in range(7):
            weighted = weight * row[k]
            for m in range(8):
                sums[k, m] += weighted * row[m]
    free = len(system)
    for k in range(free):
        for m in range(free):
            system[k, m] = sums[k, m]
        system[k, free] = sums[k, 7]
        system[k, k] += 0.02 if 3 <= k < 6 else 0.02 * LEVER_MM**2  # holds still what no pair decides


@kernel
def _turned(pose: Array, vectors: Array, i: int) -> tuple[float, float, float]:
    x, y, z = vectors[i, 0], vectors[i, 1], vectors[i, 2]
    return (
        pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z,
        pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z,
        pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z,
    )


@kernel
def _advance(system: Array, pose: Array, after: Array) -> float:
    """Solve for a turn, a shift and a growth, apply them to the pose, and give their size in mm."""
    free = len(system)
    for k in range(free):
        for m in range(free):
            factor = (m != k) * system[m, k] / system[k, k]
            for column in range(free + 1):
                system[m, column] -= factor * system[k, column]
    step = np.zeros(7)
    for k in range(free):
        step[k] = system[k, free] / system[k, k]
    x, y, z = step[0] / 2, step[1] / 2, step[2] / 2  # Cayley's formula gives an exact rotation
    squared, growth = x * x + y * y + z * z, np.exp(step[6])
    for column in range(4):
        u, v, w = pose[0, column], pose[1, column], pose[2, column]
        a, b, c = y * w - z * v, z * u - x * w, x * v - y * u
        after[0, column] = growth * (u + 2 * (a + y * c - z * b) / (1 + squared))
        after[1, column] = growth * (v + 2 * (b + z * a - x * c) / (1 + squared))
        after[2, column] = growth * (w + 2 * (c + x * b - y * a) / (1 + squared))
        after[3, column] = pose[3, column]
    for axis in range(3):
        after[axis, 3] += step[3 + axis]
    shift = np.sqrt(step[3] ** 2 + step[4] ** 2 + step[5] ** 2)
    return float(shift + LEVER_MM * (2 * np.sqrt(squared) + abs(step[6])))
