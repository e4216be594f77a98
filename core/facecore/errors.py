"""The errors whose messages are meant for the user."""

from collections.abc import Collection
from itertools import islice
from pathlib import Path


class FaceError(Exception):
    """Something that the user can put right. The message says what."""


class BadFileError(FaceError):
    """A file that cannot be used, with the cause."""

    def __init__(self, path: str | Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = Path(path)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def first_few(names: Collection[str], most: int = 3) -> str:
    """For a message: "a, b, c and 4 more"."""
    return ", ".join(islice(names, most)) + (f" and {len(names) - most:,} more" if len(names) > most else "")
