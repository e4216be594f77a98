"""TPS, the morphometricians' format: many specimens, whose points have an order but no names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from facecore.errors import FaceError
from facecore.io.causes import check_promise
from facecore.io.landmarks.specimen import Specimen, check_points
from facecore.io.landmarks.text import (
    each_line,
    one_line,
    parse_number,
    parse_position,
    spelled,
    write_lines,
)
from facecore.landmarks import Point, position_of

_KEY = re.compile(r"([A-Za-z]\w*)\s*=\s*(.*)")
_COUNTS = ("LM", "LM3")


@dataclass
class _Block:
    """A `KEY=value` line, and the rows of numbers below it."""

    where: str
    key: str
    value: str
    rows: list[tuple[str, list[str]]] = field(default_factory=list)


def read_tps(path: Path) -> list[Specimen]:
    return [_specimen(*record) for record in _records(path)]


def _records(path: Path) -> Iterator[list[_Block]]:
    """The blocks of each specimen, starting with its landmarks."""
    record: list[_Block] = []
    for number, line in each_line(path):
        keyed = _KEY.fullmatch(line)
        if keyed and keyed[1].upper() in _COUNTS:
            if record:
                yield record
            record = []
        elif not record and not keyed and line[0].isalpha():
            continue  # a title
        elif not record:
            raise FaceError(f"is not a TPS file: line {number} should start with 'LM3='")
        if keyed:
            record.append(_Block(f"line {number}", keyed[1].upper(), keyed[2]))
        elif words := line.replace(";", " ").split():
            record[-1].rows.append((f"line {number}", words))
            check_points(len(record[-1].rows))
    if not record:
        raise FaceError("is not a TPS file: no line starts with 'LM3='")
    yield record


def _specimen(landmarks: _Block, *others: _Block) -> Specimen:
    if not landmarks.value.isdecimal():
        raise FaceError(f"{landmarks.where}: {landmarks.value!r:.40} is not a count of points")
    check_promise(int(landmarks.value), len(landmarks.rows), f"points after {landmarks.where}")
    said = {block.key: block for block in others if block.value}
    scale = parse_number(said["SCALE"].value, said["SCALE"].where) if "SCALE" in said else 1.0
    if scale <= 0:
        raise FaceError(f"{said['SCALE'].where}: the SCALE must be more than 0")
    flat = landmarks.key == "LM"
    entries = (("", _point(words, where, scale, flat)) for where, words in landmarks.rows)
    name = next((said[key].value for key in ("ID", "IMAGE") if key in said), "")
    return replace(Specimen.of(entries, name), flat=flat)


def _point(words: list[str], where: str, scale: float, flat: bool) -> Point:
    if flat and len(words) != 2:
        raise FaceError(f"{where}: 'LM=' promises 2 coordinates, not {len(words)}; 3D points follow 'LM3='")
    if all(word.upper() == "NA" for word in words):
        return Point(None)
    position = parse_position([*words, "0"] if flat else words, where)
    if flat and position == (-1, -1, 0):  # tpsDig's mark; in 3D it would be an ordinary place
        return Point(None)
    return Point(position_of(coordinate * scale for coordinate in position))


def write_tps(path: Path, specimens: Sequence[Specimen]) -> None:
    # Order is all that tells the points apart, so every specimen gets the same rows.
    names = dict.fromkeys(name for specimen in specimens for name in specimen.landmarks)
    lines = []
    for specimen in specimens:
        lines.append(f"LM={len(names)}" if specimen.flat else f"LM3={len(names)}")
        for name in names:
            position = specimen.landmarks.get(name, Point(None)).position
            words = spelled(position) if position else ["NA"] * 3
            lines.append(" ".join(words[:2] if specimen.flat else words))
        lines.append(f"ID={one_line(specimen.name)}")
    write_lines(path, lines)
