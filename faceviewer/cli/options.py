"""The arguments and options that several commands share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from facecore.project.options import Options

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Scan files, or folders of them.")]
Units = Annotated[
    str | None,
    typer.Option(
        metavar="mm|cm|m|in|arbitrary", help="The files' unit. By default each face's size decides."
    ),
]
Model = Annotated[Path | None, typer.Option(help="A model file. By default, the built-in face.")]
Init = Annotated[
    str | None, typer.Option(help="The pose initialiser. Any but manual ignores people's corrections.")
]
Jobs = Annotated[int | None, typer.Option(min=1, help="Threads. By default, one for each core.")]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on this Dask cluster, which must see the same files."),
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write cached results.")]
ProjectFolder = Annotated[
    Path | None, typer.Option(help="Use the corrections that people made in this project.")
]
Poses = Annotated[Path | None, typer.Option(help="Start from the poses in this table; ICP finishes them.")]


@contextmanager
def usage() -> Iterator[None]:
    """What the library refuses in this block is wrong usage, with the exit status 2."""
    from facecore import BadFileError, FaceError

    try:
        yield
    except BadFileError:
        raise
    except FaceError as error:
        raise typer.BadParameter(str(error)) from error


def options_from(
    units: Units = None,
    model: Model = None,
    init: Init = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    project: ProjectFolder = None,
    poses: Poses = None,
) -> "Options":
    from facecore.project.options import Options

    with usage():
        return Options(
            units=units, model=model, init=init, jobs=jobs, scheduler=scheduler, cache=not no_cache,
            project=project, poses=poses,
        )  # fmt: skip


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """In place of the command's parameter `options`, users see those of `options_from`."""
    shared = signature(options_from).parameters
    own = [parameter for parameter in signature(command).parameters.values() if parameter.name != "options"]

    def run(**given: Any) -> None:
        options = options_from(**{name: given.pop(name) for name in shared})
        command(options=options, **given)

    run.__doc__ = command.__doc__
    vars(run)["__signature__"] = Signature([*own, *shared.values()])
    return run


def check_folder(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise typer.BadParameter(f"{out} is not a folder")


def check_table(out: Path, header: str) -> None:
    """A table replaces only one of its own kind: never a scan, labels or someone's landmarks."""
    from facecore.project.overwriting import table_header

    if out.is_dir():
        raise typer.BadParameter(f"{out} is a folder")
    if (found := table_header(out)) and not found.startswith(header):
        raise typer.BadParameter(f"{out} holds something else, and would be overwritten")


def check_apart(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    if both := {path.resolve() for path in outputs} & {path.resolve() for path in inputs}:
        raise typer.BadParameter(f"{min(both)} is an input, and would be overwritten")
