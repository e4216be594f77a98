"""The inspector: the current point, the close-ups, and tables of points and distances."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from facecore.annotation.measurements import DISTANCES, measure
from facecore.landmarks import Point
from facecore.retrieval.tables import Table
from faceviewer.shell.grid import Grid
from faceviewer.shell.session import Session
from faceviewer.shell.theme import Theme
from faceviewer.shell.widgets import column, label, row, tabs
from faceviewer.viewport.markers import Marker
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.landmark.annotation import Annotation
from faceviewer.workspaces.landmark.close_up import Magnifier, Profile
from faceviewer.workspaces.landmark.guide import Guide

_SIDES = {"_r": " The subject's right.", "_l": " The subject's left."}


class Panel(QWidget):
    def __init__(self, session: Session, annotation: Annotation, view: Viewport) -> None:
        super().__init__()
        self._session, self._annotation = session, annotation
        self.guide = Guide(session, annotation, view.theme)
        self.magnifier, self.profile = Magnifier(view), Profile(view, view.theme)
        self.name, self.meaning, self.origin = label(role="heading"), label(), label(role="muted")
        self.points, self.distances = _List(view.theme), _List(view.theme)
        self.points.clicked.connect(self._picked)
        self.tabs = tabs({"Points": self.points, "Distances": self.distances})
        words = column(self.name, self.meaning, self.origin, None, margin=0, spacing=4)
        words.setFixedHeight(self.guide.height())
        layout = QVBoxLayout(self)
        layout.setSpacing(8)
        layout.setContentsMargins(8, 8, 8, 0)
        layout.addWidget(row(self.guide, words, stretch=words))
        layout.addWidget(row(self.magnifier, self.profile, None))
        layout.addWidget(self.tabs, 1)
        annotation.changed.connect(self._describe)

    def _picked(self, index: QModelIndex) -> None:
        self._annotation.select(self._annotation.names[index.row()])

    def _describe(self) -> None:
        annotation = self._annotation
        points, flags, name = annotation.points, annotation.flags, annotation.current
        self.points.fill({each: _state(point, each in flags) for each, point in points.items()})
        if annotation.loaded and name is not None and name in points:
            self.points.selectRow(annotation.names.index(name))
            description = self._session.scheme.points[annotation.names.index(name)].description
            texts = (
                name,
                (description and f"{description}.") + _SIDES.get(name[-2:], ""),
                flags.get(name) or _origin(points[name]),
            )
        else:
            self.points.clearSelection()
            texts = (
                ("All set", "Enter opens the next scan.", "Click a point to choose it.")
                if annotation.loaded
                else ("", "", "")
            )
        for field, text in zip((self.name, self.meaning, self.origin), texts):
            field.setText(text.strip())
        rows = {}
        if annotation.loaded:
            lengths, unit = measure(annotation.own, annotation.loaded.analysis.pose)
            titles = [title for title, ends in DISTANCES.items() if set(ends) <= set(points)]
            rows = {title: _length(lengths[title], unit) for title in titles}
        self.distances.fill(rows)


class _List(Grid):
    """Names and their values, in the given order. The keys stay with the view."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.horizontalHeader().hide()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scrollTo(self.currentIndex())

    def fill(self, values: dict[str, str]) -> None:
        rows = [{"name": name, "value": value} for name, value in values.items()]
        if rows != self.cells.rows:
            self.set_table(Table({"name": "", "value": ""}, rows))


def _length(length: float, unit: str) -> str:
    return "—" if length != length else f"{length:.1f} mm" if unit == "mm" else f"{length:.3g} {unit}"


def _state(point: Point, flagged: bool) -> str:
    if point.position is None:
        state = "missing" if point.confirmed else "—"
    elif point.confirmed:
        state = "⚠ flagged" if flagged else point.source
    else:
        state = f"{Marker.of(point).value} ±{point.uncertainty_mm or 0:.1f} mm"
    return f"{state}, locked" if point.locked else state


def _origin(point: Point) -> str:
    if not point.confirmed:
        return "Click to place it; M if it is not there."
    return " ".join(
        filter(
            None,
            [
                point.source.capitalize(),
                point.author and f"by {point.author}",
                point.time[:10] and f"on {point.time[:10]}",
            ],
        )
    )
