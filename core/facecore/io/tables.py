"""CSV tables: written plainly, and read as spreadsheets and people save them."""

import csv
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO, TypeAlias

from facecore.errors import BadFileError
from facecore.io.atomic import replacing
from facecore.io.causes import check_size, naming

Cell: TypeAlias = str | int | float | None
ColumnsOf: TypeAlias = Callable[[Sequence[str]], Sequence[str]]

MAX_TITLE_ROWS = 100
MAX_LINE = 2_000_000  # characters; a row of distances to 100,000 scans fits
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

    @property
    def columns(self) -> tuple[str, ...]:
        """The names that can be asked for, in lower case."""
        return tuple(self._header.positions)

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
            raise self.error(f"the {column} {text!r} is ambiguous: write {either}")
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            raise self.error(f"the {column} {text!r} is not a number") from None
        return None if math.isnan(number) else number

    def error(self, fault: str) -> BadFileError:
        """A refusal that names the file and this row's line."""
        return BadFileError(self._header.path, f"line {self.line}: {fault}")


def read_table(
    path: Path,
    columns: Sequence[str],
    *,
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    headless: ColumnsOf | None = None,
) -> Iterator[Row]:
    """The rows below the header that names all of `columns`, read as they are asked for.

    An `optional` column that the file lacks has empty cells. `aliases` gives the column that another
    heading, in lower case, may stand in for; earlier ones win. If there is no header, `headless` gets
    the first row's cells and names their columns, or none if it cannot tell.
    """
    with naming(path):
        check_size(path.stat().st_size)
        try:
            with path.open(encoding="utf-8-sig", newline="") as file:
                yield from _rows(file, _find_header(path, file, columns, optional, aliases or {}, headless))
        except UnicodeDecodeError as error:
            raise BadFileError(path, "is not UTF-8 text: save it as 'CSV UTF-8'") from error
        except csv.Error as error:
            raise BadFileError(path, f"is not a CSV table ({error})") from error


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise csv.Error(f"a line has more than {MAX_LINE:,} characters, which is the limit")
        yield line


def _find_header(
    path: Path,
    file: TextIO,
    columns: Sequence[str],
    optional: Sequence[str],
    aliases: Mapping[str, str],
    headless: ColumnsOf | None,
) -> _Header:
    """Read up to the line that has the columns. Whichever separator reveals them is the file's."""
    wanted, welcome = [column.lower() for column in columns], [column.lower() for column in optional]

    def header(line: int, separator: str, names: Sequence[str]) -> _Header:
        if repeated := [name for name in wanted + welcome if names.count(name) > 1]:
            raise BadFileError(path, f"line {line}: there are two columns named {repeated[0]!r}")
        positions = dict.fromkeys(welcome, sys.maxsize) | {name: at for at, name in enumerate(names)}
        return _Header(path, line, separator, len(names), positions)

    missing, number, first_row = wanted, 0, ""
    for number, line in enumerate(islice(_lines(file), MAX_TITLE_ROWS), 1):
        if not first_row and line.strip(",;\t \r\n"):
            first_row = line
        for separator, cells in _splits(line):
            names = _column_names(cells, aliases)
            missing = min(missing, [name for name in wanted if name not in names], key=len)
            if not missing:
                return header(number, separator, names)
    splits = _splits(first_row)
    for separator, cells in splits:
        parts_the_row = len(cells) > 1 or len(splits[0][1]) == 1
        if headless and parts_the_row and (assumed := headless(cells)):
            file.seek(0)
            return header(0, separator, assumed)
    if number == 0:
        raise BadFileError(path, "is empty")
    lacking = " or ".join(map(repr, missing))
    raise BadFileError(path, f"has no column {lacking}: it needs a header row with {', '.join(columns)}")


def _splits(line: str) -> list[tuple[str, list[str]]]:
    """The line's cells under each separator, the most cells first."""
    splits = {mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for mark in ",;\t"}
    return sorted(
        ((mark, list(map(_text, cells))) for mark, cells in splits.items()), key=lambda s: -len(s[1])
    )


def _column_names(cells: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    names = [cell.lower() for cell in cells]
    for alias, name in aliases.items():
        if alias in names and name not in names:
            names[names.index(alias)] = name
    return names


def _rows(file: TextIO, header: _Header) -> Iterator[Row]:
    # Strict, or else a quote that is never closed would silently swallow the rows below it.
    reader = csv.reader(_lines(file), delimiter=header.separator, skipinitialspace=True, strict=True)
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
