"""The text, numbers and JSON that landmark files are made of."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from facecore.errors import FaceError
from facecore.io.atomic import replacing
from facecore.io.causes import check_file, naming
from facecore.landmarks import Position, position_of

MAX_BYTES = 100_000_000
MAX_LINES = 300_000
MAX_JSON_VALUES = 4_000_000
MAX_COORDINATE = 1e12  # far beyond any scan, and far from overflow


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Check that a small text file can be read, and make each refusal in the block name it."""
    with naming(path):
        check_file(path, MAX_BYTES)
        yield


def read_text(path: Path) -> str:
    text = path.read_text(encoding="utf-8-sig")
    if not text.strip():
        raise FaceError("is empty")
    return text


def each_line(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    is_empty = True
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if stripped := line.strip():
                is_empty = False
                yield number, stripped
    if is_empty:
        raise FaceError("is empty")


def read_lines(path: Path) -> list[tuple[int, str]]:
    lines = list(islice(each_line(path), MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        raise FaceError(f"has more than {MAX_LINES:,} lines, which is the limit")
    return lines


def write_lines(path: Path, lines: Iterable[str]) -> None:
    text = "".join(f"{line}\n" for line in lines)
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def one_line(text: str) -> str:
    return " ".join(text.splitlines())


def read_json(path: Path) -> Any:
    text = read_text(path)
    if text.count(",") + 5 * text.count("[") > MAX_JSON_VALUES:  # a list costs as much as several numbers
        raise FaceError("holds far more values than landmarks need, which is past the limit")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise FaceError(f"is cut off or is not JSON (line {error.lineno}: {error.msg})") from error


def write_json(path: Path, document: object) -> None:
    write_lines(path, [json.dumps(document, indent=2, ensure_ascii=False)])


def member(parent: object, key: str, kind: type, default: object = None) -> Any:
    """A member of a JSON object, which must be of that kind. Without a default, it must be there."""
    if not isinstance(parent, dict):
        raise FaceError(f"has something other than an object where {key!r} belongs")
    value = default if parent.get(key) is None else parent[key]
    if value is None:
        raise FaceError(f"has no {key!r}")
    if not isinstance(value, kind):
        raise FaceError(f"has the wrong kind of value for {key!r}: {value!r:.40}")
    return value


def parse_number(word: object, where: str) -> float:
    """A finite number, with a decimal point or a decimal comma."""
    try:
        number = float(str(word).replace(",", "."))
    except ValueError:
        raise FaceError(f"{where}: {word!r:.40} is not a number") from None
    if not abs(number) <= MAX_COORDINATE:
        raise FaceError(f"{where}: {word!r:.40} is not a finite number of a plausible size")
    return number


def parse_position(words: Sequence[object], where: str) -> Position:
    if len(words) != 3:
        raise FaceError(f"{where}: a point needs 3 coordinates, not {len(words)}")
    return position_of(parse_number(word, where) for word in words)


def spelled(position: Position) -> list[str]:
    """The shortest digits that give the same numbers back."""
    return [repr(coordinate) for coordinate in position_of(position)]
