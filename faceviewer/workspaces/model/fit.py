"""A model's fit to the selected scan, step by step."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import zip_longest

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from facecore import INITIALISERS, FaceError
from facecore.arrays import Array
from facecore.model.steps import Step, steps_of
from facecore.project.analysis import Analysis, Settings
from facecore.project.fitting import fit_of, fitting_method
from facecore.training.parts import Part
from faceviewer.shell.loader import Loaded
from faceviewer.shell.plots import Curve, Plot
from faceviewer.shell.theme import DARK
from faceviewer.shell.widgets import button, choice, column, fields, form, label, row
from faceviewer.shell.workspace import Context
from faceviewer.viewport.captions import paint_key
from faceviewer.viewport.display import Display, display_of
from faceviewer.viewport.dots import CROSS, DOT, LARGE_DOT, SQUARE, VIOLET, paint_dot
from faceviewer.viewport.fields import RISING, ColourScale
from faceviewer.viewport.view import Viewport
from faceviewer.words import counted
from faceviewer.workspaces.model.export import export_fits
from faceviewer.workspaces.model.page import ScanPage, Sheet

SAMPLES, WEIGHTS, RESIDUAL, COMPLETED = LAYERS = (
    "Outliers on the scan",
    "Inlier weights",
    "Residual",
    "The completed face",
)
OWN_INITIALISER = "The method's own"
WEIGHT = ColourScale("Inlier weight", 0, 1, RISING)
GAP = ColourScale("Residual of the scan, mm", -2, 2, ends=("inside", "outside"))
ORIGIN = ColourScale("", 0, 1, ("#e8dccb", DARK.accent))  # scanned, and completed
NUMBERS = "Residual", "Inliers", "Stochastic outliers", "Border outliers"
OUTLIERS = (
    "At a stochastic outlier the scan shows something other than this face, such as hair or a hand. "
    "At a border outlier it shows nothing."
)
FRAME_MS = 450
MARK_PIXELS = 9  # one mark at most in each square of this side


@dataclass(frozen=True, eq=False)
class Played:
    """In the view's world."""

    name: str
    remark: str
    steps: list[Step]
    face: Callable[[int], Display]  # of a step; it takes about 15 ms when first asked for

    @classmethod
    def of(cls, loaded: Loaded, analysis: Analysis, part: Part) -> "Played":
        method = fitting_method(part.method)
        analysis = replace(analysis, settings=analysis.settings.for_method(method), appearance=False)
        pose, start = analysis.pose, analysis.settings.init or analysis.settings.automatic
        if pose.matrix is None:
            raise FaceError(f"{start} gave no pose to start from ({pose.verdict.reason})")
        fit = fit_of(analysis, method)
        steps = steps_of(fit, loaded.display.to_world @ np.linalg.inv(pose.matrix))
        pinned = f", through {counted(len(fit.pins.points), 'landmark')}" if fit.pins else ""
        verdict = ", ".join(filter(None, [pose.verdict.status, pose.verdict.cause]))
        remark = f"As {part.method} fits it{pinned}. Starting pose: {verdict}."
        return cls(loaded.item.name, remark, steps, cache(lambda number: display_of(steps[number].face)))


