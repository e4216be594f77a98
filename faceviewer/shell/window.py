"""The one window: a rail of workspaces, the scan list, the views, an inspector, and jobs below."""

from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
    QShowEvent,
)
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QStackedWidget, QToolBar

from facecore import FaceError
from faceviewer.shell import dialogs
from faceviewer.shell.actions import Action, fill
from faceviewer.shell.job_bar import JobBar
from faceviewer.shell.loader import Loader
from faceviewer.shell.project_actions import ProjectActions
from faceviewer.shell.scan_list import ScanList
from faceviewer.shell.session import Session
from faceviewer.shell.theme import DARK, Theme
from faceviewer.shell.view_actions import MOUSE, view_actions
from faceviewer.shell.widgets import Table, column, label
from faceviewer.shell.workspace import Context, Workspace
from faceviewer.viewport.canvas import Canvas
from faceviewer.viewport.images import save_picture


class MainWindow(QMainWindow):
    def __init__(
        self, session: Session, preferences: QSettings, kinds: Sequence[Callable[[Context], Workspace]]
    ) -> None:
        super().__init__()
        self.session, self._preferences = session, preferences
        self.theme = Theme(preferences.value("theme") != "light")
        self.scans = ScanList(session, self.theme)
        self.project_actions = ProjectActions(self, session, self.scans, preferences, self.show_banner)
        context = Context(
            self,
            session,
            Loader(session),
            self.theme,
            self.scans,
            preferences,
            self.project_actions.open_folder,
            self.switch_to,
            self.set_presenting,
        )
        self.workspaces = {workspace.title: workspace for workspace in (kind(context) for kind in kinds)}
        self.workspace = next(iter(self.workspaces.values()))
        self.banner = label(role="banner")
        self._build_panels()
        self._build_rail()
        self._build_menus()
        self.statusBar().addPermanentWidget(JobBar(session.jobs))
        self.setAcceptDrops(True)
        self._cold = list(self.findChildren(Canvas))

        session.message.connect(lambda text: self.statusBar().showMessage(text, 8000))
        session.problems.connect(lambda text, lines: dialogs.tell(self, text, lines))
        session.jobs.stopped.connect(lambda title: session.message.emit(f"Stopped before the end: {title}"))
        session.jobs.failed.connect(self.report)
        session.project_changed.connect(self._retitle)
        session.model_changed.connect(self._retitle)
        self.theme.changed.connect(self._restyle)
        self._restyle()
        self._retitle()
        self.resize(1320, 720)
        for name, restore in ("geometry", self.restoreGeometry), ("panels", self._panels.restoreState):
            if isinstance(stored := preferences.value(name), QByteArray):
                restore(stored)
        self.switch_to(str(preferences.value("workspace")))

    def switch_to(self, title: str) -> None:
        self.workspace.set_active(False)
        self.workspace = self.workspaces.get(title, self.workspace)
        self._centres.setCurrentWidget(self.workspace.centre)
        self._inspectors.setCurrentWidget(self.workspace.inspector)
        self._rail[self.workspace.title].setChecked(True)
        for name, menu in self._own_menus.items():
            menu.menuAction().setVisible(name == self.workspace.title)
        self.workspace.set_active(True)

    def set_presenting(self, presenting: bool) -> None:
        for part in self._rail_bar, self.scans, self._inspectors, self.statusBar():
            part.setVisible(not presenting)
        # Squeezed and not hidden, since the keys of a hidden menu do not work.
        self.menuBar().setMaximumHeight(0 if presenting else self.maximumHeight())
        full, state = Qt.WindowState.WindowFullScreen, self.windowState()
        self.setWindowState(state | full if presenting else state & ~full)

    def show_banner(self, text: str) -> None:
        self.banner.setText(text)
        self.banner.setVisible(bool(text))

    def report(self, error: BaseException) -> None:
        dialogs.tell(self, str(error) if isinstance(error, FaceError) else f"Something went wrong: {error!r}")

    def save_view(self, path: Path) -> None:
        save_picture(self.workspace.centre, path)

    def take_drop(self, paths: Sequence[Path]) -> None:
        if paths and not any(workspace.take_drop(paths) for workspace in self.workspaces.values()):
            self.project_actions.open(paths, add=True)

    def showEvent(self, event: QShowEvent) -> None:
        # Not sooner: a canvas that starts before its window shares no context with it, and shows garbage.
        while self._cold:
            self._cold.pop().warm_up()
        super().showEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        QTimer.singleShot(0, self, lambda: self.take_drop(paths))  # a question must not hold up the drag

    def closeEvent(self, event: QCloseEvent) -> None:
        unfinished = [job.title for job in self.session.jobs.active if job.writes and not job.cancelled()]
        if (
            unfinished
            and dialogs.ask(self, "This is not finished:", ["Quit Anyway", "Wait"], unfinished) == "Wait"
        ):
            event.ignore()
            return
        if self.isFullScreen():
            self.set_presenting(False)
        self._preferences.setValue("geometry", self.saveGeometry())
        self._preferences.setValue("panels", self._panels.saveState())
        self._preferences.setValue("workspace", self.workspace.title)
        self._preferences.sync()
        self.hide()
        self.session.close()
        for workspace in self.workspaces.values():
            workspace.close()
        event.accept()

    def _build_panels(self) -> None:
        self._centres, self._inspectors = QStackedWidget(), QStackedWidget()
        for workspace in self.workspaces.values():
            self._centres.addWidget(workspace.centre)
            self._inspectors.addWidget(workspace.inspector)
        self._panels = QSplitter(handleWidth=1, childrenCollapsible=False)
        for panel in self.scans, self._centres, self._inspectors:
            self._panels.addWidget(panel)
        self._panels.setStretchFactor(1, 1)
        self._panels.setSizes([260, 660, 320])
        self.setCentralWidget(column(self.banner, self._panels, margin=0, spacing=0, stretch=self._panels))
        self.banner.hide()

    def _build_rail(self) -> None:
        rail = self._rail_bar = QToolBar("Workspaces", movable=False, iconSize=QSize(22, 22))
        rail.setObjectName("rail")
        rail.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        rail.toggleViewAction().setVisible(False)
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, rail)
        group = QActionGroup(self)
        self._rail = {title: QAction(title, group, checkable=True) for title in self.workspaces}
        for number, (title, action) in enumerate(self._rail.items(), 1):
            action.setShortcut(QKeySequence(f"Ctrl+{number}"))
            action.triggered.connect(lambda _=False, title=title: self.switch_to(title))
            rail.addAction(action)

    def _build_menus(self) -> None:
        project, session, bar = self.project_actions, self.session, self.menuBar()
        file = bar.addMenu("&File")
        fill(
            file,
            [
                Action("Open Folder…", project.open_folder, ["Ctrl+O"]),
                Action("Add Scans…", project.add_files, ["Ctrl+Shift+O"]),
            ],
        )
        recent = file.addMenu("Recent Folders")
        recent.aboutToShow.connect(lambda: project.fill_recent(recent))
        fill(
            file,
            [
                None,
                Action("New Project…", project.new_project),
                Action("Open Project…", project.open_project),
                Action("Save Project As…", project.save_project_as),
                Action("Merge a Project…", project.merge_project),
                None,
                Action("Use a Trained Model…", project.choose_model),
                Action(
                    "Use the Built-in Face",
                    lambda: session.use_model(None),
                    checked=lambda: not session.options.model,
                ),
                None,
                Action("Save View as PNG…", lambda: self._save("view.png", self.save_view), ["Ctrl+P"]),
                Action(
                    "Save Table as CSV…", self._save_table, ["Ctrl+S"], enabled=lambda: bool(session.items)
                ),
                None,
                Action("Quit", self.close, ["Ctrl+Q"]),
            ],
        )
        fill(
            bar.addMenu("&Edit"),
            [
                Action("Undo", lambda: session.replay(undo=True), ["Ctrl+Z"]),
                Action("Redo", lambda: session.replay(undo=False), ["Ctrl+Shift+Z", "Ctrl+Y"]),
                None,
                Action("Next Scan", lambda: self.scans.step(1), ["PgDown", "]"], repeats=True),
                Action("Previous Scan", lambda: self.scans.step(-1), ["PgUp", "["], repeats=True),
                Action("Find Scan", self.scans.search.setFocus, ["Ctrl+F"]),
                None,
                Action("Forget This Person…", project.forget, enabled=lambda: bool(self.scans.selected())),
            ],
        )
        view = bar.addMenu("&View")
        view.addActions(list(self._rail.values()))
        dark = Action(
            "Dark Theme", self._switch_theme, ["Ctrl+T"], checked=lambda: self.theme.colours is DARK
        )
        fill(view, [None, *view_actions(lambda: self.workspace), None, dark])
        self._own_menus: dict[str, QMenu] = {}
        for title, workspace in self.workspaces.items():
            self._own_menus[title] = bar.addMenu(title)
            fill(self._own_menus[title], workspace.actions())
        fill(
            bar.addMenu("&Help"),
            [Action("Keys and Mouse", self._show_keys, ["F1"]), Action("About", self._about)],
        )

    def _save(self, name: str, write: Callable[[Path], None]) -> None:
        if path := dialogs.choose_target(self, "Save", name):
            write(path)
            self.session.message.emit(f"Wrote {path}")

    def _save_table(self) -> None:
        self._save(self.workspace.table_name, self.workspace.save_table)

    def _switch_theme(self) -> None:
        self.theme.set_dark(self.theme.colours is not DARK)
        self._preferences.setValue("theme", "dark" if self.theme.colours is DARK else "light")

    def _restyle(self) -> None:
        self.setStyleSheet(self.theme.style_sheet)
        self.setWindowIcon(self.theme.icon("face-recognition"))
        for title, action in self._rail.items():
            action.setIcon(self.theme.icon(self.workspaces[title].icon))

    def _retitle(self) -> None:
        model = f" — model {self.session.model_name}" if self.session.options.model else ""
        self.setWindowTitle(f"faceviewer — project {self.session.project.folder}{model}")

    def _show_keys(self) -> None:
        menus = [menu for menu in self.menuBar().findChildren(QMenu) if menu not in self._own_menus.values()]
        own = self._own_menus[self.workspace.title]
        menus = [
            own,
            *own.findChildren(QMenu),
            *(m for m in menus if m.parent() not in self._own_menus.values()),
        ]
        actions = [action for menu in menus for action in menu.actions() if action.shortcuts()]
        table = Table(["Action", "Keys"])
        table.set_rows(
            [*MOUSE, *((a.text(), " or ".join(key.toString() for key in a.shortcuts())) for a in actions)]
        )
        dialogs.present(self, "Keys and mouse", table, QSize(520, 600))

    def _about(self) -> None:
        dialogs.tell(
            self,
            f"faceviewer {metadata.version('faceviewer')}\n\nScans and your work never leave this computer.\n"
            "The built-in face is made from MakeHuman's CC0 assets and Mika Suominen's CC0 face units.",
        )
