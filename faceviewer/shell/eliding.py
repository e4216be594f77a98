"""Shortening a name so that what tells it from its neighbours stays in sight."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

_MODE = Qt.TextElideMode
Row = TypeVar("Row")


def around(rows: Sequence[Row], row: int) -> Iterator[Row]:
    return (rows[at] for at in (row - 1, row + 1) if 0 <= at < len(rows))


def elide(metrics: QFontMetrics, text: str, width: int, neighbours: Iterable[str] = ()) -> str:
    measure = metrics.horizontalAdvance
    if measure(text) <= width:
        return text
    spans = sorted((_differing(text, other) for other in neighbours if other != text), key=len)
    # As many differences as fit, beginning with that from the likest neighbour.
    for count in range(len(spans), 0, -1):
        start, stop = min(span.start for span in spans[:count]), max(span.stop for span in spans[:count])
        head, core, tail = text[:start], text[start:stop], text[stop:]
        if (room := width - measure(core)) >= measure("…" * (bool(head) + bool(tail))):
            for_tail = max(room - measure(head), min(room // 3, measure(tail)), measure("…"))
            tail = metrics.elidedText(tail, _MODE.ElideRight, for_tail) or "…" * bool(tail)
            for_head = room - measure(tail)
            mode = _MODE.ElideMiddle if for_head > 14 * metrics.averageCharWidth() else _MODE.ElideLeft
            head = metrics.elidedText(head, mode, for_head) or "…" * bool(head)
            return head + core + tail.replace(".…", "…")
    if spans and spans[0].start:  # even that is too long: show how it begins
        return "…" + metrics.elidedText(text[spans[0].start :], _MODE.ElideRight, width - measure("…"))
    return metrics.elidedText(text, _MODE.ElideMiddle, width)


def _differing(text: str, other: str) -> range:
    """Widened so that it cuts no number in two."""
    start = _shared(text, other)
    stop = len(text) - _shared(text[start:][::-1], other[start:][::-1])
    for number in re.finditer(r"\d+", text):
        if number.start() <= stop and start <= number.end():
            start, stop = min(start, number.start()), max(stop, number.end())
    return range(start, stop)


def _shared(one: str, other: str) -> int:
    """How many letters they begin with alike."""
    return next((at for at, (a, b) in enumerate(zip(one, other)) if a != b), min(len(one), len(other)))
