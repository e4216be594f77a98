"""Points on a picture: an iBUG `.pts`, or a `name,x,y` table."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_promise
from facecore.io.landmarks.table import ALIASES, MISSING, bare_columns
from facecore.io.landmarks.text import parse_number, read_lines, reading, write_lines
from facecore.io.tables import read_table
from facecore.landmarks import SCHEMES

_PIXELS = {axis + unit: axis for axis in "xy" for unit in (" (px)", "(px)", " [px]", "_px")}
# The 189 points of WebMorph and PsychoMorph: which of them, counted from 0, stand for which of ours.
_WEBMORPH = {
    **dict(zip((18, 27, 22, 23), SCHEMES["26"][:4])),
    62: "alare_r",
    67: "alare_l",
    55: "subnasale",
    87: "cheilion_r",
    93: "cheilion_l",
    129: "gnathion",
    **{
        theirs: SCHEMES["68"][ours - 1]
        for first, run in (
            (1, (109, 110, 111, 125)),
            (6, (126, 127, 128)),
            (10, (130, 131, 132)),
            (14, (133, 114, 113, 112)),
            (18, (71, 72, 73, 75, 76, 77, 78, 80, 81, 82)),
            (38, (19, 21)),
            (41, (30, 28)),
            (44, (24, 26)),
            (47, (33, 31)),
            (50, (88, 89, 90, 91, 92)),
            (56, (108, 107, 106, 105, 104)),
            (62, (95, 96, 97)),
            (66, (102, 101, 100)),
        )
        for ours, theirs in enumerate(run, first)
    },
}
_IN_SPACE = "holds 3D points on a scan, not 2D points on a picture"


def points_file(picture: Path) -> Path | None:
    """The file of the picture's stem that holds its points. A `.pts` goes before a table."""
    files = (picture.with_suffix(suffix) for suffix in (".pts", ".PTS", ".csv", ".CSV"))
    return next(filter(Path.is_file, files), None)


def points_beside(picture: Path) -> dict[str, Array]:
    """(x, y) by name, from the file of the picture's stem. Empty where there is none."""
    file = points_file(picture)
    return read_picture_points(file) if file else {}


def read_picture_points(path: Path, *, keep_missing: bool = False) -> dict[str, Array]:
    """(x, y) by name, in the file's order. Points that it marks as missing are left out, or are NaN."""
    with reading(path):
        points = _read_pts(path) if path.suffix.lower() == ".pts" else _read_csv(path)
    return {name: point for name, point in points.items() if keep_missing or np.isfinite(point).all()}


def write_picture_points(path: Path, points: Array) -> None:
    """(n, 2) points as an iBUG `.pts`, whole or not at all."""
    rows = (f"{x:.3f} {y:.3f}" for x, y in points + 1)
    write_lines(path, ["version: 1", f"n_points: {len(points)}", "{", *rows, "}"])


def _read_pts(path: Path) -> dict[str, Array]:
    promised, points = None, []
    for number, line in read_lines(path):
        if count := re.match(r"(?i)n_points\s*:?\s*(\d+)", line):
            promised = int(count[1])
        elif (row := line.strip("{} \t")) and not row.lower().startswith(("version", "#")):
            words = re.split(r",?\s+|;\s*", row) if re.search(r"[\s;]", row) else row.split(",")
            if len(words) != 2:
                raise FaceError(f"line {number}: {row!r:.40} is not a point's x and y")
            points.append(_point(words, number) - 1)  # the format counts pixels from 1
    if promised is not None:
        check_promise(promised, len(points), "points")
    return dict(zip(_names_by_order(len(points)), points))


def _read_csv(path: Path) -> dict[str, Array]:
    axes, aliases = ("x", "y"), ALIASES | _PIXELS
    headless = partial(bare_columns, axes=axes)
    rows = list(read_table(path, axes, optional=("name", "z"), aliases=aliases, headless=headless))
    names = [row["name"] for row in rows]
    counts = ([str(start + place) for place in range(len(rows))] for start in (0, 1))
    if not any(names) or names in counts:
        names = _names_by_order(len(rows))
    points = {}
    for name, row in zip(names, rows):
        if row["z"].lower() not in MISSING and row.number("z"):
            raise FaceError(_IN_SPACE)
        if not name or name in points:
            raise row.error(f"there are two points named {name!r}" if name else "the point has no name")
        cells = ["" if row[axis].lower() in MISSING else str(row.number(axis)) for axis in "xy"]
        points[name] = _point(cells, row.line)
    return points


def _point(words: Sequence[str], line: int) -> Array:
    if all(word.lower() in MISSING for word in words):
        return np.full(2, np.nan)
    return np.array([parse_number(word, f"line {line}") for word in words])


def _names_by_order(count: int) -> list[str]:
    """Only their count can tell which scheme unnamed points follow."""
    if count == len(SCHEMES["68"]):
        return list(SCHEMES["68"])
    known = _WEBMORPH if count == 189 else {}
    return [known.get(index, f"point_{index + 1:03d}") for index in range(count)]
