"""Exporting landmarks and distances from the window."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from facecore import BadFileError
from facecore.annotation.measurements import DISTANCES, measure
from facecore.io import LANDMARK_FORMATS, LandmarkFormat, Specimen, write_landmarks, write_table
from facecore.io.tables import Cell
from facecore.project.analysis import Analysis
from facecore.project.exports import mirrored_paths, specimen, without_proposals, write_for_scan
from faceviewer.shell import dialogs
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job
from faceviewer.shell.widgets import choice, column, form, label
from faceviewer.shell.workspace import Context
from faceviewer.words import counted


class Exporter:
    def __init__(self, context: Context, wants_blind: Callable[[], bool]) -> None:
        self._window, self._session, self._wants_blind = context.window, context.session, wants_blind

    @property
    def blind(self) -> bool:
        """By choice, or until an assigned share is done: then only one's own points can be read."""
        me, names = self._session.annotator, set(self._session.scheme.names)
        return self._wants_blind() or any(
            me in i.work.assigned and names - set(i.work.by(me)) for i in self._session.items
        )

    def choose(self) -> None:
        session, kinds = self._session, list(LANDMARK_FORMATS.values())
        authors = list(
            dict.fromkeys([session.annotator, *sorted({a for i in session.items for a in i.work.points})])
        )
        whose, which = (
            choice([*authors, "The consensus of all"][: 1 if self.blind else None]),
            choice(["All annotated scans", "This scan"]),
        )
        study, note = QCheckBox("One file for the whole study"), label(role="muted")

        def describe(index: int) -> None:
            study.setEnabled(kinds[index].holds_study)
            fate = (
                "marked as proposed"
                if kinds[index].marks_proposals and not self.blind
                else "written as missing"
            )
            note.setText(f"Points that nobody confirmed are {fate}.")

        kind_field = choice((f"{kind.title} ({kind.suffix})" for kind in kinds), describe)
        describe(0)
        content = column(
            form({"Points of": whose, "Scans": which, "Format": kind_field}), study, note, margin=0
        )
        if not dialogs.confirm(self._window, "Export landmarks", content, "Export…"):
            return
        author, kind = [*authors, None][whose.currentIndex()], kinds[kind_field.currentIndex()]
        items = [
            i for i in session.items if (i is session.current if which.currentIndex() else i.work.by(author))
        ]
        if not items:
            dialogs.tell(self._window, "There are no such points to export yet.")
        elif study.isEnabled() and study.isChecked():
            if path := dialogs.choose_target(self._window, "Export landmarks", f"landmarks{kind.suffix}"):
                self.export(items, author, kind, path, study=True)
        elif folder := dialogs.choose_folder(self._window, "Choose a folder for the landmark files"):
            taken = [
                str(p)
                for p in mirrored_paths([i.entry for i in items], folder, kind.suffix).values()
                if p.exists()
            ]
            if (
                not taken
                or dialogs.ask(self._window, "Replace these files?", ["Replace", "Cancel"], taken)
                == "Replace"
            ):
                self.export(items, author, kind, folder)

    def export(
        self,
        items: Sequence[Item],
        author: str | None,
        kind: LandmarkFormat,
        target: Path,
        *,
        study: bool = False,
    ) -> None:
        """`target` is the study's file, or else a folder. An `author` of None means the consensus."""
        session, scheme, by_entry = self._session, self._session.scheme, {item.entry: item for item in items}
        paths, marks_proposals = (
            mirrored_paths(by_entry, target, kind.suffix),
            kind.marks_proposals and not self.blind,
        )

        def gather(found: Analysis) -> Specimen:
            item = by_entry[found.entry]
            points = Analysis(item.corrected(), session.settings).landmarks(scheme, item.work.by(author))
            points = points if marks_proposals else without_proposals(points)
            if not study:
                write_for_scan(paths[found.entry], found.entry, points)
            return specimen(found.entry, points)

        def work(job: Job) -> tuple[int, list[str]]:
            results = [result for _, result in session.batch(job).run("Exporting", gather, list(by_entry))]
            specimens = [result for result in results if isinstance(result, Specimen)]
            if study and specimens:
                write_landmarks(target, specimens)
            changed = [i.name for i in items if i.content and i.work.outdated(i.content, author)]
            lines = [f"{name}: its file has changed since the points were set" for name in changed]
            return len(specimens), lines + [
                str(result) for result in results if isinstance(result, BadFileError)
            ]

        def done(outcome: tuple[int, list[str]]) -> None:
            summary = f"Exported the landmarks of {counted(outcome[0], 'scan')} to {target}."
            own = (item.work.by(author) for item in items)
            if unconfirmed := sum(not (n in p and p[n].confirmed) for p in own for n in scheme.names):
                fate = "proposed" if marks_proposals else "missing"
                summary += f" {counted(unconfirmed, 'unconfirmed point')} went in as {fate}."
            session.report(summary, outcome[1])

        session.jobs.start_writing(work, done, "Exporting")

    def export_distances(self, path: Path) -> None:
        """A row for each scan and annotator."""
        rows: list[list[Cell]] = []
        blind = self.blind
        for item in self._session.items:
            for author, points in item.work.points.items():
                if blind and author != self._session.annotator:
                    continue
                lengths, unit = measure(points, item.pose)
                rows.append(
                    [item.name, author, unit, *(float(f"{length:.5g}") for length in lengths.values())]
                )
        write_table(path, ["file", "annotator", "unit", *DISTANCES], rows)
