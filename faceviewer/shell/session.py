"""The window's state: the project, its scans and the selection. It has no widgets."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from facecore import BadFileError
from facecore.annotation.schemes import Scheme
from facecore.methods.protocol import Kind
from facecore.model.files import Model, builtin_face, read_model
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
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Jobs, Latest

NO_WORK = Work()  # shared: thousands of empty ones would lengthen every garbage collection
MANY = 300  # scans in one edit
SOURCES = {"scans": "sources", "photographs": "photographs"}  # the setting that remembers those of each kind
WATCH_MS = 2000  # between looks for another window's edits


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
        # Asked what to do when an edit cannot be stored; True means to try again.
        self.rescue: Callable[[StoreError], bool] = lambda _: False
        self._opening, self._watching, self._modelling = (Latest(self.jobs) for _ in range(3))
        self._given_model = options.model  # on the command line, where it goes before a project's
        self._analyser = Analyser(self.jobs, self.batch)
        self._analyser.item_changed.connect(self.item_changed)
        self._analyser.finished.connect(self.analysed)
        self._revision: object = None
        self._edits = 0
        self._watch = QTimer(self, interval=WATCH_MS)
        self._watch.timeout.connect(self.refresh)
        self._watch.start()
        self._recall_model()

    @property
    def busy(self) -> bool:
        return self._opening.running or self._modelling.running or self._analyser.running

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
            self._take_works(project.attach([item.entry for item in self.items]))
            self._note_sources(self.sources)
            self._note_model()
        else:
            self._empty()
            self._recall_model()
            self.resume()
        self.project_changed.emit()

    def use_model(self, path: Path | None) -> None:
        """Analyse the scans again with another model, or the built-in face, and keep it for the project."""

        def take(model: Model) -> None:
            self._take_model(path, model)
            self._note_model()

        self._load_model(path, take)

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

    def edit(self, change: Callable[[Project], object], items: Sequence[Item] = ()) -> bool:
        """Store a change, and only then show it on its items."""
        while True:
            try:
                up_to_date = self.project.store.revision() == self._revision
                change(self.project)
                break
            except StoreError as error:
                if not self.rescue(error):
                    return False
        if len(items) == 1:
            self._edits += 1
            self._revision = self.project.store.revision() if up_to_date else None
            self.set_work(items[0], self.project.work(items[0].entry))
        else:
            self._show_edit()
        return True

    def edit_many(
        self,
        title: str,
        change: Callable[[Project], object],
        items: Sequence[Item],
        then: Callable[[], object],
    ) -> None:
        """As `edit`, but in a job where it would hold up the window. `then` is called once it is stored."""

        def edit_now(_: object = None) -> None:
            if self.edit(change, items):
                then()

        def stored(_: object) -> None:
            self._show_edit()
            then()

        if len(items) < MANY:
            edit_now()
        else:  # after a failure, the second try is the one that asks what to do
            project = self.project
            self.jobs.start(lambda _: change(project), stored, title=title, failed=edit_now).writes = True

    def replay(self, *, undo: bool) -> None:
        edits: list[Edit | None] = []
        step = "undo" if undo else "redo"
        if not self.edit(lambda project: edits.append(getattr(project.store, step)(self.annotator))):
            return
        if (edit := edits[0]) is None:
            self.message.emit(f"Nothing to {step}")
            return
        scans = {key.scan for key in edit.keys}
        if len(scans) == 1:
            for item in (item for item in self.items if self.project.id_of(item.entry) in scans):
                self.set_work(item, self.project.work(item.entry))
                self.select(item)
        self.message.emit(f"{'Undid' if undo else 'Redid'}: {edit.title}")
        self.replayed.emit(edit)

    def set_work(self, item: Item, work: Work) -> None:
        self._set_works({item: work})

    def saw(self, item: Item, content: str) -> None:
        """A scan has just been read: it may have changed on disk, or come back."""
        before, item.content = item.content, content
        if item.problem or before not in ("", content):
            self._analyser.renew(item)

    def lost(self, item: Item, error: BadFileError) -> None:
        """A scan that had been analysed cannot be read any more. `saw` takes it back."""
        item.take(error)
        self.item_changed.emit(item)

    def refresh(self) -> None:
        """Take in what other windows have stored."""
        project, entries, known, edits = (
            self.project,
            [i.entry for i in self.items],
            self._revision,
            self._edits,
        )

        def look(_: Job) -> tuple[object, dict[Entry, Work]] | None:
            revision = project.store.revision()
            return None if revision == known else (revision, project.attach(entries))

        def take(news: tuple[object, dict[Entry, Work]] | None) -> None:
            if (
                news
                and edits == self._edits
                and project is self.project
                and entries == [i.entry for i in self.items]
            ):
                self._revision = news[0]
                self._take_works(news[1])
                if project.scheme != self.scheme:
                    self.scheme = project.scheme
                    self.project_changed.emit()

        if not self._watching.running:
            self._watching.start(look, take, failed=lambda error: self.message.emit(str(error)))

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
        self._watch.stop()
        self.jobs.close()

    def _show_edit(self) -> None:
        self._edits, self._revision = self._edits + 1, None
        self._watching.cancel()
        self.refresh()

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
        self.sources, self.items, self._revision = sources, items, None
        self.library_changed.emit()
        there = chain(
            (i for i in items if str(i.entry.path) in wanted),
            (i for i in items if i.work.points and self.project.id_of(i.entry) in wanted),  # it has moved
        )
        self.select((wanted and next(there, None)) or next(iter(items), None))
        self.analyse()

    def _take_works(self, works: dict[Entry, Work]) -> None:
        self._set_works({item: works.get(item.entry, NO_WORK) for item in self.items})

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

    def _recall_model(self) -> None:
        path = next(map(Path, self.recall("model")), None)
        if not self._given_model and path != self.options.model:
            self._load_model(path, lambda model: self._take_model(path, model))
        else:
            self._modelling.cancel()

    def _load_model(self, path: Path | None, take: Callable[[Model], None]) -> None:
        def load(job: Job) -> Model:
            model = read_model(path) if path else builtin_face()
            _ = model.fingerprint  # hashed here, and not on the window's thread
            return model

        def fail(error: Exception) -> None:
            self.problems.emit(
                f"The model cannot be loaded, so {self.model_name} stays in use.", [str(error)]
            )

        self._modelling.start(load, take, title="Loading the model", failed=fail)

    def _take_model(self, path: Path | None, model: Model) -> None:
        self.options = replace(self.options, model=path and absolute(path))
        self.settings = replace(self.settings, model=model)
        self._set_items(self.sources, [Item(i.entry, i.work, thumbnail=i.thumbnail) for i in self.items])
        self.model_changed.emit()

    def _note_model(self) -> None:
        self.note("model", [str(absolute(Path(self.options.model)))] if self.options.model else [])
