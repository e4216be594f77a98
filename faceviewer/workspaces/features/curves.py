"""A face's radial curves with their flags, and the profile of the chosen one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from facecore.arrays import Array
from facecore.features.radial.curves import RADIUS_MM, Curves
from facecore.features.radial.inspection import CURVE_COLUMNS, Inspection
from facecore.features.radial.quality import Flag
from facecore.io import write_table
from faceviewer.shell.plots import Curve, Plot
from faceviewer.shell.theme import DARK, Theme
from faceviewer.viewport.dots import CROSS, VIOLET, paint_dot
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.features.drawing import Key, densified, on_screen, paint_chosen_line, paint_line
from faceviewer.workspaces.features.one_face import FacePage
from faceviewer.workspaces.features.page import Bench
from faceviewer.workspaces.features.surface import Stage, Surfaces, radial_stages

KEPT, THROWN_AWAY = "Kept curves", "Thrown away"
STROKES: dict[Flag, tuple[str, float, Sequence[float]]] = {  # a colour, a width and dashes
    Flag.GOOD: (DARK.good, 2, ()),
    Flag.FILLED: (DARK.accent, 2, (6, 1.5)),
    Flag.BROKEN: (DARK.bad, 2, (2.5, 2.5)),
    Flag.SHORT: (DARK.warning, 2, (1, 1.2)),
    Flag.NOISY: (VIOLET, 2, (4, 1.2, 1, 1.2)),
}
COLUMNS = {"curve": "Curve", "degrees": "Angle", "flag": "Flag", "value_mm": "Value, mm", "kept": "Kept"}


class ProfilePlot(Plot):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme, "From the nose's axis, mm", "Depth, mm")
        self.key.anchor((0, 1), (0, 1), (4, -4))
        self.setRange(xRange=(0, RADIUS_MM), yRange=(-0.85 * RADIUS_MM, 0))  # fixed, so that curves compare

    def show_profiles(self, profiles: Sequence[Curve]) -> None:
        if list(map(_look, profiles)) != list(map(_look, self.shown)):
            self.show_curves(profiles)
        self.getPlotItem().setVisible(bool(profiles))


class CurvesPage(FacePage):
    title, table_name = "Radial curves", "curves.csv"
    columns, zoom = COLUMNS, 1.6
    hint = "Click a curve, or a row, for its profile and why it passed or failed."

    def __init__(self, bench: Bench, surfaces: Surfaces) -> None:
        self.plot = ProfilePlot(bench.context.theme)
        super().__init__(bench, surfaces, self.plot)
        self.tuning = bench.radial
        self.switches |= {title: bench.switch(title) for title in (KEPT, THROWN_AWAY)}
        self.seen: Inspection | None = None
        self._lines: list[Array] = []

    def find(self) -> None:
        study, run = self.bench.first, self.bench.radial.method
        prepared = study.prepared(run)
        seen = self.seen = run.inspect(prepared) if prepared else None
        if seen is None:
            self.list_rows(None, [], study.why_no_curves())
            return
        self._lines = seen.lines()
        rows = (
            (index + 1, round(degrees), each.flag.value, each.value_mm, "yes" if each.kept else "no")
            for index, (degrees, each) in enumerate(zip(seen.curves.degrees.tolist(), seen.qualities))
        )
        kept = sum(each.kept for each in seen.qualities)
        self.list_rows(
            (study.subject(), run.curves), rows, f"{kept} of {run.curves} curves are kept. {self.hint}"
        )

    def stages(self) -> tuple[object, Callable[[], Sequence[Stage]] | None]:
        prepared = self.seen.preprocessing if self.seen else None
        return prepared, partial(radial_stages, prepared) if prepared else None

    def describe(self) -> str:
        if not (self.seen and self.chosen):
            self.plot.show_profiles([])
            return ""
        quality = self.seen.qualities[self.chosen - 1]
        self.plot.show_profiles(_profile(self.seen.curves, self.chosen - 1, self.plot.theme))
        verdict = "kept" if quality.kept else "thrown away"
        return f"Curve {self.chosen}, {quality.flag}, is {verdict}: {quality.reason}."

    def places(self, view: Viewport) -> Mapping[int, Array]:
        return {i + 1: densified(self._lines[i]) for i in {*self._on(), self.chosen - 1} - {-1}}

    def mark(self, painter: QPainter, *, in_front: bool) -> Key:
        if self.seen is None:
            return {}
        qualities, cross = self.seen.qualities, partial(paint_dot, painter, QColor(DARK.bad), CROSS)
        for index in self._on():
            at = on_screen(self.bench.view, self._lines[index])
            paint_line(painter, at, *STROKES[qualities[index].flag])
            if len(at) and not qualities[index].kept:
                cross(QPointF(*at[-1]))
        if in_front and self.chosen:
            paint_chosen_line(painter, self.bench.view, self._lines[self.chosen - 1])

        def sample(flag: Flag, at: QPointF) -> None:
            paint_line(painter, np.array([[-10, 0], [8, 0]]) + at.toTuple(), *STROKES[flag])

        counts = Counter(qualities[index].flag for index in self._on())
        key: Key = {f"{flag}: {counts[flag]}": partial(sample, flag) for flag in STROKES if counts[flag]}
        if thrown_away := sum(not qualities[index].kept for index in self._on()):
            key[f"thrown away: {thrown_away}"] = cross
        return key

    def write(self, path: Path) -> None:
        if self.seen:
            write_table(path, CURVE_COLUMNS, self.seen.curve_rows())

    def _on(self) -> list[int]:
        """The curves whose layers are switched on."""
        qualities = self.seen.qualities if self.seen else ()
        return [
            i
            for i, each in enumerate(qualities)
            if self.switches[KEPT if each.kept else THROWN_AWAY].isChecked()
        ]


def _look(curve: Curve) -> tuple[object, ...]:
    return curve.x.tobytes(), curve.y.tobytes(), curve.name, curve.colour


def _profile(curves: Curves, index: int, theme: Theme) -> list[Curve]:
    """What was scanned, and in dashes what was made up."""
    x, y = curves.profile(index).T
    bridged, filled, colours = curves.bridged[index], curves.filled[index], theme.colours
    parts = [Curve(x, np.where(bridged | filled, np.nan, y))]
    for name, where, colour, dashes in (
        ("gap", bridged, colours.bad, (1, 1)),
        ("filled", filled, colours.warning, (3, 1)),
    ):
        if where.any():
            joined = np.convolve(where, [1, 1, 1], "same") > 0
            parts.append(Curve(x, np.where(joined, y, np.nan), name, colour, dashes))
    return parts
