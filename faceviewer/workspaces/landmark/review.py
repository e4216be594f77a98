"""A second annotator: giving them a share of the scans, and seeing how far the two disagree."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QLineF, QModelIndex, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QSpinBox, QVBoxLayout, QWidget

from facecore.annotation.agreement import Agreement, Disagreement, agreement
from facecore.arrays import Array
from facecore.io import write_table
from facecore.io.tables import Cell
from facecore.project.project import random_share
from facecore.project.store import Record
from faceviewer.shell import badges, dialogs
from faceviewer.shell.item import Item
from faceviewer.shell.theme import Theme
from faceviewer.shell.widgets import Table, button, column, form, label, row
from faceviewer.shell.workspace import Context
from faceviewer.viewport.images import save_picture
from faceviewer.words import counted

WORST_CASES = 50
SUMMARY = "Landmark", "Pairs", "Mean, mm", "Median, mm", "Worst, mm"


def ask_for_assignment(context: Context) -> None:
    name, share = QLineEdit(), QSpinBox(minimum=1, maximum=100, value=20, suffix=" %")
    text = (
        "A random share of the open scans is set aside for them. Under this name, here or in"
        " a copy of the project, those scans show no proposals and nobody else's points."
    )
    content = column(label(text), form({"Annotator": name, "Share": share}), margin=0)
    if (
        dialogs.confirm(context.window, "Assign a second annotator", content, "Assign")
        and name.text().strip()
    ):
        assign(context, name.text().strip(), share.value() / 100)


def assign(context: Context, annotator: str, share: float) -> None:
    session = context.session
    entries = random_share([item.entry for item in session.items if not item.problem], share)

    def store(records: list[Record]) -> None:
        if session.edit(lambda project: project.assign(session.annotator, annotator, records)):
            session.message.emit(f"Assigned {counted(len(records), 'scan')} to {annotator}")

    session.jobs.start_writing(lambda _: list(map(session.project.record, entries)), store, "Assigning scans")


class AgreementReport(QWidget):
    def __init__(self, context: Context, jump: Callable[[Item, str], None]) -> None:
        super().__init__()
        self._context, self._jump, session = context, jump, context.session
        self._items = {item.name: item for item in session.items}
        shared = [item for item in session.items if len(item.work.points) > 1]
        self.agreement: Agreement = agreement((item.name, item.pose, item.work.points) for item in shared)
        self._names = [name for name in session.scheme.names if len(self.agreement.distances(name))]
        self._cases: list[Disagreement] = []
        self.summary, self.worst = Table(SUMMARY), Table(["Worst cases: click to open", "Landmark", "mm"])
        self.spread = _Spread(context.theme)
        self.summary.set_rows([[f"{c:.2f}" if isinstance(c, float) else c for c in r] for r in self._rows()])
        self.summary.selectionModel().currentRowChanged.connect(self._show_landmark)
        self.worst.clicked.connect(self._open_case)
        found = self.agreement
        notes = [
            f"{counted(len(found.cases), 'pair')} of independent points (both clicked, the later blind)."
        ]
        notes += [f"Left out: {found.dependent:,} that were accepted, imported or not blind."] * bool(
            found.dependent
        )
        notes += [f"Left out: {found.unsized:,} on scans of unknown size."] * bool(found.unsized)
        notes += ["Landmark ▸ Assign a Second Annotator starts a blind repeat."] * (not found.cases)
        layout = QVBoxLayout(self)
        layout.addWidget(label(" ".join(notes)))
        layout.addWidget(
            row(
                self.summary,
                column(self.spread, self.worst, margin=0, stretch=self.worst),
                stretch=self.summary,
            ),
            1,
        )
        layout.addWidget(
            row(None, button("Save as PNG…", self._save_picture), button("Save as CSV…", self._save_table))
        )
        self.summary.selectRow(0)

    def present(self) -> None:
        dialogs.present(self._context.window, "Agreement between annotators", self, QSize(940, 600))

    def save_table(self, path: Path) -> None:
        write_table(path, ["landmark", "pairs", "mean_mm", "median_mm", "worst_mm"], self._rows())

    def _rows(self) -> list[list[Cell]]:
        groups = {"All": np.array([case.mm for case in self.agreement.cases])} if self._names else {}
        groups |= {name: self.agreement.distances(name) for name in self._names}
        return [
            [name, len(mm), *(round(float(f(mm)), 3) for f in (np.mean, np.median, np.max))]
            for name, mm in groups.items()
        ]

    def _show_landmark(self, index: QModelIndex) -> None:
        name = [None, *self._names][index.row()]
        cases = [case for case in self.agreement.cases if name in (None, case.landmark)]
        self._cases = cases[:WORST_CASES]
        self.worst.set_rows([(case.scan, case.landmark, f"{case.mm:.1f}") for case in self._cases])
        self.spread.show_offsets(np.array([case.offset for case in cases]))

    def _open_case(self, index: QModelIndex) -> None:
        case = self._cases[index.row()]
        self._jump(self._items[case.scan], case.landmark)

    def _save_table(self) -> None:
        if path := dialogs.choose_target(self, "Save", "agreement.csv"):
            self.save_table(path)

    def _save_picture(self) -> None:
        if path := dialogs.choose_target(self, "Save", "agreement.png"):
            save_picture(self, path)


class _Spread(QWidget):
    """The offsets from one annotator's point to the other's, seen from the front and from the side."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._offsets: Array = np.zeros((0, 3))
        self.setFixedSize(440, 230)

    def show_offsets(self, offsets: Array) -> None:
        self._offsets = offsets.reshape(-1, 3)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, limit = (
            self._theme.colours,
            2 * np.ceil(np.linalg.norm(self._offsets, axis=1).max(initial=1) / 2),
        )
        with QPainter(self) as painter:
            badges.paint_ground(painter, self.rect(), colours.stage)
            for x, axis, title in (110, 0, "From the front"), (330, 2, "From the side"):
                centre = QPointF(x, 125)
                painter.setBrush(Qt.BrushStyle.NoBrush)
                for share in 0.5, 1:
                    painter.setPen(QColor(colours.line))
                    painter.drawEllipse(centre, 95 * share, 95 * share)
                    painter.setPen(QColor(colours.muted))
                    painter.drawText(centre + QPointF(4, 95 * share - 4), f"{limit * share:g} mm")
                painter.drawText(QPointF(x - 98, 20), title)
                painter.drawLines([QLineF(x - 4, 125, x + 4, 125), QLineF(x, 121, x, 129)])
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.accent))
                for across, up in self._offsets[:, [axis, 1]] * 95 / limit:
                    painter.drawEllipse(centre + QPointF(across, -up), 2.2, 2.2)
