"""Arrays as Qt images, and widgets as picture files."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from facecore.arrays import Array
from facecore.io.atomic import replacing


def to_image(rgba: Array) -> QImage:
    height, width, _ = rgba.shape
    image = QImage(np.ascontiguousarray(rgba).data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def compress(rgba: Array) -> bytes:
    """For pictures that are kept by the thousand."""
    file = BytesIO()
    Image.fromarray(rgba).save(file, "WEBP", quality=90, method=0)
    return file.getvalue()


@lru_cache(maxsize=200)  # a screenful
def expand(picture: bytes) -> QImage:
    return to_image(np.asarray(Image.open(BytesIO(picture), formats=["WEBP"]).convert("RGBA")))


def save_picture(widget: QWidget, path: Path) -> None:
    with replacing(path) as scratch:
        if not widget.grab().save(str(scratch), "PNG"):
            raise OSError("the picture could not be stored")
