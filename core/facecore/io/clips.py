"""A clip is a folder of frames or a video file, with the points that are given for some of its frames."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from facecore.arrays import Array
from facecore.errors import BadFileError
from facecore.io.folders import listing, walk
from facecore.io.photos import is_photo, read_photo
from facecore.io.picture_points import read_picture_points
from facecore.io.progress import Progress, unwatched
from facecore.io.videos import VIDEO_SUFFIXES, Video

USUAL_RATE = 30.0
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")


class Frames(Protocol):
    """Pictures as (height, width, 3) RGB bytes, read when they are asked for. A list of them will do."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Array: ...


@dataclass(frozen=True)
class Pictures:
    """Each frame's picture or, where it has none, its points' file."""

    files: Sequence[Path]

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> Array:
        if not is_photo(self.files[index]):
            raise BadFileError(self.files[index], "its picture is missing")
        return read_photo(self.files[index]).pixels


@dataclass(frozen=True, eq=False)
class Clip:
    path: Path
    frames: Frames
    stems: Sequence[str]  # each frame's points lie in the file of its stem, in `points_folder(path)`
    names: Sequence[str]  # of the points
    given: Mapping[int, Array]  # by frame, counted from 0: (points, 2) pixels, NaN where one is missing

    @property
    def has_pictures(self) -> bool:
        return not isinstance(self.frames, Pictures) or any(map(is_photo, self.frames.files))

    @property
    def rate(self) -> float:
        """Frames a second. A folder does not say."""
        return self.frames.rate if isinstance(self.frames, Video) and self.frames.rate > 0 else USUAL_RATE

    def points(self, frame: int) -> dict[str, Array]:
        """Those that are given, by name."""
        named = zip(self.names, self.given.get(frame, ()))
        return {name: point for name, point in named if np.isfinite(point).all()}

    def tracks(self) -> Array:
        """(frames, points, 2): the given points, and NaN elsewhere."""
        tracks = np.full((len(self.frames), len(self.names), 2), np.nan)
        for index, points in self.given.items():
            tracks[index] = points
        return tracks


def points_folder(clip: Path) -> Path:
    """Those of `talk.mp4` lie in `talk/`."""
    return clip if clip.is_dir() else clip.with_suffix("")


def holds_given_points(folder: Path) -> bool:
    """Whether it is the points' folder of some clip."""
    return _is_of_a_video(folder) or (folder.is_dir() and any(map(is_photo, _files(folder))))


def counts_evenly(stems: Sequence[str]) -> bool:
    """Whether the names differ only in a number that rises in equal steps, as those of frames do."""
    parts = [found for stem in stems if (found := _NUMBERED.fullmatch(stem))]
    steps = set(np.diff(sorted(int(part[2]) for part in parts)))
    return len(parts) == len(stems) and len({(part[1], part[3]) for part in parts}) == len(steps) == 1


def find_clips(path: Path) -> list[tuple[str, Path]]:
    """A clip with its stem, or all below a folder with their relative paths, less a video's extension."""
    if not path.is_dir():
        return [(path.stem, path)]
    folders: list[Path] = []
    videos: list[Path] = []
    # A folder that cannot be listed may be a clip, so `open_clip` gets to say why it is closed.
    for folder, files in walk(path, closed=folders.append):
        videos += filter(_is_video, files)
        has_points = any(file.suffix.lower() == ".pts" for file in files)
        if sum(map(is_photo, files)) > 1 or (has_points and (folder == path or not _is_of_a_video(folder))):
            folders.append(folder)
    # Frames that were taken out of a video stand for it.
    clips = folders + [video for video in videos if points_folder(video) not in folders]
    named = ((points_folder(clip).relative_to(path), clip) for clip in clips)
    return sorted((name.as_posix() if name.parts else path.resolve().name, clip) for name, clip in named)


def open_clip(path: Path, progress: Progress = unwatched) -> Clip:
    """It reads the points, and no picture."""
    frames, stems, files = _folder_of_frames(path) if path.is_dir() else _video(path, progress)
    read = {}
    for done, (index, file) in enumerate(files.items()):
        progress("Reading points", done, len(files))
        read[file] = read_picture_points(file, keep_missing=True), index
    names, missing = _common_names({file: tuple(points) for file, (points, _) in read.items()}), [np.nan] * 2
    given = {
        index: np.array([points.get(name, missing) for name in names]) for points, index in read.values()
    }
    return Clip(path, frames, stems, names, {i: p for i, p in sorted(given.items()) if np.isfinite(p).any()})


