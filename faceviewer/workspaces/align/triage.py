"""The contact sheet of all scans as posed, with those that need a person first."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from textwrap import wrap

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QVBoxLayout, QWidget

from facecore import INITIALISERS, BadFileError
from facecore.io import write_table
from facecore.pose.comparison import MARKED_WRONG, disagree, is_right
from facecore.pose.verdict import Status
from facecore.project.analysis import Analysis
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job, Latest
from faceviewer.shell.sheet import Card, Sheet
from faceviewer.shell.widgets import choice, label, row
from faceviewer.shell.workspace import Context
from faceviewer.words import counted

EVERYTHING, CONFIDENTLY_WRONG, DISAGREEING = "All scans", "Confidently wrong", "Initialisers disagree"
NONE_OPEN = "Drop scans or a folder here."


def confidently_wrong(item: Item) -> bool:
    """Voting called it `ok`, and landmarks that it never saw say otherwise."""
    return bool(
        item.error
        and item.automatic
        and item.automatic.verdict.status is Status.OK
        and not is_right(item.error)
    )


def error_text(error: tuple[float, float] | None) -> str:
    return f"{error[0]:.0f}°, {error[1]:.1f} mm" if error else ""


class Triage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session = session = context.session
        self.items: list[Item] = []
        self._dissent: dict[Item, list[str]] = {}  # the initialisers whose pose is not voting's
        self._comparing = Latest(session.jobs)
        self.filter, self._count = choice([EVERYTHING], self._filtered), label(role="muted")
        self.filter.setMinimumContentsLength(24)
        self.sheet = Sheet(context.theme, 132, 2)
        self.sheet.picked.connect(self._picked)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(row(self.filter, self._count, margin=6, stretch=self._count))
        layout.addWidget(self.sheet, 1)
        self._soon = QTimer(self, singleShot=True, interval=300)
        self._soon.timeout.connect(self._update)
        self._known: tuple[int, int] = 0, 0
        session.item_changed.connect(
            lambda _: self.isVisible() and (self._soon.isActive() or self._soon.start())
        )
        session.library_changed.connect(self._start_over)
        session.selection_changed.connect(self._follow_selection)

    def refill(self, *, reorder: bool = True) -> None:
        """Without `reorder` the cards stay where they are, so that marking one moves none."""
        filters, chosen = self._filters(), self.filter.currentText()
        if not self.filter.view().isVisible():
            self.filter.clear()
            self.filter.addItems(list(filters))
            self.filter.setCurrentText(chosen)
        if reorder:
            self._known = self._results()
            wanted = filters.get(self.filter.currentText(), bool)
            self.items = sorted((i for i in self._session.items if i.analysed and wanted(i)), key=_urgency)
        summary = f"{counted(len(self.items), 'scan')}, the least confident first. Y marks right, X wrong."
        self._count.setText(summary if self.items else "None so far." if self._session.items else NONE_OPEN)
        self.sheet.set_cards([self._card(item) for item in self.items])
        self._follow_selection()

    def advance(self) -> None:
        self.sheet.pick((self.sheet.row or 0) + 1)

    def save_table(self, path: Path) -> None:
        header = "file status confidence reason voting_error_degrees voting_error_mm disagreeing"
        rows = (
            [
                i.name,
                i.status,
                round(i.pose.verdict.confidence, 3) if i.pose else None,
                i.reason,
                *(i.error or (None, None)),
                " ".join(self._dissent.get(i, [])),
            ]
            for i in self.items
        )
        write_table(path, header.split(), rows)

    def _filtered(self, _: int) -> None:
        if self.filter.currentText() == DISAGREEING:
            self._compare()
        self.refill()

    def _update(self) -> None:
        """Sort again only when more scans have results."""
        self.refill(reorder=self._known != self._results())

    def _results(self) -> tuple[int, int]:
        return sum(item.analysed for item in self._session.items), len(self._dissent)

    def _filters(self) -> dict[str, Callable[[Item], bool]]:
        causes = sorted({item.pose.verdict.cause for item in self._session.items if item.pose} - {""})
        return {
            EVERYTHING: bool,
            **{f"Status: {status}": partial(_has_status, status) for status in Status},
            **{cause[0].upper() + cause[1:]: partial(_has_cause, cause) for cause in causes},
            CONFIDENTLY_WRONG: confidently_wrong,
            DISAGREEING: lambda item: bool(self._dissent.get(item)),
        }

    def _card(self, item: Item) -> Card:
        cause = item.pose.verdict.cause if item.pose else item.problem
        status, detail = item.status, f"{item.pose.verdict.confidence:.2f}" if item.pose else ""
        if cause == MARKED_WRONG or (confidently_wrong(item) and not cause):
            status = "wrong"
        if self.filter.currentText() == DISAGREEING:
            line = ", ".join(self._dissent.get(item, []))
        else:
            line = error_text(item.error) if item.error and (not cause or confidently_wrong(item)) else cause
        return Card(
            item.name, item.thumbnail, status, detail, tuple(wrap(line, 19, max_lines=2, placeholder="…"))
        )

    def _compare(self) -> None:
        waiting = {
            item.entry: item for item in self._session.items if item not in self._dissent and not item.problem
        }
        if not waiting or self._comparing.running:
            return
        first, *others = (name for name in INITIALISERS.names() if name != "manual")

        def dissenters(found: Analysis) -> list[str]:
            analysis = Analysis(waiting[found.entry].corrected(), self._session.settings)
            return [name for name in others if disagree(analysis.pose_by(first), analysis.pose_by(name))]

        def take(item: Item, names: list[str] | BadFileError) -> None:
            self._dissent[item] = [] if isinstance(names, BadFileError) else names
            self._session.item_changed.emit(item)

        def work(job: Job) -> None:
            for entry, names in self._session.batch(job).run(
                "Running every initialiser", dissenters, list(waiting)
            ):
                job.post(take, waiting[entry], names)

        self._comparing.start(work, title="Running every initialiser")

    def _start_over(self) -> None:
        self._comparing.cancel()
        self._dissent = {}
        self.filter.setCurrentText(EVERYTHING)
        self.refill()

    def _picked(self) -> None:
        if self.sheet.row is not None and self.isVisible():
            self._session.select(self.items[self.sheet.row])

    def _follow_selection(self) -> None:
        if self._session.current in self.items:
            self.sheet.pick(self.items.index(self._session.current))


def _urgency(item: Item) -> tuple[bool, float]:
    pending = confidently_wrong(item) and not item.work.correction
    confidence = item.pose.verdict.confidence if item.pose else 0
    return not pending, -confidence if pending else confidence


def _has_status(status: Status, item: Item) -> bool:
    return item.status == status


def _has_cause(cause: str, item: Item) -> bool:
    return item.pose is not None and item.pose.verdict.cause == cause
