"""Keeping Python's garbage collector off what is large and lasting. A pass over it stalls every thread."""

import atexit
import gc

LARGE_LIBRARY = 2000


def pause_for_imports() -> None:
    gc.disable()
    atexit.register(gc.freeze)  # or leaving would take a third of a second


def resume() -> None:
    if not gc.isenabled():
        gc.freeze()
        gc.enable()


def spare_library(scans: int) -> None:
    """Its items are in no cycle, so they are still freed when it closes."""
    if scans >= LARGE_LIBRARY:
        gc.freeze()
