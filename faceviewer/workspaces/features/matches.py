"""Lines between the salient points that two faces share."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from facecore.arrays import Array
from facecore.features.salient import SalientFeatures
from facecore.methods.explanation import Explanation, MatchedPoints
from facecore.methods.salient import PointMatches, SalientMatching
from faceviewer.viewport.markers import paint_ring
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.features.drawing import on_screen
from faceviewer.workspaces.features.page import Bench, Page, show_pair
from faceviewer.workspaces.features.study import Worked

COLUMNS = {
    "match": "Match",
    "first_point": "First",
    "second_point": "Second",
    "field": "Field",
    "radians": "Radians",
    "agrees": "Agrees",
}


@dataclass(frozen=True, eq=False)
class Matched:
    found: PointMatches
    fields: Array
    points: MatchedPoints
    explanation: Explanation

    @classmethod
    def of(cls, first: SalientFeatures, second: SalientFeatures, run: SalientMatching) -> "Matched":
        found, distance = run.match(first, second), run.distance(*map(run.description, (first, second)))
        explanation = found.explanation(first, second)
        assert explanation.points
        summary = f"{explanation.summary} The faces' distance is {distance:.4f}."
        return cls(
            found, first.points.fields[found.first], explanation.points, replace(explanation, summary=summary)
        )


class MatchesPage(Page):
    title, table_name = "Matched points", "matches.csv"
    columns, zoom = COLUMNS, 1.3
    hint = "Click a point, or a row, to see its partner."

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.tuning, self.views = bench.salient, bench.pair.views
        self.matched: Matched | None = None
        self._matched = Worked[Matched](bench.context.session.jobs, bench.redraw)

    def update(self) -> None:
        bench, run = self.bench, self.bench.salient.method
        one, other = bench.first.features(), bench.second.features()
        if one and other:
            matched = self._matched.get((one, other), run, lambda: Matched.of(one, other, run))
            otherwise = self._matched.problem or "Matching…"
        else:
            matched, otherwise = None, (bench.second if one else bench.first).why_no_points()
        self.matched = matched
        show_pair(bench, matched.explanation if matched else None)
        if matched is None:
            self.list_rows(None, [], otherwise)
            return
        found = matched.found
        cells = (
            found.first + 1,
            found.second + 1,
            matched.fields,
            found.angles,
            np.where(found.agree, "yes", "no"),
        )
        rows = zip(range(1, len(found.first) + 1), *(column.tolist() for column in cells))
        self.list_rows(matched, rows, f"{matched.explanation.summary}\n\n{self.hint}")

    def describe(self) -> str:
        if not (self.matched and self.chosen):
            return ""
        found, match = self.matched.found, self.chosen - 1
        verdict = f" They {'agree' if found.agree[match] else 'disagree'} with the rigid alignment."
        return (
            f"{self.matched.explanation.summary}\n\n"
            f"Points {found.first[match] + 1} and {found.second[match] + 1}"
            f" have descriptors {found.angles[match]:.3f} radians apart."
            f"{'' if found.motion is None else verdict}"
        )

    def places(self, view: Viewport) -> Mapping[int, Array]:
        if self.matched is None:
            return {}
        points = self.matched.points
        return dict(enumerate((points.on_query if view is self.views[0] else points.on_other)[:, None], 1))

    def paint(self, painter: QPainter, view: Viewport) -> None:
        if self.chosen:
            paint_ring(painter, QPointF(*on_screen(view, self.places(view)[self.chosen])[0]), 9)
