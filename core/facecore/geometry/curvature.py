"""Curvature of a surface, from cubics fitted to its points."""

from dataclasses import dataclass

import numba
import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array, kernel
from facecore.geometry.cloud import Cloud, thin
from facecore.geometry.neighbourhoods import Neighbourhoods
from facecore.geometry.normals import tangents, unit_vectors
from facecore.geometry.orientation import one_sided
from facecore.scan import Scan

TERMS = 10  # of a cubic: 1, x, y, x², xy, y², x³, x²y, xy², y³
_OF_X, _OF_Y = np.array([[0, 1, 0, 2, 1, 0, 3, 2, 1, 0], [0, 0, 1, 0, 1, 2, 0, 1, 2, 3]])  # their powers
_LANES = 8  # sums over a multiple of this many points leave no slow remainder
# Where the points leave a term undecided, as along a border, the higher orders give way first.
_DAMPING = np.array([1e-12, 1e-9, 1e-9, 1e-7, 1e-7, 1e-7, 3e-4, 3e-4, 3e-4, 3e-4])


@dataclass(frozen=True, eq=False)
class Curvature:
    """Curvatures are per mm: 1 / r on a ball, below 0 in a bowl, and 0 where too few points are near."""

    surface: Cloud  # each place moved onto its cubic, with the cubic's normal
    maximum: Array  # (n,)
    minimum: Array  # (n,)
    maximum_direction: Array  # (n, 3) unit tangents, of either sign

    @property
    def mean(self) -> Array:
        return np.asarray((self.maximum + self.minimum) / 2)

    @property
    def shape_index(self) -> Array:
        """Koenderink's: -1 in a cup, -0.5 in a rut, 0 on a saddle, 0.5 on a ridge and 1 on a cap."""
        return np.asarray(np.arctan2(self.maximum + self.minimum, self.maximum - self.minimum) * 2 / np.pi)


def principal_curvatures(
    places: Cloud, radius: float, points: Array | None = None, weights: Array | None = None
) -> Curvature:
    """Fit a cubic height over each place's tangent plane to the `points` (the places themselves) around it.

    A point's weight fades to nothing at `radius`. The given normals need only be roughly right.
    """
    points = places.points if points is None else points
    weights = np.ones(len(points)) if weights is None else weights
    frames = np.stack([*tangents(places.normals), places.normals], axis=1)
    around = Neighbourhoods.within(radius, places.points, points)
    cubics = _fit_cubics(np.array(places.points), frames, np.array(points), weights, radius, *around)
    return _curvature_of(cubics, places.points, frames, radius)


def _curvature_of(cubics: Array, origins: Array, frames: Array, radius: float) -> Curvature:
    height, slope_x, slope_y, xx, xy, yy = cubics.T[:6]
    x, y, z = frames.transpose(1, 0, 2)
    normals = unit_vectors(z - slope_x[:, None] * x - slope_y[:, None] * y)
    along = unit_vectors(x + slope_x[:, None] * z)
    across = np.cross(normals, along)
    # The second fundamental form in the orthonormal basis (along, across), whose shadows on the plane
    # of the fit are (p, 0) and (q, r).
    p, q, r, tilt = (
        np.einsum("ij,ij->i", *pair) for pair in [(along, x), (across, x), (across, y), (normals, z)]
    )
    form = np.array([2 * xx * p * p, p * (2 * xx * q + xy * r), 2 * (xx * q * q + xy * q * r + yy * r * r)])
    first, mixed, second = -form * tilt / radius
    mean, half_gap = (first + second) / 2, np.hypot((first - second) / 2, mixed)
    angle = np.arctan2(2 * mixed, first - second)[:, None] / 2
    surface = Cloud(origins + radius * height[:, None] * z, normals)
    return Curvature(
        surface, mean + half_gap, mean - half_gap, np.cos(angle) * along + np.sin(angle) * across
    )


