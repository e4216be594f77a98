"""Reading numbers from the lines of a large text."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path
from typing import Self

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.causes import check_text, cut_off
from facecore.io.ragged import Ragged

SPACE, NEWLINE = b" \n"
BATCH = 8192  # lines parsed at a time: few enough that other threads hardly wait
HEAD_BYTES = 1 << 16  # enough for any header
PIECE_BYTES = 1 << 18
_PIECE = re.compile(rb"(?s).{1,%d}\S*" % PIECE_BYTES)
_PLAIN_SPACING = bytes.maketrans(b"\r\t\v\f", b"\n   ")
_INDENT = re.compile(rb"\n +")
_COMMENT = re.compile(rb"#.*")


@dataclass(frozen=True, eq=False)
class Lines:
    """A selection of lines, as positions in the text. Blank lines and `#` comments are left out."""

    text: bytes
    starts: Array
    ends: Array

    @classmethod
    def of(cls, data: bytes, start: int = 0) -> Self:
        """The lines from the line at `start` on, whatever their line breaks and indentation."""
        check_text(data)
        text = _plain(data) + b"\n"
        characters = np.frombuffer(text, np.uint8)
        ends = np.flatnonzero(characters == NEWLINE)
        starts = np.append(0, ends[:-1] + 1)
        wanted = (starts < ends) & (characters[starts] != ord("#")) & (starts >= len(_plain(data[:start])))
        return cls(text, starts, ends)[wanted]

    @classmethod
    def head(cls, path: Path, size: int = HEAD_BYTES) -> Self:
        """The whole lines at the start of a file, which show what it is before all of it is read."""
        with path.open("rb") as file:
            lines = cls.of(file.read(size))
            return lines[:-1] if file.read(1) else lines

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: slice | Array) -> Self:
        return replace(self, starts=self.starts[which], ends=self.ends[which])

    def __iter__(self) -> Iterator[bytes]:
        return (self.text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist()))

    @property
    def ends_mid_line(self) -> bool:
        """Whether the file stops on the last of these lines, with no line break."""
        return bool(self.ends[-1] == len(self.text) - 1)  # the text's last line break is ours

    def after(self, keyword: bytes) -> Self:
        """What follows the keyword, on the lines whose first word it is."""
        characters = np.frombuffer(self.text, np.uint8)
        lines = self
        for character in keyword:
            lines = lines[characters[lines.starts] == character]
            lines = replace(lines, starts=lines.starts + 1)
        return lines[np.isin(characters[lines.starts], list(b" \n;"))]

    def batches(self) -> Iterator[tuple[Self, bytes]]:
        """Some lines at a time, with their text. It has no comments, and spaces for semicolons."""
        for first in range(0, len(self), BATCH):
            batch = self[first : first + BATCH]
            lengths = np.diff(np.column_stack([batch.starts, batch.ends + 1]).ravel())
            stretch = np.frombuffer(self.text, np.uint8, lengths.sum(), batch.starts[0])
            text = stretch[np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)].tobytes()
            yield batch, _COMMENT.sub(b"", text).replace(b";", b" ")

    def numbers(self, at_least: int = 0, tidy: Callable[[bytes], bytes] = bytes) -> Ragged:
        """The numbers on each line. `tidy` turns the format's own separators into spaces."""
        values, sizes = [np.empty(0)], [np.empty(0, np.intp)]
        for batch, text in self.batches():
            spaced = tidy(text)
            sizes.append(find_words(spaced).sizes)
            values.append(batch.parse(spaced))
        rows = Ragged(np.concatenate(values), np.concatenate(sizes))
        self.require(rows.sizes >= at_least, f"has fewer than {at_least} numbers")
        return rows

    def require(self, good: Array, fault: str) -> None:
        """Refuse the first line that is not good."""
        if not good.all():
            raise self._error(int(np.argmin(good)), fault)

    def parse(self, text: bytes) -> Array:
        """The numbers in a text that has a line for each of these."""
        if b"." not in text:  # beside decimal points, a comma could mean anything
            text = text.replace(b",", b".")
        try:
            return _numbers(text)
        except ValueError:
            bad = next(i for i, line in enumerate(text.split(b"\n")) if not all(map(is_number, line.split())))
            mixed = b"," in text
            fault = "has a comma among decimal points" if mixed else "holds something that is not a number"
            raise self._error(bad, fault) from None

    def _error(self, index: int, fault: str) -> FaceError:
        start, end = self.starts[index], self.ends[index]
        number = self.text.count(b"\n", 0, start) + 1
        line = self.text[self.text.rfind(b"\n", 0, start) + 1 : end].strip()[:60].decode(errors="replace")
        cause = f"line {number} {fault}: {line!r}"
        return cut_off(cause) if self[index : index + 1].ends_mid_line else FaceError(cause)


def count_words(text: bytes | memoryview) -> int:
    """A hundred times as fast as parsing them."""
    characters, count = np.frombuffer(text, np.uint8), 0
    for start in range(0, len(characters), PIECE_BYTES):
        gaps = characters[start : start + PIECE_BYTES + 1] <= SPACE
        count += int(np.count_nonzero(gaps[1:] > gaps[:-1]))
    return count + bool(len(characters) and characters[-1] > SPACE)


def parse_numbers(text: bytes) -> Array:
    """Numbers parted by any white space, wherever the lines break."""
    values = [np.empty(0)]
    for piece in _PIECE.finditer(text):
        try:
            values.append(_numbers(piece[0]))
        except ValueError:
            bad = next(filterfalse(is_number, piece[0].split()))[:40].decode(errors="replace")
            raise FaceError(f"holds {bad!r} where a number belongs") from None
    return np.concatenate(values)


def _numbers(text: bytes) -> Array:
    if text.strip() and not text.translate(None, b"-0123456789 \r\n"):
        with suppress(ValueError):  # whole numbers are read six times as fast
            line = text.replace(b"\r", b" ").replace(b"\n", b" ")
            return np.loadtxt([line.decode()], np.int64, ndmin=1).astype(np.float64)
    return np.array(text.split(), np.float64)


def is_number(word: bytes) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def find_words(text: bytes) -> Ragged:
    """Where the words of each line start."""
    characters = np.frombuffer(text, np.uint8)
    breaks = characters == NEWLINE
    gaps = breaks | (characters == SPACE)
    opens_word = ~gaps
    opens_word[1:] &= gaps[:-1]
    starts = np.flatnonzero(opens_word)
    return Ragged(starts, np.diff(np.searchsorted(starts, np.flatnonzero(breaks)), prepend=0))


def _plain(data: bytes) -> bytes:
    text = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").translate(_PLAIN_SPACING)
    return _INDENT.sub(b"\n", text).lstrip(b" ")
