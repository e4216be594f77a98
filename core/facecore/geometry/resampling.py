"""Fine, even samples of any scan, whatever its own resolution."""

import numpy as np
from scipy.spatial import KDTree

from facecore.geometry.cloud import Cloud
from facecore.geometry.sampling import surface_points
from facecore.geometry.voxels import Voxels
from facecore.scan import Scan

MOST_SAMPLES = 80_000  # a whole bust, 2.5 mm apart
GUIDE_REACH_MM, SPIKE_MM = 6.0, 2.5


def resample(scan: Scan, guide: Cloud, spacing_mm: float, mm_per_unit: float = 1.0) -> Cloud:
    """Points `spacing_mm` apart, or farther on a vast surface.

    Noise hides the outside of a surface at this scale, so normals come from `guide`, a coarser cloud of
    the same scan. Points that stand off it are spikes, and are left out.
    """
    if not len(guide):
        return guide
    points = surface_points(scan, spacing_mm / 2 / mm_per_unit) * mm_per_unit
    while len(samples := Voxels(points, spacing_mm).means) > MOST_SAMPLES:
        spacing_mm *= max(1.1, np.sqrt(len(samples) / MOST_SAMPLES))
    distances, nearest = KDTree(guide.points).query(samples, distance_upper_bound=GUIDE_REACH_MM)
    near = np.isfinite(distances)
    samples, beside = samples[near], guide[np.asarray(nearest)[near]]
    heights = np.einsum("ij,ij->i", samples - beside.points, beside.normals)
    return Cloud(samples, beside.normals)[np.abs(heights) < SPIKE_MM]
