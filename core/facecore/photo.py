"""A photograph."""

from dataclasses import dataclass

from facecore.arrays import Array


@dataclass(frozen=True, eq=False)
class Photo:
    """Places on it are (x, y) in pixels, right and down, with the first pixel's centre at (0, 0)."""

    pixels: Array  # (height, width, 3) uint8 sRGB, upright
    focal: float | None = None  # the lens's focal length in pixels, where the file tells it

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.pixels.shape[1], self.pixels.shape[0]
