"""`contest`."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from faceviewer.cli.options import (
    Init,
    Jobs,
    NoCache,
    Poses,
    Scheduler,
    Units,
    check_apart,
    check_folder,
    options_from,
    usage,
)
from faceviewer.cli.retrieval import Far, NoAdapt
from faceviewer.cli.terminal import complain


def contest(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="SET", help="Holds labels.csv, queries/, gallery/ and perhaps train/.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the report, the tables and each run's ranks.")],
    runs: Annotated[
        list[str] | None,
        typer.Option(
            "--runs",
            "--method",
            metavar="NAME|FILE,...",
            help="Such as fused,salient,strict.toml, or none. By default, all.",
        ),
    ] = None,
    ranks: Annotated[
        list[Path] | None, typer.Option(help="Another program's ranks.csv, to score too. It may be repeated.")
    ] = None,
    labels: Annotated[Path | None, typer.Option(help="A table, or a pattern such as {person}_*.")] = None,
    far: Far = 0.01,
    no_adapt: NoAdapt = False,
    model: Annotated[Path | None, typer.Option(help="A model file, in place of training on train/.")] = None,
    no_train: Annotated[bool, typer.Option("--no-train", help="Use the built-in face.")] = False,
    init: Init = None,
    poses: Poses = None,
    project: Annotated[
        Path | None,
        typer.Option(help="Take units and clicks from this project, and judge poses by its landmarks."),
    ] = None,
    units: Units = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
) -> None:
    """Train, rank and score every run on a labelled set, and write a report."""
    from facecore.methods.files import run_names
    from facecore.project.contest import files
    from facecore.project.contest.foreign import load_runs
    from facecore.project.contest.holding import hold, trained
    from facecore.project.contest.running import Contest, obstacle
    from facecore.project.contest.sets import kind_for, read_set, runs_for
    from facecore.retrieval.notes import headline, notes
    from facecore.retrieval.tables import runs_table
    from facecore.retrieval.verification import check_far
    from faceviewer.cli.run import Run

    check_folder(out)
    with usage():
        check_far(far)
        wanted = run_names(",".join(runs).split(",")) if runs else None
    init = init or ("manual" if poses else None)
    options = options_from(units, model, init, jobs, scheduler, no_cache, project, poses)
    scans = read_set(folder, options, labels, kind_for(wanted or ()))
    with usage():
        names = runs_for(scans.kind, wanted)
    if not names and not ranks:
        raise typer.BadParameter("there is nothing to score: choose --runs, or give --ranks")
    scans.check(len(names) + len(ranks or ()))
    to_learn = None if model or no_train or not names else scans.train
    outputs = files.outputs(out, names) + [out / files.MODEL] * bool(to_learn)
    check_apart(outputs, filter(None, [*(ranks or ()), labels, poses, model]))
    files.check_replaceable(out, outputs)
    loaded = load_runs(ranks or (), scans, names)

    with Run(context, options) as run:
        match = Contest(scans, run.batch, adapt=not no_adapt)
        if to_learn:
            match = trained(match, options, to_learn, out / files.MODEL)
        results = hold(match, names, loaded, far, out, {"Command": shlex.join(_words(context))})
        print(*runs_table(results).lines(), "", *filter(None, [headline(results), *notes(results)]), sep="\n")
        print(f"Wrote {out / files.REPORT}")
        # A method that nobody asked for by name may lack its model without spoiling the exit status.
        failed = [
            r for r in results.runs if r.failure and (runs or not obstacle(r.name, match.batch.settings))
        ]
        for each in failed:
            complain(f"{each.name} failed: {each.failure}")
        if failed:
            raise typer.Exit(1)


def _words(context: typer.Context) -> Iterator[str]:
    """The command again, with every option that is not at its default."""
    yield from ("faceviewer", "contest")
    for parameter in context.command.params:
        given, flag = context.params[parameter.name or ""], parameter.opts[0]
        values = given if isinstance(given, list | tuple) else [given]
        for value in (value for value in values if value != parameter.default):
            yield from [flag] * flag.startswith("-") + [str(value)] * (value is not True)
