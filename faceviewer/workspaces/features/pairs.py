"""Two faces' curves, each pair coloured by its distance."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QPainter

from facecore.arrays import Array
from facecore.features.radial.curves import profile_of
from facecore.features.radial.preprocessing import Preprocessing
from facecore.methods.explanation import Explanation, PairedCurves
from facecore.methods.radial.comparison import Comparison
from facecore.methods.radial.face import Face
from faceviewer.shell.plots import Curve
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.features.curves import ProfilePlot
from faceviewer.workspaces.features.drawing import densified, paint_chosen_line
from faceviewer.workspaces.features.page import Bench, Page, show_pair
from faceviewer.workspaces.features.study import Worked

COLUMNS = {"pair": "Pair", "degrees": "Angle", "radians": "Radians", "left_out": "Left out"}


@dataclass(frozen=True, eq=False)
class Paired:
    comparison: Comparison
    explanation: Explanation
    curves: PairedCurves
    to_file: Array  # from the comparison's frame to the second scan's
    omissions: list[str]


class PairsPage(Page):
    title, table_name = "Paired curves", "pairs.csv"
    columns, zoom = COLUMNS, 1.6
    hint = "Click a curve, or a row, to see both profiles."

    def __init__(self, bench: Bench) -> None:
        self.plot = ProfilePlot(bench.context.theme)
        super().__init__(bench, self.plot)
        self.tuning, self.views = bench.radial, bench.pair.views
        self.paired: Paired | None = None
        self._paired = Worked[Paired](bench.context.session.jobs, bench.redraw)

    def update(self) -> None:
        self.compare()
        show_pair(self.bench, self.paired.explanation if self.paired else None)

    def compare(self) -> None:
        first, second, run = self.bench.first, self.bench.second, self.bench.radial.method
        one, other, query, partner = (
            first.prepared(run),
            second.prepared(run),
            first.subject(),
            second.subject(),
        )
        if not (one and other and query and partner):
            self.paired = None
            self.list_rows(None, [], (second if one else first).why_no_curves())
            return

        def pair_up(one: Preprocessing = one, other: Preprocessing = other) -> Paired:
            comparison = Comparison.of(
                Face.prepared(one, query.pose), Face.prepared(other, partner.pose), run
            )
            explanation = comparison.explanation(one.pose, other.pose)
            assert explanation.curves
            to_file = np.linalg.inv(comparison.other.matrix @ other.pose)
            return Paired(comparison, explanation, explanation.curves, to_file, comparison.omissions())

        paired = self.paired = self._paired.get((query, partner), (one, other, run), pair_up)
        if paired is None:
            self.list_rows(None, [], self._paired.problem or "Comparing…")
            return
        count = paired.comparison.settings.curves
        rows = (
            (i + 1, round(i % count * 360 / count), None if np.isnan(apart) else apart, paired.omissions[i])
            for i, apart in enumerate(paired.curves.distances.tolist())
        )
        self.list_rows((query, partner, count), rows, f"{paired.explanation.summary}\n\n{self.hint}")

    def describe(self) -> str:
        if not (self.paired and self.chosen):
            self.plot.show_profiles([])
            return ""
        comparison, pair = self.paired.comparison, self.chosen - 1
        view, curve = divmod(pair, comparison.settings.curves)
        left, right = (
            profile_of(fan.points[curve]).T for fan in (comparison.fans[view], comparison.other_fan)
        )
        name, colour = "first, mirrored" if view else "first", self.plot.theme.colours.warning
        self.plot.show_profiles(
            [Curve(left[0], left[1], name), Curve(right[0], right[1], "second", colour, (2, 2))]
        )
        if why := self.paired.omissions[pair]:
            return f"Pair {self.chosen} is left out: {why}."
        apart, mean = comparison.distances[pair], comparison.distance
        return f"Pair {self.chosen}: {apart:.3f} radians; the mean is {mean:.3f}."

    def lines(self, view: Viewport) -> list[Array]:
        if self.paired is None:
            return []
        return list(self.paired.curves.on_query if view is self.views[0] else self.paired.curves.on_other)

    def places(self, view: Viewport) -> Mapping[int, Array]:
        return dict(enumerate(map(densified, self.lines(view)), 1))

    def paint(self, painter: QPainter, view: Viewport) -> None:
        for line in self.lines(view)[self.chosen - 1 : self.chosen] if self.chosen else ():
            paint_chosen_line(painter, view, line)
