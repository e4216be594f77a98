"""`features`."""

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
    usage,
)
from faceviewer.words import counted


def features(
    context: typer.Context,
    paths: Paths,
    out: Annotated[Path, typer.Option(help="The folder to write four tables for each scan in.")],
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|FILE",
            help="In place of salient-3 or of radial-2. Repeat it to replace both.",
        ),
    ] = None,
    units: Units = None,
    model: Model = None,
    init: Init = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    project: ProjectFolder = None,
    poses: Poses = None,
) -> None:
    """Write salient points, descriptors and radial curves, with their flags."""
    from facecore.project.features import Runs, write_features
    from facecore.project.options import Options
    from faceviewer.cli.run import Run

    check_folder(out)
    with usage():
        options = Options(units, model, init, jobs, not no_cache, project, poses, scheduler)
        runs = Runs.named(method or ())
    with Run(context, options) as run:
        written = write_features(run.entries(paths), runs, run.batch, out)
        print(f"Wrote the points, descriptors and curves of {counted(written, 'scan')} in {out}")
