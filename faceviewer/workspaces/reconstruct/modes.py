"""One mode of a clip's shape and of its appearance, and the controls that choose it."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QSpinBox

from facecore.reconstruct.aam import AppearanceModel
from faceviewer.shell.theme import Theme
from faceviewer.workspaces.reconstruct.nets import shape_picture
from faceviewer.workspaces.reconstruct.picture_view import Picture
from faceviewer.workspaces.reconstruct.strips import slider

SHAPE, APPEARANCE = "Shape mode", "Appearance mode"


class Modes(QObject):
    moved = Signal()

    def __init__(self, parent: QObject, theme: Theme) -> None:
        super().__init__(parent)
        self._theme = theme
        self._model: AppearanceModel | None = None
        self.pictures: dict[str, Picture | None] = dict.fromkeys([SHAPE, APPEARANCE])
        self.number, self.amount = QSpinBox(minimum=1), slider(-30, 30, 10, self._move)
        self.amount.setToolTip("How far the face moves along the mode, up to 3 standard deviations")
        self.number.valueChanged.connect(self._move)

    def show(self, model: AppearanceModel | None) -> None:
        self._model, self.pictures = model, dict.fromkeys(self.pictures)
        for control in self.number, self.amount:
            control.setEnabled(model is not None)
        if model is None:
            return
        self.number.blockSignals(True)
        self.number.setMaximum(max(len(model.shapes.modes), len(model.colour_modes)))
        self.number.blockSignals(False)
        mode, amount = self.number.value() - 1, self.amount.value() / 10
        if mode < len(model.shapes.modes):
            self.pictures[SHAPE] = shape_picture(model, mode, amount, self._theme.colours)
        colours = model.appearance_picture(mode if mode < len(model.colour_modes) else None, amount)
        self.pictures[APPEARANCE] = Picture.of(colours)

    def caption(self, title: str) -> str:
        number = self.number.value()
        if self._model and title == APPEARANCE and number > len(self._model.colour_modes):
            return f"The mean face, with no mode {number}"
        return f"{title} {number}, {self.amount.value() / 10:+.1f} SD".replace("-", "−")

    def _move(self) -> None:
        self.show(self._model)
        self.moved.emit()
