"""The form of ICP's parameters."""

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSpinBox, QWidget

from facecore.geometry.icp import IcpSettings
from faceviewer.shell.widgets import choice, column, form, row


class Parameters:
    def __init__(self, start: IcpSettings) -> None:
        self.target = choice([])
        self.metric, self.weighting = (
            choice(["Point to plane", "Point to point"]),
            choice(["Robust", "Trimmed"], self._enable),
        )
        self.first, self.last = (
            QDoubleSpinBox(minimum=0.1, maximum=50, decimals=1, value=mm, suffix=" mm")
            for mm in (start.first_tolerance_mm, start.last_tolerance_mm)
        )
        self.kept = QSpinBox(
            minimum=5, maximum=100, singleStep=5, value=round(100 * start.kept_share), suffix=" %"
        )
        self.angle = QSpinBox(
            minimum=5, maximum=90, singleStep=5, value=round(start.widest_angle), suffix="°"
        )
        self.steps = QSpinBox(minimum=1, maximum=300, value=start.steps)
        self.borders, self.scale = QCheckBox("Reject borders"), QCheckBox("Free scale")
        self.borders.setChecked(start.reject_borders)
        fields: dict[str, QWidget] = {
            "Onto": self.target,
            "Error": self.metric,
            "Weights": self.weighting,
            "Tolerance": row(self.first, self.last),
            "Keep": self.kept,
            "Normals within": self.angle,
            "Most steps": self.steps,
        }
        self.first.setToolTip("At the first step")
        self.last.setToolTip("At the last steps")
        self.widget = column(form(fields), row(self.borders, self.scale), margin=0)
        self._enable(0)

    @property
    def settings(self) -> IcpSettings:
        return IcpSettings(
            metric="point" if self.metric.currentIndex() else "plane",
            weighting="trimmed" if self.weighting.currentIndex() else "robust",
            first_tolerance_mm=self.first.value(),
            last_tolerance_mm=self.last.value(),
            kept_share=self.kept.value() / 100,
            reject_borders=self.borders.isChecked(),
            widest_angle=self.angle.value(),
            scale=self.scale.isChecked(),
            steps=self.steps.value(),
        )

    def _enable(self, trimmed: int) -> None:
        self.kept.setEnabled(bool(trimmed))
        self.first.setEnabled(not trimmed)
        self.last.setEnabled(not trimmed)
