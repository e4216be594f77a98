"""Reading numbers from the lines of a large text."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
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
_PIECE_BYTES = 1 << 18
_PIECE = re.compile(rb"(?s).{1,%d}\S*" % _PIECE_BYTES)
_PLAIN_SPACING = bytes.maketrans(b"\r\t\v\f", b"\n   ")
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
        word_starts, ends, counts = _words(text)
        starts = word_starts[(np.cumsum(counts) - counts)[counts > 0]]
        wanted = (np.frombuffer(text, np.uint8)[starts] != ord("#")) & (starts >= len(_plain(data[:start])))
        return cls(text, starts, ends[counts > 0])[wanted]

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
        return lines[characters[lines.starts] <= SPACE]

    def numbers(self, at_least: int = 0, tidy: Callable[[bytes], bytes] = bytes) -> Ragged:
        """The numbers on each line. `tidy` turns the format's own separators into spaces."""
        values, sizes = [np.empty(0)], [np.empty(0, np.intp)]
        for first in range(0, len(self), BATCH):
            batch = self[first : first + BATCH]
            text = tidy(_COMMENT.sub(b"", b"\n".join(batch))) + b"\n"
            sizes.append(_words(text)[2])
            values.append(batch._parse(text))
        rows = Ragged(np.concatenate(values), np.concatenate(sizes))
        self.require(rows.sizes >= at_least, f"has fewer than {at_least} numbers")
        return rows

    def require(self, good: Array, fault: str) -> None:
        """Refuse the first line that is not good."""
        if not good.all():
            raise self._error(int(np.argmin(good)), fault)

    def _parse(self, text: bytes) -> Array:
        if b"." not in text:  # beside decimal points, a comma could mean anything
            text = text.replace(b",", b".")
        try:
            return np.array(text.split(), np.float64)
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
    for start in range(0, len(characters), _PIECE_BYTES):
        gaps = characters[start : start + _PIECE_BYTES + 1] <= SPACE
        count += int(np.count_nonzero(gaps[1:] > gaps[:-1]))
    return count + bool(len(characters) and characters[-1] > SPACE)


def parse_numbers(text: bytes) -> Array:
    """Numbers parted by any white space, wherever the lines break."""
    values = [np.empty(0)]
    for piece in _PIECE.finditer(text):
        words = piece[0].split()
        try:
            values.append(np.array(words, np.float64))
        except ValueError:
            bad = next((word for word in words if not is_number(word)), b"")[:40].decode(errors="replace")
            raise FaceError(f"holds {bad!r} where a number belongs") from None
    return np.concatenate(values)


def is_number(word: bytes) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def _plain(data: bytes) -> bytes:
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").translate(_PLAIN_SPACING)


def _words(text: bytes) -> tuple[Array, Array, Array]:
    """Where each word starts, where each line ends, and how many words each line has."""
    characters = np.frombuffer(text, np.uint8)
    breaks = characters == NEWLINE
    gaps = breaks | (characters == SPACE)
    opens_word = ~gaps
    opens_word[1:] &= gaps[:-1]
    starts, ends = np.flatnonzero(opens_word), np.flatnonzero(breaks)
    return starts, ends, np.diff(np.searchsorted(starts, ends), prepend=0)
