"""The guide to the clicks: which point is wanted, and where it lies on an average face."""

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from facecore.geometry.clay import clay_picture
from facecore.landmarks import STANDARD
from facecore.model.files import builtin_face
from facecore.scan import Scan
from faceviewer.shell import badges
from faceviewer.shell.theme import LIGHT
from faceviewer.shell.widgets import button, column, label, row
from faceviewer.shell.workspace import Context
from faceviewer.viewport.images import to_image
from faceviewer.viewport.markers import Marker, paint_marker, paint_ring
from faceviewer.words import counted
from faceviewer.workspaces.landmark.guide import WINDOW
from faceviewer.workspaces.reconstruct.editor import PointEditor

SIDE = 116
_SIDES = {"_r": ", on the person's right", "_l": ", on the person's left"}
_WORDS = {point.name: point.description + _SIDES.get(point.name[-2:], "") for point in STANDARD}


class PointsPanel(QWidget):
    def __init__(self, context: Context, editor: PointEditor) -> None:
        super().__init__()
        self._editor, self.face = editor, _Face(context, editor)
        self.name, self.words = label(role="heading"), label(role="muted")
        self._missing = button("Missing  M", editor.mark_missing)
        self._accept = button("Accept  ⏎", editor.accept)
        self._missing.setToolTip("The picture does not show this point")
        self._accept.setToolTip("Vouch for the tracked points of this picture")
        words = column(self.name, self.words, None, margin=0, spacing=4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(row(self.face, words, stretch=words))
        layout.addWidget(row(self._missing, self._accept))
        editor.changed.connect(self._describe)

    def _describe(self) -> None:
        editor, name = self._editor, self._editor.current
        count = sum(mark.at is not None for mark in editor.points.values())
        self.name.setText(name or counted(count, "point"))
        if name is None:
            self.words.setText("Drag a point to correct it, or choose one on this face to place it.")
        else:
            self.words.setText(f"{_WORDS.get(name, 'This point')}. Click it in the picture.")
        self._missing.setEnabled(editor.editable and name is not None)
        self._accept.setEnabled(editor.editable and bool(editor.unconfirmed))
        self.face.prepare()


class _Face(QWidget):
    def __init__(self, context: Context, editor: PointEditor) -> None:
        super().__init__(toolTip="R and L are the person's right and left. Click a dot to choose its point.")
        self._context, self._editor = context, editor
        self._image: QImage | None = None
        self.dots: dict[str, QPointF] = {}
        self._drawing = False
        self.setFixedSize(SIDE, SIDE)

    def prepare(self) -> None:
        """The face is drawn only once there is a picture to mark."""
        if self._editor.subject and not self._drawing:
            self._drawing, face = True, builtin_face()
            places = (WINDOW.project(face.landmark_anchors.at(face.mean))[:, :2] + 0.5) * SIDE / WINDOW.pixels
            self.dots = {name: QPointF(*place) for name, place in zip(face.landmark_names, places)}
            self._context.session.jobs.start(
                lambda _: to_image(clay_picture(Scan(face.mean, face.triangles), WINDOW)), self._take
            )
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        gaps = {name: (dot - event.position()).manhattanLength() for name, dot in self._shown().items()}
        if min(gaps.values(), default=99) < 12:
            self._editor.select(min(gaps, key=gaps.__getitem__))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = self._context.theme.colours
        with QPainter(self) as painter:
            badges.paint_thumbnail(painter, self.rect(), self._context.theme, self._image)
            painter.setBrush(QColor(LIGHT.accent))
            for dot in self._shown().values():
                painter.drawEllipse(dot, 1.6, 1.6)
            if chosen := self.dots.get(self._editor.current or ""):
                paint_marker(painter, chosen, Marker.PLACED)
                paint_ring(painter, chosen, 9)
            painter.setPen(QColor(colours.text))
            for side, letter in (Qt.AlignmentFlag.AlignLeft, "R"), (Qt.AlignmentFlag.AlignRight, "L"):
                painter.drawText(
                    QRect(6, 0, SIDE - 12, SIDE - 4), side | Qt.AlignmentFlag.AlignBottom, letter
                )

    def _shown(self) -> dict[str, QPointF]:
        return {name: self.dots[name] for name in self._editor.names if name in self.dots}

    def _take(self, image: QImage) -> None:
        self._image = image
        self.update()
