"""3D Slicer's older fiducial lists, `.fcsv`."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from facecore.errors import FaceError
from facecore.io.landmarks.description import describe, described
from facecore.io.landmarks.space import UNTAGGED, Space
from facecore.io.landmarks.specimen import Entry, Specimen, check_points
from facecore.io.landmarks.text import one_line, parse_position, read_lines, spelled, write_lines
from facecore.landmarks import Point

_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
_LOCK, _LABEL, _DESCRIPTION, _STATUS = 10, 11, 12, 14  # Slicer goes by position, whatever the header lists
_SLICER_3_FIELDS = 6  # label,x,y,z,sel,vis
_BLANK = re.compile(r"[,;]+|[^,;]*[,;]{11,}")  # or a title that a spreadsheet has padded
_DEFINED = "2"
_SPACES: dict[str, Space] = {"LPS": "LPS", "RAS": "RAS", "0": "RAS", "1": "LPS"}


def read_fcsv(path: Path) -> list[Specimen]:
    lines = read_lines(path)
    lines = lines[next((at for at, (_, line) in enumerate(lines) if _opens(line)), 0) :]  # below any title
    # A spreadsheet may have put quotes around the comments, and separators after them.
    comments = "\n".join(line for _, line in lines if _is_comment(line)).lower()
    versioned = "markups fiducial file version" in comments
    rows = [(number, line) for number, line in lines if not (_BLANK.fullmatch(line) or _is_comment(line))]
    check_points(len(rows))
    entries = (_entry(line, f"line {number}", versioned) for number, line in rows)
    return [Specimen.of(entries, space=_space(comments))]


def _opens(line: str) -> bool:
    return _is_comment(line) or bool(re.search(r"[,;\t] *-?\d", line))


def _is_comment(line: str) -> bool:
    return line.startswith(("#", '"#'))


def _space(comments: str) -> Space | None:
    found = re.search(r"coordinatesystem[ \t]*=[ \t]*(\w*)", comments)
    if found is None:
        return None
    if (system := found[1].upper()) not in _SPACES:
        raise FaceError(f"has the coordinate system {system!r:.40}, not LPS or RAS")
    return _SPACES[system]


def _entry(line: str, where: str, versioned: bool) -> Entry:
    separator = "," if line.count(",") >= _LABEL else max(",;\t", key=line.count)  # as a spreadsheet saved it
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        fields = [cell.strip() for cell in cells]
    except csv.Error as error:
        raise FaceError(f"{where}: {error}") from error
    if not versioned and len(fields) == _SLICER_3_FIELDS:
        return fields[0], Point(parse_position(fields[1:4], where))
    if len(fields) <= _LABEL:
        raise FaceError(f"{where} is cut off: it has {len(fields)} of Slicer's 14 fields")
    fields += [""] * _STATUS
    placed = fields[_STATUS] in ("", _DEFINED) and any(fields[1:4])  # other rows keep stale numbers
    position = parse_position(fields[1:4], where) if placed else None
    return fields[_LABEL], described(position, fields[_DESCRIPTION], locked=fields[_LOCK] == "1")


def write_fcsv(path: Path, specimens: Sequence[Specimen]) -> None:
    (specimen,) = specimens
    rows = io.StringIO()
    writer = csv.writer(rows)
    for number, (name, point) in enumerate(specimen.landmarks.items(), 1):
        # A Slicer that knows no status field would put a missing point at the origin, so it gets no row.
        if point.position:
            orientation, flags = (0, 0, 0, 1), (1, 1, int(point.locked))
            writer.writerow(
                [number, *spelled(point.position), *orientation, *flags, one_line(name), describe(point), ""]
            )
    header = [
        "# Markups fiducial file version = 4.11",
        f"# CoordinateSystem = {specimen.space or UNTAGGED}",
        f"# columns = {_COLUMNS}",
    ]
    write_lines(path, header + rows.getvalue().splitlines())
