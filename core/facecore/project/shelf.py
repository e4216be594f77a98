"""Holding any number of descriptions in bounded memory."""

import io
import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import NamedTuple, overload

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import FaceError
from facecore.memo import lazy

BUDGET_BYTES = 200_000_000


class _Spilled(NamedTuple):
    name: str
    dtype: np.dtype[np.generic]
    shape: tuple[int, ...]
    start: int
    size: int


class Shelf(Sequence[NamedArrays]):
    """What does not fit the budget goes to a nameless temporary file, and is read back when asked for."""

    def __init__(self, budget_bytes: int = BUDGET_BYTES) -> None:
        self._room = budget_bytes
        self._items: list[NamedArrays | list[_Spilled]] = []
        self._lock = threading.Lock()

    def append(self, description: NamedArrays) -> None:
        self._room -= sum(np.asarray(array).nbytes for array in description.values())
        if self._room >= 0:
            self._items.append(description)
            return
        try:
            with self._lock:
                self._items.append(
                    [self._spill(name, np.asarray(array)) for name, array in description.items()]
                )
                self._overflow.flush()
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
        if not isinstance(item, list):
            return item
        arrays = {}
        with self._lock:
            for name, dtype, shape, start, size in item:
                self._overflow.seek(start)
                self._overflow.readinto(data := bytearray(size))
                arrays[name] = np.ndarray(shape, dtype, data)
        return arrays

    def _spill(self, name: str, array: Array) -> _Spilled:
        start = self._overflow.seek(0, io.SEEK_END)
        return _Spilled(name, array.dtype, array.shape, start, self._overflow.write(array.tobytes()))

    @lazy
    def _overflow(self) -> io.BufferedRandom:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the shelf)
        weakref.finalize(self, file.close)
        return file
