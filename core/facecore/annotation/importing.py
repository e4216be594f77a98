"""Checking that the points from a file lie on a scan, and saying why if they do not."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.geometry.surface import Surface
from facecore.io import Space, Specimen
from facecore.landmarks import Landmarks, positions
from facecore.scan import Scan
from facecore.units import MM_PER_UNIT

OFF_SCAN_MM = 5.0
_HUDDLE_MM = 25.0  # a set this small is near the surface as soon as its middle is, whatever its shape
_PROBES = 64  # of a large set, enough to tell its median by
_HALF_TURN = np.array([-1.0, -1.0, 1.0])
_UNITS = {"micrometres": 0.001, "millimetres": 1.0, "centimetres": 10.0, "inches": 25.4, "metres": 1000.0}


@dataclass(frozen=True)
class Placement:
    landmarks: Landmarks  # in the scan file's frame and unit
    strays: tuple[str, ...] = ()  # the points that are more than OFF_SCAN_MM from the surface
    note: str = ""  # what was done about LPS and RAS, if anything


@dataclass(frozen=True)
class _Fix:
    median_mm: float
    scale: float
    cause: str


@dataclass(frozen=True)
class _Ruler:
    """Measures points that are in the scan's unit, in millimetres."""

    surface: Surface
    mm_per_unit: float

    def distances(self, points: Array) -> Array:
        return np.asarray(np.linalg.norm(points - self.surface.closest(points), axis=1) * self.mm_per_unit)

    def median(self, points: Array) -> float:
        return float(np.median(self.distances(points[:: len(points) // _PROBES + 1])))

    def huddled(self, points: Array) -> bool:
        return len(points) >= 3 and bool(np.ptp(points, axis=0).max() * self.mm_per_unit < _HUDDLE_MM)


def place_on_scan(specimen: Specimen, scan: Scan, mm_per_unit: float, space: Space | None) -> Placement:
    """The specimen's points on a scan as it was read, whose file declares `space`.

    Nothing is rescaled or snapped: a set that lies off the scan raises `FaceError` with the likely cause.
    """
    if specimen.flat:
        raise FaceError("these are 2D points on a picture, not 3D points on a scan")
    present = [name for name, point in specimen.landmarks.items() if point.position]
    if not present:
        return Placement(specimen.landmarks)
    # A point on skin that was not scanned has no surface to lie on.
    seen = [name for name in present if specimen.landmarks[name].seen]
    ruler = _Ruler(Surface(scan), mm_per_unit)
    landmarks, note = _in_scan_space(specimen, space, seen or present, ruler)
    distances = dict(zip(present, ruler.distances(positions(landmarks, present))))
    if seen:
        _check_fit(positions(landmarks, seen), np.array([distances[name] for name in seen]), ruler)
    return Placement(landmarks, tuple(name for name in present if distances[name] > OFF_SCAN_MM), note)


def _in_scan_space(
    specimen: Specimen, space: Space | None, names: list[str], ruler: _Ruler
) -> tuple[Landmarks, str]:
    converted = specimen.in_space(space)
    if specimen.space in (None, converted.space):
        return specimen.landmarks, ""
    if space is not None:
        return converted.landmarks, f"The points were converted from {specimen.space} to the scan's {space}."
    # Slicer took an untagged mesh for RAS up to 4.10, and has taken it for LPS since.
    as_ras, as_lps = (ruler.median(positions(way.landmarks, names)) for way in (specimen, converted))
    note = "The points are RAS and the scan is untagged: they fit it as {} (median {:.1f} mm, not {:.1f} mm)."
    if as_ras < as_lps:
        return specimen.landmarks, note.format("RAS, unchanged", as_ras, as_lps)
    return converted.landmarks, note.format("LPS, with x and y negated", as_lps, as_ras)


def _check_fit(points: Array, distances: Array, ruler: _Ruler) -> None:
    median = float(np.median(distances))
    lone_stray = len(points) > 1 and np.count_nonzero(distances > OFF_SCAN_MM) == 1
    if median > OFF_SCAN_MM and not lone_stray:
        fix = _best_fix(points, ruler)
        cause = fix.cause if fix else "they probably belong to another scan, or to a moved copy of it"
        distance = f"median {median:.1f} mm, and the limit is {OFF_SCAN_MM:g} mm"
        raise FaceError(f"the points lie off the scan ({distance}): {cause}")
    # Too large a unit shrinks the set to the origin, which on an aligned scan is the nose tip.
    fix = _best_fix(points, ruler) if ruler.huddled(points) else None
    if fix and fix.scale > 1 and fix.median_mm / fix.scale < median / 4:  # far better, for its size
        raise FaceError(f"the points huddle in one spot (median {median:.1f} mm from the scan): {fix.cause}")


def _best_fix(points: Array, ruler: _Ruler) -> _Fix | None:
    """The common mistake whose undoing fits best, if that brings the points onto the scan."""
    fixes = []
    for factors, cause in _mistakes(ruler.mm_per_unit):
        scale = float(factors[2])
        if scale == 1 or not ruler.huddled(points * factors):
            median = ruler.median(points * factors)
            fixes.append(_Fix(median, scale, f"{cause} (median {median:.1f} mm)"))
    best = min(fixes, key=lambda fix: fix.median_mm)
    return best if best.median_mm <= OFF_SCAN_MM else None


def _mistakes(mm_per_unit: float) -> Iterator[tuple[Array, str]]:
    """The factors on x, y and z that undo each common mistake, and its description."""
    yield _HALF_TURN, "LPS and RAS are probably mixed up, since they fit with x and y negated"
    causes = {f"{mm / mm_per_unit:.6g}": f"they are probably in {unit}" for unit, mm in _UNITS.items()}
    for mm, other in permutations(MM_PER_UNIT.values(), 2):  # the scan's unit may be the mistaken one
        causes.setdefault(f"{mm / other:.6g}", "they are probably in another unit than the scan")
    for factor, cause in causes.items():
        if factor != "1":
            fit = f"since they fit when multiplied by {factor}"
            yield np.full(3, float(factor)), f"{cause}, {fit}"
            yield _HALF_TURN * float(factor), f"{cause} and LPS and RAS mixed up, {fit} with x and y negated"
