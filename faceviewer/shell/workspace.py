"""What the window asks of a workspace, and what it lends to each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QLineEdit, QWidget

from faceviewer.shell.actions import Entries
from faceviewer.shell.item import Item
from faceviewer.shell.loader import Loader
from faceviewer.shell.scan_list import POSE_FILTERS, ScanList, pose_badge
from faceviewer.shell.session import Session
from faceviewer.shell.theme import Theme
from faceviewer.viewport.display import Shading
from faceviewer.viewport.view import Viewport

NO_SCANS = (
    "Drop scans or a folder here, or choose File ▸ Open Folder.\n\n"
    "PLY, OBJ (zipped too), STL, OFF, GLB, VRML, VTK, PCD, point lists,\n"
    "FRGC's ABS and Bosphorus' BNT, in any pose and unit."
)


@dataclass(frozen=True)
class Context:
    window: QWidget
    session: Session
    loader: Loader
    theme: Theme
    scans: ScanList
    preferences: QSettings
    open_folder: Callable[[], None]
    open_pictures: Callable[[Sequence[Path]], None]  # to reconstruct from
    switch_to: Callable[[str], None]  # a workspace, by its title
    workspace: Callable[[str], "Workspace"]  # by its title, built if need be
    set_presenting: Callable[[bool], None]  # the workspace's centre alone, on the whole screen

    def show_query(self, item: Item, method_name: str = "") -> None:
        """Open a query in Retrieve. A method that it does not know leaves the present one chosen."""
        self.workspace("Retrieve").take_scan(item, method_name)
        self.switch_to("Retrieve")

    def show_pose(self, item: Item, initialiser: str = "") -> None:
        """Open a scan in Align, or a photograph in Reconstruct."""
        title = "Reconstruct" if item.is_photograph else "Align"
        self.workspace(title).take_scan(item, initialiser)
        self.switch_to(title)


class OwnList(QWidget):
    """What a workspace that is not about scans shows in place of them. The Edit menu acts on it."""

    search: QLineEdit

    def selected(self) -> Sequence[object]:
        raise NotImplementedError

    def step(self, step: int) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        raise NotImplementedError


class Workspace(QObject):
    table_name: ClassVar[str]
    centre: QWidget
    inspector: QWidget
    views: Sequence[Viewport]
    own_list: OwnList | None = None
    needs_scans: ClassVar[bool] = True  # it has no use for a library of photographs

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self.context, self.session, self.active = context, context.session, False
        self.session.selection_changed.connect(self._refresh_if_active)
        self.session.project_changed.connect(self._refresh_if_active)

    @property
    def title(self) -> str:
        return type(self).__name__.removesuffix("Workspace")

    @property
    def has_table(self) -> bool:
        return bool(self.session.items)

    def actions(self) -> Entries:
        """The workspace's own menu, whose keys work while it is in front."""
        return []

    def set_active(self, active: bool) -> None:
        self.active = active
        if active:
            self.present_scans()
            self.refresh()

    def present_scans(self) -> None:
        self.context.scans.present(POSE_FILTERS, pose_badge)

    def refresh(self) -> None:
        """Show the selected scan."""
        raise NotImplementedError

    def take_drop(self, paths: Sequence[Path]) -> bool:
        """Whether these files, dropped on the window, are the workspace's to deal with."""
        return False

    def take_landmarks(self, files: Sequence[Path]) -> None:
        """Files that were opened or dropped as if they were scans."""
        raise NotImplementedError

    def take_pictures(self, paths: Sequence[Path], alone: bool) -> None:
        """Files and folders to reconstruct from, and whether no scans came with them."""
        raise NotImplementedError

    def take_scan(self, item: Item, choice: str) -> None:
        """Get ready to show a scan that another workspace sends, with a method's or an initialiser's name."""
        self.session.select(item)

    def save_table(self, path: Path) -> None:
        raise NotImplementedError

    def set_shading(self, shading: Shading) -> None:
        for view in self.views:
            view.set_shading(shading)
            self.supply_curvature(view)

    def supply_curvature(self, view: Viewport) -> None:
        display = view.display
        if display and view.shading is Shading.CURVATURE and display.curvature is None:
            self.session.jobs.start(
                lambda _: display.add_curvature(), lambda _: self.set_shading(view.shading)
            )

    def close(self) -> None:
        for view in self.views:
            view.release()

    def _refresh_if_active(self) -> None:
        if self.active:
            self.refresh()
