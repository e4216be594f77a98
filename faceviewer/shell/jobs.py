"""Background work. Workers only return values; what touches a widget runs on the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from facecore import BadFileError, FaceError
from facecore.project.batch import Observer
from faceviewer.shell.log import record

Result = TypeVar("Result")


class Job(Observer):
    """A job with a title shows in the status bar, where it can be stopped."""

    def __init__(self, jobs: "Jobs", title: str) -> None:
        self._jobs, self._stop = jobs, threading.Event()
        self.title, self.done, self.total = title, 0, 0
        self.writes = False  # stopping it would leave something half done
        self.patient = False  # it has given way

    def cancel(self) -> None:
        self._stop.set()

    def cancelled(self) -> bool:
        return self._stop.is_set()

    def give_way(self) -> None:
        """Wait a moment, so that work that nobody awaits does not slow what the user just asked for."""
        self.patient = True
        for _ in range(4):
            if self._stop.wait(0.05) or all(job.patient or job.title for job in self._jobs.active[:]):
                return

    def progress(self, stage: str, done: int, total: int) -> None:
        self.title, self.done, self.total = self.title and stage, done, total

    def bad_file(self, error: BadFileError) -> None:
        if error.__cause__ and not isinstance(error.__cause__, FaceError):
            record(error.__cause__)

    def post(self, action: Callable[..., object], *arguments: object) -> None:
        """Call `action` on the window's thread, unless the job has been cancelled by then."""
        self._jobs.posted.emit(lambda: self.cancelled() or action(*arguments))


class Jobs(QObject):
    posted = Signal(object)
    failed = Signal(Exception)  # of a job with no handler of its own
    ended = Signal()
    stopped = Signal(str)  # the title of a job that writes, when it is cut short

    def __init__(self) -> None:
        super().__init__()
        self.active: list[Job] = []
        # Long batches have their own threads, so that a click never queues behind one.
        self._quick, self._long = ThreadPoolExecutor(3), ThreadPoolExecutor(3)
        self._closed = False
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        work: Callable[[Job], Result],
        done: Callable[[Result], object] = lambda _: None,
        *,
        title: str = "",
        failed: Callable[[Exception], object] | None = None,
    ) -> Job:
        job = Job(self, title)
        if not self._closed:
            self.active.append(job)
            (self._long if title else self._quick).submit(
                self._run, job, work, done, failed or self.failed.emit
            )
        return job

    def start_writing(
        self, work: Callable[[Job], Result], done: Callable[[Result], object], title: str
    ) -> None:
        self.start(work, done, title=title).writes = True

    def stop_titled(self) -> None:
        for job in self.active:
            if job.title:
                job.cancel()

    def drain(self) -> None:
        """Cancel everything, and wait until no worker is still at it."""
        for job in self.active:
            job.cancel()
        self._quick.shutdown()
        self._long.shutdown()
        self._quick, self._long = ThreadPoolExecutor(3), ThreadPoolExecutor(3)

    def close(self) -> None:
        self._closed = True
        self.drain()

    def _run(
        self, job: Job, work: Callable[[Job], Any], done: Callable[..., object], failed: Callable[..., object]
    ) -> None:
        try:
            if not job.cancelled():
                job.post(done, work(job))
        except CancelledError:
            pass
        except Exception as error:
            if not isinstance(error, FaceError):
                record(error)
            job.post(failed, error)
        self.posted.emit(partial(self._end, job))

    def _end(self, job: Job) -> None:
        self.active.remove(job)
        if job.writes and job.cancelled():
            self.stopped.emit(job.title)
        self.ended.emit()

    def _call(self, action: Callable[[], object]) -> None:
        if not self._closed:
            action()


class Latest:
    """One job at a time: starting another cancels the last."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._job: Job | None = None

    @property
    def running(self) -> bool:
        return self._job is not None and self._job in self._jobs.active and not self._job.cancelled()

    def start(
        self,
        work: Callable[[Job], Result],
        done: Callable[[Result], object] = lambda _: None,
        *,
        title: str = "",
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        self.cancel()
        self._job = self._jobs.start(work, done, title=title, failed=failed)

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
