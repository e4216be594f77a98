"""`train` and `fit`."""

from pathlib import Path
from typing import Annotated

import typer

from faceviewer.cli.options import (
    Init,
    Jobs,
    Model,
    NoCache,
    Paths,
    Poses,
    ProjectFolder,
    Scheduler,
    Units,
    check_folder,
    check_table,
    usage,
)
from faceviewer.words import counted


def train(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Scans, each with a landmark file of the same stem.")
    ],
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    units: Units = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    project: Annotated[Path | None, typer.Option(help="Use the points confirmed in this project.")] = None,
) -> None:
    """Learn a model from scans with confirmed landmarks."""
    from facecore.model.files import check_model_replaceable
    from facecore.project import training
    from facecore.project.options import Options
    from faceviewer.cli.run import Run

    check_model_replaceable(out)
    with usage():
        options = Options(units, jobs=jobs, cache=not no_cache, project=project, scheduler=scheduler)
    with Run(context, options) as run:
        trained = training.train(run.entries([folder]), run.batch)
        trained.save(out)
        print("\n".join([*trained.remarks, f"Wrote {out}"]))


def fit(
    context: typer.Context,
    paths: Paths,
    out: Annotated[Path, typer.Option(help="The folder to write the meshes and coefficients.csv in.")],
    method: Annotated[
        str, typer.Option(metavar="fused|morphable-1|robust-pca-1", help="Whose model and fit.")
    ] = "fused",
    units: Units = None,
    model: Model = None,
    init: Init = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    project: ProjectFolder = None,
    poses: Poses = None,
) -> None:
    """Fit the model, and write meshes in dense correspondence with their coefficients."""
    from facecore.project.fitting import FIRST_COLUMNS, TABLE, fitting_method, write_fits
    from facecore.project.options import Options
    from faceviewer.cli.run import Run

    check_folder(out)
    check_table(out / TABLE, ",".join(FIRST_COLUMNS))
    with usage():
        options, chosen = (
            Options(units, model, init, jobs, not no_cache, project, poses, scheduler),
            fitting_method(method),
        )
    with Run(context, options) as run:
        written = write_fits(run.entries(paths), chosen, run.batch, out)
        print(f"Fitted {counted(written, 'scan')}. Wrote fitted/, registered/ and coefficients.csv in {out}")
