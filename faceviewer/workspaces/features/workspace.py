"""Five pages on what the two methods see, and an inspector with their layers and their live settings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QScrollArea, QSplitter, QStackedWidget, QTabBar, QWidget

from facecore.methods import radial, salient
from facecore.methods.files import SUFFIX
from facecore.methods.radial.method import Radial
from facecore.project.features import RADIAL_RUN, SALIENT_RUN
from faceviewer.shell import dialogs
from faceviewer.shell.actions import Entries
from faceviewer.shell.item import Item
from faceviewer.shell.widgets import button, choice, column, form, label, row
from faceviewer.shell.workspace import NO_SCANS, Context, Workspace
from faceviewer.viewport.camera import Camera
from faceviewer.viewport.pair import PairView
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.features import files
from faceviewer.workspaces.features.curves import CurvesPage
from faceviewer.workspaces.features.matches import MatchesPage
from faceviewer.workspaces.features.menu import features_menu
from faceviewer.workspaces.features.morph import MorphPage
from faceviewer.workspaces.features.one_face import FacePage
from faceviewer.workspaces.features.page import Bench, Page, Picker
from faceviewer.workspaces.features.pairs import PairsPage
from faceviewer.workspaces.features.points import PointsPage
from faceviewer.workspaces.features.study import Study
from faceviewer.workspaces.features.surface import Surfaces
from faceviewer.workspaces.features.tuning import RADIAL_KNOBS, RADIAL_SWITCHES, SALIENT_KNOBS, Tuning

ANY_PARTNER = "The same person, or the next scan"
NO_PARTNER = "Open a second scan to compare this one with."


class FeaturesWorkspace(Workspace):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._soon = QTimer(self, interval=0, singleShot=True)
        self._soon.timeout.connect(self._draw)
        self.bench = bench = Bench(
            context,
            Viewport(context.theme),
            PairView(context.theme),
            Study(context, self.redraw),
            Study(context, self.redraw),
            Tuning[salient.SalientMatching](
                salient.RUNS, SALIENT_RUN, SALIENT_KNOBS, {}, context.preferences, self.redraw
            ),
            Tuning[Radial](
                radial.RUNS, RADIAL_RUN, RADIAL_KNOBS, RADIAL_SWITCHES, context.preferences, self.redraw
            ),
            self.redraw,
        )
        self.views, self.surfaces = [bench.view, *bench.pair.views], Surfaces(bench)
        self.points, self.curves = PointsPage(bench, self.surfaces), CurvesPage(bench, self.surfaces)
        self.points.offer(self.curves)
        self.curves.offer(self.points)
        self.matches, self.pairs, self.morph = MatchesPage(bench), PairsPage(bench), MorphPage(bench)
        self.pages: list[Page] = [self.points, self.curves, self.matches, self.pairs, self.morph]
        self._partners: list[Item] = []
        self._framed: dict[Viewport, Camera] = {}
        self._build_centre()
        self._build_inspector()
        self._turn_page()
        for view in self.views:
            view.tool = Picker(view, lambda: self.page)
            view.decorators.insert(-1, partial(self._paint, view))
        self.tabs.currentChanged.connect(self._turn_page)
        for signal in self.session.library_changed, self.session.labels_changed, self.session.work_changed:
            signal.connect(self._refresh_if_active)
        context.theme.changed.connect(self.redraw)

    @property
    def page(self) -> Page:
        return self.pages[self.tabs.currentIndex()]

    @property
    def table_name(self) -> str:  # type: ignore[override]
        return self.page.table_name

    def actions(self) -> Entries:
        return features_menu(self)

    def show_page(self, page: Page) -> None:
        self.tabs.setCurrentIndex(self.pages.index(page))

    def set_active(self, active: bool) -> None:
        super().set_active(active)
        if not active:
            self.morph.player.pause()
            self.bench.first.follow(None)
            self.bench.second.follow(None)

    def refresh(self) -> None:
        self.bench.first.follow(self.session.current, NO_SCANS)
        partner = None if isinstance(self.page, FacePage) else self._partner()
        self.bench.second.follow(partner, NO_PARTNER if self.session.current else "")

    def redraw(self) -> None:
        self._soon.start()

    def save_table(self, path: Path) -> None:
        self.page.save_table(path)

    def take_drop(self, paths: Sequence[Path]) -> bool:
        if not all(path.suffix.lower() == SUFFIX for path in paths):
            return False
        for path in paths:
            tuning = files.open_setting(self.bench, path)
            if tuning and tuning is not self.page.tuning:
                self.show_page(next(page for page in self.pages if page.tuning is tuning))
        return True

    def choose_setting(self) -> None:
        if paths := dialogs.choose_files(self.context.window, "Open a setting", [SUFFIX]):
            self.take_drop(paths)

    def save_setting(self) -> None:
        files.save_setting(self.bench, self.page.tuning)

    def try_setting(self) -> None:
        files.try_in_retrieve(self.bench, self.page.tuning)

    def reset(self) -> None:
        self.page.tuning.use(self.page.tuning.run)

    def export(self, *, everything: bool = False) -> None:
        files.export_features(self.bench, self.session.items if everything else self.context.scans.selected())

    def swap(self) -> None:
        if (current := self.session.current) and (partner := self._partner()):
            self.partner.setCurrentIndex(self._partners.index(current) + 1)
            self.session.select(partner)

    def _partner(self) -> Item | None:
        items, current = self.session.items, self.session.current
        chosen = [None, *self._partners][self.partner.currentIndex()]
        if items != self._partners:
            self._partners = list(items)
            self.partner.clear()
            self.partner.addItems([ANY_PARTNER, *(item.name for item in items)])
            self.partner.setCurrentIndex(items.index(chosen) + 1 if chosen in items else 0)
        if current is None or current not in items:
            return None
        if chosen in items:
            return chosen
        place = items.index(current)
        others = items[place + 1 :] + items[:place]
        return next(iter([i for i in others if current.person and i.person == current.person] + others), None)

    def _draw(self) -> None:
        if self.active:
            self.page.update()
            self._frame(self.page.views[0])
            for view in self.page.views:
                self.supply_curvature(view)

    def _frame(self, view: Viewport) -> None:
        if view.display and view.display.posed and self._framed.get(view, view.camera) == view.camera:
            self._framed[view] = view.display.home.zoomed(self.page.zoom)
            view.set_camera(self._framed[view])

    def _paint(self, view: Viewport, painter: QPainter) -> None:
        if view.display and view in self.page.views:
            self.page.paint(painter, view)

    def _turn_page(self) -> None:
        front, bench = self.page, self.bench
        self._framed.pop(front.views[0], None)  # a close-up on one page may show nothing of the next
        self.views = sorted(self.views, key=lambda view: view is not front.views[0])  # keys move the first
        self._stages.setCurrentWidget(bench.view if bench.view in front.views else bench.pair)
        self._panels.setCurrentWidget(front.panel)
        for view in front.views:
            view.overlay.update()
        self.morph.player.pause()
        self.morph.player.setVisible(front is self.morph)
        self.surfaces.widget.setVisible(isinstance(front, FacePage))
        self._partner_field.setVisible(not isinstance(front, FacePage))
        self._heading.setText("Layers" if isinstance(front, FacePage) else "Two faces")
        for page, switches in zip(self.pages, self._switches):
            switches.setVisible(page is front and bool(page.switches))
        for tuning in bench.salient, bench.radial:
            tuning.widget.setVisible(tuning is front.tuning)
        if self.active:
            self.refresh()
            self._draw()

    def _build_centre(self) -> None:
        self.tabs = QTabBar(documentMode=True, expanding=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._stages, self._panels = QStackedWidget(), QStackedWidget()
        self._stages.addWidget(self.bench.view)
        self._stages.addWidget(self.bench.pair)
        for page in self.pages:
            self.tabs.addTab(page.title)
            self._panels.addWidget(page.panel)
        self._panels.setMinimumHeight(90)
        parts = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        parts.addWidget(column(self._stages, self.morph.player, margin=0, spacing=0, stretch=self._stages))
        parts.addWidget(self._panels)
        parts.setSizes([650, 330])
        self.centre = column(self.tabs, parts, margin=0, spacing=0, stretch=parts)

    def _build_inspector(self) -> None:
        self.partner = choice([ANY_PARTNER], lambda _: self.refresh())
        self._heading, self._partner_field = label(role="heading"), form({"With": self.partner})
        self._switches = [_two_columns(list(page.switches.values())) for page in self.pages]
        setting = label("Setting", "heading")
        setting.setContentsMargins(0, 12, 0, 0)
        self.inspector = scroller = QScrollArea(widgetResizable=True)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(
            column(
                self._heading,
                self.surfaces.widget,
                self._partner_field,
                *self._switches,
                setting,
                self.bench.salient.widget,
                self.bench.radial.widget,
                None,
                row(
                    button("Reset", self.reset),
                    button("Open…", self.choose_setting),
                    button("Save…", self.save_setting),
                ),
                row(button("Try in Retrieve", self.try_setting), button("Export…", self.export)),
            )
        )


def _two_columns(parts: Sequence[QWidget]) -> QWidget:
    widget = QWidget()
    grid = QGridLayout(widget)
    grid.setContentsMargins(0, 0, 0, 0)
    for index, part in enumerate(parts):
        grid.addWidget(part, *divmod(index, 2))
    return widget
