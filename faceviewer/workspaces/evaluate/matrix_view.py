"""The distance matrix with its legend. Pointing names a pair, and a double click opens its query."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QLinearGradient, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from facecore.arrays import Array
from facecore.retrieval.matrix import RAMP, Matrix
from faceviewer.shell.theme import Theme
from faceviewer.viewport.images import to_image

LINE, RAMP_PIXELS = 20, 10
HOW_TO_POINT = "Point at a pair to name it. Double-click to open its query."


class MatrixView(QWidget):
    opened = Signal(str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme, self._image, self.pointed = theme, QImage(), ""
        self.matrix: Matrix | None = None
        self.setMouseTracking(True)
        self.setMinimumSize(200, 140)

    def set_matrix(self, matrix: Matrix, picture: Array) -> None:
        self.matrix, self.pointed = matrix, ""
        self._image = to_image(np.dstack([picture, np.full(picture.shape[:2], 255, np.uint8)]))
        self.update()

    @property
    def area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(LINE, LINE, 0, -2 * LINE - RAMP_PIXELS - 4)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed = ""
        if self.matrix and (cell := self._cell(event.position())):
            value = self.matrix.values[cell]
            text = "not compared" if math.isnan(value) else f"{value:.4g}"
            self.pointed = f"{self.matrix.queries[cell[0]]} against {self.matrix.gallery[cell[1]]}: {text}"
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.matrix and (cell := self._cell(event.position())):
            self.opened.emit(self.matrix.queries[cell[0]])

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.matrix is None:
            return
        area, align = self.area, Qt.AlignmentFlag
        ramp = QRectF(area.left(), area.bottom() + LINE + 4, area.width(), RAMP_PIXELS)
        gradient = QLinearGradient(ramp.topLeft(), ramp.topRight())
        for place, colour in enumerate(RAMP.tolist()):
            gradient.setColorAt(place / (len(RAMP) - 1), QColor(*colour))

        def line(top: float) -> QRectF:
            return QRectF(area.left(), top, area.width(), LINE)

        with QPainter(self) as painter:
            painter.drawImage(area, self._image)
            painter.fillRect(ramp, gradient)
            painter.setPen(QColor(self._theme.colours.text))
            pointed = painter.fontMetrics().elidedText(
                self.pointed or HOW_TO_POINT, Qt.TextElideMode.ElideLeft, int(area.width())
            )
            painter.drawText(line(area.bottom() + 2), align.AlignCenter, pointed)
            painter.setPen(QColor(self._theme.colours.muted))
            for text, side in zip(
                self.matrix.legend, (align.AlignLeft, align.AlignHCenter, align.AlignRight)
            ):
                painter.drawText(line(ramp.bottom()), side | align.AlignVCenter, text)
            painter.drawText(line(0), align.AlignCenter, "Gallery, by person")
            painter.translate(0, area.bottom())
            painter.rotate(-90)
            painter.drawText(QRectF(0, 0, area.height(), LINE), align.AlignCenter, "Queries, by person")

    def _cell(self, at: QPointF) -> tuple[int, int] | None:
        area = self.area
        down, across = (at.y() - area.top()) / area.height(), (at.x() - area.left()) / area.width()
        if self.matrix is None or not (0 <= down < 1 and 0 <= across < 1):
            return None
        return int(down * len(self.matrix.queries)), int(across * len(self.matrix.gallery))
