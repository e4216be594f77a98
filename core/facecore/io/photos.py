"""Finding and reading photographs. Their points lie in files beside them."""

import math
import os
import stat
import warnings
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from facecore.arrays import Array, frozen
from facecore.errors import BadFileError, FaceError
from facecore.io.causes import naming, unreadable
from facecore.io.folders import by_relative_path, walk
from facecore.io.picture_points import points_beside, write_picture_points
from facecore.photo import Photo

__all__ = [
    "PHOTO_SUFFIXES",
    "check_photo",
    "find_photos",
    "is_photo",
    "points_beside",
    "read_photo",
    "write_picture_points",
]

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff")
MAX_PIXELS = 160_000_000
MOST_PIXELS_PER_BYTE = 1100  # a blank picture has about 1,000; JPEG's decoder would make up the rest
FILM_DIAGONAL_MM = math.hypot(36, 24)
_MM_PER_RESOLUTION_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}
_TOO_LARGE = f"has more than {MAX_PIXELS // 10**6} megapixels, which is the limit: crop or reduce it first"


def find_photos(path: Path) -> dict[str, Path]:
    """A file by its name, or all the photographs below a folder by their relative paths, sorted."""
    if not path.is_dir():
        check_photo(path)
        return {path.name: path}
    photos = (file for _, files in walk(path) for file in files if is_photo(file))
    # The pictures of meshes that were made from photographs are none themselves.
    return by_relative_path((file for file in photos if not file.name.endswith(".texture.png")), path)


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def check_photo(path: Path) -> os.stat_result:
    """Refuse what cannot be a photograph, without reading it."""
    with naming(path):
        status = path.stat()
    if not stat.S_ISREG(status.st_mode) or not is_photo(path):
        raise BadFileError(
            path, f"is not a photograph: those are files that end in {', '.join(PHOTO_SUFFIXES)}"
        )
    if status.st_size == 0:
        raise BadFileError(path, "is empty")
    return status


def read_photo(path: Path) -> Photo:
    """A JPEG, PNG or TIFF picture, grey or colour, turned as its EXIF says."""
    size = check_photo(path).st_size
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="PIL")  # about large pictures, and makers' odd EXIF
            # Given a path, Pillow maps a plain TIFF into memory, and then turns it wrongly.
            with path.open("rb") as file, Image.open(file, formats=("JPEG", "PNG", "TIFF")) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise FaceError(_TOO_LARGE)
                if image.width * image.height > max(MOST_PIXELS_PER_BYTE * size, 10**7):
                    raise OSError(f"{size:,} bytes cannot hold {image.width:,} × {image.height:,} pixels")
                focal = _focal(image)
                ImageOps.exif_transpose(image, in_place=True)
                return Photo(frozen(_colours(image)), focal)
    except (FaceError, Image.DecompressionBombError) as error:
        raise BadFileError(path, _TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise BadFileError(path, "is not a JPEG, PNG or TIFF picture, or is damaged") from error
    except MemoryError as error:
        raise BadFileError(path, "there is not enough memory to read it") from error
    except Exception as error:  # Pillow's decoders raise many kinds
        if isinstance(error, OSError) and error.errno:
            raise unreadable(path, error) from error
        raise BadFileError(path, f"is cut off or damaged ({error})") from error


def _colours(image: Image.Image) -> Array:
    if not image.mode.startswith(("I", "F")):
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    # Pillow would clip deep grey at 255. Sensors of 10 or 12 bits fill only the low part of 16.
    grey = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
    white = 1 if grey.max() <= 1 else max(2 ** int(grey.max()).bit_length() - 1, 255)
    return np.asarray(Image.fromarray((grey * (255 / white)).round().astype(np.uint8)).convert("RGB"))


def _focal(image: Image.Image) -> float | None:
    """In pixels, from the equivalent on 35 mm film or else from the sensor's pitch."""
    exif, tags = image.getexif(), ExifTags.Base
    facts = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}

    def number(tag: int) -> float:
        try:
            return max(0.0, float(facts.get(tag, 0)))
        except (TypeError, ValueError, ZeroDivisionError):
            return 0.0

    diagonal = math.hypot(*image.size)
    focal = number(tags.FocalLengthIn35mmFilm) * diagonal / FILM_DIAGONAL_MM
    if not focal:
        unit = _MM_PER_RESOLUTION_UNIT.get(int(number(tags.FocalPlaneResolutionUnit)), 25.4)
        taken = math.hypot(number(tags.ExifImageWidth), number(tags.ExifImageHeight)) or diagonal
        focal = number(tags.FocalLength) * number(tags.FocalPlaneXResolution) / unit * diagonal / taken
    return focal if 0.1 * diagonal < focal < 100 * diagonal else None
