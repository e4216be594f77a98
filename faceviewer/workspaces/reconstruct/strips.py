"""What lies under the views: a row of small pictures to choose from, and a plot with a cursor."""

from collections.abc import Callable, Mapping

import pyqtgraph as pg
from PySide6.QtCore import QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QSlider, QStyledItemDelegate, QStyleOptionViewItem

from faceviewer.shell import badges
from faceviewer.shell.plots import Plot
from faceviewer.shell.scan_list import Index
from faceviewer.shell.theme import Theme

SIDE = 64


class Tiles(QListView):
    picked = Signal()

    def __init__(self, theme: Theme, width: int = SIDE + 18) -> None:
        super().__init__(flow=QListView.Flow.LeftToRight, uniformItemSizes=True)
        self.images: Mapping[str, QImage | None] = {}
        self.number = 0
        self._titles = QStringListModel(self)
        self.setModel(self._titles)
        self.setItemDelegate(_Tile(self, theme, width))
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setViewportMargins(8, 6, 8, 0)
        self.setFixedHeight(SIDE + 44)
        self.pressed.connect(lambda index: self.pick(index.row()))

    @property
    def title(self) -> str:
        return list(self.images)[self.number] if self.images else ""

    def set_images(self, images: Mapping[str, QImage | None]) -> None:
        """By their titles."""
        if list(images) != list(self.images):
            self._titles.setStringList(list(images))
            self.number = 0
        self.images = images
        self.viewport().update()

    def pick(self, number: int) -> None:
        if self.images:
            self.number = number % len(self.images)
            self.scrollTo(self._titles.index(self.number))
            self.viewport().update()
            self.picked.emit()


class _Tile(QStyledItemDelegate):
    def __init__(self, tiles: Tiles, theme: Theme, width: int) -> None:
        super().__init__(tiles)
        self._tiles, self._theme, self._size = tiles, theme, QSize(width, SIDE + 28)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area, title = QRect(option.rect.topLeft(), self._size), str(index.data())
        if index.row() == self._tiles.number:
            badges.paint_ground(painter, area, self._theme.colours.selected)
        frame = QRect(area.left() + (area.width() - SIDE) // 2, area.top() + 5, SIDE, SIDE)
        paint_fitted(painter, frame, self._theme, self._tiles.images[title])
        painter.setPen(QColor(self._theme.colours.text))
        text = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, area.width() - 4)
        painter.drawText(area.adjusted(0, SIDE + 6, 0, 0), Qt.AlignmentFlag.AlignCenter, text)


def paint_fitted(painter: QPainter, frame: QRect, theme: Theme, image: QImage | None) -> None:
    """A thumbnail that keeps its proportions."""
    badges.paint_ground(painter, frame, theme.colours.stage)
    if image:
        area = QRect(frame.topLeft(), image.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
        area.moveCenter(frame.center())
        small = image.scaled(area.size() * 2, mode=Qt.TransformationMode.SmoothTransformation)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, small)


class Timeline(Plot):
    """Its cursor is a slider's value, in steps of `unit` from `start`. A click or a drag sets it."""

    def __init__(self, theme: Theme, slider: QSlider, start: float = 0, unit: float = 1) -> None:
        super().__init__(theme)
        self._slider, self._start, self._unit = slider, start, unit
        self._cursor = pg.InfiniteLine(start + unit * slider.value(), pen=pg.mkPen("#8a93a3", width=2))
        self.addItem(self._cursor, ignoreBounds=True)
        self.setFixedHeight(150)
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # the picture must not move between two clicks
        self.setSizePolicy(policy)
        # The legend gets a line of its own, since the plot is too low to hold it.
        self.getPlotItem().setContentsMargins(4, 28, 16, 2)
        self.key.setParentItem(self.getPlotItem())
        self.key.anchor((1, 0), (1, 0), (-12, -2))
        self.key.setColumnCount(8)
        self.getAxis("left").setWidth(56)
        slider.valueChanged.connect(self.follow)
        self.restyle()

    def follow(self) -> None:
        self._cursor.setValue(self._start + self._unit * self._slider.value())

    def restyle(self) -> None:
        super().restyle()
        self.key.setBrush(None)
        self.key.setPen(None)
        for _, name in self.key.items:
            name.setText(name.text)  # only now does it take the new colour

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint())).x()
        self._slider.sliderPressed.emit()
        self._slider.setValue(round((x - self._start) / self._unit))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """The scene saw no press."""


def slider(low: int, high: int, value: int, moved: Callable[[], object]) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setRange(low, high)
    widget.setValue(value)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.valueChanged.connect(lambda _: moved())
    return widget
