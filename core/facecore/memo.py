"""Working something out once, with threads about."""

import functools
import threading
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def built_once(build: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep the last few results. Unlike with `lru_cache` alone, latecomers wait for the first caller."""
    lock = threading.Lock()
    remembered: Callable[..., Result] = functools.lru_cache(maxsize=6)(build)

    @functools.wraps(build)
    def ask(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with lock:
            return remembered(*args, **kwargs)

    return ask


class lazy(Generic[Result]):
    """`cached_property` without its lock, which in Python 3.11 makes all instances wait for each other."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Result:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value
