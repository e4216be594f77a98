"""`train` and `fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faceviewer.cli.options import (
    Jobs,
    NoCache,
    Paths,
    Scheduler,
    Units,
    check_folder,
    check_table,
    options_from,
    usage,
    with_options,
)
from faceviewer.words import counted

if TYPE_CHECKING:
    from facecore.project.options import Options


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
    from faceviewer.cli.run import Run

    check_model_replaceable(out)
    options = options_from(units, jobs=jobs, scheduler=scheduler, no_cache=no_cache, project=project)
    with Run(context, options) as run:
        trained = training.train(run.entries([folder]), run.batch)
        trained.save(out)
        print("\n".join([*trained.remarks, f"Wrote {out}"]))


@with_options
def fit(
    context: typer.Context,
    options: "Options",
    paths: Paths,
    out: Annotated[Path, typer.Option(help="The folder to write the meshes and coefficients.csv in.")],
    method: Annotated[
        str, typer.Option(metavar="fused|morphable-1|robust-pca-1", help="Whose model and fit.")
    ] = "fused",
) -> None:
    """Fit the model, and write meshes in dense correspondence with their coefficients."""
    from facecore.project.fitting import FIRST_COLUMNS, TABLE, fitting_method, write_fits
    from faceviewer.cli.run import Run

    check_folder(out)
    check_table(out / TABLE, ",".join(FIRST_COLUMNS))
    with usage():
        chosen = fitting_method(method)
    with Run(context, options) as run:
        written = write_fits(run.entries(paths), chosen, run.batch, out)
        print(f"Fitted {counted(written, 'scan')}. Wrote fitted/, registered/ and coefficients.csv in {out}")
