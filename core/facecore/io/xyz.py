"""XYZ, also named `.asc` or `.txt`: a point on each line. The first point shows the layout."""

import re
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_count, check_promise
from facecore.io.large_texts import check_estimate
from facecore.io.lines import Lines, is_number
from facecore.io.surface import as_colours, assemble
from facecore.scan import Scan

MAX_TITLE_ROWS = 100
FEWEST_POINTS = 500  # a shorter list is more likely one of landmarks
MOST_COLUMNS = 10  # position, normal, colour and intensity
_UNIT = re.compile(rb"\(.*?\)|\[.*?\]|_[cm]?m\b")
_WORD = re.compile(rb'[^ ,;"]+')


def read_xyz(path: Path, appearance: bool) -> Scan:
    head = list(Lines.head(path)[:MAX_TITLE_ROWS])
    first = _first_point(head)
    check_estimate(path, points=len)
    lines = Lines.of(path.read_bytes())
    check_count(points=len(lines) - first)
    table = _table(lines[first:], _commas_separate(head[first]))
    titles = [title for line in head[:first] if (title := line.lower().strip(b' ,;"/'))]
    for count in filter(bytes.isdigit, titles[-2:]):  # it stands above or below the column names
        check_promise(int(count), len(table), "points")
    names = _column_names(titles[-2:], table.shape[1])
    vertices = _named(table, names, b"x y z")
    if vertices is None:
        return assemble(table[:, :3], colours=_unnamed_colours(table))
    colours = _named(table, names, b"r g b", b"red green blue")
    return assemble(vertices, colours=None if colours is None else as_colours(colours))


def is_point_list(path: Path) -> bool:
    """Whether a text begins like a scan, and not like notes, landmarks, a log or a table of indices."""
    lines = Lines.head(path, 300 * FEWEST_POINTS)
    head = list(lines[:MAX_TITLE_ROWS])
    first = _first_point(head)
    table = _table(lines[first : first + FEWEST_POINTS], _commas_separate(head[first]))
    if len(table) < 0.9 * FEWEST_POINTS or len(lines) - first < FEWEST_POINTS:  # some rows may be empty
        return False
    if _column_names([title.lower().strip(b' ,;"/') for title in head[:first][-2:]], table.shape[1]):
        return True
    are_indices = ((table >= 0) & (table == np.rint(table))).all()
    is_numbered = (np.diff(table[:, 0]) >= 1).all()
    return table.shape[1] <= MOST_COLUMNS and not are_indices and not is_numbered


def _first_point(head: list[bytes]) -> int:
    if head and head[0].lower().startswith(b"ncols"):
        raise FaceError("is a raster of heights, not a list of points: export it as XYZ or PLY")
    if b"[rawpoints]" in map(bytes.strip, map(bytes.lower, head)):
        raise FaceError("is a Morphologika file of landmarks, not a scan")
    first = next((index for index, line in enumerate(head) if _is_point(line)), None)
    if first is None:
        raise FaceError("has no points: no line near its top holds the numbers x, y and z")
    return first


def _is_point(line: bytes) -> bool:
    """Two numbers are enough, so that a damaged first point is named and not skipped as a title."""
    words = _WORD.findall(line)
    return not line.startswith(b"//") and sum(map(is_number, words)) >= max(2, len(words) / 2 + 0.5)


def _commas_separate(line: bytes) -> bool:
    """Whether commas part the columns. In `1,5 2,5 3,5` they are decimal marks."""
    words = line.replace(b";", b" ").split()
    return len(words) < 3 or any(word.endswith(b",") for word in words)


def _table(lines: Lines, commas_separate: bool) -> Array:
    def spaced(text: bytes) -> bytes:
        pieces = text.split(b'"')
        if commas_separate:  # but not within quotes
            pieces[::2] = [piece.replace(b",", b" ") for piece in pieces[::2]]
        return b" ".join(pieces)

    rows = lines.numbers(tidy=spaced)
    width = max(rows.sizes[0], 3)
    lines.require((rows.sizes == width) | (rows.sizes == 0), f"should have {width} numbers")
    table = rows.values.reshape(-1, width)
    could_be_pairs = commas_separate and width >= 6 and table[:, 1::2].min() >= 0
    if could_be_pairs and all(lines.text.find(mark, lines.starts[0]) < 0 for mark in b'."'):
        raise FaceError("its commas could be separators or decimal marks: save it with decimal points")
    return table


def _column_names(titles: list[bytes], width: int) -> list[bytes]:
    """The words of the title that names x, y and z, if there is one."""
    for title in reversed(titles):
        bare = _UNIT.sub(b"", title)
        cells = re.split(rb"[,;]", bare) if re.search(rb"[,;]", bare) else bare.split()
        names = [cell.strip(b' "') for cell in cells]
        if {b"x", b"y", b"z"} <= set(names):
            if len(names) == width:
                return names
            if width > 3 and names[:3] != [b"x", b"y", b"z"]:
                raise FaceError(f"names {len(names)} columns but has {width}: give each a name of one word")
    return []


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
