"""Names for the arrays that every part of the library passes around."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
NamedArrays: TypeAlias = Mapping[str, Array]

Function = TypeVar("Function", bound=Callable[..., Any])


def frozen(array: Array) -> Array:
    """The same array, made read-only."""
    array.flags.writeable = False
    return array


def kernel(function: Function) -> Function:
    """Compile a serial loop that lets other threads run.

    Kernels that call each other must share a file, or numba's cache goes stale.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """A small part of kernels. A real call would count references to its arrays every time."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
