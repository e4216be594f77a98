"""The command line. Commands import the library when they run, so that `--help` is quick."""

import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from faceviewer.cli import (
    contest,
    convert,
    features,
    housekeeping,
    models,
    reconstruct,
    retrieval,
    scans,
    window,
)
from faceviewer.cli.terminal import complain

app = typer.Typer(
    help="Look inside 3D face recognition.\n\nWith no command, it opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COMMANDS: dict[str, Callable[..., None]] = {
    "open": window.open_window,
    "demo": window.demo,
    "align": scans.align,
    "landmark": scans.landmark,
    "features": features.features,
    "train": models.train,
    "fit": models.fit,
    "rank": retrieval.rank,
    "evaluate": retrieval.evaluate,
    "contest": contest.contest,
    "reconstruct": reconstruct.reconstruct,
    "convert": convert.convert,
    "methods": housekeeping.methods,
    "cache": housekeeping.cache,
}
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


@app.callback()
def _general_options(
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks. It may stand anywhere.")] = False,
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", is_eager=True, callback=housekeeping.version),
    ] = False,
) -> None: ...


def main(arguments: Sequence[str] | None = None) -> None:
    given = list(sys.argv[1:] if arguments is None else arguments)
    words = [word for word in given if word != "--debug"]
    if not words or words[0] not in (*COMMANDS, "--help", "--version"):
        words.insert(0, "open")
    try:
        app(words, prog_name="faceviewer", obj="--debug" in given)
    except Exception as error:
        if "--debug" in given:
            raise
        from facecore import FaceError

        complain(str(error) if isinstance(error, FaceError) else f"unexpected {error!r}; --debug shows where")
        sys.exit(1)
