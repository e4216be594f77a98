"""The ranked results, as a strip of cards."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt

from faceviewer.shell.item import Item
from faceviewer.shell.sheet import Card, Sheet
from faceviewer.shell.theme import Theme


def distance_text(distance: float) -> str:
    return f"{distance:.4g}".replace("-", "−") if math.isfinite(distance) else "not comparable"


class Cards(Sheet):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme, 124, 1)
        self.results: Sequence[tuple[Item, float]] = ()
        self.setWrapping(False)
        self.setHorizontalScrollMode(self.verticalScrollMode())
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(218)

    def set_results(self, results: Sequence[tuple[Item, float]]) -> None:
        self.results = results
        self.set_cards(())
        self.set_cards(
            [
                Card(
                    item.entry.path.stem,
                    item.thumbnail,
                    item.status,
                    item.unit,
                    (f"#{rank} · {distance_text(distance)}",),
                )
                for rank, (item, distance) in enumerate(results, 1)
            ]
        )
        self.pick(0)
