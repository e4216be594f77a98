"""Searching below a folder, in the same way for every kind of file."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from facecore.errors import BadFileError
from facecore.io.causes import naming


def listing(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its files and its subfolders, sorted, without those whose names begin with a dot."""
    files, folders = list[Path](), list[Path]()
    with naming(folder):
        for entry in sorted(folder.iterdir()):
            if not entry.name.startswith("."):
                (folders if os.path.isdir(entry) else files).append(entry)  # noqa: PTH112 (is_dir can raise)
    return files, folders


def walk(
    folder: Path, closed: Callable[[Path], None] | None = None, above: frozenset[Path] = frozenset()
) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder with its files. Links are followed, but not in circles.

    A subfolder that cannot be opened is given to `closed`, or else refused.
    """
    if (real := folder.resolve()) in above:
        return
    files, below = listing(folder)
    yield folder, files
    for subfolder in below:
        try:
            yield from walk(subfolder, closed, above | {real})
        except BadFileError:
            if closed is None:
                raise
            closed(subfolder)


def by_relative_path(files: Iterable[Path], folder: Path) -> dict[str, Path]:
    return dict(sorted((file.relative_to(folder).as_posix(), file) for file in files))
