"""Hearing how a batch goes, in order to report on it afterwards."""

from collections.abc import Sequence

from facecore import BadFileError
from facecore.project.batch import Observer
from facecore.project.entry import Entry
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Job


class Witness(Observer):
    """Passes a batch's progress on to its job, and keeps what it says about single scans."""

    def __init__(self, job: Job, items: Sequence[Item]) -> None:
        self._job, self._names = job, {item.entry.path: item.name for item in items}
        self.problems: list[tuple[str, str]] = []  # a scan's name or a file's, and the cause

    def progress(self, stage: str, done: int, total: int) -> None:
        self._job.progress(stage, done, total)

    def cancelled(self) -> bool:
        return self._job.cancelled()

    def bad_file(self, error: BadFileError) -> None:
        self.problems.append((self._names.get(error.path, error.path.name), error.cause))

    def no_face(self, entry: Entry, reason: str) -> None:
        self.problems.append((entry.name, reason))
