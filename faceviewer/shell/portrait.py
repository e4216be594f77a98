"""A photograph of the library, shown in a 3D view in place of a scan."""

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from facecore import BadFileError
from facecore.arrays import Array
from facecore.project.analysis import Analysis
from facecore.project.batch import guarded
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Latest
from faceviewer.shell.session import Session
from faceviewer.shell.theme import DARK
from faceviewer.viewport.dots import DOT, paint_dot
from faceviewer.viewport.images import to_image
from faceviewer.viewport.view import Viewport
from faceviewer.words import worded

PIXELS = 768
HOW_TO_MEND = "You can click its points in the Reconstruct workspace."


class Portrait(QObject):
    """The face as the methods frame it, with the points that they are given."""

    def __init__(self, session: Session, view: Viewport) -> None:
        super().__init__(view)
        self._session, self._view, self._reading = session, view, Latest(session.jobs)
        self._item: Item | None = None
        self._state: object = None
        self._caption = self._trouble = ""
        self.picture: QImage | None = None
        self.points: Array = np.empty((0, 2))  # as shares of the picture's side
        view.decorators.insert(0, self._paint)
        session.work_changed.connect(lambda _: self.show(self._item, self._caption))

    def show(self, item: Item | None, caption: str = "") -> None:
        """Anything but a photograph leaves the view to others."""
        self._item, self._caption = item if item and item.is_photograph else None, caption
        state = self._item and (self._item, self._item.work.clicks)
        if state != self._state:
            self._state, self.picture, self._trouble = state, None, ""
            self._reading.cancel()
            if photograph := self._item:
                settings = self._session.settings
                self._reading.start(
                    lambda _: guarded(_framed, Analysis(photograph.corrected(), settings)), self._take
                )
        self._draw()

    def _take(self, found: tuple[QImage, Array] | BadFileError) -> None:
        if isinstance(found, BadFileError):
            self._trouble = f"{worded(found)}\n\n{HOW_TO_MEND}"
        else:
            self.picture, self.points = found
        self._draw()

    def _draw(self) -> None:
        if self._item:
            self._view.show_scan(None, self._caption, self._trouble)

    def _paint(self, painter: QPainter) -> None:
        if self.picture is None:
            return
        side = min(self._view.width(), self._view.height())
        area = QRectF((self._view.width() - side) / 2, (self._view.height() - side) / 2, side, side)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, self.picture)
        for x, y in self.points * side:
            paint_dot(painter, QColor(DARK.accent), DOT, area.topLeft() + QPointF(x, y))


def _framed(analysis: Analysis) -> tuple[QImage, Array]:
    shot = analysis.sitter.shot
    left, top, right, _ = shot.box
    points = (np.array(list(shot.points.values())) + 0.5 - (left, top)) / (right - left)
    return to_image(shot.picture(PIXELS)), points
