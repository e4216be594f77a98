"""The one window: a rail of workspaces, the scan list, the views, an inspector, and jobs below.

It first shows bare, so whatever needs the library, which takes seconds to import, is imported on furnishing.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QIcon,
    QKeySequence,
)
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QLabel, QMainWindow, QSplitter, QToolBar

from facecore.errors import FaceError
from faceviewer.shell import dialogs
from faceviewer.shell.actions import fill
from faceviewer.shell.log import log_file, record
from faceviewer.shell.theme import DARK, Theme
from faceviewer.words import worded

if TYPE_CHECKING:
    from faceviewer.shell.session import Session
    from faceviewer.shell.workspace import Context, Workspace


class MainWindow(QMainWindow):
    def __init__(self, preferences: QSettings) -> None:
        super().__init__()
        self.setWindowTitle("faceviewer")
        self.setWindowIcon(QIcon(str(Path(__file__).with_name("icon.svg"))))
        self.preferences, self.theme = preferences, Theme(preferences.value("theme") != "light")
        self._furnished = False
        self._icons: Mapping[str, str] = {}
        QOpenGLWidget(self).hide()  # or else Qt would make the window anew for its first 3D view
        self.setCentralWidget(QLabel("Starting…", alignment=Qt.AlignmentFlag.AlignCenter))
        self.resize(1320, 720)
        self._restore("geometry", self.restoreGeometry)

    def furnish(
        self, session: "Session", icons: Mapping[str, str], build: Callable[[str, "Context"], "Workspace"]
    ) -> None:
        """`icons` has the workspaces' titles. Nothing is in front before `switch_to`."""
        from faceviewer.shell.job_bar import JobBar
        from faceviewer.shell.loader import Loader
        from faceviewer.shell.menus import add_menus
        from faceviewer.shell.project_actions import ProjectActions
        from faceviewer.shell.scan_list import ScanList
        from faceviewer.shell.stack import Stack
        from faceviewer.shell.workspace import Context

        self.session, self._icons, self.scans = session, icons, ScanList(session, self.theme)
        self.project_actions = ProjectActions(self, session, self.scans, self.preferences, self.show_banner)
        self.workspaces: Stack = Stack(lambda title: build(title, context), self.scans)
        context = Context(
            self,
            session,
            Loader(session, self.scans.upcoming),
            self.theme,
            self.scans,
            self.preferences,
            self.project_actions.open_folder,
            self.project_actions.open_pictures,
            self.switch_to,
            self.workspaces.__getitem__,
            self.set_presenting,
        )
        self._build_panels()
        self._build_rail()
        self._own_menus = add_menus(self, list(self._rail.values()))
        self.statusBar().addPermanentWidget(JobBar(session.jobs))
        self.setAcceptDrops(True)

        session.message.connect(lambda text: self.statusBar().showMessage(text, 8000))
        session.problems.connect(lambda text, lines: dialogs.tell(self, text, lines))
        session.jobs.stopped.connect(lambda title: session.message.emit(f"Stopped before the end: {title}"))
        session.jobs.failed.connect(self.report)
        session.landmarks_offered.connect(lambda files: self.workspaces["Landmark"].take_landmarks(files))
        session.pictures_offered.connect(lambda *offer: self.workspaces["Reconstruct"].take_pictures(*offer))
        session.scans_offered.connect(lambda: self.switch_to("Library") if self.workspace.own_list else None)
        session.library_changed.connect(self._suit_library)
        session.project_changed.connect(self._retitle)
        session.model_changed.connect(self._retitle)
        self.theme.changed.connect(self._restyle)
        self._restyle()
        self._retitle()
        self._furnished = True

    @property
    def workspace(self) -> "Workspace":
        assert self.workspaces.front
        return self.workspaces.front

    def switch_to(self, title: str) -> None:
        """A title that is not on the rail gives the first."""
        title = title if title in self._rail else next(iter(self._rail))
        if self._lacks_scans(self.workspaces[title]) and not self._go_back_to_scans(title):
            title = self.workspace.title
        if self._own_menus[title].isEmpty():
            fill(self._own_menus[title], self.workspaces[title].actions())
        self._rail[title].setChecked(True)
        for name, menu in self._own_menus.items():
            menu.menuAction().setVisible(name == title)
        self.workspaces.bring_forward(title)

    def switch_theme(self) -> None:
        self.theme.set_dark(self.theme.colours is not DARK)
        self.preferences.setValue("theme", "dark" if self.theme.colours is DARK else "light")

    def set_presenting(self, presenting: bool) -> None:
        for part in self._rail_bar, self.workspaces.lists, self.workspaces.inspectors, self.statusBar():
            part.setVisible(not presenting)
        # Squeezed and not hidden, since the keys of a hidden menu do not work.
        self.menuBar().setMaximumHeight(0 if presenting else self.maximumHeight())
        full, state = Qt.WindowState.WindowFullScreen, self.windowState()
        self.setWindowState(state | full if presenting else state & ~full)

    def show_banner(self, text: str) -> None:
        self.banner.setText(text)
        self.banner.setVisible(bool(text))

    def report(self, error: BaseException) -> None:
        if isinstance(error, FaceError):
            dialogs.tell(self, str(error))
        else:
            record(error)
            notes = ["Your work up to this step is saved.", f"The details are in {log_file()}"]
            dialogs.tell(self, worded(error), notes)

    def save_view(self, path: Path) -> None:
        from faceviewer.viewport.images import save_picture

        save_picture(self.workspace.centre, path)

    def take_drop(self, paths: Sequence[Path]) -> None:
        if paths and not self.workspaces.take_drop(paths):
            self.project_actions.open(paths, add=True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        QTimer.singleShot(0, self, lambda: self.take_drop(paths))  # a question must not hold up the drag

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._furnished:
            return
        unfinished = [job.title for job in self.session.jobs.active if job.writes and not job.cancelled()]
        if (
            unfinished
            and dialogs.ask(self, "This is not finished:", ["Quit Anyway", "Wait"], unfinished) == "Wait"
        ):
            event.ignore()
            return
        if self.isFullScreen():
            self.set_presenting(False)
        self.preferences.setValue("geometry", self.saveGeometry())
        self.preferences.setValue("panels", self._panels.saveState())
        self.preferences.setValue("workspace", self.workspace.title)
        self.preferences.sync()
        self.hide()
        self.session.close()
        self.workspaces.close()

    def _lacks_scans(self, workspace: "Workspace") -> bool:
        return workspace.needs_scans and self.session.kind != "scans"

    def _go_back_to_scans(self, title: str) -> bool:
        question = (
            f"{title} works on scans, and the library holds photographs now. Their labels and points are"
            " kept, and Reconstruct ▸ Rank the Photographs brings them back."
        )
        if agreed := dialogs.ask(self, question, ["Back to the Scans", "Cancel"]) == "Back to the Scans":
            self.session.back_to_scans()
        return agreed

    def _suit_library(self) -> None:
        if self.session.kind == "photographs":
            _ = self.workspaces["Reconstruct"]  # its list must hear of those that are forgotten
        if self.workspaces.front and self._lacks_scans(self.workspace):
            self.switch_to("Library")

    def _restore(self, name: str, restore: Callable[[QByteArray], object]) -> None:
        if isinstance(stored := self.preferences.value(name), QByteArray):
            restore(stored)

    def _build_panels(self) -> None:
        from faceviewer.shell.widgets import column, label

        self.banner, self._panels = label(role="banner"), QSplitter(handleWidth=1, childrenCollapsible=False)
        for panel in self.workspaces.lists, self.workspaces.centres, self.workspaces.inspectors:
            self._panels.addWidget(panel)
        self._panels.setStretchFactor(1, 1)
        self._panels.setSizes([260, 660, 320])
        self._restore("panels", self._panels.restoreState)
        self.setCentralWidget(column(self.banner, self._panels, margin=0, spacing=0, stretch=self._panels))
        self.banner.hide()

    def _build_rail(self) -> None:
        rail = self._rail_bar = QToolBar("Workspaces", movable=False, iconSize=QSize(22, 22))
        rail.setObjectName("rail")
        rail.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        rail.toggleViewAction().setVisible(False)
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, rail)
        group = QActionGroup(self)
        self._rail = {title: QAction(title, group, checkable=True) for title in self._icons}
        for number, (title, action) in enumerate(self._rail.items(), 1):
            action.setShortcut(QKeySequence(f"Ctrl+{number}"))
            action.triggered.connect(lambda _=False, title=title: self.switch_to(title))
            rail.addAction(action)

    def _restyle(self) -> None:
        self.setStyleSheet(self.theme.style_sheet)
        for title, action in self._rail.items():
            action.setIcon(self.theme.icon(self._icons[title]))

    def _retitle(self) -> None:
        model = f" — model {self.session.model_name}" if self.session.options.model else ""
        self.setWindowTitle(f"faceviewer — project {self.session.project.folder}{model}")
