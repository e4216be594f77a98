"""Importing landmark files from the window."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QScrollArea

from facecore import BadFileError
from facecore.annotation.importing import Placement
from facecore.annotation.naming import suggest_mapping
from facecore.io import LANDMARK_SUFFIXES
from facecore.landmarks import Landmarks, Point
from facecore.project.analysis import Analysis
from facecore.project.entry import Entry
from facecore.project.imports import Incoming, pair_with_scans
from facecore.project.store import Record
from faceviewer.shell import dialogs
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job
from faceviewer.shell.widgets import column, form, label
from faceviewer.shell.workspace import Context
from faceviewer.words import counted

LEAVE_OUT = "(leave out)"
Names = Mapping[str, str | None]


class Importer:
    def __init__(self, context: Context) -> None:
        self._window, self._session = context.window, context.session

    def choose(self) -> None:
        if files := dialogs.choose_files(self._window, "Import landmarks", LANDMARK_SUFFIXES):
            self.start(files)

    def start(self, files: Sequence[Path]) -> None:
        if not self._session.annotator:
            self._session.report(
                "To import landmarks, first give your name in the Landmark workspace.", list(map(str, files))
            )
            return
        entries, current = [item.entry for item in self._session.items], self._session.current
        self._session.jobs.start(
            lambda _: pair_with_scans(files, entries, current.entry if current else None),
            lambda found: self._paired(*found),
            title="Reading landmarks",
        )

    def _paired(self, paired: dict[Entry, Incoming], problems: list[BadFileError]) -> None:
        session, mappings = self._session, {}
        items = {item.entry: item for item in session.items if item.entry in paired}
        for incoming in paired.values():
            if (names := tuple(incoming.specimen.landmarks)) not in mappings:
                if (mapping := self._mapping(incoming)) is None:
                    return
                mappings[names] = mapping
        author = self._author([item for item in items.values() if item.work.by(session.annotator)])
        if not author:
            return

        def place(found: Analysis) -> tuple[Record, Placement]:
            incoming, analysis = (
                paired[found.entry],
                Analysis(items[found.entry].corrected(), session.settings),
            )
            return session.project.record(found.entry), incoming.placed(
                analysis, mappings[tuple(incoming.specimen.landmarks)]
            )

        def work(job: Job) -> list[tuple[Entry, tuple[Record, Placement] | BadFileError]]:
            return list(session.batch(job).run("Checking landmarks", place, list(items)))

        def store(results: list[tuple[Entry, tuple[Record, Placement] | BadFileError]]) -> None:
            lines, points = list(map(str, problems)), {}
            for entry, result in results:
                if isinstance(result, BadFileError):
                    lines.append(str(result))
                    continue
                record, placed = result
                points[record] = _taken(placed.landmarks, items[entry].work.by(author), author)
                remarks = [placed.note, *(f"{name} is off the surface" for name in placed.strays)]
                lines += [f"{entry.name}: {remark}" for remark in remarks if remark]
            if session.edit(
                lambda project: project.set_points(author, "Import landmarks", points, session.annotator)
            ):
                summary = f"Imported the landmarks of {counted(sum(map(bool, points.values())), 'scan')}."
                session.report(summary, lines)

        session.jobs.start_writing(work, store, "Checking landmarks")

    def _mapping(self, incoming: Incoming) -> Names | None:
        names = self._session.scheme.names
        suggestion = suggest_mapping(incoming.specimen, names)
        if suggestion.certain:
            return suggestion
        fields = {old: _Choice() for old in suggestion}
        for old, field in fields.items():
            field.addItems([LEAVE_OUT, *names])
            field.setCurrentText(suggestion[old] or LEAVE_OUT)
        rows = QScrollArea(widgetResizable=True)
        rows.setWidget(column(form(dict(fields)), None))
        rows.setMinimumHeight(360)
        text = (
            f"{incoming.file.name} does not use this scheme's names. Say which point is which;"
            " what is filled in is only a suggestion."
        )
        if not dialogs.confirm(
            self._window, "Match the points", column(label(text), rows, margin=0, stretch=rows), "Import"
        ):
            return None
        return {old: field.currentText() if field.currentIndex() else None for old, field in fields.items()}

    def _author(self, annotated: list[Item]) -> str:
        """Whose set the points join."""
        if not annotated:
            return self._session.annotator
        name = QLineEdit("Imported")
        text = (
            f"You already have points on {counted(len(annotated), 'of these scans', 'of these scans')}. Under"
            f" another name both sets are kept; under {self._session.annotator}, these replace yours."
        )
        content = column(label(text), form({"Annotator": name}), margin=0)
        return (
            name.text().strip()
            if dialogs.confirm(self._window, "Import landmarks", content, "Import")
            else ""
        )


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling down the list must not rename the points that pass under the pointer."""
        event.ignore()


def _taken(new: Landmarks, own: Landmarks, author: str) -> dict[str, Point]:
    """A file never overrules a lock, and its gaps and proposals never overrule a confirmed point."""
    return {
        name: replace(point, author=point.author or author)
        for name, point in new.items()
        if (point.position or point.confirmed)
        and (
            name not in own
            or not (own[name].locked or (own[name].confirmed and not (point.confirmed and point.position)))
        )
    }
