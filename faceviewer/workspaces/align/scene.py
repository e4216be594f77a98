"""What the view shows of a run: the scan at one step, with one layer of evidence over it."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyvista as pv
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor, QPainter, QPen
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.icp import Fate
from facecore.geometry.transforms import scaling, transform
from facecore.pose.protocol import Clue
from faceviewer.shell.theme import DARK
from faceviewer.viewport.captions import paint_key
from faceviewer.viewport.dots import CROSS, DOT, LARGE_DOT, SQUARE, VIOLET, outline, paint_dot
from faceviewer.viewport.fields import RISING, ColourScale
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.align.run import Run

PAIRS, DISTANCES, NET, SCAN = "ICP's pairs", "Distance map", "The target's net", "The scan alone"
GAPS = ColourScale("Distance to the target, mm", -6, 6, ends=("inside", "outside"))
DENSE, MOST_MARKS = 400, 700  # a clue with more points is painted on the surface; more marks are thinned
_FATES = {
    Fate.USED: ("paired", DARK.good, DOT),
    Fate.OUTLIER: ("outlier", DARK.bad, CROSS),
    Fate.TURNED_AWAY: ("normals disagree", DARK.warning, outline([(0, -3.5), (3.5, 3), (-3.5, 3)], 1)),
    Fate.BORDER: ("at a border", VIOLET, SQUARE),
    Fate.TOO_FAR: ("out of reach", DARK.muted, outline([(0, -1), (1, 0), (0, 1), (-1, 0)], 3)),
}


class Scene:
    def __init__(self, view: Viewport, template_net: Callable[[], pv.PolyData]) -> None:
        self._view, self._template_net = view, template_net
        self._run: Run | None = None
        self._frame = 0
        self._layer: str | Clue = PAIRS
        self._clue_mm_per_unit = 1.0
        view.decorators.append(self._paint)

    def show(self, run: Run | None, frame: int, layer: str | Clue, clue_mm_per_unit: float) -> None:
        view, display = self._view, self._view.display
        self._run, self._frame, self._layer, self._clue_mm_per_unit = run, frame, layer, clue_mm_per_unit
        view.place(run.matrix(frame) @ display.to_file if run and display else np.eye(4))
        netted = layer.partners is not None if isinstance(layer, Clue) else layer in (PAIRS, NET)
        net = run.net if run else self._template_net() if layer == NET else None
        view.canvas.show_ghost(net if netted else None, view.theme.colours.accent)
        if run and display and layer == DISTANCES:
            view.set_field(GAPS, partial(run.gaps, frame, to_file=display.to_file))
        elif isinstance(layer, Clue) and layer.values is not None and len(layer.values):
            scale = ColourScale(
                f"{layer.title}, {layer.unit}", layer.values.min(), layer.values.max(), RISING
            )
            view.set_field(scale, partial(self._spread, layer) if len(layer.values) > DENSE else None)
        else:
            view.set_field(None)

    def _clue_to_display(self) -> Array:
        assert self._view.display
        return self._view.display.to_world @ scaling(1 / self._clue_mm_per_unit)

    def _spread(self, clue: Clue, points: Cloud) -> Array:
        tree = KDTree(transform(self._clue_to_display(), clue.points))
        nearest = tree.query(points.points, distance_upper_bound=6)[1]
        return np.asarray(np.append(np.array(clue.values), np.nan)[nearest])

    def _paint(self, painter: QPainter) -> None:
        if isinstance(self._layer, Clue) and self._view.display:
            self._paint_clue(painter, self._layer)
        elif self._run and self._layer == PAIRS:
            self._paint_pairs(painter, self._run)

    def _paint_pairs(self, painter: QPainter, run: Run) -> None:
        view, pairs = self._view, run.pairs(self._frame)
        drawn = np.arange(len(pairs.fates)) % (len(pairs.fates) // MOST_MARKS + 1) == 0
        used = drawn & (pairs.fates == Fate.USED)
        self._paint_lines(
            painter, pairs.moved[used], run.registration.target.cloud.points[pairs.partners[used]], DARK.good
        )
        rows = {}
        for fate, (words, colour, shape) in _FATES.items():
            mark = partial(paint_dot, painter, QColor(colour), shape)
            places = view.project_all(pairs.moved[drawn & (pairs.fates == fate)])
            mark(*(QPointF(x, y) for x, y in places.tolist()))
            rows[f"{words}: {np.count_nonzero(pairs.fates == fate):,}"] = mark
        paint_key(painter, view.rect(), view.theme.colours, rows)

    def _paint_clue(self, painter: QPainter, clue: Clue) -> None:
        view = self._view
        if clue.values is not None and len(clue.values) > DENSE:
            return
        points = transform(view.placement @ self._clue_to_display(), clue.points)
        kept = np.ones(len(points), bool) if clue.kept is None else clue.kept
        if clue.partners is not None:
            self._paint_lines(painter, points[~kept], clue.partners[~kept], DARK.bad, 0.35)
            self._paint_lines(painter, points[kept], clue.partners[kept], DARK.good)
        for index in np.argsort(kept, kind="stable")[-MOST_MARKS:]:
            colour = QColor(DARK.good if kept[index] else DARK.bad)
            if view.scale and clue.values is not None:
                colour = QColor.fromRgbF(*view.scale.rgb(clue.values[index]))
            paint_dot(painter, colour, LARGE_DOT if kept[index] else CROSS, view.project(points[index]))
        if clue.kept is not None:
            tones = (QColor(DARK.muted),) * 2 if view.scale else (QColor(DARK.good), QColor(DARK.bad))
            rows = {
                f"kept: {kept.sum():,}": partial(paint_dot, painter, tones[0], LARGE_DOT),
                f"rejected: {(~kept).sum():,}": partial(paint_dot, painter, tones[1], CROSS),
            }
            paint_key(painter, view.rect(), view.theme.colours, rows)

    def _paint_lines(
        self, painter: QPainter, starts: Array, ends: Array, colour: str, opacity: float = 1
    ) -> None:
        lines = np.hstack([self._view.project_all(starts), self._view.project_all(ends)])
        painter.setPen(QPen(QColor(colour), 1.2))
        painter.setOpacity(opacity)
        painter.drawLines([QLineF(*line) for line in lines.tolist()])
        painter.setOpacity(1)
