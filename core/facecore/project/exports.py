"""Writing a file for each of many scans."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from facecore.errors import BadFileError, FaceError
from facecore.io import (
    LANDMARK_FORMATS,
    LandmarkFormat,
    Specimen,
    read_landmarks,
    scan_space,
    write_landmarks,
)
from facecore.landmarks import Landmarks, Point, Source, positions
from facecore.project.entry import Entry


def format_named(name: str) -> LandmarkFormat:
    if kind := LANDMARK_FORMATS.get(name.lower().lstrip(".")):
        return kind
    raise FaceError(f"there is no landmark format '{name}': choose from {', '.join(LANDMARK_FORMATS)}")


def mirrored_paths(entries: Iterable[Entry], folder: Path, suffix: str) -> dict[Entry, Path]:
    """The folder mirrors the scans' folders. Scans that share a stem keep their extensions."""
    stems = {entry: str(PurePosixPath(entry.name).with_suffix("")) for entry in entries}
    uses = Counter(stem.casefold() for stem in stems.values())
    return {
        entry: folder / f"{stem if uses[stem.casefold()] == 1 else entry.name}{suffix}"
        for entry, stem in stems.items()
    }


def specimen(entry: Entry, landmarks: Landmarks) -> Specimen:
    return Specimen(entry.name, landmarks, space=scan_space(entry.path))


def write_for_scan(path: Path, entry: Entry, landmarks: Landmarks, *, keep_confirmed: bool = False) -> None:
    """With `keep_confirmed`, proposals never replace a file that may hold a person's own points."""
    if keep_confirmed and path.exists() and _would_lose_work(path, landmarks):
        raise BadFileError(
            path, "may hold points that a person placed, so it was left: delete it to have it replaced"
        )
    write_landmarks(path, [alone(specimen(entry, landmarks), path)])


def alone(points: Specimen, path: Path) -> Specimen:
    """For a file of its own. A name would turn a CSV file into a study's table."""
    return replace(points, name="" if path.suffix.lower() == ".csv" else PurePosixPath(points.name).name)


def _would_lose_work(path: Path, landmarks: Landmarks) -> bool:
    """A point may go if it is only proposed, is written again, or its author has since moved it."""
    places = positions(landmarks)

    def may_go(name: str, old: Point) -> bool:
        if old.position is None or not old.confirmed:
            return True
        new = landmarks.get(name, Point(None))
        corrected = bool(old.author) and new.author == old.author and new.time > old.time
        return corrected or bool(np.isclose(places, old.position, rtol=1e-9).all(axis=1).any())

    with suppress(BadFileError):
        return not all(may_go(*named) for old in read_landmarks(path) for named in old.landmarks.items())
    return True


def without_proposals(landmarks: Landmarks) -> dict[str, Point]:
    """For formats that cannot say that nobody confirmed a point."""
    return {name: p if p.confirmed else Point(None, Source.PROPOSED) for name, p in landmarks.items()}
