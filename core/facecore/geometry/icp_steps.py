"""The inner loops of ICP. `icp.py` says what they are for."""

from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from facecore.arrays import Array, inlined, kernel

USED, TOO_FAR, BORDER, TURNED_AWAY, OUTLIER = range(5)
SETTLED_MM = 0.02
ALIKE = 0.7  # the cosine above which two normals are taken to be of one smooth surface
LEVER_MM = 60.0  # turns count as the movement that they cause this far from the pivot
OUTLIER_WEIGHT = 0.1  # a pair with less weight than this is shown as rejected

# Points, normals, weights, border flags and spacing, then the three parts of a ClosestGrid.
TargetArrays: TypeAlias = tuple[Array, Array, Array, Array, float, Array, Array, float]


class Rules(NamedTuple):
    to_plane: bool
    kept_share: float  # of the pairs, when trimming; 0 for robust weights
    reject_borders: bool
    least_cosine: float
    free: int  # parameters: 6, or 7 with the scale


class Pairs(NamedTuple):
    """What one step made of each source point."""

    moved: Array  # (n, 3): where the pose puts it
    partners: Array  # its target point, or -1 where there is none under it
    gaps: Array  # the signed distance to the partner's plane in mm, positive outside
    cosines: Array  # between the two normals
    errors: Array  # what is minimised: the gap's size, or the distance between the two points
    weights: Array
    fates: Array  # USED, or why not

    @classmethod
    def blank(cls, count: int) -> "Pairs":
        numbers = np.empty((4, count))
        return cls(np.empty((count, 3)), np.empty(count, np.int32), *numbers, np.empty(count, np.int8))  # type: ignore[call-arg]


def is_compiled() -> bool:
    """False on a first run, when numba has yet to compile these loops and the others."""
    compiled: Any = iterate
    return bool(compiled.signatures) or any(Path(compiled.stats.cache_path).glob("icp_steps.iterate-*.nbi"))


@kernel
def iterate(
    points: Array,
    normals: Array,
    target: TargetArrays,
    rules: Rules,
    tolerances: Array,
    trace: Array,
    pairs: Pairs,
) -> tuple[int, bool]:
    """Fill in the trace after its first pose. Gives the number of steps, and whether they settled."""
    step, converged = 0, False
    while True:
        pair_up(points, normals, target, rules, tolerances[step], trace[step], pairs)
        if converged or step == len(trace) - 1:
            return step, converged
        nearest, corner, cell = target[5:]
        pivot = (
            corner[0] + nearest.shape[0] * cell / 2,
            corner[1] + nearest.shape[1] * cell / 2,
            corner[2] + nearest.shape[2] * cell / 2,
        )
        movement = _advance(_equations(target, rules, pairs, pivot), pivot, trace[step], trace[step + 1])
        converged = movement < SETTLED_MM and tolerances[step] == tolerances[-1]
        step += 1


@kernel
def pair_up(
    points: Array,
    normals: Array,
    target: TargetArrays,
    rules: Rules,
    tolerance: float,
    pose: Array,
    pairs: Pairs,
) -> None:
    targets, target_normals, trust, borders, spacing, nearest, corner, cell = target
    moved, partners, gaps, cosines, errors, weights, fates = pairs
    size = np.sqrt(pose[0, 0] ** 2 + pose[0, 1] ** 2 + pose[0, 2] ** 2)
    for i in range(len(points)):
        x, y, z = _turned(pose, points, i)
        x, y, z = x + pose[0, 3], y + pose[1, 3], z + pose[2, 3]
        moved[i, 0], moved[i, 1], moved[i, 2] = x, y, z
        partners[i], gaps[i], cosines[i], errors[i], weights[i], fates[i] = -1, 0, 0, 0, 0, TOO_FAR
        a, b, c = (x - corner[0]) / cell, (y - corner[1]) / cell, (z - corner[2]) / cell
        inside = 0 <= a < nearest.shape[0] and 0 <= b < nearest.shape[1] and 0 <= c < nearest.shape[2]
        j = nearest[int(a), int(b), int(c)] if inside else -1
        if j < 0:
            continue
        nx, ny, nz = target_normals[j, 0], target_normals[j, 1], target_normals[j, 2]
        dx, dy, dz = x - targets[j, 0], y - targets[j, 1], z - targets[j, 2]
        gap, squared = dx * nx + dy * ny + dz * nz, dx * dx + dy * dy + dz * dz
        if rules.reject_borders and (borders[j] or squared > spacing**2 + 2 * gap**2):
            fates[i] = BORDER
            continue
        u, v, w = _turned(pose, normals, i)
        partners[i], gaps[i], cosines[i] = j, gap, (u * nx + v * ny + w * nz) / size
        if abs(cosines[i]) > ALIKE:
            # Along the mean of both normals, the bend of the surface between the points cancels out.
            own = (dx * u + dy * v + dz * w) / size * np.sign(cosines[i])
            gaps[i] = (gap + own) / np.sqrt(2 + 2 * abs(cosines[i]))
        errors[i] = abs(gaps[i]) if rules.to_plane else np.sqrt(squared)
        fates[i] = USED if abs(cosines[i]) >= rules.least_cosine else TURNED_AWAY

    limit = _trimming_limit(errors, fates, rules.kept_share) if rules.kept_share else 0.0
    for i in range(len(points)):
        if fates[i] == USED:
            weight = (
                1.0 * (errors[i] <= limit)
                if rules.kept_share
                else 1 / (1 + (errors[i] / tolerance) ** 2) ** 2
            )
            weights[i], fates[i] = weight * trust[partners[i]], USED if weight > OUTLIER_WEIGHT else OUTLIER


