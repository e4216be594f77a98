"""Holding any number of descriptions in bounded memory."""

import io
import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import IO, overload

import numpy as np

from facecore.arrays import NamedArrays
from facecore.errors import FaceError
from facecore.memo import lazy

BUDGET_BYTES = 200_000_000


class Shelf(Sequence[NamedArrays]):
    """What does not fit the budget goes to a nameless temporary file, and is read back when asked for."""

    def __init__(self, budget_bytes: int = BUDGET_BYTES) -> None:
        self._room = budget_bytes
        self._items: list[NamedArrays | tuple[int, int]] = []
        self._lock = threading.Lock()

    def append(self, description: NamedArrays) -> None:
        self._room -= sum(np.asarray(array).nbytes for array in description.values())
        if self._room >= 0:
            self._items.append(description)
            return
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **description)
        try:
            with self._lock:
                file = self._overflow
                self._items.append((file.seek(0, io.SEEK_END), file.write(packed.getvalue())))
                file.flush()
        except OSError as error:
            raise FaceError(
                f"so large a gallery needs a temporary file, which cannot be written ({error.strerror}): "
                "free some space, or set TMPDIR to a folder that has some"
            ) from error

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> NamedArrays: ...
    @overload
    def __getitem__(self, index: slice) -> list[NamedArrays]: ...
    def __getitem__(self, index: int | slice) -> NamedArrays | list[NamedArrays]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        item = self._items[index]
        if not isinstance(item, tuple):
            return item
        with self._lock:
            self._overflow.seek(item[0])
            packed = self._overflow.read(item[1])
        return dict(np.load(io.BytesIO(packed)))

    @lazy
    def _overflow(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the shelf)
        weakref.finalize(self, file.close)
        return file
