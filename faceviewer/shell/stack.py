"""The workspaces, one of which is in front. Each is built when it is first wanted."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QStackedWidget, QWidget

from facecore.methods.files import SUFFIX
from faceviewer.shell.scan_list import ScanList
from faceviewer.shell.workspace import OwnList, Workspace

LEAST_CENTRE = 370  # pixels


class Stack:
    def __init__(self, build: Callable[[str], Workspace], scans: ScanList) -> None:
        self._build, self._scans = build, scans
        self.built: dict[str, Workspace] = {}
        self.lists, self.centres, self.inspectors = QStackedWidget(), QStackedWidget(), QStackedWidget()
        self.lists.addWidget(scans)
        # A page that never shows, so that in a narrow window the side panels give way to the views.
        self.centres.addWidget(QWidget(minimumSize=QSize(LEAST_CENTRE, 0)))
        self.front: Workspace | None = None

    def __getitem__(self, title: str) -> Workspace:
        if title not in self.built:
            workspace = self.built[title] = self._build(title)
            if workspace.own_list:
                self.lists.addWidget(workspace.own_list)
            self.centres.addWidget(workspace.centre)
            self.inspectors.addWidget(workspace.inspector)
        return self.built[title]

    @property
    def listed(self) -> ScanList | OwnList:
        """The list that is in sight."""
        return self.front.own_list if self.front and self.front.own_list else self._scans

    def bring_forward(self, title: str) -> None:
        workspace = self[title]
        if self.front:
            self.front.set_active(False)
        self.front = workspace
        self.lists.setCurrentWidget(self.listed)
        self.centres.setCurrentWidget(workspace.centre)
        self.inspectors.setCurrentWidget(workspace.inspector)
        workspace.set_active(True)

    def take_drop(self, paths: Sequence[Path]) -> bool:
        """Features takes settings, and the Library labels, whichever workspace is in front."""
        settings = all(path.suffix.lower() == SUFFIX for path in paths)
        asked = dict.fromkeys([self["Features" if settings else "Library"], *self.built.values()])
        return any(workspace.take_drop(paths) for workspace in asked)

    def close(self) -> None:
        for workspace in self.built.values():
            workspace.close()
