"""Geomview's OFF, with its variants for colours, normals and texture coordinates."""

import re
from pathlib import Path

import numpy as np

from facecore.errors import FaceError
from facecore.io.causes import check_count, check_promise
from facecore.io.large_texts import check_rows
from facecore.io.lines import Lines
from facecore.io.ragged import Ragged, spans
from facecore.io.surface import as_colours, assemble, fans
from facecore.scan import Scan

_KEYWORD = re.compile(rb" *(ST)?(?P<colours>C)?(?P<normals>N)?(?P<dimension>4?n?)OFF *(?P<rest>[^#]*)")


def read_off(path: Path, appearance: bool) -> Scan:
    with path.open("rb") as file:
        if b"OFF BINARY" in file.readline(100):
            raise FaceError("is binary OFF, which is not supported: export it as text OFF or as PLY")
    lines = Lines.head(path)
    keyword = _KEYWORD.match(b"".join(lines[:1]))
    if keyword is None:
        raise FaceError("is not an OFF file: it does not begin with 'OFF'")
    if keyword["dimension"]:
        raise FaceError("is 4OFF or nOFF, but only three-dimensional OFF is supported")
    header_size = 1 if keyword["rest"] else 2  # the counts may share the keyword's line
    counts = re.match(rb"(\d+) +(\d+)\b", keyword["rest"] or b"".join(lines[1:2]))
    if counts is None:
        raise FaceError("is cut off or damaged: its header lacks the numbers of vertices and faces")
    vertex_count, face_count = int(counts[1]), int(counts[2])
    if vertex_count + face_count < path.stat().st_size:  # or else the better cause is that it is cut off
        check_count(points=vertex_count, triangles=face_count)
    check_rows(path, vertex_count + face_count)
    lines = Lines.of(path.read_bytes())[header_size:]
    check_promise(vertex_count + face_count, len(lines), "vertices and faces")

    rows = lines[:vertex_count].numbers(at_least=3)
    at = 6 if keyword["normals"] else 3
    colours = as_colours(rows.columns(at, at + 3)) if keyword["colours"] and rows.all_reach(at + 3) else None
    return assemble(rows.columns(0, 3), fans(_polygons(lines[vertex_count:])), colours)


def _polygons(lines: Lines) -> Ragged:
    """Each line has a count, that many indices, and perhaps a colour."""
    rows = lines.numbers(at_least=1)
    counts = rows.values[rows.starts]
    lines.require((counts >= 0) & (counts < rows.sizes), "lists fewer corners than it counts")
    sizes = counts.astype(np.intp)
    return Ragged(rows.values[spans(rows.starts + 1, sizes)], sizes)
