"""The window's state: the project, its scans and the selection. It has no widgets."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from facecore import BadFileError
from facecore.annotation.schemes import Scheme
from facecore.methods.protocol import Kind
from facecore.model.files import Model
from facecore.project.batch import Batch
from facecore.project.cache import Cache
from facecore.project.entry import Entry, absolute, find_entries, find_photographs
from facecore.project.options import Options
from facecore.project.project import Project
from facecore.project.store import Edit, StoreError
from facecore.project.work import Work
from facecore.retrieval.labels import Labels
from facecore.retrieval.splits import split
from faceviewer.shell.analyser import Analyser
from faceviewer.shell.edits import Edits
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Jobs, Latest
from faceviewer.shell.model_choice import ModelChoice

NO_WORK = Work()  # shared: thousands of empty ones would lengthen every garbage collection
SOURCES = {"scans": "sources", "photographs": "photographs"}  # the setting that remembers those of each kind


class Session(QObject):
    library_changed = Signal()
    item_changed = Signal(Item)  # its pose, thumbnail or flags
    work_changed = Signal(Item)
    labels_changed = Signal()  # a person, a role or another cell; once for a whole edit
    model_changed = Signal()
    selection_changed = Signal()
    project_changed = Signal()  # another project, scheme or annotator
    analysed = Signal()
    replayed = Signal(Edit)
    landmarks_offered = Signal(list)  # files that were opened or dropped as if they were scans
    pictures_offered = Signal(list, bool)  # to reconstruct from; and whether no scans came with them
    pictures_forgotten = Signal(list, list)  # their paths, and those of the pictures that stay
    scans_offered = Signal()  # by a person, who expects to see them
    message = Signal(str)
    problems = Signal(str, list)  # a title, and a line for each

    def __init__(self, options: Options, project: Project, annotator: str = "") -> None:
        super().__init__()
        self.options, self.project, self.annotator = options, project, annotator
        self.jobs = Jobs()
        self.settings = options.settings()
        self.scheme = project.scheme
        self.kind: Kind = "scans"  # the library holds one kind at a time, since no method compares the two
        self.sources: list[Path] = []
        self.items: list[Item] = []
        self.current: Item | None = None
        self.edits, self._model = Edits(self), ModelChoice(self, self._take_model)
        self.edit, self.use_model = self.edits.make, self._model.use
        self._opening = Latest(self.jobs)
        self._analyser = Analyser(self.jobs, self.batch)
        self._analyser.item_changed.connect(self.item_changed)
        self._analyser.finished.connect(self.analysed)
        self._model.recall()

    @property
    def busy(self) -> bool:
        return self._opening.running or self._model.loading.running or self._analyser.running

    @property
    def noun(self) -> str:
        return self.kind.removesuffix("s")

    @property
    def places(self) -> list[Path]:
        """What a person opened. Photographs come one by one, so their folders stand for them."""
        return list(dict.fromkeys(path if self.kind == "scans" else path.parent for path in self.sources))

    @property
    def model_name(self) -> str:
        return Path(self.options.model).name if self.options.model else "the built-in face"

    def batch(self, job: Job) -> Batch:
        return Batch(self.settings, self.options.jobs, job)

    def labels(self) -> Labels:
        """By the items' names, as they are now. Ask again after `labels_changed` or `library_changed`."""
        return Labels((item.name, item.work.labels) for item in self.items)

    def split(self) -> tuple[list[Item], list[Item]]:
        """The queries and the gallery. Where no scan has a role, each is in both."""
        return split({item: item.role for item in self.items})

    def open(
        self,
        paths: Sequence[Path],
        *,
        add: bool = False,
        kind: Kind = "scans",
        then: Callable[[], object] = bool,
    ) -> None:
        """Show the scans at these paths, or these photographs, in place of the others or beside them."""
        given = list(map(absolute, paths))
        sources = list(dict.fromkeys([*(self.sources_of(kind) if add else []), *given]))
        project, unit, before = self.project, self.options.units, self.items if add else []

        def find(_: Job) -> tuple[list[Item], list[BadFileError]]:
            found, problems = find_entries(sources, kind) if kind == "scans" else find_photographs(sources)
            entries = [replace(entry, unit=unit) for entry in found]
            works = project.attach(entries)
            kept = {
                (i.name, i.entry.path): i for i in before if not any(map(i.entry.path.is_relative_to, given))
            }
            return [kept.get((e.name, e.path)) or Item(e, works.get(e, NO_WORK)) for e in entries], problems

        def opened(found: tuple[list[Item], list[BadFileError]]) -> None:
            if add and self.items is not before:  # the model has changed meanwhile, and their poses with it
                self.open(paths, add=True, kind=kind, then=then)
                return
            self._opened(kind, sources, *found)
            then()

        self._opening.start(find, opened, title=f"Finding {kind}")

    def sources_of(self, kind: Kind) -> list[Path]:
        """Those that are open or, of the other kind, that were open last."""
        return self.sources if kind == self.kind else list(map(Path, self.recall(SOURCES[kind])))

    def back_to_scans(self) -> None:
        """Close the photographs, and open the scans that they took the place of."""
        self._empty()
        self.note("library", [self.kind])
        self.resume()

    def resume(self) -> None:
        """Open what was open when this project was last used."""
        photographs = self.recall("library") == ["photographs"] and self.recall(SOURCES["photographs"])
        if sources := photographs or self.recall(SOURCES["scans"]):
            self.open([Path(source) for source in sources], kind="photographs" if photographs else "scans")

    def use_project(self, project: Project, *, keep_scans: bool = False) -> None:
        self.project, self.scheme = project, project.scheme
        if keep_scans:
            self.take_works(project.attach([item.entry for item in self.items]))
            self._note_sources(self.sources)
            self._model.note()
        else:
            self._empty()
            self._model.recall()
            self.resume()
        self.project_changed.emit()

    def set_annotator(self, name: str) -> None:
        self.annotator = name
        self.project_changed.emit()

    def set_scheme(self, scheme: Scheme) -> None:
        if self.edit(lambda project: setattr(project, "scheme", scheme)):
            self.scheme = scheme
            self.project_changed.emit()

    def select(self, item: Item | None) -> None:
        if item is not self.current:
            self.current = item
            self.selection_changed.emit()

    def set_work(self, item: Item, work: Work) -> None:
        self._set_works({item: work})

    def take_works(self, works: dict[Entry, Work]) -> None:
        """Those that are left out have none."""
        self._set_works({item: works.get(item.entry, NO_WORK) for item in self.items})

    def saw(self, item: Item, content: str) -> None:
        """A scan has just been read: it may have changed on disk, or come back."""
        before, item.content = item.content, content
        if item.problem or before not in ("", content):
            self._analyser.renew(item)

    def lost(self, item: Item, error: BadFileError) -> None:
        """A scan that had been analysed cannot be read any more. `saw` takes it back."""
        item.take(error)
        self.item_changed.emit(item)

    def forget(self, items: Sequence[Item]) -> bool:
        """Close these scans, and erase them from the project and the cache."""
        gone, cache = {absolute(item.entry.path) for item in items}, self.settings.cache or Cache()
        self.jobs.drain()  # a job that is still at work might write to the cache again
        if not self.edit(lambda project: project.forget([item.entry for item in items], cache)):
            return False
        self._set_items([s for s in self.sources if s not in gone], [i for i in self.items if i not in items])
        # Resuming a folder that holds them would analyse them again, unasked.
        self._note_sources([s for s in self.sources if not any(s in path.parents for path in gone)])
        if self.kind == "photographs":
            self.pictures_forgotten.emit(list(gone), self.sources)
        return True

    def report(self, summary: str, lines: list[str]) -> None:
        """In the status bar if all went well, and otherwise in a dialog."""
        if lines:
            self.problems.emit(summary, lines)
        else:
            self.message.emit(summary)

    def note(self, name: str, value: object) -> None:
        """Keep a small convenience in the project. Unlike an edit, it may be lost."""
        with suppress(StoreError):
            self.project.store.set_setting(name, json.dumps(value))

    def recall(self, name: str) -> list[str]:
        with suppress(StoreError):
            return list(json.loads(self.project.store.setting(name) or "[]"))
        return []

    def analyse(self) -> None:
        self._analyser.start(self.items)

    def close(self) -> None:
        self.edits.close()
        self.jobs.close()

    def _empty(self) -> None:
        self._opening.cancel()
        self.kind = "scans"
        self._set_items([], [])

    def _note_sources(self, sources: Sequence[Path]) -> None:
        self.note("library", [self.kind])
        self.note(SOURCES[self.kind], list(map(str, sources)))

    def _opened(
        self, kind: Kind, sources: list[Path], items: list[Item], problems: list[BadFileError]
    ) -> None:
        if items:
            self.kind = kind
            self._set_items(sources, items)
            self._note_sources(sources)
        if problems:
            self.problems.emit(f"Some paths gave no {kind}. Work on them is kept.", list(map(str, problems)))

    def _set_items(self, sources: list[Path], items: list[Item]) -> None:
        wanted = [str(self.current.entry.path)] if self.current else self.recall(f"place of {self.annotator}")
        self.sources, self.items = sources, items
        self.edits.mark_stale()
        self.library_changed.emit()
        there = chain(
            (i for i in items if str(i.entry.path) in wanted),
            (i for i in items if i.work.points and self.project.id_of(i.entry) in wanted),  # it has moved
        )
        self.select((wanted and next(there, None)) or next(iter(items), None))
        self.analyse()

    def _set_works(self, works: dict[Item, Work]) -> None:
        relabelled = False
        for item, work in works.items():
            before, item.work = item.work, work
            relabelled |= work.labels != before.labels
            if not work.analyses_like(before):
                self.work_changed.emit(item)
                self._analyser.renew(item)
        if relabelled:
            self.labels_changed.emit()

    def _take_model(self, path: Path | None, model: Model) -> None:
        self.options = replace(self.options, model=path and absolute(path))
        self.settings = replace(self.settings, model=model)
        self._set_items(self.sources, [Item(i.entry, i.work, thumbnail=i.thumbnail) for i in self.items])
        self.model_changed.emit()
