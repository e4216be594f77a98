"""Cards with a picture of a scan, a badge and a few lines: in a sheet, or in one strip."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import QAbstractItemView, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from faceviewer.shell import badges
from faceviewer.shell.eliding import around
from faceviewer.shell.scan_list import Index
from faceviewer.shell.theme import Theme


@dataclass(frozen=True)
class Card:
    title: str
    picture: QImage | bytes | None
    status: str
    detail: str
    lines: tuple[str, ...]
    mark: str = ""  # a second badge, on the picture, which it frames in its colour


class Sheet(QListView):
    picked = Signal()

    def __init__(self, theme: Theme, side: int, lines: int) -> None:
        super().__init__(
            uniformItemSizes=True, flow=QListView.Flow.LeftToRight, resizeMode=QListView.ResizeMode.Adjust
        )
        self.cards: Sequence[Card] = ()
        self._titles = QStringListModel(self)
        self.setWrapping(True)
        self.setModel(self._titles)
        self.setItemDelegate(_CardPainter(self, theme, side, lines))
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.selectionModel().currentChanged.connect(self.picked)

    def set_cards(self, cards: Sequence[Card]) -> None:
        self.cards, titles = cards, [card.title for card in cards]
        if titles != self._titles.stringList():
            self._titles.setStringList(titles)
        self.viewport().update()

    def set_lazily(self, cards: Sequence[Card]) -> None:
        """For a long sequence that makes each card when it is asked for. None is picked afterwards."""
        self.cards = cards
        self._titles.setStringList([""] * len(cards))

    @property
    def row(self) -> int | None:
        return self.currentIndex().row() if self.currentIndex().isValid() else None

    def pick(self, row: int) -> None:
        if 0 <= row < len(self.cards):
            self.setCurrentIndex(self._titles.index(row))


class _CardPainter(QStyledItemDelegate):
    def __init__(self, sheet: Sheet, theme: Theme, side: int, lines: int) -> None:
        super().__init__(sheet)
        self._sheet, self._theme, self._side = sheet, theme, side
        self._size = QSize(side + 20, side + 62 + 18 * lines)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        card, colours = self._sheet.cards[index.row()], self._theme.colours
        area = QRect(option.rect.topLeft(), self._size).adjusted(6, 6, -2, -2)
        selected = option.state & QStyle.StateFlag.State_Selected
        badges.paint_ground(painter, area, colours.selected if selected else colours.panel)
        frame = QRect(area.left() + 6, area.top() + 6, self._side, self._side)
        badges.paint_thumbnail(painter, frame, self._theme, card.picture)
        if card.mark:
            self._paint_mark(painter, frame, card.mark)
        detail = card.detail
        if detail and badges.badge_width(painter, card.status, detail) > self._side - 2:
            self._paint_tag(painter, frame, detail)
            detail = ""
        line = QRect(frame.left() + 2, frame.bottom() + 5, self._side - 2, 18)
        painter.setPen(QColor(colours.text))
        badges.paint_line(
            painter, line, card.title, (other.title for other in around(self._sheet.cards, index.row()))
        )
        badges.paint_badge(painter, line.translated(0, 18), self._theme, card.status, detail)
        for number, text in enumerate(card.lines, 2):
            badges.paint_line(painter, line.translated(0, 18 * number), text)

    def _paint_mark(self, painter: QPainter, frame: QRect, mark: str) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(badges.colour_of(self._theme, mark)), 2))
        painter.drawRoundedRect(frame, 6, 6)
        tag = QRect(frame.left() + 4, frame.bottom() - 22, badges.badge_width(painter, mark) + 12, 20)
        badges.paint_ground(painter, tag, self._theme.colours.panel)
        badges.paint_badge(painter, tag.adjusted(5, 0, 0, 0), self._theme, mark)

    def _paint_tag(self, painter: QPainter, frame: QRect, text: str) -> None:
        """On the picture, for a detail that finds no room beside its badge."""
        width = min(painter.fontMetrics().horizontalAdvance(text) + 12, self._side - 8)
        tag = QRect(frame.left() + 4, frame.top() + 4, width, 20)
        badges.paint_ground(painter, tag, self._theme.colours.panel)
        painter.setPen(QColor(self._theme.colours.muted))
        badges.paint_line(painter, tag.adjusted(5, 0, 0, 0), text)
