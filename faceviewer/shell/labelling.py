"""Storing labels, for any workspace that sets them."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QCompleter

from facecore import BadFileError
from facecore.project.store import Record
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job
from faceviewer.shell.session import Session
from faceviewer.shell.widgets import TextField

Cells: TypeAlias = Mapping[str, str | None]  # by column; None clears one


def relabel(
    session: Session, title: str, cells: Mapping[Item, Cells], then: Callable[[], object] = bool
) -> None:
    """As one edit that can be undone. `then` is called once it is stored."""
    project = session.project
    news = {
        item: row
        for item, row in cells.items()
        if any(item.work.labels.get(column) != (text or None) for column, text in row.items())
    }

    def identify(job: Job) -> tuple[dict[Record, Cells], list[str]]:
        """The project knows a scan by its content, so this reads the files."""
        records, problems = {}, []
        for done, (item, row) in enumerate(news.items()):
            if job.cancelled():
                break
            job.progress(title, done, len(news))
            try:
                records[project.record(item.entry)] = row
            except BadFileError as error:
                problems.append(str(error))
        return records, problems

    def store(found: tuple[dict[Record, Cells], list[str]]) -> None:
        records, problems = found

        def stored(_: None) -> None:
            then()
            if problems:
                session.problems.emit("These scans could not be read, and keep their old labels.", problems)

        session.edits.make_many(
            title, lambda p: p.set_labels(session.annotator, title, records), list(news), stored
        )

    session.jobs.start_writing(identify, store, title)


class PersonField(TextField):
    """It offers the names that are in use, so that one person does not get two."""

    def __init__(self, session: Session) -> None:
        super().__init__(placeholderText="A name or a code")
        self._session, self._people = session, QStringListModel(self)
        completer = QCompleter(self._people, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setCompleter(completer)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._people.setStringList(sorted({item.person for item in self._session.items if item.person}))
        super().focusInEvent(event)
