"""Photographs, and the points that lie beside them."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from facecore.arrays import Array, frozen
from facecore.photo import Photo

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff")


def read_photo(path: Path) -> Photo:
    with Image.open(path) as image:
        return Photo(frozen(np.array(ImageOps.exif_transpose(image).convert("RGB"))))


def points_beside(picture: Path) -> dict[str, Array]:
    """(x, y) by name, from the file of the picture's stem. Empty where there is none."""
    if not (file := picture.with_suffix(".pts")).is_file():
        return {}
    points = np.loadtxt(file, skiprows=3, comments="}") - 1
    return {f"ibug_{number:02d}": point for number, point in enumerate(points, 1)}


def write_picture_points(path: Path, points: Array) -> None:
    """(n, 2) points as an iBUG `.pts`."""
    rows = "".join(f"{x:.3f} {y:.3f}\n" for x, y in points + 1)
    path.write_text(f"version: 1\nn_points: {len(points)}\n{{\n{rows}}}\n")
