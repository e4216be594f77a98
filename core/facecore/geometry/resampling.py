"""Fine, even samples of any scan, whatever its own resolution."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.normals import unit_vectors
from facecore.geometry.sampling import surface_points, triangle_areas
from facecore.geometry.voxels import Voxels
from facecore.scan import Scan

MOST_SAMPLES = 80_000  # a whole bust, 2.5 mm apart
GUIDE_REACH_MM, SPIKE_MM = 6.0, 2.5
FLANK_DEGREES = 50.0


@dataclass(frozen=True, eq=False)
class Samples:
    cloud: Cloud
    weights: Array  # (n,): how many of the scan's points each is the mean of
    strays: Array  # (m, 3) in mm: the samples that were left out


def resample(scan: Scan, guide: Cloud, spacing_mm: float, mm_per_unit: float = 1.0) -> Cloud:
    return weighted_samples(scan, guide, spacing_mm, mm_per_unit).cloud


def weighted_samples(scan: Scan, guide: Cloud, spacing_mm: float, mm_per_unit: float = 1.0) -> Samples:
    """Points `spacing_mm` apart, or farther on a vast surface.

    Noise hides the outside of a surface at this scale, so normals come from `guide`, a coarser cloud of
    the same scan. Points that stand off it are spikes, and are left out.
    """
    if not len(guide):
        return Samples(guide, np.empty(0), np.empty((0, 3)))
    points = surface_points(scan, spacing_mm / 2 / mm_per_unit) * mm_per_unit
    while len((cubes := Voxels(points, spacing_mm)).means) > MOST_SAMPLES:
        spacing_mm *= max(1.1, np.sqrt(len(cubes.means) / MOST_SAMPLES))
    normals, kept = _beside(guide, cubes.means)
    return Samples(Cloud(cubes.means, normals)[kept], cubes.counts[kept], cubes.means[~kept])


def without_spike_flanks(scan: Scan, guide: Cloud, spacing_mm: float) -> Scan:
    """A scan in mm, less the triangles that rise steeply to a spike, which resampling would fill."""
    if not len(guide):
        return scan
    large = np.flatnonzero(triangle_areas(scan.vertices, scan.triangles) >= spacing_mm**2 / 4)
    corners = scan.vertices[scan.triangles[large]]
    normals, _ = _beside(guide, corners.mean(axis=1), reach_mm=np.inf)
    facing = unit_vectors(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    steep = np.abs(np.einsum("ij,ij->i", facing, normals)) < np.cos(np.radians(FLANK_DEGREES))
    return Scan(scan.vertices, np.delete(scan.triangles, large[steep], axis=0))


def _beside(guide: Cloud, points: Array, reach_mm: float = GUIDE_REACH_MM) -> tuple[Array, Array]:
    """The guide's normal near each point, and whether the point lies on the guide."""
    distances, nearest = KDTree(guide.points).query(points, distance_upper_bound=reach_mm)
    near = np.isfinite(distances)
    beside = guide[np.where(near, nearest, 0)]
    heights = np.einsum("ij,ij->i", points - beside.points, beside.normals)
    return beside.normals, near & (np.abs(heights) < SPIKE_MM)
