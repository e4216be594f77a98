"""Two faces side by side, with a method's explanation of how alike they are."""

from functools import partial

import numpy as np
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.transforms import transform
from facecore.methods.explanation import DistanceMap, Explanation, PairedCurves
from faceviewer.shell.plots import Curve, Plot
from faceviewer.shell.theme import Theme
from faceviewer.shell.widgets import row
from faceviewer.viewport.display import Display
from faceviewer.viewport.fields import RISING, ColourScale
from faceviewer.viewport.pair_marks import paint_curves, paint_matches
from faceviewer.viewport.view import Overlay, Viewport

# The scales are fixed, so that one pair's colours can be compared with the next one's.
GAPS = ColourScale("Gap to the other face, mm", 0, 3, RISING)
SIGNED_GAPS = ColourScale("Gap to the other face, mm", -3, 3)
WIDEST_CURVE_RADIANS = 0.4
MOST_COEFFICIENTS = 40
REACH_MM = 5.0  # of a point of a distance map


class PairView(QWidget):
    """The two cameras move together. Owners list `views` among their own, so that they are released."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.views = self.query, self.other = Viewport(theme), Viewport(theme)
        self.explanation: Explanation | None = None
        self.plot = Plot(theme, "Coefficients of the left face (solid) and of the right (dashed)", "SD")
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._marks = Overlay(self, [self._paint])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(row(*self.views, spacing=1), 3)
        layout.addWidget(self.plot, 1)
        self.plot.hide()
        self._marks.raise_()
        self.query.camera_changed.connect(self.other.set_camera)
        self.other.camera_changed.connect(self.query.set_camera)
        self.query.camera_changed.connect(lambda _: self._marks.update())
        self.query.decorators.insert(0, partial(self._paint_curves, self.query))
        self.other.decorators.insert(0, partial(self._paint_curves, self.other))
        theme.changed.connect(self._plot_coefficients)

    def show_scan(
        self, view: Viewport, display: Display | None, caption: str = "", message: str = ""
    ) -> None:
        """In one of the two `views`."""
        changed = display is not view.display
        view.show_scan(display, caption, message)
        if changed:
            self._colour()

    def explain(self, explanation: Explanation | None, *, pending: bool = False) -> None:
        """While the next one is `pending`, the plot keeps its room, so that the faces hold still."""
        self.explanation = explanation
        self._colour()
        self._plot_coefficients()
        if not pending:
            self.plot.setVisible(explanation is not None and explanation.coefficients is not None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._marks.setGeometry(self.rect())
        self.plot.setMaximumHeight(160 if self.height() > 280 else 0)  # in a low window, the faces come first

    @property
    def _drawable(self) -> Explanation:
        both = self.query.display and self.other.display
        return self.explanation if both and self.explanation else Explanation("")

    def _colour(self) -> None:
        surface, curves = self._drawable.surface, self._drawable.curves
        if surface and len(surface.points) and self.query.display:
            scale = SIGNED_GAPS if (surface.gaps < 0).any() else GAPS
            self.query.set_field(scale, partial(_spread, surface, self.query.display))
        elif self.query.scale:
            self.query.set_field(None)
        self.other.scale = scale_of(curves) if curves else None  # only a legend, so no mesh is drawn again
        self._marks.update()

    def _plot_coefficients(self) -> None:
        both = None if self.explanation is None else self.explanation.coefficients
        if both is None:
            self.plot.show_curves([])
            return
        query, other = both[:, :MOST_COEFFICIENTS]
        numbers, colour = np.arange(len(query)) + 1, self.plot.theme.colours.warning
        self.plot.show_curves([Curve(numbers, query), Curve(numbers, other, "", colour, (2, 2))])

    def _paint(self, painter: QPainter) -> None:
        if matches := self._drawable.points:
            paint_matches(painter, self.query, self.other, matches)

    def _paint_curves(self, view: Viewport, painter: QPainter) -> None:
        if curves := self._drawable.curves:
            lines = curves.on_query if view is self.query else curves.on_other
            paint_curves(painter, view, lines, curves.distances, scale_of(curves), key=view is self.query)


def scale_of(curves: PairedCurves) -> ColourScale:
    widest = np.nanmax([WIDEST_CURVE_RADIANS, *curves.distances])
    return ColourScale("Curve distance, radians", 0, float(np.ceil(10 * widest) / 10), RISING)


def _spread(surface: DistanceMap, display: Display, points: Cloud) -> Array:
    tree = KDTree(transform(display.to_world, surface.points))
    nearest = tree.query(points.points, distance_upper_bound=REACH_MM)[1]
    return np.asarray(np.append(surface.gaps, np.nan)[nearest])
