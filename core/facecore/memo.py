"""Building something costly once, though many threads ask for it at the same time."""

import functools
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def built_once(build: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep the last few results. Unlike with `lru_cache` alone, latecomers wait for the first caller."""
    lock = threading.Lock()
    remembered: Callable[..., Result] = functools.lru_cache(maxsize=4)(build)

    @functools.wraps(build)
    def ask(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with lock:
            return remembered(*args, **kwargs)

    return ask
