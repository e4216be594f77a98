"""How points look. Each state has its own shape."""

from enum import Enum
from functools import partial

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from facecore.landmarks import Point, Source
from faceviewer.shell.theme import DARK, Colours
from faceviewer.viewport.captions import paint_key


class Marker(Enum):
    """The value is the legend's word."""

    PLACED = "placed"
    ACCEPTED = "accepted"
    PROPOSED = "proposed"
    HIDDEN = "hidden"
    FLAGGED = "flagged"
    OTHER = "other annotator"

    @classmethod
    def of(cls, point: Point, flagged: bool = False) -> "Marker":
        if flagged:
            return cls.FLAGGED
        if point.source is Source.PROPOSED:
            return cls.PROPOSED if point.seen else cls.HIDDEN
        return cls.ACCEPTED if point.source is Source.ACCEPTED else cls.PLACED


_COLOURS = {
    Marker.ACCEPTED: DARK.good,
    Marker.HIDDEN: DARK.warning,
    Marker.FLAGGED: DARK.bad,
    Marker.OTHER: "white",
}
_CORNERS: dict[Marker, list[tuple[float, float]]] = {
    Marker.ACCEPTED: [(-3.5, -3.5), (3.5, -3.5), (3.5, 3.5), (-3.5, 3.5)],
    Marker.HIDDEN: [(0, -5.5), (5.5, 0), (0, 5.5), (-5.5, 0)],
    Marker.FLAGGED: [(0, -7), (6.5, 5), (-6.5, 5)],
    Marker.OTHER: [(-3, -3), (3, 3), (0, 0), (-3, 3), (3, -3), (0, 0)],
}


def paint_marker(painter: QPainter, at: QPointF, marker: Marker) -> None:
    path, colour = QPainterPath(), QColor(_COLOURS.get(marker, DARK.accent))
    if marker in _CORNERS:
        path.addPolygon(QPolygonF([at + QPointF(*corner) for corner in _CORNERS[marker]]))
        path.closeSubpath()
    else:
        path.addEllipse(at, 4, 4)
    painter.strokePath(path, QPen(QColor(0, 0, 0, 170), 3.6))
    painter.strokePath(path, QPen(colour, 1.7))
    if marker in (Marker.PLACED, Marker.ACCEPTED, Marker.FLAGGED):
        painter.fillPath(path, colour)


def paint_ring(
    painter: QPainter, at: QPointF, radius: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine
) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in (QColor(0, 0, 0, 90), 2.6), (QColor("white"), 1.2):
        painter.setPen(QPen(colour, width, style if width < 2 else Qt.PenStyle.SolidLine))
        painter.drawEllipse(at, radius, radius)


def paint_legend(painter: QPainter, area: QRect, colours: Colours, markers: list[Marker]) -> None:
    rows = {marker.value: partial(paint_marker, painter, marker=marker) for marker in markers}
    if Marker.PROPOSED in markers:
        rows["uncertainty"] = partial(paint_ring, painter, radius=7, style=Qt.PenStyle.DotLine)
    paint_key(painter, area, colours, rows)
