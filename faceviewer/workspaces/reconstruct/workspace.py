"""Its own list of pictures, and a page for each kind of them. The pages share one 3D view."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSplitter, QStackedWidget

from facecore.io import SCAN_SUFFIXES, landmark_format
from facecore.io.photos import PHOTO_SUFFIXES
from facecore.io.videos import VIDEO_SUFFIXES
from facecore.project.marks import MARK
from facecore.project.materials import Kind, Material
from facecore.project.project import is_project
from facecore.project.reconstructions.sitting import write_points
from facecore.project.store import Edit
from faceviewer.shell import dialogs
from faceviewer.shell.actions import Entries
from faceviewer.shell.item import Item
from faceviewer.shell.widgets import button, column, label
from faceviewer.shell.workspace import Context, Workspace
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.reconstruct.clip import ClipPage
from faceviewer.workspaces.reconstruct.material_list import MaterialList
from faceviewer.workspaces.reconstruct.menu import reconstruct_menu
from faceviewer.workspaces.reconstruct.page import Page
from faceviewer.workspaces.reconstruct.photograph import PhotographPage
from faceviewer.workspaces.reconstruct.views import ViewsPage

NOTHING = "Drop photographs, a video or a folder here, and get the 3D face behind them."
SHARES = {False: [1100, 900], True: [1400, 600]}  # of picture and 3D view, by whether the guide leads
HELP = (
    "A photograph needs seven points: from a .pts or .csv file beside it, or from your clicks.\n\n"
    "A clip is a video or a folder of frames. Mark a few frames, and the rest are tracked.\n\n"
    "Calibrated views are a folder of pictures with COLMAP's cameras.txt and images.txt."
)


class ReconstructWorkspace(Workspace):
    own_list: MaterialList
    needs_scans = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        view, self.own_list = Viewport(context.theme), MaterialList(context)
        self.views = [view]
        self.photograph = PhotographPage(context, view, self.own_list.selected)
        self.clip, self.stereo = ClipPage(context, view), ViewsPage(context, view)
        self.pages: list[Page[Any, Any]] = [self.photograph, self.clip, self.stereo]
        self.page: Page[Any, Any] | None = None
        self._pictures, self._controls, self.name = QStackedWidget(), QStackedWidget(), label(role="heading")
        self._welcome = column(
            label(HELP, "muted"),
            button("Open Pictures…", self.choose_files, "primary"),
            button("Open a Folder of Pictures…", self.choose_folder),
            None,
            margin=0,
        )
        self._controls.addWidget(self._welcome)
        for page in self.pages:
            self._pictures.addWidget(page.pictures)
            self._controls.addWidget(page.controls)
        halves = QSplitter(handleWidth=1, childrenCollapsible=False)
        halves.addWidget(self._pictures)
        halves.addWidget(view)
        halves.setSizes(SHARES[False])
        for page in self.pages:
            page.guiding_changed.connect(lambda guiding: halves.setSizes(SHARES[guiding]))
        self.centre = column(
            halves, *(page.strip for page in self.pages), margin=0, spacing=0, stretch=halves
        )
        self.inspector = scroller = QScrollArea(widgetResizable=True)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(column(self.name, self._controls, stretch=self._controls))
        self._turn_to(None)

        view.decorators.insert(0, lambda painter: self.page.paint(painter) if self.page else None)
        self.own_list.picked.connect(self._refresh_if_active)
        self.session.model_changed.connect(self._refresh_if_active)
        self.session.replayed.connect(self._go_to_edit)

    @property
    def table_name(self) -> str:  # type: ignore[override]
        return self.page.table_name if self.page else ""

    @property
    def has_table(self) -> bool:
        return bool(self.page and self.page.result)

    def actions(self) -> Entries:
        return reconstruct_menu(self)

    def set_active(self, active: bool) -> None:
        super().set_active(active)
        if not active and self.page and self.page.player:
            self.page.player.pause()

    def refresh(self) -> None:
        material = self.own_list.current
        if self.page and self.page.material == material:
            self.page.read_marks()
            self.page.run()
        else:
            self.start_again()

    def start_again(self) -> None:
        """Read the files afresh."""
        material = self.own_list.current
        self._turn_to(next((page for page in self.pages if material and page.kind is material.kind), None))
        if material and self.page:
            self.name.setText(material.name)
            self.page.open(material)

    def take_drop(self, paths: Sequence[Path]) -> bool:
        """Here, a folder gives its pictures even if it holds scans too."""
        if not self.active or any(path.suffix.lower() in SCAN_SUFFIXES or is_project(path) for path in paths):
            return False
        if taken := any(path.is_dir() for path in paths):
            self.context.open_pictures([path for path in paths if path.is_dir() or not landmark_format(path)])
        return taken

    def take_pictures(self, paths: Sequence[Path], alone: bool) -> None:
        self.own_list.add(paths, lambda: self.context.switch_to(self.title) if alone else None)
        if not alone:
            self.session.message.emit("The pictures are listed in Reconstruct")

    def take_scan(self, item: Item, choice: str) -> None:
        """A photograph of the library, whose points are to be mended."""
        self.own_list.bring(Material(Kind.PHOTOGRAPH, item.entry.path, item.name))

    def choose_files(self) -> None:
        suffixes = [*PHOTO_SUFFIXES, *VIDEO_SUFFIXES]
        if paths := dialogs.choose_files(self.context.window, "Open photographs or videos", suffixes):
            self.context.open_pictures(paths)

    def choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self.context.window, "Open a folder of pictures"):
            self.context.open_pictures([folder])

    def save_table(self, path: Path) -> None:
        if self.page:
            self.page.save_table(self.page.finished(), path)

    def save_points(self) -> None:
        """Those of the picture on show that people gave or marked."""
        if self.page and self.page.editor and (subject := self.page.editor.subject):
            points = subject.marks.over(subject.given, subject.frame)
            if path := dialogs.choose_target(self.context.window, "Save the points", f"{subject.stem}.csv"):
                write_points(path, points)
                self.session.message.emit(f"Wrote {path}")

    def _turn_to(self, front: Page[Any, Any] | None) -> None:
        if self.page and self.page is not front:
            self.page.open(None)
        self.page = front
        for page in self.pages:
            page.strip.setVisible(page is front)
        self._pictures.setVisible(front is not None)
        self._controls.setCurrentWidget(front.controls if front else self._welcome)
        if front:
            self._pictures.setCurrentWidget(front.pictures)
        else:
            self.name.setText("Faces from pictures")
            self.views[0].show_scan(None, message=NOTHING)

    def _go_to_edit(self, edit: Edit) -> None:
        """What is undone should be in sight."""
        ids = {key.scan for key in edit.keys if key.kind == MARK}
        if not (ids and self.active):
            return
        files = [Path(record.path) for record in self.session.project.store.records() if record.id in ids]
        places, materials = {*files, *(file.parent for file in files)}, self.own_list
        edited = [material for material in materials.materials if material.path in places]
        if edited and materials.current not in edited:
            materials.select(edited[0])
        self.refresh()
