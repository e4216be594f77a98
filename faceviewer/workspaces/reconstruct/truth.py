"""Choosing the true scan that a photograph's face is measured against."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from facecore import BadFileError
from facecore.io import SCAN_SUFFIXES
from facecore.project.analysis import Analysis
from facecore.project.entry import Entry
from facecore.scan import Scan
from faceviewer.shell import dialogs
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Latest
from faceviewer.shell.widgets import choice
from faceviewer.shell.workspace import Context

FIRST = "None", "Choose a file…"


class Truth(QObject):
    def __init__(self, context: Context, changed: Callable[[], object]) -> None:
        super().__init__(context.window)
        self._context, self._session, self._changed = context, context.session, changed
        self.scan: Scan | None = None  # upright, in mm
        self.field = choice(FIRST, self._chosen)
        self.field.setToolTip("A scan of this person: one that is open in the library, or a file")
        self._items: list[Item] = []
        self._job = Latest(self._session.jobs)
        self._session.library_changed.connect(self.clear)

    def clear(self) -> None:
        self._job.cancel()
        self._items = [item for item in self._session.items if not item.is_photograph]
        had, self.scan = self.scan, None
        self.field.clear()
        self.field.addItems([*FIRST, *(item.name for item in self._items)])
        if had:
            self._changed()

    def choose_file(self) -> None:
        self.clear()
        for path in dialogs.choose_files(self._context.window, "Choose the true scan", SCAN_SUFFIXES)[:1]:
            self._items.append(Item(Entry(path.name, path, self._session.options.units)))
            self.field.addItem(path.name)
            self.field.setCurrentIndex(self.field.count() - 1)
            self._chosen(self.field.currentIndex())

    def _chosen(self, index: int) -> None:
        if index < len(FIRST):
            (self.clear, self.choose_file)[index]()
            return
        item, settings = self._items[index - len(FIRST)], self._session.settings

        def read(_: object) -> Scan:
            analysis = Analysis(item.corrected(), settings)
            if analysis.pose.matrix is None:
                raise BadFileError(
                    item.entry.path, f"no face was found in it ({analysis.pose.verdict.reason})"
                )
            return analysis.subject.upright

        def take(scan: Scan) -> None:
            self.scan = scan
            self._changed()

        def fail(error: Exception) -> None:
            self.clear()
            self._session.jobs.failed.emit(error)

        self._job.start(read, take, title="Reading the true scan", failed=fail)
