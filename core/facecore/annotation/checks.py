"""Catching an annotator's slips as they happen."""

import numpy as np

from facecore.annotation.importing import OFF_SCAN_MM
from facecore.arrays import Array
from facecore.geometry.surface import Surface
from facecore.landmarks import Landmarks, opposite, positions

UNLIKELY_MM, UNLIKELY_DEVIATIONS = 10.0, 3.0


def check(points: Landmarks, expected: Landmarks, surface: Surface, mm_per_unit: float) -> dict[str, str]:
    """What is wrong with each suspect point. `expected` are proposals that knew none of the points."""
    flags = {}
    places = positions(expected)
    for name, point in points.items():
        if point.position is None or not point.confirmed:
            continue
        place = np.array(point.position)
        gap = np.linalg.norm(surface.closest(place[None])[0] - place) * mm_per_unit
        distances = np.linalg.norm(places - place, axis=1) * mm_per_unit
        if point.seen and gap > OFF_SCAN_MM:
            flags[name] = f"off the surface, by {gap:.0f} mm"
        elif name in expected and expected[name].position and (slip := _slip(name, expected, distances)):
            flags[name] = slip
    return flags


def _slip(name: str, expected: Landmarks, distances: Array) -> str | None:
    names, error = list(expected), expected[name].uncertainty_mm or 0
    own, nearest = distances[names.index(name)], names[np.nanargmin(distances)]
    unlikely = own > max(UNLIKELY_MM, UNLIKELY_DEVIATIONS * error)
    if own > max(UNLIKELY_MM / 2, 2.5 * np.nanmin(distances), 1.3 * error):
        if opposite(name, nearest):
            return "left and right are swapped"
        return f"out of order: this is where {nearest} belongs"
    return f"unlikely for this face: {own:.0f} mm from where it is expected" if unlikely else None
