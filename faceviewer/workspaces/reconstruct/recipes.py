"""The choices that a photograph's fit depends on."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox

from facecore.project.reconstructions.sitting import Recipe
from faceviewer.shell.widgets import choice, column, fields

RECIPES = {
    "3dmm: points, then pixels": Recipe(),
    "3dmm: points only": Recipe(pixels=False),
    "shading: first order": Recipe("shading"),
    "shading: second order": Recipe("shading", order=2),
}


class RecipeChoices:
    def __init__(self, changed: Callable[[], object]) -> None:
        self._changed = changed
        self.method = choice(RECIPES, self._chosen)
        self.camera = choice(["Full perspective", "Weak perspective"], self._chosen)
        self.together = QCheckBox("Fit the selected as one person")
        self.together.setToolTip("3dmm gives all the selected photographs one shape and texture")
        self.together.toggled.connect(self._chosen)
        self.panel = column(
            fields({"Method": self.method, "Camera": self.camera}), self.together, margin=0, spacing=10
        )

    @property
    def recipe(self) -> Recipe:
        return replace(RECIPES[self.method.currentText()], perspective=not self.camera.currentIndex())

    @property
    def sharing(self) -> bool:
        """Whether the selected photographs get one face."""
        return self.together.isChecked() and self.recipe.method == "3dmm"

    def _chosen(self, _: object) -> None:
        self.together.setEnabled(self.recipe.method == "3dmm")
        self._changed()