@kernel
def _fit_cubics(
    origins: Array, frames: Array, points: Array, weights: Array, radius: float, starts: Array, members: Array
) -> Array:
    """Weighted least squares, with lengths in units of the radius."""
    cubics, system = np.zeros((len(origins), TERMS)), np.empty((TERMS, TERMS + 1))
    # The normal equations hold few distinct sums: w x^a y^b at [a, b], and w z x^a y^b at [7 + a, b].
    sums, local = np.empty((11, 7)), np.empty((4, len(points) + _LANES))
    xs, ys, plain, lifted = local[0], local[1], local[2], local[3]
    for i in range(len(origins)):
        start, count = starts[i], starts[i + 1] - starts[i]
        if count < TERMS:
            continue
        ox, oy, oz = origins[i, 0], origins[i, 1], origins[i, 2]
        ax, ay, az = _axis(frames, i, 0, 1 / radius)
        bx, by, bz = _axis(frames, i, 1, 1 / radius)
        cx, cy, cz = _axis(frames, i, 2, 1 / radius)
        for k in range(count):
            j = np.uint32(members[np.uint64(start + k)])  # unsigned spares the test for a negative index
            u, v, w = points[j, 0] - ox, points[j, 1] - oy, points[j, 2] - oz
            x, y, z = u * ax + v * ay + w * az, u * bx + v * by + w * bz, u * cx + v * cy + w * cz
            weight = weights[j] * (1 - x * x - y * y - z * z) ** 2
            xs[k], ys[k], plain[k], lifted[k] = x, y, weight, weight * z
        for k in range(count, count + _LANES):
            xs[k] = ys[k] = plain[k] = lifted[k] = 0
        padded = count + -count % _LANES
        _sum_powers(plain, xs, ys, padded, sums[:7])
        _sum_powers(lifted, xs, ys, padded, sums[7:])
        _solve(sums, system, cubics[i])
    return cubics


@kernel
def _axis(frames: Array, i: int, axis: int, length: float) -> tuple[float, float, float]:
    return frames[i, axis, 0] * length, frames[i, axis, 1] * length, frames[i, axis, 2] * length


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})  # free to add in any order, so in lanes
def _sum_powers(factors: Array, xs: Array, ys: Array, count: int, sums: Array) -> None:
    """The sums of factor x^a y^b. The factors are overwritten."""
    for a in range(len(sums)):
        s0 = s1 = s2 = s3 = s4 = s5 = s6 = 0.0
        for k in range(count):
            even, square = factors[k], ys[k] * ys[k]
            odd, fourth = even * ys[k], square * square
            s0, s2, s4, s6 = s0 + even, s2 + even * square, s4 + even * fourth, s6 + even * square * fourth
            s1, s3, s5 = s1 + odd, s3 + odd * square, s5 + odd * fourth
            factors[k] = even * xs[k]
        for b, total in enumerate((s0, s1, s2, s3, s4, s5, s6)):
            sums[a, b] = total


@kernel
def _solve(sums: Array, system: Array, solution: Array) -> None:
    """Lay out the upper half of the damped normal equations, and eliminate."""
    for a in range(TERMS):
        for b in range(a, TERMS):
            system[a, b] = sums[_OF_X[a] + _OF_X[b], _OF_Y[a] + _OF_Y[b]]
        system[a, a] += _DAMPING[a] * (sums[0, 0] + 1e-12)
        system[a, TERMS] = sums[7 + _OF_X[a], _OF_Y[a]]
    for a in range(TERMS):
        inverse = 1 / system[a, a]
        for b in range(a + 1, TERMS):
            factor = system[a, b] * inverse
            for column in range(b, TERMS + 1):
                system[b, column] -= factor * system[a, column]
    for a in range(TERMS - 1, -1, -1):
        rest = system[a, TERMS]
        for b in range(a + 1, TERMS):
            rest -= system[a, b] * solution[b]
        solution[a] = rest / system[a, a]


def mean_curvature(scan: Scan, radius_mm: float) -> Array:
    """At each vertex of a scan in mm, smoothed over a radius; positive where it bulges outward."""
    cloud = one_sided(thin(scan, radius_mm / 3))
    if not len(cloud):
        return np.zeros(len(scan.vertices))
    nearest = KDTree(cloud.points).query(scan.vertices, range(1, min(3, len(cloud)) + 1))[1]
    return np.asarray(principal_curvatures(cloud, radius_mm).mean[nearest].mean(axis=1))
