"""Landmarks as a CSV table: one row for each point, of one scan or of a whole study."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from facecore.errors import FaceError, first_few
from facecore.io.landmarks.specimen import Specimen, check_points
from facecore.io.landmarks.text import parse_position
from facecore.io.lines import is_number
from facecore.io.tables import Cell, Row, read_table, write_table
from facecore.landmarks import Point, Position, Source, position_of

AXES = ("x", "y", "z")
ALIASES = {
    **dict.fromkeys(("label", "landmark"), "name"),
    **dict.fromkeys(("scan", "specimen"), "file"),
    **dict.fromkeys(("uncertainty mm", "uncertainty (mm)"), "uncertainty_mm"),
    **{axis + unit: axis for axis in AXES for unit in (" (mm)", "(mm)", " [mm]", "_mm")},
}
_COLUMNS = ("name", *AXES, "source", "author", "time", "uncertainty_mm", "seen")
_SOURCES = {source.value: source for source in Source}
MISSING = {"", "na", "n/a", "#n/a", "nan"}


def read_csv(path: Path) -> list[Specimen]:
    scans: defaultdict[str, list[Row]] = defaultdict(list)
    for row in read_table(path, AXES, optional=(*_COLUMNS, "file"), aliases=ALIASES, headless=bare_columns):
        (rows := scans[row["file"]]).append(row)
        check_points(len(rows))
        if "" in scans and len(scans) > 1:
            raise row.error("some rows have an empty 'file' cell: name the scan in every row, or in none")
    return [Specimen.of(((row["name"], _point(row)) for row in rows), name) for name, rows in scans.items()]


def bare_columns(first_row: Sequence[str], axes: Sequence[str] = AXES) -> Sequence[str]:
    """The columns of a table with no header, if they can only be the axes, with or without a name before."""
    numeric = [is_number(cell.replace(",", ".").encode()) for cell in first_row]
    if numeric == [True] * len(axes):
        return axes
    # One number more could as well stand after the axes, unless the first starts a count.
    if numeric[1:] == [True] * len(axes) and (not numeric[0] or first_row[0] in ("0", "1")):
        return ("name", *axes)
    return ()


def position_in(row: Row) -> Position | None:
    """The row's x, y and z, or None if all three are blank."""
    blank = [axis for axis in AXES if row[axis].lower() in MISSING]
    if len(blank) == len(AXES):
        return None
    if blank:
        raise row.error(f"there is no {blank[0]}: give all three coordinates, or none for a missing point")
    return parse_position([row.number(axis) for axis in AXES], f"line {row.line}")


def _point(row: Row) -> Point:
    return Point(
        position_in(row),
        _SOURCES.get(row["source"].lower(), Source.IMPORTED),
        row["author"],
        row["time"],
        None if row["uncertainty_mm"].lower() in MISSING else row.number("uncertainty_mm"),
        seen=row["seen"].lower() not in ("no", "false", "0"),
    )


def write_csv(path: Path, specimens: Sequence[Specimen]) -> None:
    scans = Counter(specimen.name for specimen in specimens)
    if clashes := [repr(name) for name, count in scans.items() if count > 1 or (not name and len(scans) > 1)]:
        raise FaceError(f"each scan of a study needs a name of its own: rename {first_few(clashes)}")
    header = (*_COLUMNS, "file") if any(scans) else _COLUMNS
    rows = (
        [name, *_cells(point), specimen.name][: len(header)]
        for specimen in specimens
        for name, point in specimen.landmarks.items()
    )
    write_table(path, header, rows)


def _cells(point: Point) -> list[Cell]:
    coordinates = position_of(point.position) if point.position else (None,) * 3
    seen = "yes" if point.seen else "no"  # a spreadsheet would translate TRUE and FALSE
    return [*coordinates, point.source.value, point.author, point.time, point.uncertainty_mm, seen]