class FitPage(ScanPage[Played]):
    title, table_name = "Fit", "fit.csv"

    def __init__(self, context: Context, view: Viewport) -> None:
        super().__init__(context, view, FRAME_MS)
        self.layer = self._layer = choice(LAYERS, lambda _: self.redraw())
        self.init = choice([OWN_INITIALISER, *INITIALISERS.names()], lambda _: self.refresh())
        self.init.setCurrentText(self.session.options.init or OWN_INITIALISER)
        self.summary, self.numbers = label(role="muted"), {name: label() for name in NUMBERS}
        self.plots = Plot(context.theme, "", "Residual, mm"), Plot(context.theme, "", "Inliers, %")
        self._cursors = [plot.addLine(x=0) for plot in self.plots]
        for plot in self.plots:
            plot.setFixedHeight(124)
        self.player.rows.addWidget(row(*self.plots))
        self._findings = column(self.summary, form({**self.numbers}), label(OUTLIERS, "muted"), margin=0)
        self.controls = column(
            fields({"Show": self._layer, "Initialiser": self.init}),
            self._findings,
            None,
            button("Export the selected scans' fits…", partial(self.export, everything=False)),
            button("Export every scan's fit…", partial(self.export, everything=True)),
            margin=0,
        )
        context.theme.changed.connect(self.redraw)

    @property
    def settings(self) -> Settings:
        init = self.init.currentText() if self.init.currentIndex() else None
        return replace(self.session.settings, init=init)

    @property
    def step(self) -> Step | None:
        return self.content.steps[self.player.frame] if self.content else None

    def export(self, *, everything: bool) -> None:
        items = self.session.items if everything else self.context.scans.selected()
        export_fits(self.context, items, self.part, self.settings)

    def study(self, loaded: Loaded, analysis: Analysis) -> None:
        part, analysis = self.part, replace(analysis, settings=self.settings)
        if not self.lacks_part():
            inputs = loaded, loaded.item.work, part, analysis.settings.init
            self.work_out(inputs, lambda: Played.of(loaded, analysis, part), "Fitting the model…")

    def take(self) -> None:
        steps = self.content.steps if self.content else []
        measures = [step.residual_mm for step in steps], [100 * step.inliers.mean() for step in steps]
        for plot, values, top in zip(self.plots, measures, (max(measures[0], default=1), 100)):
            plot.show_curves([Curve(np.arange(len(steps)) + 1, np.array(values))])
            plot.setYRange(0, top)
            plot.getPlotItem().setVisible(bool(steps))
        self.summary.setText(self.content.remark if self.content else "")
        self._findings.setVisible(bool(steps))
        self.player.set_frames([step.title for step in steps])

    def draw(self) -> None:
        played, step, layer, view = self.content, self.step, self._layer.currentText(), self.view
        for field, text in zip_longest(self.numbers.values(), _numbers(step) if step else ()):
            field.setText(text)
        for cursor in self._cursors:
            cursor.setValue(self.player.frame + 1)
            cursor.setPen(view.theme.colours.text)
        if played is None or step is None:
            self.show_scan()
        elif layer == SAMPLES:
            self.show_scan(played.name)
            view.set_field(WEIGHT)
        else:
            view.show_scan(played.face(self.player.frame), f"The face fitted to {played.name}")
            scale, values = _field(step, layer)
            view.set_field(scale, lambda _: values)
            view.scale = None if layer == COMPLETED else scale  # two colours need a key, not a bar

    def paint(self, painter: QPainter) -> None:
        step, layer = self.step, self._layer.currentText()
        if step is None:
            return
        if layer == SAMPLES:
            self._paint_samples(painter, step)
            return
        swatches = dict(zip(("scanned", "completed by the model"), ORIGIN.colours))
        swatches = swatches if layer == COMPLETED else {"not scanned": "#808080"}
        rows = {
            text: partial(paint_dot, painter, QColor(colour), LARGE_DOT) for text, colour in swatches.items()
        }
        paint_key(painter, self.view.rect(), self.view.theme.colours, rows)

    def sheet(self, content: Played) -> Sheet:
        header = "step", "residual_mm", "inliers", "stochastic_outliers", "border_outliers"
        return Sheet(header, [(step.title, step.residual_mm, *_counts(step)) for step in content.steps])

    def _paint_samples(self, painter: QPainter, step: Step) -> None:
        """Those that face the eye, thinned so that their shapes stay apart. Zooming in shows them all."""
        view, at = self.view, self.view.project_all(step.places)
        facing = np.flatnonzero(step.normals @ view.camera.axes[2] > 0)
        drawn = np.zeros(len(at), bool)
        drawn[facing[np.unique(at[facing] // MARK_PIXELS @ [1, 1e5], return_index=True)[1]]] = True
        inliers = drawn & step.inliers
        for place, colour in zip(at[inliers].tolist(), WEIGHT.rgb(step.contact.inlying[inliers]).tolist()):
            paint_dot(painter, QColor.fromRgbF(*colour), DOT, QPointF(*place))
        rows = {"inlier": partial(paint_dot, painter, QColor(RISING[-1]), DOT)}
        for text, which, colour, shape in (
            ("stochastic outlier", step.stochastic_outliers, DARK.bad, CROSS),
            ("border outlier", step.border_outliers, VIOLET, SQUARE),
        ):
            rows[text] = partial(paint_dot, painter, QColor(colour), shape)
            for place in at[drawn & which].tolist():
                rows[text](QPointF(*place))
        above_the_bar = view.rect().adjusted(0, 0, 0, -40 * (view.width() < 400))
        paint_key(painter, above_the_bar, view.theme.colours, rows)


def _field(step: Step, layer: str) -> tuple[ColourScale, Array]:
    contact = step.contact
    if layer == COMPLETED:
        return ORIGIN, step.completed()
    scale, values = (WEIGHT, contact.inlying) if layer == WEIGHTS else (GAP, contact.gaps)
    return scale, step.on_face(values, contact.seen)


def _counts(step: Step) -> list[int]:
    return [int(kind.sum()) for kind in (step.inliers, step.stochastic_outliers, step.border_outliers)]


def _numbers(step: Step) -> list[str]:
    return [f"{step.residual_mm:.2f} mm", *(f"{n:,} ({n / len(step.places):.0%})" for n in _counts(step))]
