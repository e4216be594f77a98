"""Landmark Editor's 3D `.pts`, which shares its extension with two unrelated formats."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote, unquote

from facecore.errors import FaceError
from facecore.io.causes import check_promise, cut_off
from facecore.io.landmarks.specimen import Entry, Specimen, check_points
from facecore.io.landmarks.text import parse_position, read_lines, spelled, write_lines
from facecore.landmarks import Point

_MISSING = (9999.0,) * 3
_UNSAFE = re.compile(r"""[\s%#"']""")  # to programs that split a row into words, as R does


def read_pts(path: Path) -> list[Specimen]:
    lines = [(number, bare) for number, line in read_lines(path) if (bare := line.rstrip("; \t"))]
    start = next((at for at, (_, line) in enumerate(lines) if line.lower().startswith("version")), 0)
    (_, first), *lines = lines[start:]  # below any title
    if first.lower().startswith(("version:", "n_points")):
        raise FaceError("holds 2D points on a picture (iBUG), not 3D points on a scan")
    if first.isdecimal():
        raise FaceError("starts with a bare count, like a scanner's point cloud, and not with 'Version 1.0'")
    if not first.lower().startswith("version"):
        raise FaceError("is not a Landmark Editor file: it does not start with 'Version 1.0'")
    if not lines:
        raise cut_off("it has no count of points")
    (number, count), *rows = lines
    if not count.isdecimal():
        raise FaceError(f"line {number}: {count!r:.40} is not a count of points")
    check_promise(int(count), len(rows), "points")
    check_points(len(rows))
    return [Specimen.of(_entry(row, f"line {number}") for number, row in rows)]


def _entry(row: str, where: str) -> Entry:
    name, *words = row.rsplit(";" if row.count(";") >= 3 and len(row.split()) < 4 else None, maxsplit=3)
    position = None if words == ["NA"] * 3 else parse_position(words, where)
    return unquote(name), Point(None if position == _MISSING else position)


def write_pts(path: Path, specimens: Sequence[Specimen]) -> None:
    (specimen,) = specimens
    rows = [
        " ".join([_escaped(name), *(spelled(point.position) if point.position else ["9999"] * 3)])
        for name, point in specimen.landmarks.items()
    ]
    write_lines(path, ["Version 1.0", str(len(rows)), *rows])


def _escaped(name: str) -> str:
    return _UNSAFE.sub(lambda found: quote(found[0]), name)
