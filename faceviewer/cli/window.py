"""Opening the window, and `demo`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from faceviewer.cli.options import Jobs, Model, NoCache, Units, check_folder, options_from
from faceviewer.cli.terminal import complain


def open_window(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Scans, folders, or a project.")
    ] = None,
    units: Units = None,
    model: Model = None,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    project: Annotated[Path | None, typer.Option(help="The folder that keeps your work.")] = None,
) -> None:
    """Open the window (the default). With no path it resumes where you left off."""
    for path in paths or []:
        if not path.exists():
            raise typer.BadParameter(
                f"{path} is neither a command nor a file or folder; see faceviewer --help"
            )
    advice = "the commands in faceviewer --help need none"
    _show(advice, paths or [], units=units, model=model, jobs=jobs, no_cache=no_cache, project=project)


def demo(
    context: typer.Context,
    out: Annotated[
        Path | None, typer.Option(help="Write the scans and the results here, with no window.")
    ] = None,
    jobs: Jobs = None,
    no_cache: NoCache = False,
) -> None:
    """Rank a gallery of simulated people."""
    if out is None:
        advice = "faceviewer demo --out FOLDER writes the results and a picture instead"
        _show(advice, [], demo=True, jobs=jobs, no_cache=no_cache)

    from facecore.project.demo import run_demo
    from faceviewer.cli.run import Run

    check_folder(out)
    taken = any((out / name).exists() for name in ("labels.csv", "poses.csv", "ranks.csv"))
    if taken and not any(out.glob("gallery/simulated-*")):
        raise typer.BadParameter(f"{out} holds tables that the demo might overwrite: choose another folder")
    with Run(context, options_from(jobs=jobs, no_cache=no_cache)) as batch_run:
        scores = run_demo(out, batch_run.batch)
    print("The people and the scanner are simulated: nobody real is in these scans.")
    print(f"{scores.queries} queries: recognition rate {scores.rr:.2f}, MAP {scores.map:.3f}")
    print(f"Wrote the scans, poses.csv, ranks.csv and labels.csv in {out.resolve()}")
    print(f"The picture is {out.resolve() / 'demo.png'}")


def _show(advice: str, paths: list[Path], *, demo: bool = False, **given: Any) -> NoReturn:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        complain(f"there is no display to open a window on; {advice}")
        raise typer.Exit(1)
    try:
        from faceviewer.application import run
    except ImportError as error:
        complain(f"the window lacks a system library ({error}); {advice}")
        raise typer.Exit(1) from error
    raise typer.Exit(run(lambda: options_from(**given), paths, demo=demo))
