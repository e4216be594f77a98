"""How far annotators disagree."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from facecore.annotation.agreement import Disagreement, agreement
from facecore.arrays import Array
from facecore.retrieval.tables import Table, Value
from faceviewer.shell import badges, dialogs
from faceviewer.shell.grid import Grid
from faceviewer.shell.item import Item
from faceviewer.shell.theme import Theme
from faceviewer.shell.widgets import button, column, label, row
from faceviewer.shell.workspace import Context
from faceviewer.viewport.images import save_picture
from faceviewer.words import counted

WORST_CASES, ALL = 50, "All"
SUMMARY = {
    "landmark": "Landmark",
    "pairs": "Pairs",
    "mean_mm": "Mean, mm",
    "median_mm": "Median, mm",
    "worst_mm": "Worst, mm",
}
WORST = {"scan": "Scan", "landmark": "Landmark", "authors": "Between", "mm": "mm"}


class AgreementReport(QWidget):
    def __init__(self, context: Context, jump: Callable[[Item, str], None]) -> None:
        super().__init__()
        self._context, self._jump = context, jump
        self._items = {item.name: item for item in context.session.items if len(item.work.points) > 1}
        self.note, self.spread = label(), _Spread(context.theme)
        self.summary, self.worst = Grid(context.theme), Grid(context.theme)
        self.everything = QCheckBox("Also count pairs that are not independent")
        self.everything.toggled.connect(self._count)
        self.summary.selectionModel().currentRowChanged.connect(self._show_landmark)
        self.worst.clicked.connect(self._open_case)
        hint = label("The worst cases. A click opens one.", "muted")
        details = column(self.spread, hint, self.worst, margin=0, stretch=self.worst)
        saving = button("Save as PNG…", self._save_picture), button("Save as CSV…", self._save_table)
        layout = QVBoxLayout(self)
        layout.addWidget(self.note)
        layout.addWidget(row(self.summary, details, spacing=16, stretch=self.summary), 1)
        layout.addWidget(row(self.everything, None, *saving))
        self._count()

    def present(self) -> None:
        dialogs.present(self._context.window, "Agreement between annotators", self, QSize(940, 600))

    def save_table(self, path: Path) -> None:
        Table(SUMMARY, self.summary.cells.rows).write(path)

    def _count(self) -> None:
        everything = self.everything.isChecked()
        scans = ((name, item.pose, item.work.points) for name, item in self._items.items())
        self.agreement = found = agreement(scans, everything=everything)
        kind = (
            "points. Accepted proposals and points seen beforehand may flatter the agreement."
            if everything
            else "independent points: both clicked, the later blind."
        )
        notes = {
            f"{counted(len(found.cases), 'pair')} of {kind}": True,
            f"Left out: {found.dependent:,} that were accepted, imported or not blind.": found.dependent,
            "The box below counts those too.": found.dependent and not found.cases,
            f"Left out: {found.unsized:,} on scans of unknown size.": found.unsized,
            "Landmark ▸ Assign a Second Annotator starts a blind repeat.": not self._items,
        }
        self.note.setText(" ".join(text for text, applies in notes.items() if applies))
        rows: list[dict[str, Value]] = []
        for name in ALL, *self._context.session.scheme.names:
            if mm := [case.mm for case in self._cases(name)]:
                figures = (round(float(figure(mm)), 3) for figure in (np.mean, np.median, np.max))
                cells: list[Value] = [name, len(mm), *figures, "all" if everything else "independent"]
                rows.append(dict(zip([*SUMMARY, "counted"], cells)))
        self.summary.set_table(Table(SUMMARY, rows))
        self.summary.pick("landmark", ALL)
        self._show_landmark()

    def _cases(self, name: Value) -> list[Disagreement]:
        return [case for case in self.agreement.cases if name in (ALL, case.landmark)]

    def _show_landmark(self) -> None:
        cases = self._cases(self.summary.row["landmark"] if self.summary.row else ALL)
        rows = [(c.scan, c.landmark, ", ".join(c.authors), c.mm) for c in cases[:WORST_CASES]]
        self.worst.set_table(Table(WORST, [dict(zip(WORST, cells)) for cells in rows]))
        self.spread.show_offsets(np.array([case.offset for case in cases]))

    def _open_case(self) -> None:
        if case := self.worst.row:
            self._jump(self._items[str(case["scan"])], str(case["landmark"]))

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
                    painter.setPen(QPen(QColor(colours.muted), 1, Qt.PenStyle.DotLine))
                    painter.drawEllipse(centre, 95 * share, 95 * share)
                    painter.setPen(QColor(colours.muted))
                    painter.drawText(centre + QPointF(-16, 95 * share - 7), f"{limit * share:g} mm")
                painter.drawText(QPointF(x - 98, 20), title)
                painter.drawLines([QLineF(x - 4, 125, x + 4, 125), QLineF(x, 121, x, 129)])
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.accent))
                for across, up in self._offsets[:, [axis, 1]] * 95 / limit:
                    painter.drawEllipse(centre + QPointF(across, -up), 2.2, 2.2)
