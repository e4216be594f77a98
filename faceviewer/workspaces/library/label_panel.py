"""The selected scans' person and role, and a tally of the labels."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from facecore.retrieval.labels import PERSON
from facecore.retrieval.splits import SPLIT, role_from_folders
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.labelling import PersonField
from faceviewer.shell.widgets import button, choice, column, label
from faceviewer.shell.workspace import Context
from faceviewer.words import counted
from faceviewer.workspaces.library.labeller import ROLES, Labeller, is_label_table
from faceviewer.workspaces.library.pattern_form import cells_text


class LabelPanel(QObject):
    def __init__(self, context: Context, labeller: Labeller) -> None:
        super().__init__(context.window)
        self._session = session = context.session
        self._labeller, self._looking = labeller, Latest(session.jobs)
        self._items: list[Item] = []  # those that the fields show
        self._table: Path | None = None
        self.person, self.others, self.tally = PersonField(session), label(role="muted"), label()
        self.person.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.role = choice(ROLES, lambda _: labeller.set_cell(SPLIT, ROLES[self.role.currentText()]))
        self.fields: dict[str, QWidget] = {"Person": self.person, "Role": self.role}
        self.use_table = button("Use the labels.csv beside the files", self._use_table)
        self.use_folders = button("Split by the folders' names", labeller.split_by_folders)
        self.summary = column(self.tally, self.use_table, self.use_folders, margin=0)

        self.person.editingFinished.connect(self._store_person)
        context.scans.view.selectionModel().selectionChanged.connect(self._show_chosen)
        session.selection_changed.connect(self._show_chosen)
        session.labels_changed.connect(self._show_chosen)
        session.labels_changed.connect(self._count)
        session.library_changed.connect(self._look_for_hints)
        self._offer((None, False))
        self._show_chosen()
        self._look_for_hints()

    def _store_person(self) -> None:
        if self.person.isModified() and self._items:
            self.person.setModified(False)
            self._labeller.set_cell(PERSON, self.person.text().strip(), self._items)

    def _show_chosen(self) -> None:
        if (items := self._labeller.chosen()) != self._items:
            self._store_person()  # what was typed belongs to the scans that it was typed for
        self._items, people, roles = items, {i.person for i in items}, {i.role for i in items}
        if not self.person.isModified():
            self.person.setText(items[0].person or "" if len(people) == 1 else "")
        self.person.setPlaceholderText("Several" if len(people) > 1 else "A name or a code")
        self.role.setCurrentIndex(list(ROLES.values()).index(roles.pop()) if len(roles) == 1 else -1)
        cells = items[0].work.labels if len(items) == 1 else {}
        others = cells_text(
            {heading: text for heading, text in cells.items() if heading not in (PERSON, SPLIT)}
        )
        self.others.setText(
            f"For all {len(items):,} selected {self._session.kind}" if len(items) > 1 else others
        )
        self.others.setVisible(bool(self.others.text()))

    def _look_for_hints(self) -> None:
        sources, items = self._session.places, self._session.items

        def look(_: Job) -> tuple[Path | None, bool]:
            folders = dict.fromkeys(folder for source in sources for folder in (source, source.parent))
            tables = filter(is_label_table, (folder / "labels.csv" for folder in folders))
            roles = {role_from_folders(item.entry.path.as_posix()) for item in items}
            return next(tables, None), len(roles - {None}) > 1

        self._looking.start(look, self._offer)

    def _offer(self, hints: tuple[Path | None, bool]) -> None:
        self._table, self._split_in_folders = hints
        self._count()

    def _use_table(self) -> None:
        if self._table:
            self._labeller.from_table(self._table)

    def _count(self) -> None:
        items = self._session.items
        labelled, marked = any(i.person for i in items), any(i.role for i in items)
        queries, gallery = self._session.split()
        split = f"{counted(len(queries), 'query', 'queries')} against a gallery of {len(gallery):,}."
        unsplit = f"With no roles, each {self._session.noun} is ranked against the rest."
        self.tally.setText(f"{_people(items, self._session.noun)}\n{split if marked else unsplit}")
        self.summary.setVisible(bool(items))
        self.use_table.setVisible(bool(self._table) and not labelled)
        self.use_folders.setVisible(self._split_in_folders and not marked)


def _people(items: Sequence[Item], noun: str) -> str:
    people = [item.person for item in items if item.person]
    if not people:
        return "Nobody is named yet: see Library ▸ Labels."
    rest = f"; {counted(len(items) - len(people), noun)} with no name" * (len(people) < len(items))
    return f"{counted(len(set(people)), 'person', 'people')}{rest}."
