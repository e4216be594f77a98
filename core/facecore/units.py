"""The units that a scan file may be in."""

from facecore.errors import FaceError

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4}
ARBITRARY = "arbitrary"  # no known size: the face is taken to be of average size, and compared without it
UNITS = (*MM_PER_UNIT, ARBITRARY)


def check_unit(unit: str | None) -> None:
    if unit is not None and unit not in UNITS:
        raise FaceError(f"the unit must be one of {', '.join(UNITS)}, not '{unit}'")
