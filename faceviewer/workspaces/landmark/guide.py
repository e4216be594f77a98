"""The reference face, which shows where each point belongs and from where it is best seen."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from facecore.annotation.proposals import anchored
from facecore.arrays import Array
from facecore.geometry.clay import clay_picture
from facecore.geometry.normals import unit_vectors, vertex_normals
from facecore.geometry.raster import Window
from facecore.scan import Scan
from faceviewer.shell import badges
from faceviewer.shell.session import Session
from faceviewer.shell.theme import Theme
from faceviewer.viewport.images import to_image
from faceviewer.viewport.markers import Marker, paint_marker, paint_ring
from faceviewer.workspaces.landmark.annotation import Annotation

SIDE = 148
WINDOW = Window((0, 8), 200, 2 * SIDE)


class Guide(QWidget):
    def __init__(self, session: Session, annotation: Annotation, theme: Theme) -> None:
        super().__init__()
        self._session, self._annotation, self._theme = session, annotation, theme
        self._face: QImage | None = None
        self._places: dict[str, Array] = {}
        self._normals: dict[str, Array] = {}
        self.setFixedSize(SIDE, SIDE)
        self.setToolTip("R and L are the subject's right and left. Click a dot to choose its point.")
        annotation.changed.connect(self.update)

    def prepare(self) -> None:
        """For the session's scheme."""
        model, scheme = self._session.settings.model, self._session.scheme

        def work(_: object) -> tuple[Array, dict[str, Array], dict[str, Array]]:
            known, normals = anchored(scheme, model), vertex_normals(model.mean, model.triangles)
            places, facing = (dict(zip(known.names, known.anchors.on(v))) for v in (model.mean, normals))
            return clay_picture(Scan(model.mean, model.triangles), WINDOW), places, facing

        def done(result: tuple[Array, dict[str, Array], dict[str, Array]]) -> None:
            self._face, self._places, self._normals = to_image(result[0]), *result[1:]
            self.update()

        self._session.jobs.start(work, done)

    def best_view(self, name: str) -> tuple[Array, Array] | None:
        """Where the point lies on an average face, and the direction from which to look at it."""
        if name not in self._places:
            return None
        return self._places[name], unit_vectors(unit_vectors(self._normals[name]) + np.array([0, 0, 0.7]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        gaps = {name: (self._dot(name) - event.position()).manhattanLength() for name in self._places}
        if gaps and min(gaps.values()) < 12:
            self._annotation.select(min(gaps, key=gaps.__getitem__))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            badges.paint_ground(painter, self.rect(), self._theme.colours.stage)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if self._face:
                painter.drawImage(QRectF(self.rect()), self._face)
            painter.setBrush(QColor(40, 44, 52, 170))
            for name in self._places:
                painter.drawEllipse(self._dot(name), 1.6, 1.6)
            if (name := self._annotation.current or "") in self._places:
                paint_marker(painter, self._dot(name), Marker.PLACED)
                paint_ring(painter, self._dot(name), 9)
            painter.setPen(QColor(self._theme.colours.text))
            corners = QRect(8, 0, SIDE - 16, SIDE - 5)
            painter.drawText(corners, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom, "R")
            painter.drawText(corners, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom, "L")

    def _dot(self, name: str) -> QPointF:
        return QPointF(*(WINDOW.project(np.array(self._places[name]))[:2] + 0.5) / 2)
