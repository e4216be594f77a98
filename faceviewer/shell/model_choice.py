"""Loading the model that the scans are analysed with, and remembering it for the project."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from facecore.model.files import Model, builtin_face, read_model
from facecore.project.entry import absolute
from faceviewer.shell.jobs import Job, Latest

if TYPE_CHECKING:
    from faceviewer.shell.session import Session


class ModelChoice:
    def __init__(self, session: "Session", take: Callable[[Path | None, Model], None]) -> None:
        self._session, self._take, self.loading = session, take, Latest(session.jobs)
        self._given = session.options.model  # on the command line, where it goes before a project's

    def use(self, path: Path | None) -> None:
        """Analyse the scans again with another model, or the built-in face, and keep it for the project."""
        self._load(path, self.note)

    def recall(self) -> None:
        path = next(map(Path, self._session.recall("model")), None)
        if not self._given and path != self._session.options.model:
            self._load(path)
        else:
            self.loading.cancel()

    def note(self) -> None:
        path = self._session.options.model
        self._session.note("model", [str(absolute(Path(path)))] if path else [])

    def _load(self, path: Path | None, then: Callable[[], object] = bool) -> None:
        def load(job: Job) -> Model:
            model = read_model(path) if path else builtin_face()
            _ = model.fingerprint  # hashed here, and not on the window's thread
            return model

        def loaded(model: Model) -> None:
            self._take(path, model)
            then()

        def fail(error: Exception) -> None:
            summary = f"The model cannot be loaded, so {self._session.model_name} stays in use."
            self._session.problems.emit(summary, [str(error)])

        self.loading.start(load, loaded, title="Loading the model", failed=fail)
