"""Painting matched points and paired curves over two views."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from facecore.arrays import Array
from facecore.geometry.transforms import transform
from facecore.methods.explanation import MatchedPoints
from faceviewer.shell.theme import DARK
from faceviewer.viewport.captions import paint_key
from faceviewer.viewport.fields import ColourScale
from faceviewer.viewport.view import Viewport

MOST_LINES = {False: 20, True: 50}  # by whether they agree; more would hide the faces
_EDGE = QColor(0, 0, 0, 150)


def paint_matches(painter: QPainter, left: Viewport, right: Viewport, matches: MatchedPoints) -> None:
    """The painter's origin is that of the left view."""
    starts, ends = _on_screen(left, matches.on_query), _on_screen(right, matches.on_other)
    in_view = _inside(left, starts) & _inside(right, ends)
    lines, key = np.hstack([starts, ends + np.array([right.x() - left.x(), 0])]), {}
    for agree, words in (False, "disagree"), (True, "agree with one alignment"):
        own, mark = matches.agree == agree, partial(_paint_end, painter, agree)
        seen = lines[own & in_view]
        shown = [QLineF(*line) for line in seen[:: len(seen) // (MOST_LINES[agree] + 1) + 1].tolist()]
        style = Qt.PenStyle.SolidLine if agree else Qt.PenStyle.DashLine
        painter.setPen(QPen(QColor(DARK.good if agree else DARK.bad), 1.1, style))
        painter.setOpacity(0.75)
        painter.drawLines(shown)
        painter.setOpacity(1)
        for line in shown:
            mark(line.p1())
            mark(line.p2())
        key[f"{words}: {own.sum():,}"] = mark
    paint_key(painter, left.rect(), left.theme.colours, dict(reversed(key.items())))


def paint_curves(
    painter: QPainter,
    view: Viewport,
    curves: Sequence[Array],
    distances: Array,
    scale: ColourScale,
    *,
    key: bool,
) -> None:
    dashed = QPen(QColor(DARK.muted), 1.4, Qt.PenStyle.DashLine)
    for curve, distance, colour in zip(curves, distances, scale.rgb(distances)):
        places = _on_screen(view, curve[np.isfinite(curve).all(axis=1)])
        line = QPolygonF([QPointF(x, y) for x, y in places.tolist()])
        solid = QPen(_EDGE, 3.6), QPen(QColor.fromRgbF(*colour), 2.4)
        for pen in [dashed] if np.isnan(distance) else solid:
            painter.setPen(pen)
            painter.drawPolyline(line)

    def sample(at: QPointF) -> None:
        painter.setPen(dashed)
        painter.drawLine(at - QPointF(8, 0), at + QPointF(8, 0))

    if key and (left_out := np.isnan(distances).sum()):
        paint_key(
            painter, view.rect(), view.theme.colours, {f"left out: {left_out} of {len(curves)}": sample}
        )


def _paint_end(painter: QPainter, agree: bool, at: QPointF) -> None:
    if agree:
        painter.setPen(QPen(_EDGE, 1))
        painter.setBrush(QColor(DARK.good))
        painter.drawEllipse(at, 3, 3)
        return
    for pen in QPen(_EDGE, 3), QPen(QColor(DARK.bad), 1.6):
        painter.setPen(pen)
        painter.drawLines([QLineF(at - arm, at + arm) for arm in (QPointF(3, 3), QPointF(3, -3))])


def _on_screen(view: Viewport, places: Array) -> Array:
    """From the frame of the scan's file."""
    assert view.display
    return view.project_all(transform(view.display.to_world, places.reshape(-1, 3)))


def _inside(view: Viewport, places: Array) -> Array:
    return np.asarray(((places >= 0) & (places < [view.width(), view.height()])).all(axis=1))
