"""XYZ: one point on each line. There is no specification, so the first point shows the layout."""

import re
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_count, check_promise
from facecore.io.lines import Lines, is_number
from facecore.io.surface import as_colours, assemble
from facecore.scan import Scan

MAX_TITLE_ROWS = 100
_TO_SPACES = bytes.maketrans(b';"', b"  ")
_WORD = re.compile(rb'[^ ,;"/#]+')


def read_xyz(path: Path, appearance: bool) -> Scan:
    lines = Lines.of(path.read_bytes())
    head = list(lines[:MAX_TITLE_ROWS])
    first = next((index for index, line in enumerate(head) if _is_point(line)), None)
    if first is None:
        raise FaceError("has no points: no line near its top holds the numbers x, y and z")
    check_count(points=len(lines) - first)
    table = _table(lines[first:], _commas_separate(head[first]))
    titles = [words for line in head[:first] if (words := _WORD.findall(line.lower()))]
    names = titles[-1] if titles else []
    if len(names) == 1 and names[0].isdigit():
        check_promise(int(names[0]), len(table), "points")
    named = names if len(names) == table.shape[1] else []
    vertices = _named(table, named, b"x y z")
    if vertices is None:
        return assemble(table[:, :3], colours=_unnamed_colours(table))
    colours = _named(table, named, b"r g b", b"red green blue")
    return assemble(vertices, colours=None if colours is None else as_colours(colours))


def _is_point(line: bytes) -> bool:
    """Two numbers are enough, so that a damaged first point is named and not skipped as a title."""
    words = _WORD.findall(line)
    return not line.startswith(b"//") and sum(map(is_number, words)) >= max(2, len(words) / 2 + 0.5)


def _commas_separate(line: bytes) -> bool:
    """Whether commas part the columns. In `1,5 2,5 3,5` they are decimal marks."""
    words = _spaced(line).split()
    return len(words) < 3 or any(word.endswith(b",") for word in words)


def _spaced(text: bytes) -> bytes:
    return text.replace(b',"', b" ").replace(b'",', b" ").translate(_TO_SPACES)


def _table(lines: Lines, commas_separate: bool) -> Array:
    rows = lines.numbers(
        tidy=(lambda text: _spaced(text).replace(b",", b" ")) if commas_separate else _spaced
    )
    width = max(rows.sizes[0], 3)
    lines.require((rows.sizes == width) | (rows.sizes == 0), f"should have {width} numbers")
    table = rows.values.reshape(-1, width)
    if (
        commas_separate
        and width >= 6
        and b"." not in lines.text[lines.starts[0] :]
        and table[:, 1::2].min() >= 0
    ):
        raise FaceError("its commas could be separators or decimal marks: save it with decimal points")
    return table


def _named(table: Array, names: list[bytes], *spellings: bytes) -> Array | None:
    for wanted in map(bytes.split, spellings):
        if set(wanted) <= set(names):
            return table[:, [names.index(name) for name in wanted]]
    return None


def _unnamed_colours(table: Array) -> Array | None:
    """The first three further columns that could be colours and are not unit normals."""
    table = np.nan_to_num(table)
    for at in (
        (4,) if table.shape[1] == 7 and not _is_opaque(table[:, 6]) else (3, 6)
    ):  # 7: x y z intensity r g b
        values = table[:, at : at + 3]
        lengths = np.linalg.norm(values, axis=1)
        are_normals = ((abs(lengths - 1) < 0.01) | (lengths == 0)).all()
        if values.shape[1] == 3 and not are_normals and 0 <= values.min() <= values.max() <= 255:
            return as_colours(values)
    return None


def _is_opaque(alpha: Array) -> bool:
    return bool((alpha == 255).all() or (alpha == 1).all())
