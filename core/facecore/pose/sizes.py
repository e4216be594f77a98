"""The scales at which to look for a face, and the unit that a face's size gives away."""

import numpy as np

from facecore.scan import Scan
from facecore.units import ARBITRARY, MM_PER_UNIT

SMALLEST_FACE, LARGEST_FACE = 0.6, 1.25  # against an average adult's: from an infant's up
STEP = 1.17  # between scales; an initialiser finds a face that is off by half of this
# The radius of a scan in mm: part of a face, a typical scan, a bust and a room.
PART_MM, TYPICAL_MM, BUST_MM, ROOM_MM = 20.0, 65.0, 300.0, 3000.0


def likely_units(scan: Scan) -> list[float]:
    """Millimetres per unit for the standard units that leave room for a face, the likeliest first."""
    return _plausible(scan, list(MM_PER_UNIT.values()), ROOM_MM)


def likeliest_unit(scan: Scan) -> float:
    """Millimetres per unit; 1 where no standard unit leaves room for a face."""
    return next(iter(likely_units(scan)), 1.0)


def other_scales(scan: Scan, unit: str | None) -> list[float]:
    """Millimetres per unit under which some face that the scan may hold would be of average size."""
    if unit in MM_PER_UNIT:
        return [MM_PER_UNIT[unit] * STEP**power for power in (1, -1, 2, 3)]
    radii = PART_MM * STEP ** np.arange(np.log(BUST_MM / PART_MM) / np.log(STEP))
    return _plausible(scan, (radii * 1.01 / _radius(scan)).tolist(), BUST_MM)


def unit_of(average_mm_per_unit: float) -> str:
    """The standard unit in which the face has a human size, if there is one."""
    fitting = (
        unit for unit, mm in MM_PER_UNIT.items() if SMALLEST_FACE < mm / average_mm_per_unit < LARGEST_FACE
    )
    return next(fitting, ARBITRARY)


def _plausible(scan: Scan, scales: list[float], largest_mm: float) -> list[float]:
    radius = _radius(scan)
    largest_mm = min(largest_mm, 4 * np.sqrt(len(scan.vertices)))  # beyond, too coarse to show a face
    scales = [scale for scale in scales if PART_MM < scale * radius < largest_mm]
    return sorted(scales, key=lambda scale: abs(np.log(scale * radius / TYPICAL_MM)))


def _radius(scan: Scan) -> float:
    """The median distance from the middle, which stray points do not change; NaN for a mere point."""
    points = scan.vertices[:: len(scan.vertices) // 2000 + 1]
    return float(np.median(np.linalg.norm(points - np.median(points, axis=0), axis=1))) or np.nan
