"""Several methods' lists for one query, one above the other."""

import math
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QPushButton, QScrollArea, QVBoxLayout, QWidget

from facecore.io import write_table
from facecore.retrieval.ranking import COLUMNS
from faceviewer.shell import badges
from faceviewer.shell.item import Item
from faceviewer.shell.theme import Theme
from faceviewer.shell.widgets import column, label, row
from faceviewer.workspaces.retrieve.cards import Cards, mark_of
from faceviewer.workspaces.retrieve.search import Phase, Search

SIDE = 104


class SideBySide(QWidget):
    picked = Signal(str, Item)  # a method's name, and one of its results
    opened = Signal()  # the result that was picked last

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.strips: dict[str, Strip] = {}
        self.menu = QMenu(self)
        choose = QPushButton("Methods")
        choose.setMenu(self.menu)
        self.face, self.query = _Face(theme), label(role="heading")
        self.query.setWordWrap(False)
        hint = label("Double-click a card to see why that method put it there.", "muted")
        words = column(None, self.query, hint, None, margin=0, spacing=0)
        page, scroller = QWidget(), QScrollArea(widgetResizable=True)
        self._rows = QVBoxLayout(page)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setSpacing(0)
        self._rows.addStretch(1)
        scroller.setWidget(page)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(row(self.face, words, choose, margin=10, spacing=10, stretch=words))
        layout.addWidget(scroller, 1)

    def show_searches(self, searches: Sequence[Search]) -> None:
        if {search.name for search in searches} != self.strips.keys():
            for strip in self.strips.values():
                self._rows.removeWidget(strip.widget)
                strip.widget.deleteLater()
            self.strips = {search.name: self._add(search.name) for search in searches}
        for search in searches:
            self.strips[search.name].show(search)
        query = self.face.item = searches[0].query
        self.query.setText(f"Query: {query.name}" if query else "No query")
        self.face.update()

    def follow(self, name: str, row: int | None) -> None:
        """The result that the keys have picked."""
        if name in self.strips and row is not None:
            with QSignalBlocker(self):
                self.strips[name].cards.pick(row)

    def _add(self, name: str) -> "Strip":
        strip = Strip(self._theme, name)
        strip.cards.picked.connect(lambda: self._pick(name))
        strip.cards.activated.connect(self.opened)
        self._rows.insertWidget(self._rows.count() - 1, strip.widget)
        return strip

    def _pick(self, name: str) -> None:
        if result := self.strips[name].cards.result:
            for other in self.strips.keys() - {name}:
                self.strips[other].cards.selectionModel().clear()
            self.picked.emit(name, result)


class _Face(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.item: Item | None = None
        self.setFixedSize(SIDE, SIDE)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            badges.paint_thumbnail(
                painter, self.rect(), self._theme, self.item.thumbnail if self.item else None
            )


class Strip:
    def __init__(self, theme: Theme, name: str) -> None:
        self.cards, self.note, title = Cards(theme, SIDE), label(role="muted"), label(name, "heading")
        self.cards.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        title.setWordWrap(False)
        title.setMinimumWidth(0)
        heading = row(title, self.note, stretch=self.note)
        heading.setContentsMargins(10, 4, 10, 0)
        self.widget = column(heading, self.cards, margin=0, spacing=0)

    def show(self, search: Search) -> None:
        self.cards.show_search(search)
        self.cards.setVisible(search.phase is not Phase.FAILED)
        self.note.setText(right_ranks(search) if search.results else search.note.replace("\n", " "))


def write_lists(path: Path, searches: Sequence[Search]) -> None:
    rows = (
        (search.name, search.query.name, item.name, rank, distance if math.isfinite(distance) else None)
        for search in searches
        if search.query
        for rank, (item, distance) in enumerate(search.results, 1)
    )
    write_table(path, ("method", *COLUMNS), rows)


def right_ranks(search: Search) -> str:
    """Where the query's own person stands in the list, if labels tell."""
    marks = [mark_of(search.query, item) for item, _ in search.results]
    ranks = [f"{rank:,}" for rank, mark in enumerate(marks, 1) if mark == "right"]
    if not ranks:
        return "No result has the query's label." * any(marks)
    return (
        f"Right at {'rank' if len(ranks) == 1 else 'ranks'} {', '.join(ranks[:8])}{', …' * (len(ranks) > 8)}"
    )
