"""Lines and legends over a view, for places in the frame of the scan's file."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from facecore.arrays import Array
from facecore.geometry.transforms import transform
from faceviewer.viewport.view import Viewport

Key: TypeAlias = dict[str, Callable[[QPointF], None]]  # the rows of a legend
EDGE = QColor(0, 0, 0, 130)


def on_screen(view: Viewport, places: Array) -> Array:
    assert view.display
    return view.project_all(transform(view.display.to_world, places))


def paint_line(painter: QPainter, at: Array, colour: str, width: float, dashes: Sequence[float] = ()) -> None:
    """Through positions on the screen, with a dark edge. NaN leaves a gap."""
    pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap)
    if dashes:
        pen.setDashPattern(list(dashes))
    for piece in np.split(at, np.flatnonzero(np.isnan(at[:, 0]))):
        line = QPolygonF([QPointF(x, y) for x, y in piece[np.isfinite(piece[:, 0])].tolist()])
        for each in QPen(EDGE, width + 1.4), pen:
            painter.setPen(each)
            painter.drawPolyline(line)


def paint_chosen_line(painter: QPainter, view: Viewport, places: Array) -> None:
    paint_line(painter, on_screen(view, places), "white", 3.6)


def densified(line: Array) -> Array:
    """With more places between its own, so that a click anywhere on a line is near one."""
    return np.vstack([line, *(line[:-1] + share * np.diff(line, axis=0) for share in (0.25, 0.5, 0.75))])
