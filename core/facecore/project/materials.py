"""What faces are reconstructed from: photographs, clips, and folders of calibrated views."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import cv2
import numpy as np

from facecore.arrays import Array
from facecore.errors import BadFileError
from facecore.io import SCAN_SUFFIXES, find_scans
from facecore.io.clips import counts_evenly, find_clips
from facecore.io.colmap import MODEL_FILES, read_cameras
from facecore.io.photos import find_photos, is_photo, read_photo
from facecore.io.videos import VIDEO_SUFFIXES, first_frame
from facecore.project.batch import Observer
from facecore.project.cache import Cache
from facecore.project.entry import absolute
from facecore.project.marks import Marks
from facecore.project.reconstructions.views import find_folders
from facecore.project.store import Record, Store

FEWEST_FRAMES = 8
FRAME_CHANGE = 10  # grey levels, on average; two photographs of a studio's series differ by more


class Kind(StrEnum):
    PHOTOGRAPH = "photograph"
    CLIP = "clip"
    VIEWS = "calibrated views"


@dataclass(frozen=True)
class Material:
    kind: Kind
    path: Path
    name: str = field(compare=False)

    @property
    def stem(self) -> str:
        """For naming its results."""
        return Path(self.name).stem if self.path.is_file() else Path(self.name).name

    def files(self) -> list[Path]:
        """Its pictures, or its video."""
        if self.kind is Kind.VIEWS:
            with suppress(BadFileError):
                return list(read_cameras(self.path))
        return _pictures_in(self.path) if self.path.is_dir() else [self.path]

    def cover(self) -> Array:
        """One picture that stands for it."""
        if not (files := self.files()):
            raise BadFileError(self.path, "holds no pictures")
        file = files[len(files) // 2]
        return read_photo(file).pixels if is_photo(file) else first_frame(file)


def find_materials(paths: Iterable[Path]) -> tuple[list[Material], list[BadFileError]]:
    """Each once, named from the folder that was given, and the paths that gave none."""
    found, problems = [], []
    for path in map(absolute, paths):
        try:
            found += _materials(path)
        except BadFileError as error:
            problems.append(error)
    return list(dict.fromkeys(found)), problems


def sort_paths(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Those to open as scans, and those to reconstruct from. A picture beside a scan is its texture."""
    with_scans = {path.parent for path in paths if path.suffix.lower() in SCAN_SUFFIXES}
    pictured = list(filter(_holds_only_pictures, paths))
    textures = [path for path in pictured if is_photo(path) and path.parent in with_scans]
    return [p for p in paths if p not in pictured], [p for p in pictured if p not in textures]


def regrouped(material: Material) -> list[Material]:
    """A folder of frames as photographs, or a photograph's whole folder as a clip."""
    if material.kind is Kind.PHOTOGRAPH:
        return [Material(Kind.CLIP, material.path.parent, material.path.parent.name)]
    return [Material(Kind.PHOTOGRAPH, file, f"{material.name}/{file.name}") for file in material.files()]


def records_of(store: Store, materials: Iterable[Material]) -> list[Record]:
    """Of their files as they are, and all that the project has of them. It reads the files."""
    files = [file for material in materials for file in material.files()]
    marks, records = Marks(store, files), []
    for number in range(len(files)):
        with suppress(BadFileError):
            records.append(marks.record(number))
    return records + [record for _, record in marks.stored(store)]


def forget(store: Store, records: Sequence[Record], cache: Cache) -> None:
    """Erase their points and history from the project, and their descriptions from the cache."""
    store.forget({record.id for record in records}, {record.path for record in records})
    for content in {record.content for record in records}:
        cache.clear(content)


def _holds_only_pictures(path: Path) -> bool:
    if not path.is_dir():
        return is_photo(path) or path.suffix.lower() in VIDEO_SUFFIXES or path.name in MODEL_FILES
    with suppress(BadFileError):
        return not find_scans(path) and any(material.files() for material in _materials(path))
    return False


def _materials(path: Path) -> list[Material]:
    if path.name in MODEL_FILES:
        path = path.parent
    if not path.is_dir():
        if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file():
            return [Material(Kind.CLIP, path, path.name)]
        return [Material(Kind.PHOTOGRAPH, file, name) for name, file in find_photos(path).items()]

    def material(kind: Kind, place: Path) -> Material:
        return Material(kind, place, place.relative_to(path.parent).as_posix())

    views = [Material(Kind.VIEWS, entry.path, entry.name) for entry in find_folders([path], Observer())]
    taken = {view.path for view in views} | {file.parent for view in views for file in view.files()}
    clips = [material(Kind.CLIP, clip) for _, clip in find_clips(path) if clip not in taken and _moves(clip)]
    taken |= {clip.path for clip in clips}
    photographs = [material(Kind.PHOTOGRAPH, f) for f in find_photos(path).values() if f.parent not in taken]
    if not (found := [*views, *clips, *photographs]):
        raise BadFileError(path, "holds no photographs, no video and no COLMAP model")
    return found


def _moves(clip: Path) -> bool:
    """A video, points alone, pictures that are called frames, or evenly numbered ones that change little."""
    files = _pictures_in(clip)
    if all("frame" in file.stem.lower() for file in files):
        return True
    if len(files) < FEWEST_FRAMES or not counts_evenly([file.stem for file in files]):
        return False
    with suppress(BadFileError):
        middle = len(files) // 2
        pictures = (read_photo(file).pixels for file in files[middle - 2 : middle + 2])
        small = np.array([cv2.resize(each, (64, 64), interpolation=cv2.INTER_AREA) for each in pictures], int)
        return bool(np.median(np.abs(np.diff(small, axis=0)).mean(axis=(1, 2, 3))) < FRAME_CHANGE)
    return True


def _pictures_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(file for file in folder.iterdir() if is_photo(file) and not file.name.startswith("."))
    return []
