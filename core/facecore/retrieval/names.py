"""Finding what belongs to a file by its name, which people write with more folders or fewer."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from facecore.io import SCAN_SUFFIXES, split_suffix
from facecore.io.photos import PHOTO_SUFFIXES

Value = TypeVar("Value")


class _Name(NamedTuple):
    written: str
    stem: str
    suffix: str  # only that of a scan or a photograph counts as one
    folders: list[str]  # from the inside out

    @classmethod
    def of(cls, name: str) -> "_Name":
        written = name.replace("\\", "/").removeprefix("./")
        file, *folders = unicodedata.normalize("NFC", written).casefold().split("/")[::-1]
        stem, suffix = split_suffix(file)
        if suffix not in SCAN_SUFFIXES and suffix not in PHOTO_SUFFIXES:
            stem, suffix = file, ""
        return cls(written, stem, suffix, folders)

    def parting(self, other: "_Name") -> int | None:
        """How many folders agree before the first that differs; None if none does."""
        return next((depth for depth, (a, b) in enumerate(zip(self.folders, other.folders)) if a != b), None)


class ByFileName(Generic[Value]):
    """Values filed under file names, in any letter case and with either kind of slash."""

    def __init__(self, pairs: Iterable[tuple[str, Value]]) -> None:
        self._exact: dict[str, list[Value]] = defaultdict(list)
        self._by_stem: dict[str, list[tuple[_Name, Value]]] = defaultdict(list)
        for text, value in pairs:
            name = _Name.of(text)
            self._exact[name.written].append(value)
            self._by_stem[name.stem].append((name, value))

    def matching(self, text: str) -> list[Value]:
        """Those of exactly this name or, failing that, those that agree with it as far as both go."""
        wanted = _Name.of(text)
        return self._exact.get(wanted.written) or [
            value
            for name, value in self._by_stem.get(wanted.stem, [])
            if name.parting(wanted) is None and len({name.suffix, wanted.suffix} - {""}) < 2
        ]

    def nearest(self, text: str) -> list[Value]:
        """Those of this stem, in any format, whose folders agree the farthest up."""
        wanted = _Name.of(text)
        depths = [
            (len(wanted.folders) if (depth := name.parting(wanted)) is None else depth, value)
            for name, value in self._by_stem.get(wanted.stem, [])
        ]
        deepest = max((depth for depth, _ in depths), default=0)
        return [value for depth, value in depths if depth == deepest]
