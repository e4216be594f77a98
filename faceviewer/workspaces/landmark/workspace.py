"""Annotating: the view with its tool and its bar, and the parts around them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QStackedWidget

from facecore.annotation.schemes import load_scheme
from facecore.landmarks import position_of
from facecore.project.store import Edit
from facecore.project.work import POINT
from faceviewer.shell import dialogs
from faceviewer.shell.actions import Entries
from faceviewer.shell.item import Item
from faceviewer.shell.loader import Follower, Loaded
from faceviewer.shell.widgets import button, choice, column, row
from faceviewer.shell.workspace import NO_SCANS, Context, Workspace
from faceviewer.viewport.display import Shading
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.landmark.annotation import Annotation
from faceviewer.workspaces.landmark.annotators import SignIn
from faceviewer.workspaces.landmark.exporter import Exporter
from faceviewer.workspaces.landmark.importer import Importer
from faceviewer.workspaces.landmark.menu import landmark_menu
from faceviewer.workspaces.landmark.panel import Panel
from faceviewer.workspaces.landmark.progress import Queue
from faceviewer.workspaces.landmark.review import AgreementReport
from faceviewer.workspaces.landmark.route import Route
from faceviewer.workspaces.landmark.tool import PointTool

NO_SURFACE = "Nothing was scanned there. M marks the point as missing, and A accepts its proposal."
NO_POSE = "No face was found. Three points turn it upright."


class LandmarkWorkspace(Workspace):
    table_name = "distances.csv"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        session = self.session
        self.view, self.annotation, self.queue = Viewport(context.theme), Annotation(session), Queue(session)
        self.views, self.tool = [self.view], PointTool(self.view, self.annotation)
        self.inspector = self.panel = Panel(session, self.annotation, self.view)
        self.route, self._sign_in = Route(context, self.annotation, self.queue), SignIn(context)
        self.name_field, self.importer = self._sign_in.field, Importer(context)
        self.exporter = Exporter(context, lambda: self.annotation.wants_blind)
        self._follower = Follower(session, context.loader, self._show)
        self._build_centre()

        self._close_up, self._recheck = (QTimer(self, singleShot=True, interval=ms) for ms in (15, 600))
        self._close_up.timeout.connect(self._aim_close_ups)
        self._recheck.timeout.connect(self._check_all)
        for signal in (
            self.tool.focus_changed,
            self.annotation.changed,
            self.view.camera_changed,
            context.theme.changed,
        ):
            signal.connect(lambda *_: self._close_up.isActive() or self._close_up.start())
        self.annotation.current_changed.connect(self._point_chosen)
        self.tool.missed.connect(lambda: session.message.emit(NO_SURFACE))
        session.analysed.connect(self._recheck.start)
        session.replayed.connect(self._go_to_edit)
        session.project_changed.connect(self._adopt_project)
        session.library_changed.connect(lambda: self.route.show_assigned() if self.active else None)

    def _build_centre(self) -> None:
        self.mode = choice(["Scan by scan", "Point by point"], lambda index: self.set_across(bool(index)))
        self.mode.setMinimumContentsLength(12)
        self.mode.setMinimumWidth(60)  # this bar is what sets the window's least width
        self.blind, self.turning = QCheckBox("Blind"), QCheckBox("Turn")
        self.blind.setToolTip("Hide proposals and other people's points")
        self.turning.setToolTip("Turn to the best view of each point")
        for name, box in ("blind", self.blind), ("turning", self.turning):
            box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            box.setChecked(self.context.preferences.value(name) in (True, "true"))
            box.toggled.connect(partial(self._switched, name))
        self.annotation.wants_blind = self.blind.isChecked()
        self._accept = button("Accept  ⏎", self.annotation.accept_all, "primary")
        self._working = column(
            row(self.mode, self.blind, self.turning, None, self._accept, margin=6),
            self.view,
            margin=0,
            spacing=0,
            stretch=self.view,
        )
        self.centre = self._pages = QStackedWidget()
        self._pages.addWidget(self._working)
        self._pages.addWidget(self._sign_in.widget)

    def actions(self) -> Entries:
        return landmark_menu(self)

    def set_active(self, active: bool) -> None:
        super().set_active(active)
        if active:
            self._adopt_project()
        else:
            self._follower.follow(None)

    def present_scans(self) -> None:
        self.context.scans.present(self.queue.filters, self.queue.badge)

    def refresh(self) -> None:
        known, asked = bool(self.session.annotator), self._pages.currentWidget() is self._sign_in.widget
        self._pages.setCurrentWidget(self._working if known else self._sign_in.widget)
        self.panel.setEnabled(known)
        if not known:
            self._sign_in.ask()
        elif asked:
            self.view.setFocus()
        self._follower.follow(self.session.current if known else None, NO_SCANS)

    def set_shading(self, shading: Shading) -> None:
        super().set_shading(shading)
        self._close_up.start()

    def set_scheme(self, spec: str | Path) -> None:
        """Points outside the new scheme stay in the project."""
        self.session.set_scheme(load_scheme(spec))

    def take_landmarks(self, files: Sequence[Path]) -> None:
        self.importer.start(files)

    def save_table(self, path: Path) -> None:
        self.exporter.export_distances(path)

    def agreement_report(self) -> AgreementReport:
        return AgreementReport(self.context, self._open_case)

    def choose_scheme(self) -> None:
        for path in dialogs.choose_files(self.context.window, "Load a scheme", [".csv", ".txt"])[:1]:
            self.set_scheme(path)

    def set_across(self, across: bool) -> None:
        self.annotation.across_scans = across
        self.mode.setCurrentIndex(across)
        self.annotation.select(self.annotation.current or self.annotation.names[0])

    def turn_to_point(self) -> None:
        name, display = self.annotation.current, self.view.display
        if name and display and display.posed and (best := self.panel.guide.best_view(name)):
            place = self.tool.place_of(name)
            camera = replace(self.view.camera, focus=position_of(best[0] if place is None else place))
            self.view.set_camera(camera.facing(best[1]))

    def close(self) -> None:
        self.route.note_place()
        self.panel.magnifier.canvas.close()
        super().close()

    def _show(self, loaded: Loaded | None, message: str) -> None:
        self.tool.forget_pointer()
        self.view.show_scan(loaded.display if loaded else None, message=message)
        self.annotation.show(loaded, self.route.arrive(loaded) if loaded else None)
        self.supply_curvature(self.view)
        if loaded:
            self.context.loader.prefetch(self.route.upcoming()[:2])

    def _point_chosen(self) -> None:
        annotation, loaded = self.annotation, self.annotation.loaded
        self.blind.setText("Blind (assigned)" if annotation.blind and not annotation.wants_blind else "Blind")
        self._accept.setEnabled(loaded is not None)
        self._accept.setText("Next scan  ⏎" if annotation.blind else "Accept  ⏎")
        self.view.caption = ""
        if loaded:
            name = f"{loaded.item.name} · {self.session.annotator}{', blind' * annotation.unswayed}"
            doubt = f" · pose in doubt: {loaded.item.reason}" * loaded.item.needs_attention
            self.view.caption = name + doubt if loaded.display.posed else NO_POSE
        if self.turning.isChecked() and not self.tool.dragging:
            self.turn_to_point()

    def _open_case(self, item: Item, name: str) -> None:
        if not self.active:  # the report stays open beside any workspace
            self.context.switch_to(self.title)
        self.route.go_to(item, name)

    def _go_to_edit(self, edit: Edit) -> None:
        names = [key.name for key in edit.keys if key.kind == POINT and key.name in self.annotation.names]
        if self.active and len(names) == 1 and self.session.current:
            self.route.go_to(self.session.current, names[0])

    def _aim_close_ups(self) -> None:
        if self.active:
            for close_up in self.panel.magnifier, self.panel.profile:
                close_up.show_place(self.tool.focus)

    def _check_all(self) -> None:
        if self.active and not self.session.busy:
            self.queue.check_all()

    def _adopt_project(self) -> None:
        if self.active:
            self.panel.guide.prepare()
            self.route.show_assigned()
            self._recheck.start()

    def _switched(self, name: str, on: bool) -> None:
        self.context.preferences.setValue(name, on)
        self.annotation.wants_blind = self.blind.isChecked()
        self.annotation.select(self.annotation.current)
