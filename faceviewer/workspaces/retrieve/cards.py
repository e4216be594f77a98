"""The ranked results, as a strip of cards."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QAbstractItemView, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from faceviewer.shell import badges
from faceviewer.shell.item import Item
from faceviewer.shell.scan_list import Index
from faceviewer.shell.theme import Theme

CARD = QSize(150, 200)


def distance_text(distance: float) -> str:
    return f"{distance:.4g}".replace("-", "−") if math.isfinite(distance) else "not comparable"


class Cards(QListView):
    picked = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__(uniformItemSizes=True, flow=QListView.Flow.LeftToRight)
        self.results: Sequence[tuple[Item, float]] = ()
        self._names = QStringListModel(self)
        self.setModel(self._names)
        self.setItemDelegate(_Card(self, theme))
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(CARD.height() + 18)
        self.selectionModel().currentChanged.connect(self.picked)

    @property
    def row(self) -> int | None:
        return self.currentIndex().row() if self.currentIndex().isValid() else None

    def set_results(self, results: Sequence[tuple[Item, float]]) -> None:
        self.results = results
        self._names.setStringList([item.name for item, _ in results])
        self.pick(0)

    def pick(self, row: int) -> None:
        if 0 <= row < len(self.results):
            self.setCurrentIndex(self._names.index(row))


class _Card(QStyledItemDelegate):
    def __init__(self, cards: Cards, theme: Theme) -> None:
        super().__init__(cards)
        self._cards, self._theme = cards, theme

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return CARD

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        (item, distance), colours = self._cards.results[index.row()], self._theme.colours
        area = QRect(option.rect.topLeft(), CARD).adjusted(6, 8, -2, 0)
        selected = option.state & QStyle.StateFlag.State_Selected
        badges.paint_ground(painter, area, colours.selected if selected else colours.panel)
        badges.paint_thumbnail(
            painter, QRect(area.center().x() - 60, area.top() + 7, 122, 122), self._theme, item
        )
        line = QRect(area.left() + 9, area.top() + 132, area.width() - 16, 19)
        painter.setPen(QColor(colours.text))
        badges.paint_line(painter, line.translated(0, 18), item.entry.path.stem)
        painter.drawText(
            line, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, distance_text(distance)
        )
        painter.setPen(QColor(colours.accent))
        badges.paint_line(painter, line, f"#{index.row() + 1}")
        badges.paint_badge(painter, line.translated(0, 36), self._theme, item.status, item.unit)
