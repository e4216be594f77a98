"""Five pages on the model in use, and an inspector whose controls follow the page in front."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QTabBar

from facecore import FaceError
from facecore.training.parts import PARTS
from faceviewer.shell import dialogs
from faceviewer.shell.actions import Entries
from faceviewer.shell.item import Item
from faceviewer.shell.scan_list import POSE_FILTERS, pose_badge
from faceviewer.shell.widgets import choice, column, fields, label
from faceviewer.shell.workspace import Context, Workspace
from faceviewer.viewport.view import Viewport
from faceviewer.words import counted
from faceviewer.workspaces.model.correspondence import CorrespondencePage
from faceviewer.workspaces.model.fit import FitPage
from faceviewer.workspaces.model.menu import model_menu
from faceviewer.workspaces.model.modes import ModesPage
from faceviewer.workspaces.model.page import Page
from faceviewer.workspaces.model.quality import QualityPage
from faceviewer.workspaces.model.training import TrainingPage

SETTLE_MS = 200  # curvature is worked out only for a face that holds still


class ModelWorkspace(Workspace):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        view = Viewport(context.theme)
        self.views, self.modes, self.quality = [view], ModesPage(context, view), QualityPage(context, view)
        self.correspondence, self.fit = CorrespondencePage(context, view), FitPage(context, view)
        self.training = TrainingPage(context, view)
        self.pages: list[Page[Any]] = [self.modes, self.quality, self.correspondence, self.fit, self.training]
        self.tabs = QTabBar(documentMode=True, expanding=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._centres, self._controls = QStackedWidget(), QStackedWidget()
        self._centres.addWidget(view)
        settled = QTimer(self, interval=SETTLE_MS, singleShot=True)
        settled.timeout.connect(lambda: self.supply_curvature(view))
        for page in self.pages:
            self.tabs.addTab(page.title)
            self._centres.addWidget(page.centre or view)
            self._controls.addWidget(page.controls)
            page.drawn.connect(settled.start)
        players = [page.player for page in self.pages if page.player]
        self.centre = column(self.tabs, self._centres, *players, margin=0, spacing=0, stretch=self._centres)
        for player in players:
            player.hide()

        self.name, self.summary = label(role="heading"), label(role="muted")
        self.part = choice([part.title for part in PARTS], lambda _: self.refresh())
        self._part_field = fields({"Part": self.part})
        self.inspector = scroller = QScrollArea(widgetResizable=True)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(
            column(self.name, self.summary, self._part_field, self._controls, stretch=self._controls)
        )

        view.decorators.insert(0, lambda painter: self.page.paint(painter))
        self.tabs.currentChanged.connect(self._refresh_if_active)
        self.session.library_changed.connect(self._refresh_if_active)
        self.session.model_changed.connect(self._model_changed)
        self.session.analysed.connect(self._refresh_if_active)  # only now are the training scans known

    @property
    def page(self) -> Page[Any]:
        return self.pages[self.tabs.currentIndex()]

    @property
    def table_name(self) -> str:  # type: ignore[override]
        return self.page.table_name

    @property
    def _trained_on(self) -> dict[str, str]:
        with suppress(FaceError):  # the Quality page names the damage, and the others do without
            return self.session.settings.model.trained_on
        return {}

    def actions(self) -> Entries:
        return model_menu(self)

    def show_page(self, page: Page[Any]) -> None:
        self.tabs.setCurrentIndex(self.pages.index(page))

    def set_active(self, active: bool) -> None:
        super().set_active(active)
        if not active:
            self.page.leave()

    def present_scans(self) -> None:
        trained_on = set(self._trained_on.values())

        def badge(item: Item) -> tuple[str, str]:
            return (item.status, "trained on") if item.content in trained_on else pose_badge(item)

        filters = {"Trained on": lambda item: item.content in trained_on} if trained_on else {}
        self.context.scans.present({**POSE_FILTERS, **filters}, badge)

    def refresh(self) -> None:
        front, scans = self.page, len(self._trained_on)
        for page in self.pages:
            if page is not front and page.in_front:
                page.leave()
            if page.player:
                page.player.setVisible(page is front)
        self.name.setText(self.session.model_name if self.session.options.model else "The built-in face")
        untrained = "" if self.session.options.model else "Trained on nobody's scans."
        self.summary.setText(f"Trained on {counted(scans, 'scan')}." if scans else untrained)
        self._part_field.setVisible(front is not self.training)
        self._centres.setCurrentWidget(front.centre or self.views[0])
        self._controls.setCurrentWidget(front.controls)
        front.enter(PARTS[self.part.currentIndex()])

    def save_table(self, path: Path) -> None:
        self.page.save_table(path)

    def ask_to_write(self, name: str, write: Callable[[Path], object]) -> None:
        if path := dialogs.choose_target(self.context.window, "Save", name):
            write(path)

    def _model_changed(self) -> None:
        if self.active:
            self.present_scans()
            self.refresh()
