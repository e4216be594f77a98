"""Giving freed memory back to the system."""

import ctypes
import sys


def give_back_memory() -> None:
    """The GNU C library keeps what each thread has freed, which would add up over a long session."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
