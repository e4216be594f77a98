"""Writing the results, in a job."""

from collections.abc import Callable
from pathlib import Path

from facecore import FaceError
from facecore.project.contest import files
from facecore.retrieval.report import write_report
from faceviewer.shell import dialogs
from faceviewer.shell.workspace import Context
from faceviewer.workspaces.evaluate.scoring import Scored, Scoring


class Saving:
    def __init__(self, context: Context, scoring: Scoring) -> None:
        self._window, self._session, self._scoring = context.window, context.session, scoring

    def choose_report(self) -> None:
        if path := dialogs.choose_target(self._window, "Save Report", files.REPORT):
            self.write(path, lambda scored: write_report(path, scored.results, scored.record))

    def choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self._window, "A Folder for the Results"):
            self.export(folder)

    def export(self, folder: Path) -> None:
        own = list(self._scoring.own)

        def write(scored: Scored) -> None:
            files.check_replaceable(folder, files.outputs(folder, (run.name for run in own)))
            files.write_inputs(folder, scored.record)
            for run in own:
                files.write_ranks(folder, run)
            files.write_results(folder, scored.results, scored.record)

        self.write(folder, write)

    def write(self, path: Path, write: Callable[[Scored], None]) -> None:
        if (scored := self._scoring.scored) is None:
            raise FaceError("there are no results yet")
        session = self._session
        session.jobs.start_writing(
            lambda _: write(scored), lambda _: session.message.emit(f"Wrote {path}"), f"Writing {path.name}"
        )
