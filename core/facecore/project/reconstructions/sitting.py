"""Fitting a face to photographs that people mark and correct."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from facecore.arrays import Array
from facecore.errors import BadFileError, FaceError
from facecore.io import write_table
from facecore.io.photos import read_photo
from facecore.io.progress import Progress, unwatched
from facecore.io.tables import Cell
from facecore.project.analysis import Settings
from facecore.project.marks import Marks, given_points
from facecore.project.reconstructions.photographs import reference_face
from facecore.project.store import Store
from facecore.reconstruct.portrait.albedo import albedo_of
from facecore.reconstruct.portrait.morphable import check_count, fit_morphable
from facecore.reconstruct.portrait.scene import Reconstruction
from facecore.reconstruct.portrait.shading import fit_shading
from facecore.reconstruct.portrait.shot import Shot, frame


@dataclass(frozen=True)
class Recipe:
    method: str = "3dmm"  # or "shading"
    pixels: bool = True  # for `3dmm`
    order: int = 1  # for `shading`
    perspective: bool = True


@dataclass(frozen=True, eq=False)
class Fitted:
    fit: Reconstruction
    costs: Sequence[Mapping[str, float]]  # each term, after each step

    def write_costs(self, path: Path) -> None:
        steps = enumerate(zip(self.fit.stages, self.costs))
        rows: list[list[Cell]] = [[step, stage, *terms.values()] for step, (stage, terms) in steps]
        write_table(path, ["step", "stage", *self.costs[0]], rows)


def fit_photographs(
    paths: Sequence[Path], store: Store, recipe: Recipe, settings: Settings, progress: Progress = unwatched
) -> Fitted:
    """They show one person. `shading` takes the first alone."""
    check_count(len(paths))
    model, shots = settings.model, []
    for done, path in enumerate(paths):
        progress("Reading", done, len(paths))
        shots.append(_shot(path, store, settings))
    progress("Fitting", 0, 0)
    fit: Reconstruction
    if recipe.method == "shading":
        fit = fit_shading(
            shots[0], reference_face(settings), order=recipe.order, perspective=recipe.perspective
        )
    else:
        fit = fit_morphable(
            shots,
            model,
            albedo_of(model),
            perspective=recipe.perspective,
            pixels=recipe.pixels,
            progress=progress,
        )
    return Fitted(fit, [fit.costs(step) for step in range(len(fit.stages))])


def write_points(path: Path, points: Mapping[str, Array]) -> None:
    """As the `name,x,y` table that commands read beside a picture."""
    write_table(path, ["name", "x", "y"], ([name, *at.round(3).tolist()] for name, at in points.items()))


def _shot(path: Path, store: Store, settings: Settings) -> Shot:
    photo, points = read_photo(path), Marks(store, [path]).over(given_points(path)[0])
    if not points:
        raise BadFileError(path, "has no points: select it alone, and click them")
    try:
        return frame(photo, points, settings.model)
    except FaceError as error:
        raise BadFileError(path, str(error)) from error
