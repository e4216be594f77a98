"""Names for the arrays that every part of the library passes around."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
NamedArrays: TypeAlias = Mapping[str, Array]

Function = TypeVar("Function", bound=Callable[..., Any])


class _ForgivingCache(FunctionCache):
    """Compiled code that is damaged, or finds no room on the disk, costs only time."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def frozen(array: Array) -> Array:
    """The same array, made read-only."""
    array.flags.writeable = False
    return array


def kernel(function: Function) -> Function:
    """Compile a serial loop that lets other threads run.

    Kernels that call each other must share a file, or numba's cache goes stale.
    """
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _ForgivingCache(function)  # what cache=True does, with numba's own class
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A small part of kernels. A real call would count references to its arrays every time."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
