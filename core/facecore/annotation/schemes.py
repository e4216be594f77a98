"""Which points are to be placed, and in what order: the standard schemes, and users' own."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Self

from facecore.errors import FaceError
from facecore.io import read_table
from facecore.io.landmarks.table import ALIASES, AXES, position_in
from facecore.io.landmarks.text import read_lines, reading
from facecore.landmarks import SCHEMES, STANDARD, Position, position_of

MAX_POINTS = 1000
_STANDARD = {point.name: point for point in STANDARD}
_HEADER = re.compile(r"""(?i)(^|[,;\t])[ "]*name[ "]*([,;\t]|$)""")


@dataclass(frozen=True)
class SchemePoint:
    name: str
    description: str = ""
    typical: Position | None = None  # on an average adult, in mm in the upright frame


@dataclass(frozen=True)
class Scheme:
    title: str
    points: tuple[SchemePoint, ...]

    def __post_init__(self) -> None:
        if not self.points:
            raise FaceError("the scheme has no names")
        if len(self.points) > MAX_POINTS:
            raise FaceError(f"the scheme has more than {MAX_POINTS:,} points, which is the limit")
        name, count = Counter(self.names).most_common(1)[0]
        if count > 1:
            raise FaceError(f"the scheme lists {name!r} {count} times")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(point.name for point in self.points)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            stored = json.loads(text)
            points = tuple(
                SchemePoint(p["name"], p["description"], position_of(p["typical"]) if p["typical"] else None)
                for p in stored["points"]
            )
            return cls(stored["title"], points)
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            raise FaceError(f"the stored scheme is damaged ({type(error).__name__}: {error})") from error


def load_scheme(spec: str | Path) -> Scheme:
    """The standard scheme "12", "26" or "68", or the one in a CSV table or a plain list of names."""
    if isinstance(spec, str) and spec in SCHEMES:
        return Scheme(f"{spec} points", tuple(map(_point, SCHEMES[spec])))
    path = Path(spec)
    with reading(path):
        return Scheme(path.stem, tuple(islice(_points_in(path), MAX_POINTS + 1)))


def _points_in(path: Path) -> Iterator[SchemePoint]:
    lines = [line for _, line in read_lines(path)]
    if path.suffix.lower() not in (".csv", ".tsv") and not any(map(_HEADER.search, lines)):
        yield from map(_point, lines)
        return
    for row in read_table(
        path, ["name"], optional=("description", *AXES), aliases=ALIASES, headless=_lone_name
    ):
        if not row["name"]:
            raise row.error("the point has no name")
        yield _point(row["name"], row["description"], position_in(row))


def _lone_name(first_row: Sequence[str]) -> Sequence[str]:
    return ["name"] if len(first_row) == 1 else []


def _point(name: str, description: str = "", typical: Position | None = None) -> SchemePoint:
    if standard := _STANDARD.get(name):
        return SchemePoint(
            name, description or standard.description, typical or position_of(standard.typical)
        )
    return SchemePoint(name, description, typical)
