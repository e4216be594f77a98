"""The mean face with its modes, random faces, and maps of the variance."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facecore import BadFileError
from facecore.arrays import Array
from facecore.io import write_scan
from facecore.model.shape import Region, ShapeModel
from facecore.model.variety import random_identity, spread
from facecore.scan import Scan
from faceviewer.shell.jobs import Latest
from faceviewer.shell.widgets import button, choice, column, fields, row
from faceviewer.shell.workspace import Context
from faceviewer.viewport.display import Display, display_of
from faceviewer.viewport.fields import RISING, ColourScale
from faceviewer.viewport.view import Viewport
from faceviewer.workspaces.model.page import Page, Sheet
from faceviewer.workspaces.model.sliders import Sliders

PLAIN, CHANGE = "The face alone", "Distance from the mean"
NEUTRAL = "neutral"


@dataclass(frozen=True, eq=False)
class Variety:
    shape: ShapeModel
    spreads: dict[str, Array]  # at each vertex in mm, by the layer's name

    @classmethod
    def of(cls, shape: ShapeModel) -> "Variety":
        kinds = {"Variance of identity": shape.identity, "Variance of expression": shape.expression}
        return cls(shape, {name: spread(modes) for name, modes in kinds.items() if modes.size})

    def scale(self, title: str, values: Array) -> ColourScale:
        """It suits the face. The scalp and the neck vary far more, and would leave that all one colour."""
        top = np.percentile(values[self.shape.region == Region.FACE.value], 99)
        return ColourScale(title, 0, np.ceil(2 * top) / 2, RISING)


class ModesPage(Page[Variety]):
    title, table_name = "Modes", "modes.csv"

    def __init__(self, context: Context, view: Viewport) -> None:
        super().__init__(context, view)
        self.sliders, self._shaping = Sliders(), Latest(self.session.jobs)
        self.layer = self._layer = choice([PLAIN], lambda _: self.redraw())
        self.gesture = choice([NEUTRAL], lambda _: self._make_gesture())
        self.controls = column(
            fields({"Show": self._layer, "Expression": self.gesture}),
            row(button("Random face", self.randomise), button("Mean face", self.reset)),
            self.sliders,
            None,
            margin=0,
        )
        self.face: Scan | None = None
        self._display: Display | None = None
        self._shaped: list[list[float]] = []  # the weights of that face
        self.sliders.moved.connect(self._reshape)

    def refresh(self) -> None:
        model, part = self.model, self.part
        if not self.lacks_part():
            self.work_out((model, part), lambda: Variety.of(part.shape(model)))
            self._reshape()

    def take(self) -> None:
        self._shaping.cancel()
        self.face, self._display, self._shaped = None, None, []
        self.controls.setEnabled(self.content is not None)
        if self.content is None:
            return
        shape, chosen = self.content.shape, self._layer.currentText()
        self._layer.clear()
        self._layer.addItems([PLAIN, *self.content.spreads, CHANGE])
        self._layer.setCurrentText(chosen)
        self.gesture.clear()
        self.gesture.addItems([NEUTRAL, *shape.gestures])
        self.gesture.setEnabled(bool(shape.gestures))
        self.sliders.set_modes({"identity": shape.identity.shape[2], "expression": shape.expression.shape[2]})
        self._reshape()

    def draw(self) -> None:
        variety, layer = self.content, self._layer.currentText()
        if variety is None or self.face is None:
            self.view.show_scan(None, message="" if variety else self.message)
            return
        name = "A face of the model" if any(map(any, self._shaped)) else "The mean face"
        self.view.show_scan(self._display, name)
        if layer == PLAIN:
            self.view.set_field(None)
        elif layer == CHANGE:
            moves = np.linalg.norm(self.face.vertices - variety.shape.mean, axis=1)
            # The scale holds still while a slider moves, so that the colours can be compared.
            scale = variety.scale(f"{CHANGE}, mm", 2 * next(iter(variety.spreads.values())))
            self.view.set_field(scale, lambda _: moves)
        else:
            values = variety.spreads[layer]
            self.view.set_field(variety.scale("Standard deviation, mm", values), lambda _: values)

    def sheet(self, content: Variety) -> Sheet:
        rows = [
            (kind, number, weight)
            for kind, weights in self.sliders.weights.items()
            for number, weight in enumerate(weights.tolist(), 1)
        ]
        return Sheet(("kind", "mode", "standard_deviations"), rows)

    def randomise(self) -> None:
        if self.content:
            self.sliders.set_weights(identity=random_identity(self.content.shape))

    def reset(self) -> None:
        self.gesture.setCurrentText(NEUTRAL)
        self.sliders.set_weights(identity=0, expression=0)

    def save_face(self, path: Path) -> None:
        if path.resolve() in {item.entry.path.resolve() for item in self.session.items}:
            raise BadFileError(path, "is an open scan, and would be overwritten")
        if face := self.face:
            self.session.jobs.start_writing(
                lambda _: write_scan(path, face),
                lambda _: self.session.message.emit(f"Wrote {path}"),
                f"Writing {path.name}",
            )

    def _make_gesture(self) -> None:
        if self.content:
            self.sliders.set_weights(
                expression=self.content.shape.gestures.get(self.gesture.currentText(), 0)
            )

    def _reshape(self) -> None:
        """One face at a time, and then the latest: cancelling would show nothing during a drag."""
        weights = [values.tolist() for values in self.sliders.weights.values()]
        if self.content is None or self._shaping.running or weights == self._shaped:
            return
        shape = self.content.shape

        def shaped(_: object) -> tuple[Scan, Display]:
            face = Scan(shape.vertices(*map(np.array, weights)), shape.triangles)
            return face, display_of(face)

        def show(result: tuple[Scan, Display]) -> None:
            (self.face, self._display), self._shaped = result, weights
            self._shaping.cancel()
            self.redraw()
            self._reshape()

        self._shaping.start(shaped, show)
