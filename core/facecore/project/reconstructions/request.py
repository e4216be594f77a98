"""What every way of reconstructing takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from facecore.project.batch import Batch
from facecore.project.project import Project


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    out: Path  # a folder
    batch: Batch  # its observer hears of progress and of bad files, which are skipped
    project: Project | None = None  # whose clicks go before the points in files
    # The rest are for `3dmm` and `shading`.
    perspective: bool = True  # full rather than weak
    textured: str | None = None  # ply, obj or glb; by default a PLY with colours at its vertices
    same_person: bool = False  # 3dmm: all the photographs share one shape and one texture
    pixels: bool = True  # 3dmm: without them, the points alone shape the face
    order: int = 1  # shading: of the light
    reference: Path | None = None  # shading: a scan; by default the model's average face


Reconstructor: TypeAlias = Callable[[Request], list[Path]]  # gives the results that it wrote
