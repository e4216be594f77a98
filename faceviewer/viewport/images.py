"""Arrays as Qt images, and widgets as picture files."""

from pathlib import Path

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from facecore.arrays import Array
from facecore.io.atomic import replacing


def to_image(rgba: Array) -> QImage:
    height, width, _ = rgba.shape
    image = QImage(np.ascontiguousarray(rgba).data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def save_picture(widget: QWidget, path: Path) -> None:
    with replacing(path) as scratch:
        if not widget.grab().save(str(scratch), "PNG"):
            raise OSError("the picture could not be stored")
