"""Pictures whose cameras are known."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from facecore.arrays import Array
from facecore.errors import BadFileError
from facecore.io.photos import check_photo, read_photo

# What takes an upright picture back to the way in which it is stored, for each EXIF orientation.
_TO_STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@dataclass(frozen=True, eq=False)
class Camera:
    """Its axes are x right, y down and z forward. The first pixel's centre is (0, 0)."""

    size: tuple[int, int]  # width and height
    matrix: Array  # (3, 3): focal lengths and principal point, in pixels
    distortion: Array  # k1, k2, p1, p2, k3, k4, k5, k6
    rotation: Array  # (3, 3), from the world to the camera
    centre: Array  # where it stands in the world

    @property
    def focal(self) -> float:
        return float(self.matrix[0, 0] + self.matrix[1, 1]) / 2

    @property
    def half_field(self) -> float:
        """Half of the picture's longer side, at a depth of one."""
        return max(self.size) / 2 / self.focal

    @property
    def gaze(self) -> Array:
        """The direction in the world of the middle of the picture."""
        width, height = self.size
        return np.asarray(self.rays(np.array([[width - 1, height - 1]]) / 2)[0])

    def rays(self, pixels: Array) -> Array:
        """The unit direction in the world of each of (n, 2) places in the picture."""
        flat = cv2.undistortPoints(pixels.astype(float)[:, None], self.matrix, self.distortion)[:, 0]
        rays = np.column_stack([flat, np.ones(len(flat))]) @ self.rotation
        return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class View:
    path: Path
    camera: Camera
    pixels: Array  # (height, width, 3) uint8

    def reduced(self, factor: float) -> "View":
        """The picture at a smaller size, with the camera to match. It is never enlarged."""
        width, height = (max(1, round(side * factor)) for side in self.camera.size)
        if width >= self.camera.size[0]:
            return self
        x, y = width / self.camera.size[0], height / self.camera.size[1]
        shrink = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
        camera = replace(self.camera, size=(width, height), matrix=shrink @ self.camera.matrix)
        return View(self.path, camera, cv2.resize(self.pixels, (width, height), interpolation=cv2.INTER_AREA))


def read_view(path: Path, camera: Camera) -> View:
    """COLMAP calibrates pictures as they are stored, so any EXIF orientation is set aside."""
    pixels = read_photo(path).pixels
    with _opened(path) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    if orientation in _TO_STORED:
        pixels = np.asarray(Image.fromarray(pixels).transpose(_TO_STORED[orientation]))
    if (size := (pixels.shape[1], pixels.shape[0])) != camera.size:
        raise _wrong_size(path, size, camera)
    return View(path, camera, pixels)


def check_picture(path: Path, camera: Camera) -> None:
    """Refuse a picture that is missing, or that is not of its camera's size either way up."""
    check_photo(path)
    with _opened(path) as image:
        size = image.size
    if sorted(size) != sorted(camera.size):
        raise _wrong_size(path, size, camera)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            yield image
    except Exception as error:  # Pillow's decoders raise many kinds
        read_photo(path)  # it words the cause best
        raise BadFileError(path, f"is damaged ({error})") from error


def _wrong_size(path: Path, size: tuple[int, int], camera: Camera) -> BadFileError:
    sizes = "has {}×{} pixels, but its camera in cameras.txt has {}×{}".format(*size, *camera.size)
    return BadFileError(path, f"{sizes}: use the picture as it was when it was calibrated")
