"""A scan made ready for salient points, with what each step made of it."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.features.scale_space import SPACING_MM, ScaleSpace
from facecore.geometry.cloud import thin
from facecore.geometry.neighbourhoods import Neighbourhoods
from facecore.geometry.orientation import one_sided
from facecore.geometry.resampling import weighted_samples, without_spike_flanks
from facecore.geometry.sample_graph import SampleGraph
from facecore.geometry.transforms import scaling, turning
from facecore.scan import Scan

GUIDE_MM, JOINED_MM = 2 * SPACING_MM, 1.8 * SPACING_MM
HEAD_MM = 130.0  # around the middle of a face
FEWEST_SAMPLES = 50
SUPPORT = 0.45  # finer than meshSIFT's: a coarser grid shifts the extrema of a face's faint relief


@dataclass(frozen=True, eq=False)
class Step:
    """One step of preprocessing. What it started from is the step before, or the scan."""

    title: str
    points: Array  # (n, 3) in mm
    removed: Array  # (m, 3) in mm


@dataclass(frozen=True, eq=False)
class PreparedSurface:
    """Everything is in the frame of the scan's file, but in mm."""

    mm_per_unit: float
    steps: tuple[Step, ...]
    space: ScaleSpace  # curvatures and the shape index at each scale
    graph: SampleGraph  # over the finest level of the scale space
    strays: Array  # (m, 3): the spikes that were taken out

    @classmethod
    def of(cls, scan: Scan, mm_per_unit: float = 1.0, centre: Array | None = None) -> "PreparedSurface":
        """Give the face's `centre`, in the file's unit, to leave out whatever lies beyond the head."""
        steps = []
        if centre is not None:
            scan, outside = _cropped(scan, centre, HEAD_MM / mm_per_unit)
            steps.append(Step("Cropped to the head", scan.vertices * mm_per_unit, outside * mm_per_unit))
        # Grids of samples follow the scan's own axes, so that turning it changes nothing.
        axes = _own_axes(scan.vertices)
        scan = scan.moved(turning(axes) @ scaling(mm_per_unit))
        guide = one_sided(thin(scan, GUIDE_MM))
        samples = weighted_samples(without_spike_flanks(scan, guide, SPACING_MM), guide, SPACING_MM)
        if len(samples.cloud) < FEWEST_SAMPLES:
            raise FaceError("the scan has too little surface for salient points: is its unit right?")
        space = ScaleSpace.of(samples.cloud, samples.weights, SUPPORT).turned(axes.T)
        smooth, strays, nothing = space.levels[0].surface, samples.strays @ axes, np.empty((0, 3))
        steps += [
            Step("Resampled", np.vstack([space.points, strays]), nothing),
            Step("Spikes removed", space.points, strays),
            Step("Smoothed", smooth.points, nothing),
        ]
        return cls(mm_per_unit, tuple(steps), space, SampleGraph(smooth, JOINED_MM), strays)

    def border_distances(self, places: Array) -> Array:
        """To the nearest edge of the scan or of a hole; infinite on a closed surface."""
        return np.asarray(KDTree(self.graph.surface.points[self.graph.borders]).query(places)[0])

    def spike_heights(self, samples: Array) -> Array:
        """How far the scan, spikes included, stood off the smoothed surface at these samples."""
        smooth = self.graph.surface
        feet = np.append(np.arange(len(smooth)), KDTree(smooth.points).query(self.strays)[1])
        offsets = np.vstack([self.space.points, self.strays]) - smooth.points[feet]
        heights = np.zeros(len(smooth))
        np.maximum.at(heights, feet, np.abs(np.einsum("ij,ij->i", offsets, smooth.normals[feet])))
        near = Neighbourhoods.within(SPACING_MM, smooth.points[samples], smooth.points)
        return np.maximum.reduceat(heights[near.members], near.starts[:-1])


def _cropped(scan: Scan, centre: Array, radius: float) -> tuple[Scan, Array]:
    """The part inside a ball, and the vertices outside it."""
    offsets = scan.vertices - centre
    inside = np.einsum("ij,ij->i", offsets, offsets) < radius**2
    if inside.all():
        return scan, np.empty((0, 3))
    whole = scan.triangles[inside[scan.triangles].all(axis=1)]
    return Scan(scan.vertices[inside], (np.cumsum(inside) - 1)[whole]), scan.vertices[~inside]


def _own_axes(points: Array) -> Array:
    """A rotation whose rows are the principal axes, the first two each pointing towards the longer tail."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1].T[:2]
    heights = axes @ centred.T
    axes = axes * np.copysign(1, np.sum(heights * heights * heights, axis=1))[:, None]
    return np.vstack([axes, np.cross(*axes)])
