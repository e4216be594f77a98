"""The arguments and options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Scan files, or folders of them.")]
Units = Annotated[
    str | None,
    typer.Option(
        metavar="mm|cm|m|in|arbitrary", help="The files' unit. By default each face's size decides."
    ),
]
Model = Annotated[Path | None, typer.Option(help="A model file. By default, the built-in face.")]
Init = Annotated[
    str | None, typer.Option(help="The pose initialiser. Naming one ignores people's landmarks.")
]
Jobs = Annotated[int | None, typer.Option(min=1, help="Threads. By default, one for each core.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write cached results.")]
ProjectFolder = Annotated[
    Path | None, typer.Option(help="Use the corrections that people made in this project.")
]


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


def check_output(out: Path, *inputs: Path, folder: bool = False) -> None:
    """Refuse before the work, not after it."""
    from facecore.io import SCAN_SUFFIXES

    if out.exists() and out.is_dir() != folder:
        raise typer.BadParameter(f"{out} is {'not ' if folder else ''}a folder")
    if (
        not folder
        and out.exists()
        and (out.suffix.lower() in SCAN_SUFFIXES or any(out.resolve() == path.resolve() for path in inputs))
    ):
        raise typer.BadParameter(f"{out} is an input or a scan, and would be overwritten")
