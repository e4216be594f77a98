"""Thinning any scan to evenly spaced points with outward normals.

Normals come from the points alone, so a mesh's winding never matters.
"""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array, kernel
from facecore.geometry.sampling import surface_points
from facecore.geometry.voxels import Voxels
from facecore.scan import Scan

BULGE_MM = 40.0  # over about twice this distance, a head curves away from its outside everywhere
BORDER_OFFSET = 0.3  # of the spacing: how far to one side a border point's neighbours lie
STRAY_SHARE = 0.15  # of the points in the fullest cube nearby, below which a cube holds only spikes


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Array  # (n, 3) in mm
    normals: Array  # (n, 3)
    borders: Array | None = None  # (n,): whether each lies at the edge of the surface or of a hole

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, chosen: Array | slice) -> "Cloud":
        borders = None if self.borders is None else np.ascontiguousarray(self.borders[chosen])
        return Cloud(
            np.ascontiguousarray(self.points[chosen]), np.ascontiguousarray(self.normals[chosen]), borders
        )

    def at_most(self, count: int) -> "Cloud":
        """An even choice of the points."""
        return self[np.linspace(0, len(self) - 1, count).astype(int)] if len(self) > count else self


def thin(scan: Scan, spacing_mm: float, mm_per_unit: float = 1.0) -> Cloud:
    """One point for each cube of `spacing_mm` that the surface crosses, without the spikes."""
    points = surface_points(scan, spacing_mm / 2 / mm_per_unit)
    points *= mm_per_unit
    cubes = Voxels(points, spacing_mm)
    spreads = _spreads(points, cubes.of_point, cubes.means)
    normals, usable, lopsided = _plane_normals(
        cubes.means, cubes.counts, spreads, cubes.neighbours, spacing_mm * 0.7
    )
    blocks = Voxels(cubes.means, BULGE_MM)
    bulge = _bulge(cubes.means, normals, blocks.of_point, blocks.means, blocks.counts, blocks.neighbours)
    outside = _agree_with_neighbours(bulge, normals, cubes.neighbours)
    return Cloud(
        cubes.means, np.where(outside[:, None] < 0, -normals, normals), lopsided > BORDER_OFFSET * spacing_mm
    )[usable]


@kernel
def _spreads(points: Array, cube_of: Array, means: Array) -> Array:
    spreads = np.zeros((len(means), 3, 3))
    for i in range(len(points)):
        cube = cube_of[i]
        offset = points[i, 0] - means[cube, 0], points[i, 1] - means[cube, 1], points[i, 2] - means[cube, 2]
        for a in range(3):
            for b in range(3):
                spreads[cube, a, b] += offset[a] * offset[b]
    return spreads


@kernel
def _plane_normals(
    means: Array, counts: Array, spreads: Array, neighbours: Array, reach: float
) -> tuple[Array, Array, Array]:
    """Also which cubes hold a surface, and how far along it their neighbours' centre lies."""
    normals, usable, lopsided = (
        np.zeros((len(means), 3)),
        np.zeros(len(means), np.bool_),
        np.zeros(len(means)),
    )
    first, second = np.empty(3), np.empty((3, 3))
    for i in range(len(means)):
        first[:], second[:] = 0, 0
        total = fullest = 0.0
        for j in neighbours[i]:
            if j < 0:
                break
            offset = means[j, 0] - means[i, 0], means[j, 1] - means[i, 1], means[j, 2] - means[i, 2]
            weight = 1 / (1 + (offset[0] ** 2 + offset[1] ** 2 + offset[2] ** 2) / (4 * reach**2)) ** 3
            total, fullest = total + weight * counts[j], max(fullest, counts[j])
            for a in range(3):
                first[a] += weight * counts[j] * offset[a]
                for b in range(3):
                    second[a, b] += weight * (spreads[j, a, b] + counts[j] * offset[a] * offset[b])
        for a in range(3):
            for b in range(3):
                second[a, b] -= first[a] * first[b] / total
        usable[i] = _thinnest_axis(second, normals[i]) and counts[i] >= STRAY_SHARE * fullest
        height = first[0] * normals[i, 0] + first[1] * normals[i, 1] + first[2] * normals[i, 2]
        lopsided[i] = np.sqrt(max(first[0] ** 2 + first[1] ** 2 + first[2] ** 2 - height**2, 0.0)) / total
    return normals, usable, lopsided


@kernel
def _thinnest_axis(spread: Array, axis: Array) -> bool:
    """Power iteration on the adjugate, whose largest eigenvector is the spread's smallest."""
    xx, xy, xz, yy, yz, zz = (
        spread[0, 0],
        spread[0, 1],
        spread[0, 2],
        spread[1, 1],
        spread[1, 2],
        spread[2, 2],
    )
    a, b, c = yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy
    d, e, f = xx * zz - xz * xz, xy * xz - xx * yz, xx * yy - xy * xy
    if not a + d + f > 1e-6 * (xx + yy + zz) ** 2:
        return False
    x, y, z = (a, b, c) if a >= max(d, f) else (b, d, e) if d >= f else (c, e, f)
    for _ in range(2):
        x, y, z = a * x + b * y + c * z, b * x + d * y + e * z, c * x + e * y + f * z
    length = np.sqrt(x * x + y * y + z * z)
    axis[0], axis[1], axis[2] = x / length, y / length, z / length
    return True


@kernel
def _bulge(
    points: Array, normals: Array, block_of: Array, centres: Array, counts: Array, near: Array
) -> Array:
    """How far each point stands out, along its normal, from the surface around it."""
    heights = np.empty(len(points))
    for i in range(len(points)):
        height = total = 0.0
        for block in near[block_of[i]]:
            if block < 0:
                break
            along = squared = 0.0
            for axis in range(3):
                offset = points[i, axis] - centres[block, axis]
                along, squared = along + offset * normals[i, axis], squared + offset * offset
            weight = counts[block] / (1 + squared / (4 * BULGE_MM**2)) ** 2
            height, total = height + weight * along, total + weight
        heights[i] = height / total
    return heights


@kernel
def _agree_with_neighbours(heights: Array, normals: Array, neighbours: Array) -> Array:
    """Spread the evidence along the surface, so that hollows take the side of their rims."""
    sides = heights.copy()
    for _ in range(4):
        for i in range(len(sides)):
            vote = count = 0.0
            for j in neighbours[i]:
                if j < 0:
                    break
                alike = (
                    normals[i, 0] * normals[j, 0]
                    + normals[i, 1] * normals[j, 1]
                    + normals[i, 2] * normals[j, 2]
                )
                vote, count = vote + alike * sides[j], count + 1
            sides[i] = vote / count
    return sides
