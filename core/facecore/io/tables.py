"""CSV tables: written plainly, and read as spreadsheets and people save them."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO, TypeAlias

from facecore.errors import BadFileError
from facecore.io.atomic import replacing
from facecore.io.causes import unreadable

Cell: TypeAlias = str | int | float | None

MAX_TITLE_ROWS = 100
# Text that already begins with apostrophes gets one more, so that taking one off is always right.
_FORMULA = re.compile(r"['\s]*[-=+@]")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write UTF-8 CSV, whole or not at all. Text that a spreadsheet would run gets an apostrophe."""
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        csv.writer(file).writerows(map(_written, row) for row in chain([header], rows))


def _written(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return None if cell is None or math.isnan(cell) else cell


def _text(cell: str) -> str:
    cell = cell.strip()
    return cell[1:].lstrip() if cell.startswith("'") and _FORMULA.match(cell) else cell


@dataclass(frozen=True)
class _Header:
    path: Path
    line: int
    separator: str
    width: int
    positions: Mapping[str, int]  # by name in lower case


@dataclass(slots=True)
class Row:
    """One row of a table. Its cells are asked for by column name, in any letter case."""

    line: int
    _cells: Sequence[str]
    _header: _Header

    def __getitem__(self, column: str) -> str:
        position = self._header.positions[column.lower()]
        return _text(self._cells[position]) if position < len(self._cells) else ""

    def number(self, column: str) -> float | None:
        """The cell as a number, or None if it is empty or NaN."""
        text = self[column]
        if not text:
            return None
        # Spreadsheets part cells by semicolons just where the comma is the decimal mark.
        if "," in text and self._header.separator != ";" and _MAYBE_THOUSANDS.fullmatch(text):
            either = f"{text.replace(',', '.')} or {text.replace(',', '')}"
            raise self._error(f"the {column} {text!r} is ambiguous: write {either}")
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            raise self._error(f"the {column} {text!r} is not a number") from None
        return None if math.isnan(number) else number

    def _error(self, fault: str) -> BadFileError:
        return BadFileError(self._header.path, f"line {self.line}: {fault}")


def read_table(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """The rows below the header that names all of `columns`, read as they are asked for."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from _rows(file, _find_header(path, file, columns))
    except UnicodeDecodeError as error:
        raise BadFileError(path, "is not UTF-8 text: save it as 'CSV UTF-8'") from error
    except csv.Error as error:
        raise BadFileError(path, f"is not a CSV table ({error})") from error
    except OSError as error:
        raise unreadable(path, error) from error


def _find_header(path: Path, file: TextIO, columns: Sequence[str]) -> _Header:
    """Read up to the line that has the columns. Whichever separator reveals them is the file's."""
    wanted = [column.lower() for column in columns]
    missing, number = wanted, 0
    for number, line in enumerate(islice(file, MAX_TITLE_ROWS), 1):
        splits = {mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for mark in ",;\t"}
        for separator, cells in sorted(splits.items(), key=lambda split: -len(split[1])):
            names = [_text(cell).lower() for cell in cells]
            missing = min(missing, [name for name in wanted if name not in names], key=len)
            if missing:
                continue
            if repeated := [name for name in wanted if names.count(name) > 1]:
                raise BadFileError(path, f"line {number}: there are two columns named {repeated[0]!r}")
            return _Header(path, number, separator, len(names), {name: at for at, name in enumerate(names)})
    if number == 0:
        raise BadFileError(path, "is empty")
    lacking = " or ".join(map(repr, missing))
    raise BadFileError(path, f"has no column {lacking}: it needs a header row with {', '.join(columns)}")


def _rows(file: TextIO, header: _Header) -> Iterator[Row]:
    # Strict, or else a quote that is never closed would silently swallow the rows below it.
    reader = csv.reader(file, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            if len(cells) > header.width and "".join(cells[header.width :]).strip():
                advice = f"put quotes around a cell that contains {header.separator!r}"
                raise csv.Error(f"{len(cells)} cells under {header.width} columns: {advice}")
            if "".join(cells).strip():
                yield Row(line, cells, header)
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise BadFileError(header.path, f"line {line}: {error}") from error
