"""A face's salient points with their flags, and the daisy of the chosen one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from facecore.arrays import Array
from facecore.features.point_evidence import POINT_COLUMNS, DrapedDaisy, daisies_of
from facecore.features.point_flags import PointFlag, PointFlags, flag_points
from facecore.features.salient import FIELDS, SalientFeatures, reach_at
from facecore.geometry.normals import unit_vectors
from facecore.io import write_table
from facecore.methods.salient import SalientMatching
from facecore.project.features import used_point_rows
from faceviewer.shell.theme import DARK
from faceviewer.shell.widgets import choice
from faceviewer.viewport.dots import CROSS, DOT, SQUARE, VIOLET, outline, paint_dot
from faceviewer.viewport.markers import paint_ring
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.features.drawing import EDGE, Key, on_screen, paint_line
from faceviewer.workspaces.features.histograms import Histograms
from faceviewer.workspaces.features.one_face import FacePage
from faceviewer.workspaces.features.page import Bench
from faceviewer.workspaces.features.surface import Stage, Surfaces, salient_stages

FLAGGED, WEAK = "Flagged points", "Weak points"
RADIUS_PER_SCALE = 0.5
_TURN = np.arange(16) * np.pi / 8
KEPT = {  # by field
    "maximum": (QColor(DARK.warning), list(zip(np.cos(_TURN), np.sin(_TURN)))),
    "minimum": (QColor(DARK.accent), [(0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)]),
}
THROWN_AWAY = {
    PointFlag.BORDER: (QColor(VIOLET), SQUARE),
    PointFlag.SPIKE: (QColor(DARK.bad), CROSS),
    PointFlag.BARE: (QColor(DARK.good), outline([(0, -1.1), (1, 0.8), (-1, 0.8)], 3.4)),
    PointFlag.WEAK: (QColor(DARK.muted), DOT),
}
COLUMNS = {"point": "Point", "field": "Field", "scale_mm": "Scale, mm", "flag": "Flag", "value": "Value"}


@dataclass(frozen=True, eq=False)
class Found:
    features: SalientFeatures
    run: SalientMatching
    flags: PointFlags
    used: Array  # the indices of the points of the run's curvatures
    places: Array  # in the file's frame and unit
    normals: Array

    @classmethod
    def of(cls, features: SalientFeatures, run: SalientMatching) -> "Found":
        points, surface = features.points, features.surface
        used, places = (
            np.flatnonzero(np.isin(points.fields, run.fields)),
            points.positions / surface.mm_per_unit,
        )
        normals = surface.graph.surface.normals[points.samples]
        return cls(features, run, flag_points(points, run), used, places, normals)


class PointsPage(FacePage):
    title, table_name = "Salient points", "points.csv"
    columns = COLUMNS
    hint = "Click a point, or a row, for its daisy and its histograms."

    def __init__(self, bench: Bench, surfaces: Surfaces) -> None:
        self.orientation = choice([], lambda _: bench.redraw())
        self.histograms = Histograms(bench.context.theme)
        super().__init__(bench, surfaces, self.orientation, self.histograms)
        self.tuning = bench.salient
        self.switches |= {title: bench.switch(title) for title in (*map(str.capitalize, FIELDS), FLAGGED)}
        self.switches[WEAK] = bench.switch(WEAK, on=False)
        self.found: Found | None = None
        self.daisy: DrapedDaisy | None = None
        self._daisies_of = lru_cache(maxsize=1)(daisies_of)

    def find(self) -> None:
        study = self.bench.first
        features = study.features()
        found = self.found = Found.of(features, self.bench.salient.method) if features else None
        if found is None:
            self.list_rows(None, [], study.why_no_points())
            return
        points, flags = found.features.points, found.flags
        fields, scales, values = points.fields.tolist(), points.scales.tolist(), flags.values.tolist()
        kept_first = found.used[np.argsort(~flags.kept[found.used], kind="stable")].tolist()
        rows = ((i + 1, fields[i], scales[i], flags.flags[i].value, values[i]) for i in kept_first)
        kept = flags.kept[found.used].sum()
        self.list_rows(features, rows, f"{kept} of {len(found.used)} points are kept. {self.hint}")

    def stages(self) -> tuple[object, Callable[[], Sequence[Stage]] | None]:
        found, subject = self.found, self.bench.first.subject()
        if not (found and subject):
            return None, None
        return found.features, partial(salient_stages, subject.scan, found.features)

    def describe(self) -> str:
        found, point = self.found, self.chosen - 1
        daisies = self._daisies_of(found.features, point) if found and self.chosen else []
        if self.orientation.count() != len(daisies):
            self.orientation.clear()
            self.orientation.addItems([f"Orientation {n + 1} of {len(daisies)}" for n in range(len(daisies))])
        self.orientation.setVisible(len(daisies) > 1)
        self.daisy = daisies[self.orientation.currentIndex()] if daisies else None
        self.histograms.show_values(self.daisy.histograms if self.daisy else None)
        if not (found and self.chosen):
            return ""
        return f"Point {self.chosen}, {found.flags.flags[point]}: {found.flags.reason(point)}."

    def places(self, view: Viewport) -> Mapping[int, Array]:
        found = self.found
        return {i + 1: found.places[i : i + 1] for i in self._on_show(found)} if found else {}

    def mark(self, painter: QPainter, *, in_front: bool) -> Key:
        found, view = self.found, self.bench.view
        if found is None:
            return {}
        points, flags, at = found.features.points, found.flags.flags, on_screen(view, found.places).tolist()
        pixels = RADIUS_PER_SCALE * points.scales / view.mm_per_pixel
        painter.setOpacity(0.45 if in_front and self.daisy else 1)
        for i in sorted(self._on_show(found), key=lambda i: (flags[i] is PointFlag.GOOD, -pixels[i])):
            look = THROWN_AWAY.get(flags[i]) or _kept_look(points.fields[i], float(np.clip(pixels[i], 2, 12)))
            paint_dot(painter, *look, QPointF(*at[i]))
        painter.setOpacity(1)
        if in_front and self.chosen:
            paint_ring(painter, QPointF(*at[self.chosen - 1]), 7)
        if in_front and self.daisy:
            _paint_daisy(painter, view, found, self.chosen - 1, self.daisy)
        counts = Counter(
            points.fields[i] if flags[i] is PointFlag.GOOD else flags[i] for i in self._on(found)
        )
        looks = {field: _kept_look(field, 4.5) for field in FIELDS} | THROWN_AWAY
        return {
            f"{kind}: {counts[kind]}": partial(paint_dot, painter, *looks[kind])
            for kind in looks
            if counts[kind]
        }

    def zoom_in(self) -> None:
        """And look straight at the daisy."""
        super().zoom_in()
        view = self.bench.view
        if self.daisy and view.display:
            view.set_camera(
                view.camera.facing(unit_vectors(view.display.to_world[:3, :3] @ self.daisy.frame[2]))
            )

    def write(self, path: Path) -> None:
        if self.found:
            write_table(path, POINT_COLUMNS, used_point_rows(self.found.features, self.found.run))

    def _on(self, found: Found) -> list[int]:
        """The points whose layers are switched on."""
        on = {title.lower(): switch.isChecked() for title, switch in self.switches.items()}
        by_flag = dict.fromkeys(PointFlag, on[FLAGGED.lower()])
        by_flag |= {PointFlag.GOOD: True, PointFlag.WEAK: on[WEAK.lower()]}
        fields = found.features.points.fields.tolist()
        return [i for i in found.used.tolist() if on[fields[i]] and by_flag[found.flags.flags[i]]]

    def _on_show(self, found: Found) -> list[int]:
        """Of those, the ones that face the eye; and the chosen point, wherever it is."""
        view = self.bench.view
        assert view.display
        facing = found.normals @ view.display.to_world[:3, :3].T @ view.camera.axes[2] > 0
        return [i for i in self._on(found) if facing[i]] + [self.chosen - 1] * bool(self.chosen)


@lru_cache(maxsize=32)
def _kept_look(field: str, radius: float) -> tuple[QColor, QPolygonF]:
    colour, corners = KEPT[field]
    return colour, outline(corners, radius)


def _paint_daisy(painter: QPainter, view: Viewport, found: Found, point: int, daisy: DrapedDaisy) -> None:
    """The neighbours, the nine circles with their numbers, and a stroke in the canonical direction."""
    unit, points = found.features.surface.mm_per_unit, found.features.points
    painter.setPen(QPen(EDGE, 2))
    painter.drawPoints([QPointF(*at) for at in on_screen(view, daisy.neighbours / unit).tolist()])
    for number, circle in enumerate(daisy.circles):
        at = on_screen(view, circle / unit)
        paint_line(painter, at, "white", 1.1)
        if number and np.isfinite(at).any() and view.mm_per_pixel < 0.35:
            middle = np.nanmean(at, axis=0)
            x, y = middle + 0.45 * (middle - on_screen(view, found.places[point]))
            for colour, shift in (QColor("black"), 1), (QColor("white"), 0):
                painter.setPen(colour)
                painter.drawText(QPointF(x - 4 + shift, y + 5 + shift), str(number))
    stroke = points.positions[point] + np.outer([0, 0.6 * reach_at(points.scales[point])], daisy.frame[0])
    paint_line(painter, on_screen(view, stroke / unit), "white", 2.6)
