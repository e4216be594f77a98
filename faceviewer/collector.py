"""Keeping Python's garbage collector off all that is imported, which is large and is never garbage."""

import atexit
import gc


def pause_for_imports() -> None:
    gc.disable()
    atexit.register(gc.freeze)  # or leaving would take a third of a second


def resume() -> None:
    if not gc.isenabled():
        gc.freeze()
        gc.enable()
