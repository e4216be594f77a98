"""What every view of the results does: it works out what it shows in a job, and only while in front."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from facecore.retrieval.results import Results
from faceviewer.shell.jobs import Latest
from faceviewer.shell.widgets import choice, label, row
from faceviewer.shell.workspace import Context

Content = TypeVar("Content")


class Page(QWidget, Generic[Content]):
    title: ClassVar[str]
    table_name: ClassVar[str]
    opened = Signal(str, str)  # a query and a run

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context, self.hint, self._job = context, label(role="muted"), Latest(context.session.jobs)
        self.results: Results | None = None
        self.choices: list[QComboBox] = []
        self._shown: list[str] | None = None  # the choices that are on show, if these results are

    def options(self, results: Results) -> Sequence[Iterable[str]]:
        """What each of the choices offers."""
        return ()

    def prepare(self, results: Results, *chosen: str) -> Content:
        """It runs in a job."""
        raise NotImplementedError

    def present(self, results: Results, content: Content) -> None:
        raise NotImplementedError

    def write(self, path: Path, results: Results, *chosen: str) -> None:
        """It runs in a job."""
        raise NotImplementedError

    def lay_out(self, choices: int, *parts: QWidget) -> None:
        """The last part takes the spare room."""
        self.choices = [choice([], lambda _: self.refresh()) for _ in range(choices)]
        for box in self.choices:
            box.setMinimumContentsLength(13)
            box.setMinimumWidth(80)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 10, 12, 8)
        layout.addWidget(row(*self.choices, self.hint, stretch=self.hint))
        for part in parts:
            layout.addWidget(part, int(part is parts[-1]))

    @property
    def chosen(self) -> list[str]:
        return [box.currentText() for box in self.choices]

    def set_results(self, results: Results | None) -> None:
        self.results, self._shown = results, None
        for box, texts in zip(self.choices, self.options(results) if results else ()):
            before = box.currentText()
            box.clear()
            box.addItems(list(texts))
            box.setCurrentText(before)
        self.refresh()

    def refresh(self) -> None:
        results, chosen = self.results, self.chosen
        self._job.cancel()
        if not (results and self.isVisible()) or chosen == self._shown:  # a table keeps its place
            return

        def take(content: Content) -> None:
            self._shown = chosen
            self.present(results, content)

        self._job.start(lambda _: self.prepare(results, *chosen), take)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
