"""Salient points in the forms that people look at: a daisy laid on the surface, and tables."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.features import daisy
from facecore.features.point_flags import PointFlags
from facecore.features.salient import HISTOGRAMS, SalientFeatures, reach_at
from facecore.features.scale_space import SPACING_MM

POINT_COLUMNS = (
    *("point", "x", "y", "z", "field", "scale_mm", "strength", "flag", "value", "reason"),
    *("border_mm", "spike_mm", "coverage"),
)
DESCRIPTOR_COLUMNS = (
    "point",
    *(f"{axis}_{along}" for axis in ("direction", "normal") for along in "xyz"),
    *(
        f"{name}_{circle}_{b}"
        for circle in range(daisy.CIRCLES)
        for name in HISTOGRAMS
        for b in range(daisy.BINS)
    ),
)
_TURN = np.linspace(0, 2 * np.pi, 49)
_OUTLINES = daisy.CENTRES[:, None] + daisy.CIRCLE_RADIUS * np.column_stack([np.cos(_TURN), np.sin(_TURN)])
STEEPEST = 0.3  # the cosine of the steepest slope that an outline follows between samples


@dataclass(frozen=True, eq=False)
class DrapedDaisy:
    circles: Array  # (9, 49, 3) in mm: closed outlines, the middle one first; NaN over no surface
    neighbours: Array  # (n, 3) in mm: the geodesic neighbours
    frame: Array  # (3, 3), by rows: the canonical direction, the tangent across it, and the normal
    histograms: Array  # (9, 3, 8): for each circle, the `HISTOGRAMS`


def daisies_of(features: SalientFeatures, point: int) -> list[DrapedDaisy]:
    """One for each of a point's orientations. A point with no neighbours has none."""
    points, daisies, surface = features.points, features.daisies, features.surface
    origin, reach = points.positions[point], reach_at(points.scales[point])
    smooth = surface.space.levels[points.levels[point]].surface
    neighbours, around = (
        smooth[surface.graph.discs(points.samples[[point]], daisy.EXTENT * reach + margin).members]
        for margin in (0, 2 * SPACING_MM)  # the circles' rims lie just beyond the last neighbours
    )
    draped = []
    for index in np.flatnonzero(daisies.owners == point):
        frame = daisies.frames[index]
        local = _draped(reach * _OUTLINES, (around.points - origin) @ frame.T, around.normals @ frame.T)
        draped.append(
            DrapedDaisy(origin + local @ frame, neighbours.points, frame, daisies.histograms[index])
        )
    return draped


def _draped(flat: Array, points: Array, normals: Array) -> Array:
    """Places on the xy plane, each lifted onto the tangent plane of the sample whose shadow is nearest."""
    gaps, nearest = KDTree(points[:, :2]).query(flat)
    under, facing = points[nearest], normals[nearest]
    drop = np.sum((flat - under[..., :2]) * facing[..., :2], axis=-1) / np.maximum(facing[..., 2], STEEPEST)
    return np.where(np.asarray(gaps)[..., None] < SPACING_MM, np.dstack([flat, under[..., 2] - drop]), np.nan)


def point_rows(features: SalientFeatures, flags: PointFlags) -> Iterator[tuple[str | float | None, ...]]:
    """For `POINT_COLUMNS`. Points count from 1, and x, y and z are in the frame and unit of the file."""
    points = features.points
    numbers = np.column_stack(
        [
            points.scales,
            points.strengths,
            flags.values,
            points.border_distances,
            points.spike_heights,
            points.coverages,
        ]
    )
    cells = np.where(np.isfinite(numbers), numbers.round(4), np.array(None)).tolist()
    for i, position in enumerate((points.positions / features.surface.mm_per_unit).tolist()):
        scale, strength, value, *measured = cells[i]
        found = str(points.fields[i]), scale, strength
        yield i + 1, *position, *found, str(flags.flags[i]), value, flags.reason(i), *measured


def descriptor_rows(features: SalientFeatures) -> Array:
    """For `DESCRIPTOR_COLUMNS`: a row for each orientation of each point."""
    daisies = features.daisies
    parts = daisies.owners + 1, daisies.frames[:, 0], daisies.frames[:, 2], daisies.descriptors
    return np.column_stack(parts).round(6)[np.argsort(daisies.owners, kind="stable")]
