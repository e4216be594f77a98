"""The inspector's choices: which runs, and how."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QListWidget, QListWidgetItem

from facecore import INITIALISERS, METHODS
from facecore.project.analysis import Settings
from facecore.project.contest.running import needs_training, obstacle
from facecore.project.contest.sets import runs_for
from facecore.retrieval.results import family
from facecore.retrieval.verification import DEFAULT_FAR
from faceviewer.shell.widgets import choice, column, form, show_rows, tip
from faceviewer.words import sentence
from faceviewer.workspaces.evaluate.scoring import Plan

OWN_INITIALISER = "Each method's own"
HOW_TO_TRAIN = "train a model in the Model workspace, or choose one with File ▸ Use a Trained Model"
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class Panel:
    def __init__(self, init: str | None) -> None:
        self.runs = QListWidget()
        self.runs.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.runs.setMinimumHeight(44)
        self.runs.setSpacing(2)
        self.init = choice([OWN_INITIALISER, *INITIALISERS.names()])
        self.init.setCurrentText(init or OWN_INITIALISER)
        self.far = QDoubleSpinBox(suffix="%", decimals=3, minimum=0.001, maximum=99)
        self.far.setKeyboardTracking(False)
        self.far.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.far.setValue(100 * DEFAULT_FAR)
        self.adapt, self.corrected = QCheckBox("Adapt to this gallery"), QCheckBox("Use corrected poses")
        self.adapt.setChecked(True)
        self.corrected.setToolTip(
            "Off, mending a scan flatters no run. A named initialiser ignores them too."
        )
        self._form = form({"Initialiser": self.init, "False accepts": self.far})
        self.widget = column(self.runs, self._form, self.adapt, self.corrected, margin=0, stretch=self.runs)

    @property
    def _rows(self) -> list[QListWidgetItem]:
        return [self.runs.item(number) for number in range(self.runs.count())]

    @property
    def plan(self) -> Plan:
        names = [row.text() for row in self._rows if row.checkState() == CHECKED]
        init = self.init.currentText() if self.init.currentIndex() else None
        return Plan(names, init, self.adapt.isChecked(), self.corrected.isChecked())

    def offer(self, settings: Settings, kind: str) -> None:
        """At first, one run of each method is chosen. Those that this model cannot serve are greyed."""
        known = {row.text(): row.checkState() for row in self._rows if _enabled(row)}
        self.runs.clear()
        methods = set()
        for name in runs_for(kind):
            method, why = family(name), obstacle(name, settings)
            lack, advice = " (cannot be loaded)" * bool(why), why or METHODS[name].summary
            if needs_training(name, settings):
                lack, advice = " (needs training)", HOW_TO_TRAIN
            row = QListWidgetItem(name + lack, self.runs)
            row.setToolTip(tip(sentence(advice)))
            row.setCheckState(known.get(row.text(), UNCHECKED if why or method in methods else CHECKED))
            if why:
                row.setFlags(Qt.ItemFlag.NoItemFlags)
            if kind == "scans":  # the runs on photographs share one fit, so all three cost no more than one
                methods.add(method)
        show_rows(self._form, [self.init], kind == "scans")
        for box in self.adapt, self.corrected:
            box.setVisible(kind == "scans")

    def choose_all(self, chosen: bool) -> None:
        for row in filter(_enabled, self._rows):
            row.setCheckState(CHECKED if chosen else UNCHECKED)


def _enabled(row: QListWidgetItem) -> bool:
    return bool(row.flags() & Qt.ItemFlag.ItemIsEnabled)
