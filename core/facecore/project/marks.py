"""People's points on photographs and frames. They are facts in the project, like landmarks on scans."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import BadFileError
from facecore.io.causes import unreadable
from facecore.io.clips import Clip, Pictures
from facecore.io.picture_points import points_beside
from facecore.landmarks import SCHEMES, Source
from facecore.project.entry import absolute, file_hash
from facecore.project.store import Key, Record, Store
from facecore.project.work import Clicks

MARK = "mark"
ID_LETTERS = 20


@dataclass(frozen=True)
class Mark:
    at: tuple[float, float] | None  # in pixels; None where a person said that the point is missing
    source: Source = Source.PLACED
    outdated: bool = False  # set when the file held another picture, and so not in use


class Marks:
    """Those of a photograph, which is frame 0, of a folder's frames, or of a video.

    Pixels mean something on one picture only, so a file is known by its content, wherever it lies.
    """

    def __init__(self, store: Store, files: Sequence[Path], *, video: bool = False) -> None:
        """`files` has each frame's picture, or the one video. It may read them: call it in a job."""
        self._files, self._video = list(map(absolute, files)), video
        self._numbers = {str(file): number for number, file in enumerate(self._files)}
        self._records: dict[int, Record] = {}
        self.by_frame: dict[int, dict[str, Mark]] = {}
        stored = store.records()
        sizes, places = {record.bytes for record in stored}, {record.path for record in stored}
        for number, file in enumerate(self._files):
            with suppress(OSError, BadFileError):  # whoever reads the picture will name the cause
                if str(file) in places or file.stat().st_size in sizes:
                    self.record(number)
        self.read(store)

    def record(self, frame: int) -> Record:
        """The first call for a file reads it. Make that one in a job."""
        number = 0 if self._video else frame
        if number not in self._records:
            self._records[number] = _record_of(self._files[number])
        return self._records[number]

    def stored(self, store: Store) -> list[tuple[int, Record]]:
        """The project's records of these files, in their present and earlier states, by the file's number."""
        by_content: dict[str, set[int]] = {}
        for number, own in list(self._records.items()):
            by_content.setdefault(own.content, set()).add(number)
        return [
            (number, record)
            for record in store.records()
            for number in {*by_content.get(record.content, ()), self._numbers.get(record.path)}
            if number is not None
        ]

    def read(self, store: Store) -> None:
        found: dict[int, dict[str, Mark]] = {}
        for number, record in self.stored(store):
            outdated = number not in self._records or self._records[number].id != record.id
            for key, value in store.facts(record.id).items():
                if key.kind == MARK:
                    frame, name = key.name.split(":", 1) if self._video else (number, key.name)
                    marks, fact = found.setdefault(int(frame), {}), json.loads(value)
                    if not (outdated and name in marks):
                        at = fact["position"] and tuple(fact["position"])
                        marks[name] = Mark(at, Source(fact["source"]), outdated)
        self.by_frame = found

    def write(
        self, store: Store, editor: str, title: str, frame: int, new: Mapping[str, Mark | None]
    ) -> None:
        """Set a frame's marks, or with None clear them, as one edit."""
        record, prefix = self.record(frame), f"{frame}:" * self._video
        signature = {"author": editor, "time": datetime.now(UTC).isoformat(timespec="seconds")}
        facts = {
            n: json.dumps({"position": m.at, "source": m.source, **signature}) for n, m in new.items() if m
        }
        values = {Key(record.id, MARK, "", prefix + name): facts.get(name) for name in new}
        store.edit(editor, title, values, [record])
        self.read(store)

    def over(self, given: Mapping[str, Array], frame: int = 0) -> dict[str, Array]:
        """The points of a frame's own file, as people have moved, added to and removed them."""
        return overruled(given, self.clicks(frame))

    def clicks(self, frame: int = 0) -> Clicks:
        """Those that are in use."""
        return {name: mark.at for name, mark in self.by_frame.get(frame, {}).items() if not mark.outdated}


def overruled(given: Mapping[str, Array], clicks: Clicks) -> dict[str, Array]:
    return {name: np.array(at) for name, at in {**given, **clicks}.items() if at is not None}


def holds_marks(record: Record) -> bool:
    """Labels have records of their own, since two copies of a photograph may have different ones."""
    return record.id == record.content[:ID_LETTERS]


def given_points(path: Path) -> tuple[dict[str, Array], BadFileError | None]:
    """Those beside a photograph. If their file is bad, people can still mark the photograph themselves."""
    try:
        return points_beside(path), None
    except BadFileError as error:
        return {}, error


def marks_on(clip: Clip, store: Store) -> Marks:
    if isinstance(clip.frames, Pictures):
        return Marks(store, clip.frames.files)
    return Marks(store, [clip.path], video=True)


def with_marks(clip: Clip, marks: Marks) -> Clip:
    """The clip with people's points among the given ones."""
    frames = sorted(frame for frame in {*clip.given, *marks.by_frame} if frame < len(clip.frames))
    named = {frame: points for frame in frames if (points := marks.over(clip.points(frame), frame))}
    used = sorted({name for points in named.values() for name in points})
    names = tuple(dict.fromkeys([*clip.names, *(name for name in SCHEMES["26"] if name in used), *used]))
    given = {
        frame: np.array([points.get(name, (np.nan, np.nan)) for name in names])
        for frame, points in named.items()
    }
    return replace(clip, names=names, given=given)


def as_marks(points: Iterable[tuple[str, Array]], source: Source) -> dict[str, Mark]:
    """Without those that are NaN."""
    return {name: Mark((float(x), float(y)), source) for name, (x, y) in points if np.isfinite(x + y)}


def _record_of(file: Path) -> Record:
    try:
        content = file_hash(file)
        return Record(content[:ID_LETTERS], str(file), file.name, content, file.stat().st_size)
    except OSError as error:
        raise unreadable(file, error) from error
