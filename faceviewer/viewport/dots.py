"""Small marks, for when there are hundreds. Each kind of outlier has one shape in every workspace."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF


def outline(corners: Iterable[tuple[float, float]], size: float) -> QPolygonF:
    return QPolygonF([QPointF(size * x, size * y) for x, y in corners])


_ROUND = [(np.cos(angle), np.sin(angle)) for angle in np.arange(8) * np.pi / 4]
DOT, LARGE_DOT = outline(_ROUND, 2.2), outline(_ROUND, 4.4)
CROSS = outline([(-1, -1), (1, 1), (0, 0), (-1, 1), (1, -1), (0, 0)], 3)
SQUARE = outline([(-1, -1), (1, -1), (1, 1), (-1, 1)], 2.5)
VIOLET = "#c792ea"
_EDGE = QPen(QColor(0, 0, 0, 150), 0.8)


def paint_dot(painter: QPainter, colour: QColor, shape: QPolygonF, *places: QPointF) -> None:
    painter.setPen(QPen(colour, 1.6) if shape is CROSS else _EDGE)
    painter.setBrush(colour)
    for at in places:
        painter.drawPolygon(shape.translated(at))
