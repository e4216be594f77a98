"""The units that a scan file may be in."""

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4}
ARBITRARY = "arbitrary"  # no known size: the face is taken to be of average size, and compared without it
UNITS = (*MM_PER_UNIT, ARBITRARY)
