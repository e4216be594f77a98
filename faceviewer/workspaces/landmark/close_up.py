"""The magnifier and the profile cut."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from facecore.arrays import Array
from facecore.landmarks import position_of
from faceviewer.shell import badges
from faceviewer.shell.theme import Colours, Theme
from faceviewer.viewport.canvas import Canvas
from faceviewer.viewport.view import Overlay, Viewport
from faceviewer.workspaces.landmark.guide import SIDE

MAGNIFIED_MM, PROFILE_MM = 22.0, 50.0


class Magnifier(QWidget):
    def __init__(self, view: Viewport) -> None:
        super().__init__()
        self._view = view
        self.place: Array | None = None
        self.setFixedSize(SIDE, SIDE)
        self.canvas, self._overlay = Canvas(self), Overlay(self, [self._paint])
        for layer in self.canvas, self._overlay:
            layer.setGeometry(self.rect())

    def show_place(self, place: Array | None) -> None:
        """It draws only the patch in sight, so it keeps up with the pointer on any mesh."""
        view, self.place = self._view, place
        self.canvas.set_background(view.theme.colours.stage)
        patch = view.display.patch(place, MAGNIFIED_MM) if view.display and place is not None else None
        self.canvas.draw(view.display, patch, view.shading)
        focus = view.camera.focus if place is None else position_of(place)
        self.canvas.look(replace(view.camera, focus=focus, span=MAGNIFIED_MM), QPointF(SIDE, SIDE))
        self._overlay.update()

    def _paint(self, painter: QPainter) -> None:
        _paint_frame(painter, self._view.theme.colours, "Magnifier", MAGNIFIED_MM, self.place is not None)


class Profile(QWidget):
    """The surface in the plane that runs through the place, up the screen and towards the eye."""

    def __init__(self, view: Viewport, theme: Theme) -> None:
        super().__init__()
        self._view, self._theme = view, theme
        self.segments: Array | None = None  # (n, 2, 2): mm towards the eye, and mm up
        self.setFixedSize(SIDE, SIDE)

    def show_place(self, place: Array | None) -> None:
        display, (right, up, out) = self._view.display, self._view.camera.axes
        self.segments = None
        if display and place is not None:
            self.segments = (display.cut(place, right, 0.75 * PROFILE_MM) - place) @ np.column_stack(
                [out, up]
            )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            badges.paint_ground(painter, self.rect(), self._theme.colours.stage)
            if self.segments is not None:
                painter.setPen(QPen(QColor(self._theme.colours.text), 1.6, c=Qt.PenCapStyle.RoundCap))
                pixels = self.segments * [SIDE / PROFILE_MM, -SIDE / PROFILE_MM] + SIDE / 2
                painter.drawLines(
                    [QLineF(a, b, c + 0.01, d) for a, b, c, d in pixels.reshape(-1, 4).tolist()]
                )
            _paint_frame(painter, self._theme.colours, "Profile", PROFILE_MM, self.segments is not None)


def _paint_frame(painter: QPainter, colours: Colours, title: str, span_mm: float, aimed: bool) -> None:
    middle, bar = SIDE / 2, 5 * SIDE / span_mm
    if aimed:
        painter.setPen(QPen(QColor(colours.accent), 1.6))
        for x, y in (1, 0), (-1, 0), (0, 1), (0, -1):
            painter.drawLine(QLineF(middle + 3 * x, middle + 3 * y, middle + 13 * x, middle + 13 * y))
    ground = QColor(colours.panel)
    ground.setAlpha(215)
    painter.fillRect(0, SIDE - 20, SIDE, 20, ground)
    painter.setPen(QColor(colours.muted))
    painter.drawText(6, SIDE - 6, title)
    right = SIDE - 6 - painter.fontMetrics().horizontalAdvance("5 mm")
    painter.drawText(right, SIDE - 6, "5 mm")
    painter.drawLine(QLineF(right - 4 - bar, SIDE - 10, right - 4, SIDE - 10))
