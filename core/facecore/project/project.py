"""A project: people's work on scans, kept apart from the scans."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from facecore.annotation.schemes import Scheme, load_scheme
from facecore.errors import BadFileError
from facecore.landmarks import Point
from facecore.pose.verdict import Pose
from facecore.project.cache import Cache
from facecore.project.entry import Entry, absolute
from facecore.project.folders import data_folder
from facecore.project.linking import link, record_of
from facecore.project.marks import Marks, given_points, holds_marks, overruled
from facecore.project.merging import merge
from facecore.project.store import FILE_NAME, Key, Record, Store
from facecore.project.work import ASSIGNMENT, LABEL, POINT, POSE, UNIT, Work, point_fact, pose_fact
from facecore.retrieval.labels import Labels


def default_project_folder() -> Path:
    return data_folder() / "project"


def is_project(folder: Path) -> bool:
    return (folder / FILE_NAME).is_file()


class Project:
    """Each edit is stored before its method returns, and its editor can undo it through `store`."""

    def __init__(self, folder: str | Path, *, create: bool = True) -> None:
        self.folder = absolute(Path(folder))
        if not create and not is_project(self.folder):
            raise BadFileError(folder, f"is not a project: it holds no {FILE_NAME}")
        self.store = Store(self.folder)
        self._ids: dict[Path, str] = {}

    @property
    def scheme(self) -> Scheme:
        stored = self.store.setting("scheme")
        return Scheme.from_json(stored) if stored else load_scheme("26")

    @scheme.setter
    def scheme(self, scheme: Scheme) -> None:
        self.store.set_setting("scheme", scheme.to_json())

    def attach(self, entries: Sequence[Entry]) -> dict[Entry, Work]:
        """Recognise these scans, wherever they now lie, and give the work on those that have any."""
        records = [record for record in self.store.records() if not holds_marks(record)]
        linked, by_place = link(entries, records), {absolute(e.path): e for e in entries}
        self._ids = self._ids | {place: record.id for place, record in linked.items()}
        moved = [
            (place, r) for place, r in linked.items() if str(place) != r.path and not Path(r.path).exists()
        ]
        if moved:
            with suppress(BadFileError):  # a read-only project finds them again each time
                self.store.remember([record_of(by_place[place], record.id) for place, record in moved])
        facts: dict[str, dict[Key, str]] = defaultdict(dict)
        for key, value in self.store.facts().items():
            facts[key.scan][key] = value
        works = {by_place[place]: Work.of(facts[record.id]) for place, record in linked.items()}
        return self._with_clicks(entries, works)

    def corrected(self, entries: Sequence[Entry]) -> list[Entry]:
        """The entries with the units, poses and points that people gave them."""
        works = self.attach(entries)
        return [with_work(entry, works[entry]) if entry in works else entry for entry in entries]

    def id_of(self, entry: Entry) -> str | None:
        return self._ids.get(absolute(entry.path))

    def record(self, entry: Entry) -> Record:
        """Reads the file. Take it when a scan is loaded: edits then need the scan's storage no more."""
        return record_of(entry, self.id_of(entry))

    def work(self, entry: Entry) -> Work:
        scan = self.id_of(entry)
        return self._with_clicks([entry], {entry: Work.of(self.store.facts(scan) if scan else {})})[entry]

    def set_points(
        self,
        author: str,
        title: str,
        points: Mapping[Record, Mapping[str, Point | None]],
        editor: str | None = None,
    ) -> None:
        """Set an author's points on some scans, or with None clear them, as one edit."""
        values = {
            Key(record.id, POINT, author, name): point_fact(point, record.content) if point else None
            for record, named in points.items()
            for name, point in named.items()
        }
        self._edit(author if editor is None else editor, title, values, points)

    def set_unit(self, editor: str, records: Sequence[Record], unit: str | None) -> None:
        values = {Key(record.id, UNIT, "", ""): unit and json.dumps(unit) for record in records}
        self._edit(editor, "Set the unit", values, records)

    def set_poses(self, editor: str, title: str, poses: Mapping[Record, Pose | None]) -> None:
        """Store corrected or marked poses; None goes back to the automatic one."""
        values = {
            Key(r.id, POSE, "", ""): pose_fact(pose, r.content) if pose else None for r, pose in poses.items()
        }
        self._edit(editor, title, values, poses)

    def set_labels(self, editor: str, title: str, labels: Mapping[Record, Mapping[str, str | None]]) -> None:
        """Set scans' cells by column, or with None clear them, as one edit."""
        values = {
            Key(record.id, LABEL, "", column): json.dumps(text) if text else None
            for record, cells in labels.items()
            for column, text in cells.items()
        }
        self._edit(editor, title, values, labels)

    def labels(self, entries: Sequence[Entry]) -> Labels:
        works = self.attach(entries)
        return Labels((entry.name, works.get(entry, Work()).labels) for entry in entries)

    def assign(self, editor: str, annotator: str, records: Sequence[Record]) -> None:
        values = {Key(record.id, ASSIGNMENT, annotator, ""): "true" for record in records}
        self._edit(editor, f"Assign scans to {annotator}", values, records)

    def take_in(self, editor: str, works: Mapping[Record, Work]) -> None:
        """Store work that was read from a project which is now out of reach. It replaces nothing."""
        values = {
            key: value for record, work in works.items() for key, value in work.facts(record.id).items()
        }
        known, scans = self.store.facts(), {key.scan for key in values}
        new = {key: value for key, value in values.items() if key not in known}
        self._edit(editor, "Carry work over", new, [record for record in works if record.id in scans])

    def merge(self, editor: str, other: "Project") -> tuple[int, list[str]]:
        """Take in another copy's work as one edit. Gives how many facts came, and which were left behind."""
        values, records, clashes = merge(self.store, other.store, other.folder.name)
        self.store.edit(editor, "Merge a project", values, records)
        names = {record.id: record.name for record in self.store.records()}
        return len(values), [
            f"{names[key.scan]}: both changed the {key.kind}; this project's stands" for key in clashes
        ]

    def forget(self, entries: Sequence[Entry], cache: Cache) -> None:
        """Erase all that the project and the cache hold of these scans, and of earlier states of them."""
        places, contents = {str(absolute(entry.path)) for entry in entries}, set()
        for entry in entries:
            with suppress(BadFileError):
                contents.add(entry.content())
        ids = {self.id_of(entry) for entry in entries}
        records = [
            r for r in self.store.records() if r.id in ids or r.path in places or r.content in contents
        ]
        scans = {record.id for record in records}
        values = [*self.store.facts().items(), *self.store.superseded()]
        contents |= {
            json.loads(value)["content"]
            for key, value in values
            if value and key.scan in scans and key.kind in (POINT, POSE)
        }
        self.store.forget(scans, places | {record.path for record in records})
        self._ids = {place: scan for place, scan in self._ids.items() if scan not in scans}
        for content in contents | {record.content for record in records}:
            cache.clear(content)

    def _with_clicks(self, entries: Sequence[Entry], works: dict[Entry, Work]) -> dict[Entry, Work]:
        if not (photographs := [entry for entry in entries if entry.kind == "photographs"]):
            return works
        marks = Marks(self.store, [entry.path for entry in photographs])
        return works | {
            entry: replace(works.get(entry, Work()), clicks=clicks)
            for number, entry in enumerate(photographs)
            if (clicks := marks.clicks(number))
        }

    def _edit(
        self, editor: str, title: str, values: Mapping[Key, str | None], records: Iterable[Record]
    ) -> None:
        self.store.edit(editor, title, values, records)
        self._ids = self._ids | {Path(record.path): record.id for record in records}


def with_work(entry: Entry, work: Work, content: str | None = None) -> Entry:
    """Work on an earlier state of the file is left out. Without the `content`, this reads the file."""
    entry = replace(entry, unit=work.unit or entry.unit)
    if work.clicks:
        return replace(entry, points=overruled(given_points(entry.path)[0], work.clicks))
    if work.points or work.correction:
        with suppress(BadFileError):  # whoever reads the scan will name the cause
            content = content or entry.content()
            return replace(entry, landmarks=work.current(content), pose=work.pose(content))
    return entry


def random_share(entries: Sequence[Entry], share: float, seed: int | None = None) -> list[Entry]:
    """At least one of the entries, in their order."""
    chosen = set(random.Random(seed).sample(range(len(entries)), max(1, round(share * len(entries)))))
    return [entry for index, entry in enumerate(entries) if index in chosen]
