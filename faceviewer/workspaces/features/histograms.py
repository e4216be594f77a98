"""A daisy's descriptor: a row for each kind of histogram, and a column for each circle."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from facecore.arrays import Array
from facecore.features.salient import HISTOGRAMS
from faceviewer.shell.theme import Theme

GAP = 3
MEANINGS = (
    "HoG: the direction of the slope.\nHoS: the shape index, from cup to cap.\n"
    "HoGS: the direction of the shape index's gradient.\nEach has unit length. Circle 0 is the middle one."
)


class Histograms(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__(toolTip=MEANINGS)
        self._theme = theme
        self.values: Array | None = None  # (circles, kinds, bins), from 0 to 1

    def show_values(self, values: Array | None) -> None:
        self.values = values
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.values is None:
            return
        colours, metrics = self._theme.colours, self.fontMetrics()
        left, below = max(map(metrics.horizontalAdvance, HISTOGRAMS)) + 6, metrics.height()
        circles, kinds, bins = self.values.shape
        width, height = (self.width() - left) / circles, (self.height() - below) / kinds
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.muted))
            for kind, name in enumerate([*HISTOGRAMS, "Circle"]):
                area = QRectF(0, kind * height, left, height if kind < kinds else below)
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, name)
            for circle, histograms in enumerate(self.values.tolist()):
                x, bar = left + circle * width, (width - GAP) / bins
                area = QRectF(x, kinds * height, width - GAP, below)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, str(circle))
                for kind, histogram in enumerate(histograms):
                    cell = QRectF(x, kind * height, width - GAP, height - GAP)
                    painter.fillRect(cell, QColor(colours.panel))
                    for index, value in enumerate(histogram):
                        top = cell.bottom() - value * cell.height()
                        painter.fillRect(
                            QRectF(x + index * bar, top, bar, cell.bottom() - top), colours.accent
                        )
