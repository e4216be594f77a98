"""What the two pages of one face share. Either can show the other's marks too."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from faceviewer.viewport.captions import paint_key
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.features.drawing import Key
from faceviewer.workspaces.features.page import Bench, Page
from faceviewer.workspaces.features.surface import Stage, Surfaces


class FacePage(Page):
    def __init__(self, bench: Bench, surfaces: Surfaces, *details: QWidget) -> None:
        super().__init__(bench, *details)
        self.views, self.surfaces = [bench.view], surfaces
        self._other: FacePage | None = None

    def offer(self, other: "FacePage") -> None:
        self._other = other
        self.switches[other.title] = self.bench.switch(other.title, on=False)

    def find(self) -> None:
        """Take the method's features from the study, if they are there, and list them."""
        raise NotImplementedError

    def stages(self) -> tuple[object, Callable[[], Sequence[Stage]] | None]:
        """What the steps of preprocessing come from, and a task that gives them."""
        raise NotImplementedError

    def mark(self, painter: QPainter, *, in_front: bool) -> Key:
        raise NotImplementedError

    def update(self) -> None:
        for page in self._marked:
            page.find()
        self.surfaces.show(*self.stages())

    def paint(self, painter: QPainter, view: Viewport) -> None:
        key = self.surfaces.paint(painter)
        for page in self._marked if self.surfaces.takes_marks else ():
            key |= page.mark(painter, in_front=page is self)
        paint_key(painter, view.rect(), view.theme.colours, key)

    @property
    def _marked(self) -> list["FacePage"]:
        other = self._other
        return [other, self] if other and self.switches[other.title].isChecked() else [self]
