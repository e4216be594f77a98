"""`features`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faceviewer.cli.options import Paths, check_folder, usage, with_options
from faceviewer.words import counted

if TYPE_CHECKING:
    from facecore.project.options import Options


@with_options
def features(
    context: typer.Context,
    options: "Options",
    paths: Paths,
    out: Annotated[Path, typer.Option(help="The folder to write four tables for each scan in.")],
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|FILE", help="In place of salient-3 or of radial-2. Repeat it to replace both."
        ),
    ] = None,
) -> None:
    """Write salient points, descriptors and radial curves, with their flags."""
    from facecore.project.features import Runs, write_features
    from faceviewer.cli.run import Run

    check_folder(out)
    with usage():
        runs = Runs.named(method or ())
    with Run(context, options) as run:
        written = write_features(run.entries(paths), runs, run.batch, out)
        print(f"Wrote the points, descriptors and curves of {counted(written, 'scan')} in {out}")
