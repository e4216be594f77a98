"""Three pages on poses (watch, compare, triage), and keeping the one in front up to date."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from facecore import INITIALISERS
from facecore.pose.align import Alignment
from facecore.pose.hypothesis import RIGID_ALONE
from facecore.pose.manual import Manual
from faceviewer.shell import dialogs
from faceviewer.shell.actions import Entries
from faceviewer.shell.item import Item
from faceviewer.shell.loader import Follower, Loaded
from faceviewer.shell.widgets import choice, tabs
from faceviewer.shell.workspace import NO_SCANS, Context, Workspace
from faceviewer.workspaces.align.comparison import Comparison
from faceviewer.workspaces.align.corrections import Corrections
from faceviewer.workspaces.align.inspector import Inspector
from faceviewer.workspaces.align.mender import Mender, Way
from faceviewer.workspaces.align.menu import align_menu
from faceviewer.workspaces.align.parameters import Parameters
from faceviewer.workspaces.align.scene import NET, SCAN
from faceviewer.workspaces.align.triage import Triage
from faceviewer.workspaces.align.watch import Watch


class AlignWorkspace(Workspace):
    table_name = "align.csv"

    def __init__(self, context: Context) -> None:
        # Connected before the base class's refresh, which must find the user's own choice back in place.
        context.session.selection_changed.connect(lambda: self._restore_initialiser())
        super().__init__(context)
        self._before_mending = ""
        self.watch, self.comparison, self.triage = Watch(context), Comparison(context), Triage(context)
        self.views, self.mender = [self.watch.view], Mender(self.watch.view)
        self.corrections, self.parameters = Corrections(self.session), Parameters(RIGID_ALONE)
        self.centre = self.pages = tabs(
            {"Watch": self.watch.widget, "Compare": self.comparison, "Triage": self.triage}
        )
        self.initialiser = choice(INITIALISERS.names(), lambda _: self.refresh())
        self.panel = Inspector(self)
        self.inspector = self.panel.widget
        self._follower = Follower(self.session, context.loader, self._show)
        self._page: QWidget = self.watch.widget
        self._shown: tuple[object, ...] = ()
        self.pages.currentChanged.connect(self.refresh)
        self.comparison.activated.connect(self.enter)
        self.triage.sheet.activated.connect(self.enter)
        self.watch.changed.connect(self._describe)
        self.mender.changed.connect(self._show_mending)
        self.mender.mended.connect(self._mend)
        self.session.item_changed.connect(self._item_changed)
        self.session.library_changed.connect(self._list_targets)
        self._list_targets()

    def actions(self) -> Entries:
        return align_menu(self)

    @property
    def watching(self) -> bool:
        return self.pages.currentWidget() is self.watch.widget

    @property
    def sorting(self) -> bool:
        return self.pages.currentWidget() is self.triage

    @property
    def has_table(self) -> bool:
        return self.watch.playback.run is not None if self.watching else super().has_table

    def set_active(self, active: bool) -> None:
        self._list_initialisers()
        super().set_active(active)
        if not active:
            self._follower.follow(None)

    def refresh(self) -> None:
        if self.sorting and self._page is not self.triage:
            self.triage.refill()
            self.triage.sheet.setFocus()
        self._page = self.pages.currentWidget()
        self._follower.follow(None if self.sorting else self.session.current, NO_SCANS)
        self._describe()

    def take_scan(self, item: Item, choice: str) -> None:
        super().take_scan(item, choice)
        self._list_initialisers()
        self.watch_initialiser(choice)

    def save_table(self, path: Path) -> None:
        """Of the page in front."""
        if self.watching:
            self.watch.save_table(path)
        else:
            (self.triage if self.sorting else self.comparison).save_table(path)

    def enter(self) -> None:
        """Finish a drag, or watch the card that is picked."""
        if self.mender.way is Way.DRAG:
            self.mender.finish()
        elif self._page is self.comparison and self.comparison.row is not None:
            self.watch_initialiser(self.comparison.cards[self.comparison.row].title)
        else:
            self.pages.setCurrentWidget(self.watch.widget)

    def watch_initialiser(self, name: str) -> None:
        self.initialiser.setCurrentText(name)
        self.pages.setCurrentWidget(self.watch.widget)
        self.refresh()

    def run_again(self) -> None:
        index = self.parameters.target.currentIndex()
        self.watch.run_again(self.parameters.settings, self.session.items[index - 1] if index > 0 else None)

    def save_animation(self) -> None:
        if self.watch.playback.run and (
            path := dialogs.choose_target(self.context.window, "Save", "icp.gif")
        ):
            self.watch.save_animation(path, lambda: self.session.message.emit(f"Wrote {path}"))

    def begin_mending(self, way: Way) -> None:
        self.pages.setCurrentWidget(self.watch.widget)
        self.watch.playback.pause()
        self.mender.begin(way)

    def mark(self, *, right: bool) -> None:
        if self.session.current:
            self.corrections.mark(self.session.current, right=right)
            if self.sorting:
                self.triage.advance()

    def reset(self) -> None:
        if self.session.current:
            self.corrections.reset(self.session.current)

    def import_poses(self) -> None:
        for path in dialogs.choose_files(self.context.window, "Import poses", [".csv"])[:1]:
            self.corrections.import_table(path)

    def _show(self, loaded: Loaded | None, message: str) -> None:
        """Run what the page in front needs, unless it is showing already."""
        init, state = self.initialiser.currentText(), self._state(loaded, message)
        if state == self._shown:
            return
        self._shown, analysis = state, loaded.current_analysis() if loaded else None
        if self.mender.way:
            self.mender.begin(None)
        self.watch.align(*((loaded, analysis) if self.watching else (None, None)), init, message)
        self.comparison.compare(analysis if self._page is self.comparison else None)
        self.supply_curvature(self.watch.view)

    def _state(self, loaded: Loaded | None, message: str) -> tuple[object, ...]:
        """All that the page in front depends on. An automatic initialiser ignores people's work."""
        init, item = self.initialiser.currentText(), loaded.item if loaded else None
        automatic = self.watching and init != "manual"
        return (
            item,
            item and (item.content, item.work.unit if automatic else item.work),
            self._page,
            init,
            message,
        )

    def _mend(self, manual: Manual) -> None:
        def show(alignment: Alignment) -> None:
            if loaded and loaded is self.watch.loaded:
                self._before_mending = self._before_mending or self.initialiser.currentText()
                self.initialiser.setCurrentText("manual")
                self._shown = self._state(loaded, "")
                self.watch.show(alignment)

        if loaded := self.watch.loaded:
            self.watch.view.caption = "Finishing the pose…"
            self.corrections.mend(loaded, manual, show)

    def _restore_initialiser(self) -> None:
        if self._before_mending and self.initialiser.currentText() == "manual":
            self.initialiser.setCurrentText(self._before_mending)
        self._before_mending = ""

    def _show_mending(self) -> None:
        way = self.mender.way
        if way:
            self.watch.show_layer(NET if way is Way.DRAG else SCAN)
        else:
            self.watch.redraw()
        self._describe()

    def _item_changed(self, item: Item) -> None:
        if self.active and item is self.session.current:
            if self._follower.loaded:
                self._show(self._follower.loaded, "")
            self._describe()

    def _list_initialisers(self) -> None:
        chosen = self.initialiser.currentText()
        self.initialiser.clear()
        self.initialiser.addItems(INITIALISERS.names())  # a notebook may have added one
        self.initialiser.setCurrentText(chosen)

    def _list_targets(self) -> None:
        self.parameters.target.clear()
        self.parameters.target.addItems(["The template", *(item.name for item in self.session.items)])

    def _describe(self) -> None:
        self.panel.describe()
        item, view, playback = self.session.current, self.watch.view, self.watch.playback
        # It keeps its room while a run is on the way, or the view would jump with every scan.
        playback.setVisible(bool(playback.run if self.watch.alignment else item and not item.problem))
        if item and (self.mender.way or self.watch.alignment):
            view.caption = self.mender.prompt or f"{self.initialiser.currentText()} on {item.name}"
            view.overlay.update()