@kernel
def _trimming_limit(errors: Array, fates: Array, share: float) -> float:
    """By bisection, the error that this share of the pairs stays within."""
    low, high = 0.0, 100.0
    for _ in range(18):
        middle, surplus = (low + high) / 2, 0.0
        for i in range(len(errors)):
            surplus += (fates[i] == USED) * ((errors[i] <= middle) - share)
        low, high = (low, middle) if surplus > -1e-6 else (middle, high)
    return high


@inlined
def _turned(pose: Array, vectors: Array, i: int) -> tuple[float, float, float]:
    x, y, z = vectors[i, 0], vectors[i, 1], vectors[i, 2]
    return (
        pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z,
        pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z,
        pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z,
    )


@kernel
def _equations(target: TargetArrays, rules: Rules, pairs: Pairs, pivot: tuple[float, float, float]) -> Array:
    """The normal equations of a turn, a shift and a growth, with their right-hand side as the last column."""
    targets, normals, moved = target[0], target[1], pairs.moved
    sums, row = np.zeros((8, 8)), np.empty(8)
    for i in range(len(moved)):
        if pairs.weights[i] == 0:
            continue
        j = pairs.partners[i]
        x, y, z = moved[i, 0] - pivot[0], moved[i, 1] - pivot[1], moved[i, 2] - pivot[2]
        dx, dy, dz = moved[i, 0] - targets[j, 0], moved[i, 1] - targets[j, 1], moved[i, 2] - targets[j, 2]
        # The distance to a point is that to three planes through it.
        for axis in range(1 if rules.to_plane else 3):
            nx, ny, nz = 1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2)
            if rules.to_plane:
                nx, ny, nz = normals[j, 0], normals[j, 1], normals[j, 2]
            gap = pairs.gaps[i] if rules.to_plane else dx * nx + dy * ny + dz * nz
            row[0], row[1], row[2] = y * nz - z * ny, z * nx - x * nz, x * ny - y * nx
            # Growth is measured at the partner, not at the point: else shrinking would always pay.
            row[3], row[4], row[5], row[6], row[7] = nx, ny, nz, x * nx + y * ny + z * nz - gap, -gap
            for k in range(7):
                weighted = pairs.weights[i] * row[k]
                for m in range(8):
                    sums[k, m] += weighted * row[m]
    system = np.empty((rules.free, rules.free + 1))
    for k in range(rules.free):
        for m in range(rules.free):
            system[k, m] = sums[k, m]
        system[k, rules.free] = sums[k, 7]
        system[k, k] += 0.02 if 3 <= k < 6 else 0.02 * LEVER_MM**2  # holds still what no pair decides
    return system


@kernel
def _advance(system: Array, pivot: tuple[float, float, float], pose: Array, after: Array) -> float:
    """Solve the equations, apply the step to the pose, and give its size in mm."""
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
        last = pose[3, column]
        u, v, w = (
            pose[0, column] - last * pivot[0],
            pose[1, column] - last * pivot[1],
            pose[2, column] - last * pivot[2],
        )
        a, b, c = y * w - z * v, z * u - x * w, x * v - y * u
        after[0, column] = growth * (u + 2 * (a + y * c - z * b) / (1 + squared))
        after[1, column] = growth * (v + 2 * (b + z * a - x * c) / (1 + squared))
        after[2, column] = growth * (w + 2 * (c + x * b - y * a) / (1 + squared))
        after[3, column] = last
    for axis in range(3):
        after[axis, 3] += pivot[axis] + step[3 + axis]
    shift = np.sqrt(step[3] ** 2 + step[4] ** 2 + step[5] ** 2)
    return float(shift + LEVER_MM * (2 * np.sqrt(squared) + abs(step[6])))
