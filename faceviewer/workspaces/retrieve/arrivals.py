"""New scans that are brought to be searched with, or to be enrolled under a name."""

from collections.abc import Callable, Sequence
from pathlib import Path

from facecore import FaceError
from facecore.io import SCAN_SUFFIXES, is_scan
from facecore.io.photos import PHOTO_SUFFIXES, is_photo
from facecore.project.entry import absolute
from facecore.retrieval.labels import PERSON
from facecore.retrieval.splits import SPLIT, Role
from faceviewer.shell import dialogs
from faceviewer.shell.item import Item
from faceviewer.shell.labelling import Cells, PersonField, relabel
from faceviewer.shell.widgets import form
from faceviewer.shell.workspace import Context
from faceviewer.words import counted

SEARCH, ENROL, ADD = "Search", "Enrol…", "Just Add"


class Arrivals:
    def __init__(self, context: Context) -> None:
        self._context, self._session = context, context.session

    def offer(self, paths: Sequence[Path]) -> bool:
        """Whether it was dealt with. Folders and other files are opened as anywhere else."""
        scans = list(filter(is_scan if self._session.kind == "scans" else is_photo, paths))
        if not (scans and self._session.items) or any(path.is_dir() for path in paths):
            return False
        question = "Search the gallery with this, or enrol it in the gallery under a name?"
        answer = dialogs.ask(
            self._context.window, question, [SEARCH, ENROL, ADD, "Cancel"], [p.name for p in scans]
        )
        if answer == SEARCH:
            self.search_with(scans)
        elif answer == ENROL:
            self.enrol(scans)
        return answer != ADD

    def choose(self) -> list[Path]:
        kind = self._session.kind
        suffixes = SCAN_SUFFIXES if kind == "scans" else PHOTO_SUFFIXES
        return dialogs.choose_files(self._context.window, f"Choose {kind}", suffixes)

    def search_with(self, paths: Sequence[Path]) -> None:
        """They are set aside, so that neither the gallery nor any score changes."""
        known = set(self._items_at(paths))
        self._bring(
            paths,
            f"Search with a new {self._session.noun}",
            lambda item: {} if item in known else {SPLIT: Role.ASIDE},
        )

    def enrol(self, paths: Sequence[Path]) -> None:
        field, session = PersonField(self._session), self._session
        field.setText(next((item.person for item in self._items_at(paths) if item.person), ""))
        content, title = form({"Person": field}), f"Enrol {counted(len(paths), session.noun)}"
        if not paths or not dialogs.confirm(self._context.window, title, content, "Enrol"):
            return
        if not (person := field.text().strip()):
            raise FaceError("nothing was enrolled, as no name was given")
        marked = any(item.role in (Role.GALLERY, Role.BOTH) for item in session.items)
        cells = {PERSON: person, SPLIT: Role.GALLERY if marked else None}
        self._bring(paths, f"Enrol {person}", lambda _: cells)

    def _bring(self, paths: Sequence[Path], title: str, cells_of: Callable[[Item], Cells]) -> None:
        session = self._session

        def label() -> None:
            if items := self._items_at(paths):
                relabel(
                    session, title, {item: cells_of(item) for item in items}, lambda: session.select(items[0])
                )

        present = {item.entry.path for item in self._items_at(paths)}
        if new := [path for path in paths if absolute(path) not in present]:
            session.open(new, add=True, kind=session.kind, then=label)
        else:
            label()

    def _items_at(self, paths: Sequence[Path]) -> list[Item]:
        places = set(map(absolute, paths))
        return [item for item in self._session.items if item.entry.path in places]