def _folder_of_frames(folder: Path) -> tuple[Frames, list[str], dict[int, Path]]:
    files, pictures = _files(folder), dict[str, Path]()
    for file in filter(is_photo, files):
        if pictures.setdefault(file.stem, file) != file:
            raise BadFileError(file, f"is the same frame as {pictures[file.stem].name}: keep one of them")
    points = _points_files(files, pictures)
    if not (stems := sorted(pictures | points, key=_in_counting_order)):
        raise BadFileError(folder, "holds no frames")
    frames = Pictures([pictures.get(stem) or points[stem] for stem in stems])
    return frames, stems, {index: points[stem] for index, stem in enumerate(stems) if stem in points}


def _video(path: Path, progress: Progress) -> tuple[Frames, list[str], dict[int, Path]]:
    if not path.exists():
        raise BadFileError(path, "does not exist")
    if not _is_video(path):
        raise BadFileError(path, f"is neither a folder of frames nor a video ({', '.join(VIDEO_SUFFIXES)})")
    files = _files(points_folder(path)) if points_folder(path).is_dir() else []
    numbered: dict[int, Path] = {}
    prefix, digits, ending = "frame", "000001", ""
    for file in _points_files(files, [file.stem for file in files if file.stem[-1].isdecimal()]).values():
        if not (parts := _NUMBERED.fullmatch(file.stem)):
            raise BadFileError(file, f"its name does not say which frame of {path.name} it belongs to")
        if not numbered:
            prefix, digits, ending = parts.groups()
        if numbered.setdefault(int(parts[2]), file) != file:
            raise BadFileError(file, f"is for the same frame as {numbered[int(parts[2])].name}")
    video, first = Video(path, progress), int(0 not in numbered)
    stems = [f"{prefix}{first + index:0{len(digits)}d}{ending}" for index in range(len(video))]
    for number, file in numbered.items():
        if number - first >= len(video):
            raise BadFileError(file, f"its picture is missing: {path.name} has only {len(video)} frames")
        stems[number - first] = file.stem
    return video, stems, {number - first: file for number, file in numbered.items()}


def _points_files(files: Sequence[Path], stems: Iterable[str]) -> dict[str, Path]:
    """Every `.pts` by its stem, and else the tables of these stems. Other tables may hold anything."""
    stems = set(stems)
    tables = {file.stem: file for file in files if file.suffix.lower() == ".csv" and file.stem in stems}
    return tables | {file.stem: file for file in files if file.suffix.lower() == ".pts"}


def _common_names(listed: Mapping[Path, tuple[str, ...]]) -> tuple[str, ...]:
    """A file may leave out points that it names, but not points that only their order tells apart."""
    if not listed:
        return ()
    ((usual, _),) = Counter(listed.values()).most_common(1)
    example = next(file for file, names in listed.items() if names == usual)
    for file, names in listed.items():
        if names != usual and any(name.startswith("point_") for name in (*names, *usual)):
            if len(names) == len(usual):
                raise BadFileError(file, f"does not name its points as {example.name} does")
            raise BadFileError(
                file,
                f"has {len(names)} points, but {example.name} has {len(usual)}: write 'nan nan' for a "
                "point that is missing",
            )
    return tuple(dict.fromkeys(name for names in (usual, *listed.values()) for name in names))


def _files(folder: Path) -> list[Path]:
    return listing(folder)[0]


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and path.is_file()


def _is_of_a_video(folder: Path) -> bool:
    suffixes = (*VIDEO_SUFFIXES, *map(str.upper, VIDEO_SUFFIXES))
    return any(Path(f"{folder}{suffix}").is_file() for suffix in suffixes)


def _in_counting_order(stem: str) -> list[str | int]:
    """`frame9` comes before `frame10`."""
    return [int(part) if odd % 2 else part.lower() for odd, part in enumerate(re.split(r"(\d+)", stem))]
