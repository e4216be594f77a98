"""A photograph."""

from dataclasses import dataclass

from facecore.arrays import Array


@dataclass(frozen=True, eq=False)
class Photo:
    """Places on it are (x, y) in pixels, right and down, with the first pixel's centre at (0, 0)."""

    pixels: Array  # (height, width, 3) uint8 sRGB, upright
