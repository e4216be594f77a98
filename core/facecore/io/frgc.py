"""FRGC's `.abs`: a grid as text, in four blocks of flags, x, y and z. It is usually gzipped."""

import re
from pathlib import Path

import numpy as np

from facecore.errors import FaceError
from facecore.io.archives import read_unpacked
from facecore.io.causes import check_count, check_promise, cut_off
from facecore.io.grids import grid_triangles, numbered
from facecore.io.lines import count_words, parse_numbers
from facecore.io.surface import assemble
from facecore.scan import Scan

_HEADER = re.compile(rb"(?i)\b(\d{1,18})[\s;]+rows[\s;]+(\d{1,18})[\s;]+columns[\s;]+pixels[^\r\n]*")


def read_abs(path: Path, appearance: bool) -> Scan:
    header = _HEADER.search(read_unpacked(path, 4096))
    if header is None:
        raise FaceError("is not an FRGC range image: it does not begin with its numbers of rows and columns")
    rows, columns = int(header[1]), int(header[2])
    check_count(points=rows * columns)
    data = read_unpacked(path)
    if 8 * rows * columns > len(data):
        raise cut_off(f"its header promises {rows:,} × {columns:,} cells in {len(data):,} bytes")
    text = data[header.end() :].replace(b";", b" ")
    check_promise(4 * rows * columns, count_words(text), "numbers")
    planes = parse_numbers(text if b"." in text else text.replace(b",", b".")).reshape(4, rows, columns)
    valid = (planes[0] != 0) & np.isfinite(planes).all(axis=0)
    vertices = planes[1:, valid].T
    return assemble(vertices, grid_triangles(numbered(valid), vertices))
