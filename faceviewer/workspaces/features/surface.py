"""The layers under the marks: a step of preprocessing, before or after, and a curvature as colour."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter
from scipy.spatial import KDTree

from facecore import Scan
from facecore.arrays import Array
from facecore.features.radial.preprocessing import Preprocessing
from facecore.features.salient import SalientFeatures
from facecore.features.scale_space import SCALES_MM, SPACING_MM
from facecore.geometry.transforms import scaling, transform
from faceviewer.shell.loader import Loaded
from faceviewer.shell.theme import DARK
from faceviewer.shell.widgets import choice, form, label, row
from faceviewer.viewport.display import Display
from faceviewer.viewport.dots import DOT, paint_dot
from faceviewer.viewport.fields import ColourScale
from faceviewer.workspaces.features.drawing import Key, on_screen
from faceviewer.workspaces.features.page import Bench, show
from faceviewer.workspaces.features.study import Worked, display_like
from faceviewer.workspaces.features.tuning import slider_of, with_value

AS_SCANNED = "As scanned"
COLOURS = {
    "Maximum curvature": ("maximum", ColourScale("Maximum curvature, 1/mm", -0.15, 0.15)),
    "Minimum curvature": ("minimum", ColourScale("Minimum curvature, 1/mm", -0.1, 0.1)),
    "Shape index": ("shape_index", ColourScale("Shape index", -1, 1, ends=("cup", "cap"))),
}
MOST_DOTS = 1200


@dataclass(frozen=True, eq=False)
class Stage:
    """One step of either method's preprocessing. None stands for no surface at all."""

    title: str
    summary: str
    before: Scan | None
    after: Scan | None
    to_file: Array
    changes: str = ""  # the legend's word for the `changed` places
    changed: Array = field(default_factory=lambda: np.empty((0, 3)))
    turns: bool = False  # marks do not fit the surface before such a step


def salient_stages(scan: Scan, features: SalientFeatures) -> list[Stage]:
    unit, stages = features.surface.mm_per_unit, []
    before = Scan(scan.vertices * unit, scan.triangles)
    for step in features.surface.steps:
        summary, after = f"From {len(before.vertices):,} points to {len(step.points):,}.", Scan(step.points)
        stages.append(Stage(step.title, summary, before, after, scaling(1 / unit), "removed", step.removed))
        before = after
    return stages


def radial_stages(prepared: Preprocessing) -> list[Stage]:
    stages, to_file = [], np.linalg.inv(prepared.pose)
    for step in prepared.steps:
        touched = step.after.vertices[step.touched] if step.after and step.touched is not None else None
        changes = {"smoothing": "spike put back", "hole filling": "filled"}.get(step.name, "")
        marked = (changes, np.empty((0, 3)) if touched is None else touched)
        surfaces = step.before, step.after, to_file
        stages.append(
            Stage(step.name.capitalize(), step.summary, *surfaces, *marked, step.name == "alignment")
        )
    return stages


class Surfaces:
    def __init__(self, bench: Bench) -> None:
        self._bench, jobs = bench, bench.context.session.jobs
        self.step = choice([AS_SCANNED], self._step_chosen)
        self.before = bench.switch("Before", on=False)
        self.colour = choice(["None", *COLOURS], lambda _: bench.redraw())
        self.scale, self._scale_mm = slider_of(len(SCALES_MM) - 1), label()
        self.scale.valueChanged.connect(lambda _: bench.redraw())
        self.widget = form(
            {
                "Step": row(self.step, self.before, stretch=self.step),
                "Colour": self.colour,
                "Scale": with_value(self.scale, self._scale_mm),
            }
        )
        self.stage: Stage | None = None
        self._wanted = AS_SCANNED  # it outlasts the moment in which the next scan has no steps yet
        self._stages = Worked[Sequence[Stage]](jobs, bench.redraw)
        self._display = Worked[Display | None](jobs, bench.redraw)
        self._blend = Worked[tuple[Array, Array]](jobs, bench.redraw)
        self._coloured: object = None

    @property
    def takes_marks(self) -> bool:
        return not (self.stage and self.stage.turns and self.before.isChecked())

    def show(self, source: object, stages_of: Callable[[], Sequence[Stage]] | None) -> None:
        """The selected scan, or the chosen one of the stages that `source` gives."""
        study, before = self._bench.first, self.before.isChecked()
        loaded, display, caption = study.loaded, study.display, study.name
        stages = (stages_of and self._stages.get((loaded, type(source)), source, stages_of)) or ()
        self._list([AS_SCANNED, *(stage.title for stage in stages)])
        stage = self.stage = next((stage for stage in stages if stage.title == self._wanted), None)
        self.before.setEnabled(stage is not None)
        if loaded and stage:
            surface = stage.before if before else stage.after
            shown = self._display.get(loaded, surface, partial(_display, loaded, surface, stage.to_file))
            display = (shown or display) if surface else None
            caption = f"{stage.title}: before" if before else f"{stage.title}: {stage.summary}"
        show(self._bench.view, display, caption, study.message or "No surface is left at this step.")
        self._colour()

    def paint(self, painter: QPainter) -> Key:
        """What the step removed or made up."""
        stage = self.stage
        if stage is None or not len(stage.changed):
            return {}
        dot = partial(paint_dot, painter, QColor(DARK.bad), DOT)
        places = transform(stage.to_file, stage.changed[:: len(stage.changed) // MOST_DOTS + 1])
        for at in on_screen(self._bench.view, places).tolist():
            dot(QPointF(*at))
        return {f"{stage.changes}: {len(stage.changed):,}": dot}

    def _step_chosen(self, _: int) -> None:
        self._wanted = self.step.currentText()
        self._bench.redraw()

    def _list(self, titles: list[str]) -> None:
        if titles != [self.step.itemText(index) for index in range(self.step.count())]:
            self.step.clear()
            self.step.addItems(titles)
            self.step.setCurrentText(self._wanted)

    def _colour(self) -> None:
        view, level, chosen = self._bench.view, self.scale.value(), COLOURS.get(self.colour.currentText())
        self.scale.setEnabled(chosen is not None)
        self._scale_mm.setText(f"{SCALES_MM[level]:.1f} mm")
        display, features = (
            view.display,
            self._bench.first.features() if chosen and self.takes_marks else None,
        )
        if not (chosen and display and features):
            if view.scale:
                view.set_field(None)
            return
        blend = self._blend.get((display, features), None, partial(_blend, display, features))
        if blend and (view.scale is None or self._coloured != (display, features, chosen, level)):
            self._coloured = display, features, chosen, level
            values = getattr(features.surface.space.levels[level], chosen[0])
            view.set_field(chosen[1], lambda _: np.sum(values[blend[0]] * blend[1], axis=1))


def _display(loaded: Loaded, surface: Scan | None, to_file: Array) -> Display | None:
    if surface is None:
        return None
    return display_like(loaded, Scan(transform(to_file, surface.vertices), surface.triangles))


def _blend(display: Display, features: SalientFeatures) -> tuple[Array, Array]:
    """The samples near each drawn vertex, and their weights: NaN where the method saw no surface."""
    vertices = transform(display.to_file, np.array(display.stand_in.points, float))
    gaps, near = KDTree(features.surface.space.points).query(vertices * features.surface.mm_per_unit, 6)
    weights = np.exp(-(np.minimum(np.asarray(gaps) / (0.7 * SPACING_MM), 10) ** 2))
    totals = np.where(np.asarray(gaps)[:, :1] < 2 * SPACING_MM, weights.sum(axis=1, keepdims=True), np.nan)
    return np.asarray(near), weights / totals
