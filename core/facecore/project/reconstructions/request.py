"""What every way of reconstructing takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from facecore.project.batch import Batch


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    out: Path  # a folder
    batch: Batch  # its observer hears of progress and of bad files, which are skipped


Reconstructor: TypeAlias = Callable[[Request], list[Path]]  # gives the results that it wrote
