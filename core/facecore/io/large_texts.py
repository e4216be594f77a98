"""Refusing a text of gigabytes within a moment and in little memory, before it is parsed."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from facecore.io.causes import check_count, check_text, cut_off
from facecore.io.lines import PIECE_BYTES, Lines

QUICK_BYTES = 10_000_000  # a smaller text is parsed at once, and a parser words its faults best
_SAMPLES, _SAMPLE_BYTES = 400, 16_384


def is_large(path: Path) -> bool:
    return path.stat().st_size > QUICK_BYTES


def check_estimate(path: Path, **counters: Callable[[Lines], int]) -> None:
    """For a text that states no counts: count its `points` or `triangles` in a sample of its lines."""
    if is_large(path):
        lines, factor = _sample(path)
        counts = {things: int(round(factor * count(lines), -3)) for things, count in counters.items()}
        check_count(**counts, verb="has about")


def check_rows(path: Path, promised: int) -> None:
    """Refuse a large text with fewer lines than its header promises rows."""
    if is_large(path):
        lines = 1 + sum(_count(piece, b"\n") or _count(piece, b"\r") for piece in pieces(path))
        if lines < promised:
            raise cut_off(f"its header promises {promised:,} rows, but it has {lines:,} lines")


def pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(PIECE_BYTES), b"")


def _count(piece: bytes, character: bytes) -> int:
    """Five times as fast as `bytes.count`."""
    check_text(piece)
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord(character)))


def _sample(path: Path) -> tuple[Lines, float]:
    """Whole lines from all over the file, and how many times larger the file is."""
    size, parts = path.stat().st_size, []
    with path.open("rb") as file:
        for number in range(_SAMPLES):
            file.seek(size * (2 * number + 1) // (2 * _SAMPLES))
            parts += file.read(_SAMPLE_BYTES).splitlines(keepends=True)[1:-1]
    text = b"".join(parts)
    return Lines.of(text), size / max(len(text), 1)
