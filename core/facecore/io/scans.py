"""Finding scan files, and reading each by its extension."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from facecore.errors import BadFileError, FaceError
from facecore.io.causes import check_file_size, unreadable
from facecore.io.glb import read_glb
from facecore.io.obj import read_obj
from facecore.io.off import read_off
from facecore.io.ply import read_ply
from facecore.io.stl import read_stl
from facecore.io.xyz import read_xyz
from facecore.scan import Scan

# A reader takes the path and whether to load textures. It raises FaceError with the bare cause.
READERS: dict[str, Callable[[Path, bool], Scan]] = {
    ".glb": read_glb,
    ".obj": read_obj,
    ".off": read_off,
    ".ply": read_ply,
    ".stl": read_stl,
    ".xyz": read_xyz,
}
SCAN_SUFFIXES = tuple(READERS)


def read_scan(path: str | Path, *, appearance: bool = True) -> Scan:
    """The scan in a file, in the file's own frame and unit.

    Without `appearance`, no texture is loaded; geometry and vertex colours are the same.
    """
    path = Path(path)
    check_readable(path)
    try:
        with np.errstate(all="ignore"):  # non-finite values are dropped or named, not warned about
            return READERS[path.suffix.lower()](path, appearance)
    except FaceError as error:
        raise BadFileError(path, str(error)) from error
    except OSError as error:
        raise unreadable(path, error) from error
    except MemoryError as error:
        raise BadFileError(path, "there is not enough memory to read it") from error
    except Exception as error:  # no damage, however strange, may end a batch
        raise BadFileError(path, f"is damaged ({type(error).__name__}: {error})") from error


def check_readable(path: Path) -> os.stat_result:
    """Refuse what cannot be a scan file, without reading it."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            list(path.iterdir())  # if it cannot be opened, that is the better cause
            raise FaceError("is a folder, not a scan file")
        if not stat.S_ISREG(status.st_mode):
            raise FaceError("is not an ordinary file")
        if path.suffix.lower() not in READERS:
            raise FaceError(f"unknown extension '{path.suffix}': scans end in {', '.join(READERS)}")
        if status.st_size == 0:
            raise FaceError("is empty")
        check_file_size(status.st_size)
    except FaceError as error:
        raise BadFileError(path, str(error)) from error
    except OSError as error:
        raise unreadable(path, error) from error
    return status


def find_scans(path: Path) -> dict[str, Path]:
    """A file by its name, or all the scans below a folder by their relative paths, sorted."""
    try:
        if not stat.S_ISDIR(path.stat().st_mode):
            return {path.name: path}
        return dict(sorted((file.relative_to(path).as_posix(), file) for file in _scans_below(path)))
    except OSError as error:
        raise unreadable(error.filename or path, error) from error


def _scans_below(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # a link back to where we came from
        return
    for entry in folder.iterdir():
        if entry.name.startswith("."):
            continue
        if os.path.isdir(entry):  # noqa: PTH112 (Path.is_dir can raise)
            try:
                yield from _scans_below(entry, above | {real})
            except OSError:
                yield entry  # it may hold scans, so let `read_scan` say why it is closed
        elif entry.suffix.lower() in READERS:
            yield entry
