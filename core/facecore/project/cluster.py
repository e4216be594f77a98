"""Running a batch on a Dask cluster, whose workers see the same files under the same paths."""

import io
import pickle
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from itertools import islice
from pathlib import Path
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker

from facecore.errors import BadFileError, FaceError
from facecore.memo import built_once
from facecore.model.files import builtin_face
from facecore.project.batch import Observer
from facecore.project.cache import code_version
from facecore.project.entry import Entry, absolute
from facecore.threads import one_blas_thread

PATIENCE_SECONDS = 20
AHEAD = 256  # tasks in flight, and so results that may wait for their turn
_task = threading.local()


def on_cluster(
    address: str, attempt: Callable[[Entry], Any], entries: Sequence[Entry], observer: Observer
) -> Iterator[Any]:
    """Results in order. What a worker that dies had in hand is done again by another."""
    with _connected(address) as client:
        # As a task's result rather than scattered data, the parcel outlives the workers that hold it.
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Dask advises scattering
            parcel = client.submit(bytes, _packed((attempt, list(entries), code_version())), pure=False)
        futures = (client.submit(_work, parcel, index, pure=False) for index in range(len(entries)))
        flying = deque(islice(futures, AHEAD))
        for entry in entries:
            try:
                result, heard = _awaited(flying.popleft(), observer)
            except KilledWorker:
                result, heard = BadFileError(entry.path, "every worker that took it up has died"), []
            for tell in heard:
                tell(observer)
            yield result
            flying.extend(islice(futures, 1))


def _connected(address: str) -> Any:
    try:
        client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FaceError(f"the scheduler at {address} cannot be reached ({error})") from error
    try:
        client.wait_for_workers(1, PATIENCE_SECONDS)
    except TimeoutError as error:
        client.close()
        raise FaceError(f"the scheduler at {address} has no workers") from error
    return client


def _awaited(future: Any, observer: Observer) -> Any:
    while not observer.cancelled():
        try:
            return future.result(timeout=1)
        except TimeoutError:
            continue
        except CancelledError as error:
            raise FaceError("the scheduler has gone; what is done so far is in the cache") from error
    raise CancelledError


class _Echo(Observer):
    """Stands in for the observer on a worker, and sends what it hears back with the result."""

    def bad_file(self, error: BadFileError) -> None:
        _task.heard.append(lambda observer: observer.bad_file(error))

    def no_face(self, entry: Entry, reason: str) -> None:
        _task.heard.append(lambda observer: observer.no_face(entry, reason))


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, Observer):
            return _Echo, ()
        if isinstance(thing, Path):  # a worker has a working folder of its own
            return Path, (str(absolute(thing)),)
        return (builtin_face, ()) if thing is builtin_face() else super().reducer_override(thing)


def _packed(work: object) -> bytes:
    _Packer(packed := io.BytesIO()).dump(work)
    return packed.getvalue()


@built_once
def _unpacked(parcel: bytes) -> Any:
    one_blas_thread()
    return pickle.loads(parcel)


def _work(parcel: bytes, index: int) -> tuple[Any, list[Callable[[Observer], None]]]:
    attempt, entries, version = _unpacked(parcel)
    if version != code_version():
        raise FaceError("a worker runs another version of faceviewer: install the same one everywhere")
    _task.heard = []
    return attempt(entries[index]), _task.heard
