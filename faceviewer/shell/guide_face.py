"""An average face with a dot for each point, which shows people where to click."""

from collections.abc import Callable, Mapping

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from facecore.arrays import Array
from facecore.geometry.clay import clay_picture
from facecore.geometry.raster import Window
from facecore.model.files import Model
from facecore.scan import Scan
from faceviewer.shell import badges
from faceviewer.shell.theme import LIGHT, Theme
from faceviewer.viewport.images import to_image
from faceviewer.viewport.markers import Marker, paint_marker, paint_ring

_WINDOW = Window((0, 8), 200, 296)
REACH_PIXELS = 12


def picture_of(model: Model) -> QImage:
    """Call it in a job."""
    return to_image(clay_picture(Scan(model.mean, model.triangles), _WINDOW))


class GuideFace(QWidget):
    def __init__(
        self, theme: Theme, side: int, current: Callable[[], str | None], choose: Callable[[str], object]
    ) -> None:
        super().__init__(toolTip="R and L are the person's right and left. Click a dot to choose its point.")
        self._theme, self._current, self._choose = theme, current, choose
        self._picture: QImage | None = None
        self.dots: dict[str, QPointF] = {}
        self.setFixedSize(side, side)

    def set_picture(self, picture: QImage) -> None:
        self._picture = picture
        self.update()

    def set_places(self, places: Mapping[str, Array]) -> None:
        """On the face, in mm."""
        scale = self.width() / _WINDOW.pixels
        self.dots = {
            name: QPointF(*(_WINDOW.project(np.array(place))[:2] + 0.5) * scale)
            for name, place in places.items()
        }
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        gaps = {name: (dot - event.position()).manhattanLength() for name, dot in self.dots.items()}
        if gaps and min(gaps.values()) < REACH_PIXELS:
            self._choose(min(gaps, key=gaps.__getitem__))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            badges.paint_thumbnail(painter, self.rect(), self._theme, self._picture)
            painter.setBrush(QColor(LIGHT.accent))
            for dot in self.dots.values():
                painter.drawEllipse(dot, 1.6, 1.6)
            if chosen := self.dots.get(self._current() or ""):
                paint_marker(painter, chosen, Marker.PLACED)
                paint_ring(painter, chosen, 9)
            painter.setPen(QColor(self._theme.colours.text))
            for side, letter in (Qt.AlignmentFlag.AlignLeft, "R"), (Qt.AlignmentFlag.AlignRight, "L"):
                painter.drawText(
                    self.rect().adjusted(7, 0, -7, -4), side | Qt.AlignmentFlag.AlignBottom, letter
                )
