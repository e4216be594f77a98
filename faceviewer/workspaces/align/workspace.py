"""Three pages on poses (watch, compare, triage), and the inspector that explains and mends them."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from facecore import INITIALISERS
from facecore.io import write_table
from facecore.pose.align import Alignment
from facecore.pose.hypothesis import RIGID_ALONE
from facecore.pose.manual import Manual
from facecore.pose.verdict import Verdict
from faceviewer.shell import dialogs
from faceviewer.shell.actions import Entries
from faceviewer.shell.item import Item
from faceviewer.shell.loader import Follower, Loaded
from faceviewer.shell.widgets import button, choice, column, form, label, row, tabs
from faceviewer.shell.workspace import NO_SCANS, Context, Workspace
from faceviewer.words import sentence
from faceviewer.workspaces.align.comparison import Comparison
from faceviewer.workspaces.align.corrections import Corrections
from faceviewer.workspaces.align.mender import Mender, Way
from faceviewer.workspaces.align.menu import align_menu
from faceviewer.workspaces.align.parameters import Parameters
from faceviewer.workspaces.align.scene import NET, SCAN
from faceviewer.workspaces.align.triage import Triage, error_text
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
        self._build_inspector()
        self._follower = Follower(self.session, context.loader, self._show)
        self._page: QWidget = self.watch.widget
        self._shown: tuple[object, ...] = ()
        self.pages.currentChanged.connect(self.refresh)
        self.comparison.activated.connect(
            lambda index: self.watch_initialiser(self.comparison.cards[index.row()].title)
        )
        self.triage.sheet.activated.connect(lambda _: self.pages.setCurrentWidget(self.watch.widget))
        self.watch.changed.connect(self._describe)
        self.mender.changed.connect(self._show_mending)
        self.mender.mended.connect(self._mend)
        self.session.item_changed.connect(self._item_changed)
        self.session.library_changed.connect(self._list_targets)
        self._list_targets()

    def _build_inspector(self) -> None:
        self.name, self.in_use, self.verdict = label(role="heading"), label(), label(role="muted")
        self.initialiser = choice(INITIALISERS.names(), lambda _: self.refresh())
        watch, mender = self.watch, self.mender
        self._use_shown = button("Use the pose that is showing", mender.finish)
        why = column(
            form({"Initialiser": self.initialiser, "Show": watch.layer}),
            self.verdict,
            watch.hypotheses,
            self._use_shown,
            stretch=watch.hypotheses,
        )
        icp = column(
            self.parameters.widget,
            button("Run again", self.run_again, "primary"),
            button("Save as an animation…", self.save_animation),
            None,
        )
        mend = column(
            label("ICP finishes the job. The pose is stored at once, and Ctrl+Z undoes it.", "muted"),
            *(button(way.value, partial(self.begin_mending, way)) for way in Way),
            row(
                button("Mark right", partial(self.mark, right=True)),
                button("Mark wrong", partial(self.mark, right=False)),
            ),
            button("Back to the automatic pose", self.reset),
            None,
        )
        self.tools = tabs({"Why": why, "ICP": icp, "Mend": mend})
        self.inspector = column(
            column(self.name, self.in_use), self.tools, margin=0, spacing=0, stretch=self.tools
        )

    def actions(self) -> Entries:
        return align_menu(self)

    @property
    def watching(self) -> bool:
        return self.pages.currentWidget() is self.watch.widget

    def set_active(self, active: bool) -> None:
        self._list_initialisers()
        super().set_active(active)
        if not active:
            self._follower.follow(None)

    def refresh(self) -> None:
        sorting = self.pages.currentWidget() is self.triage
        if sorting and self._page is not self.triage:
            self.triage.refill()
            self.triage.sheet.setFocus()
        self._page = self.pages.currentWidget()
        self._follower.follow(None if sorting else self.session.current, NO_SCANS)
        self._describe()

    def take_scan(self, item: Item, choice: str) -> None:
        super().take_scan(item, choice)
        self._list_initialisers()
        self.watch_initialiser(choice)

    def save_table(self, path: Path) -> None:
        """Of the page in front: the run's steps, or the contact sheet."""
        if self.watching and (run := self.watch.playback.run):
            write_table(
                path,
                ["step", "error_mm", "overlap"],
                zip(range(run.steps + 1), run.errors.tolist(), run.overlaps.tolist()),
            )
        else:
            self.triage.refill(reorder=self._page is not self.triage)
            self.triage.save_table(path)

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
            if self._page is self.triage:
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
        item, alignment, view = self.session.current, self.watch.alignment, self.watch.view
        self._use_shown.setEnabled(self.watch.playback.run is not None)
        self.tools.setEnabled(item is not None)
        self.name.setText(item.name if item else "")
        lines = (
            [f"In use: {_words(item.pose.verdict)}" if item.pose else sentence(item.problem)] if item else []
        )
        if item and item.error:
            lines.append(f"Voting is {error_text(item.error)} from the landmarks.")
        self.in_use.setText("\n".join(lines))
        init = self.initialiser.currentText()
        own = _words(alignment.pose.verdict) if alignment else ""
        self.verdict.setText(f"{init}: {own}")
        self.verdict.setVisible(own not in self.in_use.text())
        if self.mender.way or alignment:
            view.caption = self.mender.prompt or f"{init} on {self.name.text()}"
            view.overlay.update()


def _words(verdict: Verdict) -> str:
    return f"{verdict.status}, confidence {verdict.confidence:.2f}. {sentence(verdict.reason)}".strip()
