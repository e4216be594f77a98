"""The selected scan with its status and unit, and a tally of the whole library."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QScrollArea

from facecore.pose.verdict import Pose, Status, Verdict
from facecore.project.poses import write_poses
from facecore.project.store import Record
from facecore.units import UNITS
from faceviewer.shell.actions import Action, Entries
from faceviewer.shell.loader import Follower, Loaded
from faceviewer.shell.portrait import Portrait
from faceviewer.shell.scan_list import LABEL_FILTERS, label_badge
from faceviewer.shell.widgets import button, choice, column, form, label, show_rows
from faceviewer.shell.workspace import NO_SCANS, Context, Workspace
from faceviewer.viewport.view import Viewport
from faceviewer.words import counted, sentence
from faceviewer.workspaces.library.label_panel import LabelPanel
from faceviewer.workspaces.library.labeller import Labeller, is_label_table

UNIT_TITLES = ["From the face's size", "Millimetres", "Centimetres", "Metres", "Inches", "Unknown size"]
UNIT_CHOICES = None, *UNITS


class LibraryWorkspace(Workspace):
    table_name = "poses.csv"
    needs_scans = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.centre = self.view = Viewport(context.theme)
        self.views = [self.view]
        self._follower = Follower(self.session, context.loader, self._show)
        self.portrait = Portrait(self.session, self.view)
        self.name, self.reason, self.tally = label(role="heading"), label(role="muted"), label()
        self.facts = {title: label() for title in ("Pose", "Unit", "Face size", "Surface")}
        self.unit = choice(UNIT_TITLES, lambda index: self.set_unit(UNIT_CHOICES[index]))
        self._attention = button(
            "Show those that need attention", lambda: context.scans.choose("Need attention")
        )
        self.labeller = Labeller(context)
        self.labels = LabelPanel(context, self.labeller)
        self._form = form(self.facts | {"Read as": self.unit} | self.labels.fields)
        self._back = button("Back to the scans", self.session.back_to_scans)
        self._mend = button("", self.mend)
        self._details = column(self.name, self.reason, self._mend, self._form, self.labels.others, margin=0)
        self._details.setContentsMargins(0, 0, 0, 16)
        self._open = button("Open a folder…", context.open_folder, "primary")
        parts = column(
            self._details,
            label("Library", "heading"),
            self.tally,
            self._attention,
            self._open,
            self._back,
            self.labels.summary,
            None,
        )
        self.inspector = scrolling = QScrollArea(widgetResizable=True)  # all its offers may show at once
        scrolling.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scrolling.setMinimumWidth(260)
        scrolling.setWidget(parts)
        self._soon = QTimer(self, singleShot=True, interval=100)
        self._soon.timeout.connect(self._describe)
        for signal in self.session.item_changed, self.session.work_changed, self.session.library_changed:
            signal.connect(lambda *_: self._soon.isActive() or self._soon.start())

    @property
    def has_table(self) -> bool:
        """Photographs have neither poses nor units."""
        return super().has_table and self.session.kind == "scans"

    def actions(self) -> Entries:
        def unfinished() -> bool:
            return not self.session.busy and not all(item.analysed for item in self.session.items)

        return [
            *(
                Action(f"Unit: {title}", partial(self.set_unit, unit), enabled=lambda: self.has_table)
                for title, unit in zip(UNIT_TITLES, UNIT_CHOICES)
            ),
            None,
            *self.labeller.actions(),
            None,
            Action("See Why, and Mend It", self.mend, ["M"], enabled=self._can_mend),
            Action("Resume Analysis", self.session.analyse, enabled=unfinished),
            Action(
                "Look for Changes on Disk",
                lambda: self.session.open(self.session.sources, kind=self.session.kind),
                ["F5"],
            ),
            Action(
                "Back to the Scans", self.session.back_to_scans, enabled=lambda: self.session.kind != "scans"
            ),
        ]

    def present_scans(self) -> None:
        self.context.scans.present(LABEL_FILTERS, label_badge)

    def take_drop(self, paths: Sequence[Path]) -> bool:
        if taken := bool(self.session.items) and len(paths) == 1 and is_label_table(paths[0]):
            self.labeller.from_table(paths[0])
        return taken

    def refresh(self) -> None:
        self._follower.follow(self.session.current, NO_SCANS)
        self.portrait.show(self.session.current)
        self._describe()

    def mend(self) -> None:
        if self.session.current:
            self.context.show_pose(self.session.current)

    def set_unit(self, unit: str | None) -> None:
        """For all the selected scans."""
        session = self.session
        items = [item for item in self.labeller.chosen() if not item.problem]

        def store(records: list[Record]) -> None:
            session.edit(lambda project: project.set_unit(session.annotator, records, unit), items)

        session.jobs.start_writing(
            lambda _: [session.project.record(i.entry) for i in items], store, "Setting the unit"
        )

    def save_table(self, path: Path) -> None:
        rows = (
            (item.name, item.pose or Pose(Verdict(Status.FAILED, 0.0, item.problem)))
            for item in self.session.items
            if item.analysed
        )
        write_poses(path, rows)

    def _can_mend(self) -> bool:
        item = self.session.current
        return item is not None and item.needs_attention and item.status != "unreadable"

    def _show(self, loaded: Loaded | None, message: str) -> None:
        self.view.show_scan(loaded.display if loaded else None, message=message)
        self.supply_curvature(self.view)
        self._describe()

    def _describe(self) -> None:
        item, items, loaded = self.session.current, self.session.items, self._follower.loaded
        statuses = Counter(each.status for each in items)
        lines = [f"{count:,} {status}" for status, count in sorted(statuses.items(), key=lambda s: -s[1])]
        self.tally.setText(
            f"{counted(len(items), self.session.noun)}: {', '.join(lines)}" if items else "No scans are open."
        )
        self._attention.setVisible(any(each.needs_attention for each in items))
        self._open.setVisible(not items)
        self._back.setVisible(self.session.kind != "scans")
        show_rows(self._form, [*self.facts.values(), self.unit], self.session.kind == "scans")
        self._details.setVisible(item is not None)
        if item is None:
            return
        pose, scan = item.pose or (loaded and loaded.analysis.pose), loaded and loaded.analysis.scan
        self.name.setText(item.name)
        self.reason.setText(sentence(item.reason))
        self.reason.setVisible(bool(item.reason))
        self._mend.setText("Click its points in Reconstruct" if item.is_photograph else "See why in Align")
        self._mend.setVisible(self._can_mend())
        self.unit.setCurrentIndex(UNIT_CHOICES.index(item.work.unit))
        self.unit.setEnabled(not item.problem)
        texts = _pose_facts(pose) if pose else {"Pose": item.status}
        if scan:
            pieces = (
                counted(len(scan.vertices), "point")
                if scan.is_cloud
                else counted(len(scan.triangles), "triangle")
            )
            texts["Surface"] = pieces + (", textured" if scan.texture else "")
        for title, field in self.facts.items():
            field.setText(texts.get(title, "—"))


def _pose_facts(pose: Pose) -> dict[str, str]:
    facts = {"Pose": f"{pose.verdict.status}, confidence {pose.verdict.confidence:.2f}"}
    if pose.size_known:
        facts["Unit"] = pose.unit or ""
    if pose.matrix is not None and pose.size_known:
        facts["Face size"] = f"{pose.size:.0%} of an average adult's"
    elif pose.matrix is not None:
        facts |= {
            "Unit": f"arbitrary, about {pose.mm_per_unit:.3g} mm",
            "Face size": "unknown, and not compared",
        }
    return facts
