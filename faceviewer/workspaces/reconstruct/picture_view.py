"""A picture that the mouse pans and zooms, with a second one wiped over it."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from PySide6.QtWidgets import QWidget

from facecore.arrays import Array
from faceviewer.shell.theme import Theme
from faceviewer.viewport import captions
from faceviewer.viewport.fields import ColourScale
from faceviewer.viewport.images import to_image
from faceviewer.viewport.view import CLICK_PIXELS, Tool

LONGEST_SIDE = 2400
HANDLE_PIXELS = 9
ZOOMS = 0.1, 60.0  # against the first view


@dataclass(frozen=True)
class Picture:
    image: QImage
    area: QRectF  # what it covers, in the pixels of the picture that points refer to

    @classmethod
    def of(cls, pixels: Array, corner: tuple[int, int] = (0, 0), side: int | None = None) -> "Picture":
        """From RGB or RGBA bytes. It covers their own size, or a square of that side."""
        height, width = pixels.shape[:2]
        area = QRectF(corner[0] - 0.5, corner[1] - 0.5, side or width, side or height)
        return cls(reduced_image(pixels, LONGEST_SIDE), area)

    @classmethod
    def of_field(cls, values: Array, scale: ColourScale) -> "Picture":
        """Clear where the values are NaN."""
        return cls.of((255 * np.dstack([scale.rgb(values), np.isfinite(values)])).astype(np.uint8))


def reduced_image(pixels: Array, longest: int) -> QImage:
    if (factor := longest / max(pixels.shape[:2])) < 1:
        size = [max(1, round(factor * side)) for side in pixels.shape[1::-1]]
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return to_image(pixels if pixels.shape[2] == 4 else cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA))


def around(points: Array, margin: float) -> QRectF:
    """A square about (n, 2) points, so many times as wide as they spread."""
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    side = max(margin * float((high - low).max()), 16)
    return QRectF(QPointF(*(low + high - side) / 2), QSizeF(side, side))


class PictureView(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.picture: Picture | None = None
        self.layer: Picture | None = None  # shown to the right of the wipe
        self.scale: ColourScale | None = None
        self.tool: Tool | None = None
        self.wipe = 0.5  # as a share of the view's width
        self.caption = self.message = ""
        self.decorators: list[Callable[[QPainter], None]] = []
        self._home = self._sight = QRectF(0, 0, 1, 1)
        self._pressed: QPointF | None = None
        self._last = QPointF()
        self._drag: Callable[[QPointF, bool], None] | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(120, 120)

    def show_picture(
        self, picture: Picture | None, layer: Picture | None = None, scale: ColourScale | None = None
    ) -> None:
        self.picture, self.layer, self.scale = picture, layer, scale
        self.update()

    def say(self, caption: str = "", message: str = "") -> None:
        self.caption, self.message = caption, message
        self.update()

    def set_home(self, area: QRectF) -> None:
        if area != self._home:
            self._home = area
            self.go_home()

    def go_home(self) -> None:
        self._sight = self._home
        self.update()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        now, still = self._home.width() / self._sight.width(), self.unproject(about or self._middle)
        factor = float(np.clip(now * factor, *ZOOMS)) / now
        self._sight = QRectF(still + (self._sight.topLeft() - still) / factor, self._sight.size() / factor)
        self.update()

    def project(self, at: tuple[float, float]) -> QPointF:
        """From the picture's pixels to the widget's."""
        return self._to_widget.map(QPointF(*at))

    def unproject(self, at: QPointF) -> QPointF:
        return self._to_widget.inverted()[0].map(at)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = self.theme.colours
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.stage))
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            if self.picture:
                painter.drawImage(self._to_widget.mapRect(self.picture.area), self.picture.image)
            if self.layer:
                self._paint_layer(painter, self.layer)
            for paint in self.decorators:
                painter.save()
                paint(painter)
                painter.restore()
            captions.paint_text(painter, self.rect(), colours, self.caption, self.message)
            if self.scale:
                captions.paint_scale(painter, self.rect(), colours, self.scale)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()
        self._drag = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click of a double click places no second point."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._pressed is None:
            self.setCursor(Qt.CursorShape.SplitHCursor if self._on_wipe(at) else Qt.CursorShape.ArrowCursor)
            if self.tool:
                self.tool.hover(at)
        elif self._drag or (at - self._pressed).manhattanLength() > CLICK_PIXELS:
            self._drag = self._drag or self._drag_from(self._pressed, event)
            self._drag(at, False)
            self._last = at
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, drag, self._pressed, self._drag = self._pressed, self._drag, None, None
        if drag:
            drag(event.position(), True)
        elif self.tool and pressed is not None:
            left = event.button() == Qt.MouseButton.LeftButton
            self.tool.click(pressed, plain=left and event.modifiers() == Qt.KeyboardModifier.NoModifier)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def leaveEvent(self, event: QEvent) -> None:
        if self.tool:
            self.tool.hover(None)

    @property
    def _middle(self) -> QPointF:
        return QRectF(self.rect()).center()

    @property
    def _to_widget(self) -> QTransform:
        zoom = min(self.width() / self._sight.width(), self.height() / self._sight.height())
        shift = self._middle - self._sight.center() * zoom
        return QTransform(zoom, 0, 0, zoom, shift.x(), shift.y())

    def _on_wipe(self, at: QPointF) -> bool:
        return self.layer is not None and abs(at.x() - self.wipe * self.width()) < HANDLE_PIXELS

    def _drag_from(self, start: QPointF, event: QMouseEvent) -> Callable[[QPointF, bool], None]:
        tool, left = self.tool, event.buttons() == Qt.MouseButton.LeftButton
        if left and tool and tool.grab(start, event.modifiers()):
            return lambda at, released: tool.drag(at, released=released)
        return self._move_wipe if left and self._on_wipe(start) else self._pan

    def _move_wipe(self, at: QPointF, released: bool) -> None:
        self.wipe = float(np.clip(at.x() / self.width(), 0.02, 0.98))

    def _pan(self, at: QPointF, released: bool) -> None:
        self._sight = self._sight.translated(self.unproject(self._last) - self.unproject(at))

    def _paint_layer(self, painter: QPainter, layer: Picture) -> None:
        x = self.wipe * self.width()
        painter.setClipRect(QRectF(x, 0, self.width(), self.height()))
        painter.drawImage(self._to_widget.mapRect(layer.area), layer.image)
        painter.setClipping(False)
        painter.setPen(QPen(QColor("white"), 1.2))
        painter.setBrush(QColor(self.theme.colours.accent))
        painter.drawLine(QLineF(x, 0, x, self.height()))
        painter.drawEllipse(QPointF(x, 60), HANDLE_PIXELS, HANDLE_PIXELS)
        for side in -1, 1:
            painter.drawPolyline([QPointF(x + side * dx, 60 + dy) for dx, dy in ((2, -3), (5, 0), (2, 3))])
