"""The one executor that spreads work on scans over the cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from itertools import takewhile
from typing import TypeVar

from joblib import Parallel, delayed

from facecore.errors import BadFileError, FaceError
from facecore.io.progress import Progress
from facecore.project.analysis import Analysis, Settings
from facecore.project.entry import Entry
from facecore.threads import one_blas_thread

Result = TypeVar("Result")


class Observer:
    """Hears how a batch goes, and can stop it. This one does neither."""

    def progress(self, stage: str, done: int, total: int) -> None: ...

    def bad_file(self, error: BadFileError) -> None: ...

    def no_face(self, entry: Entry, reason: str) -> None: ...

    def cancelled(self) -> bool:
        return False


def progress_for(observer: Observer) -> Progress:
    """Tells the observer how far the work is, and stops it once the observer has cancelled."""

    def report(stage: str, done: int, total: int) -> None:
        if observer.cancelled():
            raise CancelledError
        observer.progress(stage, done, total)

    return report


@dataclass(frozen=True)
class Batch:
    settings: Settings = field(default_factory=Settings)
    jobs: int | None = None  # threads; by default one for each core
    observer: Observer = field(default_factory=Observer)
    scheduler: str | None = None  # the address of a Dask cluster, which then stands in for the threads

    def run(
        self, stage: str, task: Callable[[Analysis], Result], entries: Sequence[Entry]
    ) -> Iterator[tuple[Entry, Result | BadFileError]]:
        """Results in the order of the entries. One scan's failure never stops the others."""

        def attempt(entry: Entry) -> Result | BadFileError:
            return guarded(task, Analysis(entry, self.settings))

        self.observer.progress(stage, 0, len(entries))
        with one_blas_thread():
            for done, result in enumerate(self._spread(attempt, entries)):
                if isinstance(result, BadFileError):
                    self.observer.bad_file(result)
                self.observer.progress(stage, done + 1, len(entries))
                yield entries[done], result
        if self.observer.cancelled():
            raise CancelledError
        if self.settings.cache:
            self.settings.cache.trim()

    def successes(
        self, stage: str, task: Callable[[Analysis], Result], entries: Sequence[Entry]
    ) -> dict[Entry, Result]:
        """All results at once, but for the failures, of which only the observer hears."""
        results = self.run(stage, task, entries)
        return {entry: result for entry, result in results if not isinstance(result, BadFileError)}

    def _spread(self, attempt: Callable[[Entry], Result], entries: Sequence[Entry]) -> Iterator[Result]:
        if self.scheduler:
            from facecore.project.cluster import on_cluster  # Dask is an extra

            yield from on_cluster(self.scheduler, attempt, entries, self.observer)
        else:
            wanted = takewhile(lambda _: not self.observer.cancelled(), entries)
            yield from Parallel(self.jobs or -1, prefer="threads", return_as="generator")(
                map(delayed(attempt), wanted)
            )


def guarded(task: Callable[[Analysis], Result], analysis: Analysis) -> Result | BadFileError:
    try:
        return task(analysis)
    except BadFileError as error:
        return BadFileError(error.path, error.cause)  # a fresh one, whose traceback holds no scan
    except Exception as error:
        cause = str(error) if isinstance(error, FaceError) else f"could not be processed ({error!r})"
        problem = BadFileError(analysis.entry.path, cause)
        problem.__cause__ = error
        return problem
