"""How long work on a video says how far it is."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int], None]  # stage, done, total; it may raise, to stop the work


def unwatched(stage: str, done: int, total: int) -> None: ...
