"""The ranked results, as a strip of cards."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt

from faceviewer.shell.item import Item
from faceviewer.shell.sheet import Card, Sheet
from faceviewer.shell.theme import Theme
from faceviewer.workspaces.retrieve.search import Search


def distance_text(distance: float, infinite: str = "not comparable") -> str:
    return f"{distance:.4g}".replace("-", "−") if math.isfinite(distance) else infinite


def mark_of(query: Item | None, result: Item) -> str:
    """Empty unless both are labelled."""
    if not (query and query.person and result.person):
        return ""
    return "right" if query.person == result.person else "wrong"


class Cards(Sheet):
    def __init__(self, theme: Theme, side: int) -> None:
        super().__init__(theme, side, 1)
        self.results: Sequence[tuple[Item, float]] = ()
        self.setWrapping(False)
        self.setHorizontalScrollMode(self.verticalScrollMode())
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(side + 94)

    @property
    def result(self) -> Item | None:
        return None if self.row is None else self.results[self.row][0]

    def show_search(self, search: Search) -> None:
        """The same list again keeps its place."""
        if search.results is not self.results:
            self.results = search.results
            self.set_lazily(_ResultCards(search))
            self.scrollToTop()
        self.viewport().update()

    def pick_item(self, wanted: Item | None) -> None:
        """Or else the best."""
        self.pick(next((row for row, (item, _) in enumerate(self.results) if item is wanted), 0))


class _ResultCards(Sequence[Card]):
    """Made as they are painted, so that a long list costs nothing and labels show as they are now."""

    def __init__(self, search: Search) -> None:
        self._search, self._results = search, search.results

    def __len__(self) -> int:
        return len(self._results)

    def __getitem__(self, row: int) -> Card:  # type: ignore[override]
        item, distance = self._results[row]
        pose = self._search.pose_of(item)
        return Card(
            item.person or item.entry.path.stem,
            item.thumbnail,
            pose.verdict.status if pose else item.status,
            item.unit,
            (f"#{row + 1} · {distance_text(distance, '∞')}",),
            mark_of(self._search.query, item),
        )
