"""One command's batch: its progress on the terminal, its bad files, and its exit status."""

import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from facecore import BadFileError
from facecore.geometry.icp_steps import is_compiled
from facecore.methods.protocol import Kind
from facecore.project.batch import Observer
from facecore.project.entry import Entry, absolute, find_entries
from facecore.project.options import Options
from facecore.retrieval.splits import listed_in
from faceviewer import collector
from faceviewer.cli.terminal import complain


class Run(Observer):
    def __init__(self, context: typer.Context, options: Options) -> None:
        self._options, self._debug = options, bool(context.obj)
        self._said: set[str] = set()
        self._bad = False
        columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        self._bar = Progress(
            *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
        )
        self._task = self._bar.add_task("Starting", total=None)
        self.batch = options.batch(self)

    def __enter__(self) -> Self:
        if sys.stderr.isatty() and not is_compiled():
            complain("the first run compiles its inner loops, which takes about 20 seconds")
        collector.resume()
        self._bar.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._bar.stop()
        if self._bad and kind is None:
            raise typer.Exit(1)

    def entries(self, paths: Iterable[Path], preferred: Kind = "scans") -> list[Entry]:
        entries, problems = find_entries(paths, preferred=preferred)
        for problem in problems:
            self.bad_file(problem)
        if not entries:
            raise typer.Exit(1)
        return self._options.corrected(entries)

    def listed(self, path: Path, names: Path | None, preferred: Kind) -> list[Entry]:
        """Those at the path that a list of files names, or all of them."""
        entries = self.entries([path], preferred)
        if names:
            entries, missing = listed_in(names, ((absolute(e.path).as_posix(), e) for e in entries))
            for name in missing:
                self.bad_file(BadFileError(names, f"names {name}, which is not in {path}"))
        return entries

    def progress(self, stage: str, done: int, total: int) -> None:
        self._bar.update(self._task, description=stage, completed=done, total=total)

    def bad_file(self, error: BadFileError) -> None:
        self._bad = True
        self._say(str(error))
        if self._debug and error.__cause__:
            traceback.print_exception(error.__cause__)

    def no_face(self, entry: Entry, reason: str) -> None:
        self._say(f"{entry.path}: {reason}")

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            complain(message)
