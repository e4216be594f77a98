"""A scan or a photograph to work on, with what a person has said about it."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from facecore.arrays import Array
from facecore.errors import BadFileError
from facecore.io import find_scans, read_scan
from facecore.io.causes import unreadable
from facecore.io.photos import check_photo, find_photos, is_photo
from facecore.io.picture_points import points_file
from facecore.io.scans import check_readable
from facecore.landmarks import Landmarks
from facecore.methods.protocol import Kind
from facecore.pose.verdict import Pose
from facecore.scan import Scan


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    source: Path | Scan
    unit: str | None = None
    landmarks: Landmarks = field(default_factory=dict)  # confirmed points; they overrule a wrong pose
    pose: Pose | None = None  # as a person corrected or marked it
    start: Array | None = None  # a rough pose from another program, for ICP to finish
    points: Mapping[str, Array] = field(default_factory=dict)  # on a photograph; they go before its file's

    @property
    def path(self) -> Path:
        """The file, or for a scan in memory its name."""
        return self.source if isinstance(self.source, Path) else Path(self.name)

    @property
    def kind(self) -> Kind:
        return "photographs" if isinstance(self.source, Path) and is_photo(self.source) else "scans"

    def read(self, *, appearance: bool = False) -> Scan:
        if self.kind == "photographs":
            raise BadFileError(self.path, "is a photograph: `faceviewer reconstruct` can make a scan from it")
        return self.source if isinstance(self.source, Scan) else read_scan(self.source, appearance=appearance)

    def content(self) -> str:
        if isinstance(self.source, Path):
            return content_of(self.source)
        scan = self.source
        numbers = scan.vertices.tobytes() + scan.triangles.tobytes()
        return hashlib.sha256(numbers + b"sizeless" * scan.sizeless).hexdigest()


def content_of(path: Path) -> str:
    """The hash of a scan or a photograph. What could not be read as one is refused unread."""
    size_of(path)
    return file_hash(path)


def size_of(path: Path) -> int:
    """In bytes, of a file that may be a scan or a photograph."""
    return (check_photo if is_photo(path) else check_readable)(path).st_size


def file_hash(path: Path) -> str:
    """SHA-256. It is worked out again only when the file has been touched."""
    try:
        status = path.stat()
        return _hash(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
    except OSError as error:
        raise unreadable(path, error) from error


@lru_cache(maxsize=20_000)
def _hash(path: Path, *stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def find_entries(
    paths: Iterable[Path], kind: Kind | None = None, *, preferred: Kind = "scans"
) -> tuple[list[Entry], list[BadFileError]]:
    """Each scan once, named by its path below the folder that was given, and the paths that gave none.

    Unless `kind` says which to look for, a folder gives its scans, or its photographs if any has points;
    one that holds both gives the `preferred` kind.
    Where two would share a name, the scans of their paths are named from the folder that holds them all.
    """
    found: dict[Path, tuple[str, Path, Path]] = {}
    problems = []
    for path in paths:
        try:
            scans = _files(path, kind, preferred)
        except BadFileError as error:
            problems.append(error)
            continue
        for name, file in scans.items():
            found.setdefault(absolute(file), (name, file, path))
    uses = Counter(name for name, _, _ in found.values())
    clashing = {path for name, _, path in found.values() if uses[name] > 1}
    long_names = _from_common_folder([place for place, (_, _, path) in found.items() if path in clashing])
    return [Entry(long_names.get(place, name), file) for place, (name, file, _) in found.items()], problems


def find_photographs(files: Iterable[Path]) -> tuple[list[Entry], list[BadFileError]]:
    """As `find_entries`, but each name begins with a folder, which may name the person."""
    entries, problems = find_entries(files, "photographs")
    return [
        e if "/" in e.name else Entry(f"{e.path.parent.name}/{e.name}", e.path) for e in entries
    ], problems


def _files(path: Path, kind: Kind | None, preferred: Kind) -> dict[str, Path]:
    if kind != "photographs" and (scans := find_scans(path)):
        return (preferred == "photographs" and _photographs_among(path, scans.values())) or scans
    photographs = {} if kind == "scans" else find_photos(path)
    if not photographs:
        raise BadFileError(path, f"holds no {kind or 'scans'}")
    if kind is None and not any(map(points_file, photographs.values())):
        raise BadFileError(path, "holds no scans, and no photographs with points beside them")
    return photographs


def _photographs_among(path: Path, scans: Iterable[Path]) -> dict[str, Path]:
    """None unless one has points. A picture with a scan's stem and no points is that scan's texture."""
    stems = {scan.with_suffix("") for scan in scans}
    pictures = find_photos(path).items() if path.is_dir() else ()
    found = {name: file for name, file in pictures if points_file(file) or file.with_suffix("") not in stems}
    return found if any(map(points_file, found.values())) else {}


def absolute(path: Path) -> Path:
    """Without `..`, but with its links: people name scans by the folders that they see."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _from_common_folder(files: list[Path]) -> dict[Path, str]:
    levels = zip(*(file.parent.parts for file in files))
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return {file: "/".join(part.strip(":\\/") for part in file.parts[shared:]) for file in files}
