"""Thinning any scan to evenly spaced points with outward normals.

Normals come from the points alone, so a mesh's winding never matters.
"""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array, inlined, kernel
from facecore.geometry.sampling import surface_points
from facecore.geometry.voxels import Voxels
from facecore.scan import Scan

BULGE_MM = 40.0  # over about twice this distance, a head curves away from its outside everywhere
BORDER_OFFSET = 0.34  # of the spacing: how far to one side a border point's neighbours lie
STRAY_SHARE = 0.15  # of the points in the fullest cube nearby, below which a cube holds only spikes


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Array  # (n, 3) in mm
    normals: Array  # (n, 3)
    borders: Array | None = None  # (n,): whether each lies at the edge of the surface or of a hole

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, chosen: Array | slice) -> "Cloud":
        rows = np.arange(len(self))[chosen]  # `take` is several times as quick as indexing
        borders = None if self.borders is None else self.borders.take(rows)
        return Cloud(self.points.take(rows, axis=0), self.normals.take(rows, axis=0), borders)

    def at_most(self, count: int) -> "Cloud":
        """An even choice of the points."""
        return self[np.linspace(0, len(self) - 1, count).astype(int)] if len(self) > count else self


def thin(scan: Scan, spacing_mm: float, mm_per_unit: float = 1.0, *, outward: bool = True) -> Cloud:
    """One point for each cube of `spacing_mm` that the surface crosses, without the spikes.

    Without `outward` the normals point either way, which is quicker.
    """
    points = surface_points(scan, spacing_mm / 2 / mm_per_unit)
    points = points if mm_per_unit == 1 else points * mm_per_unit
    cubes = Voxels(points, spacing_mm)
    spreads = _spreads(points, cubes.of_point, cubes.means)
    normals, usable, lopsided = _plane_normals(
        cubes.means, cubes.counts, spreads, cubes.neighbours, spacing_mm * 0.7
    )
    if outward:
        blocks = Voxels(cubes.means, BULGE_MM)
        bulge = _bulge(cubes.means, normals, blocks.of_point, blocks.means, blocks.counts, blocks.neighbours)
        normals *= np.copysign(1, _agree_with_neighbours(bulge, normals, cubes.neighbours))[:, None]
    return Cloud(cubes.means, normals, lopsided > BORDER_OFFSET * spacing_mm)[usable]


@kernel
def _spreads(points: Array, cube_of: Array, means: Array) -> Array:
    """Each cube's sums of xx, xy, xz, yy, yz and zz about its mean."""
    spreads = np.zeros((len(means), 6))
    for i in range(len(points)):
        cube = cube_of[i]
        x, y, z = points[i, 0] - means[cube, 0], points[i, 1] - means[cube, 1], points[i, 2] - means[cube, 2]
        products = x * x, x * y, x * z, y * y, y * z, z * z
        for k in range(6):
            spreads[cube, k] += products[k]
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
    for i in range(len(means)):
        total = fullest = x = y = z = xx = xy = xz = yy = yz = zz = 0.0
        for k in range(neighbours.shape[1]):
            j = neighbours[i, k]
            if j < 0:
                break
            u, v, w = means[j, 0] - means[i, 0], means[j, 1] - means[i, 1], means[j, 2] - means[i, 2]
            near = 1 / (1 + (u * u + v * v + w * w) / (4 * reach**2)) ** 3
            mass = near * counts[j]
            total, fullest = total + mass, max(fullest, counts[j])
            x, y, z = x + mass * u, y + mass * v, z + mass * w
            xx, xy = xx + near * spreads[j, 0] + mass * u * u, xy + near * spreads[j, 1] + mass * u * v
            xz, yy = xz + near * spreads[j, 2] + mass * u * w, yy + near * spreads[j, 3] + mass * v * v
            yz, zz = yz + near * spreads[j, 4] + mass * v * w, zz + near * spreads[j, 5] + mass * w * w
        xx, xy, xz = xx - x * x / total, xy - x * y / total, xz - x * z / total
        yy, yz, zz = yy - y * y / total, yz - y * z / total, zz - z * z / total
        u, v, w = normals[i, 0], normals[i, 1], normals[i, 2] = _thinnest_axis(xx, xy, xz, yy, yz, zz)
        usable[i] = (u != 0 or v != 0 or w != 0) and counts[i] >= STRAY_SHARE * fullest
        lopsided[i] = np.sqrt(max(x * x + y * y + z * z - (x * u + y * v + z * w) ** 2, 0.0)) / total
    return normals, usable, lopsided


@inlined
def _thinnest_axis(
    xx: float, xy: float, xz: float, yy: float, yz: float, zz: float
) -> tuple[float, float, float]:
    """Power iteration on the adjugate, whose largest eigenvector is the smallest. Zero for a line."""
    a, b, c = yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy
    d, e, f = xx * zz - xz * xz, xy * xz - xx * yz, xx * yy - xy * xy
    if not a + d + f > 1e-6 * (xx + yy + zz) ** 2:
        return 0.0, 0.0, 0.0
    x, y, z = (a, b, c) if a >= max(d, f) else (b, d, e) if d >= f else (c, e, f)
    for _ in range(2):
        x, y, z = a * x + b * y + c * z, b * x + d * y + e * z, c * x + e * y + f * z
    length = np.sqrt(x * x + y * y + z * z)
    return x / length, y / length, z / length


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
