"""`reconstruct`."""

from pathlib import Path
from typing import Annotated

import typer

from faceviewer.cli.options import Jobs, Model, check_folder, usage
from faceviewer.words import counted


def reconstruct(
    context: typer.Context,
    method: Annotated[str, typer.Argument(metavar="3dmm|shading|motion|aam|aam-3d|stereo")],
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Pictures, videos or folders.")],
    out: Annotated[Path, typer.Option(help="The folder to write in.")],
    model: Model = None,
    jobs: Jobs = None,
) -> None:
    """Make 3D faces from photographs."""
    from facecore.project.options import Options
    from facecore.project.reconstructions import RECONSTRUCTORS, Request
    from faceviewer.cli.run import Run

    check_folder(out)
    with usage():
        options, chosen = Options(model=model, jobs=jobs), RECONSTRUCTORS[method]
    with Run(context, options) as run:
        print(f"Wrote {counted(len(chosen(Request(paths, out, run.batch))), 'result')} in {out}")
