"""The options that every command and every call of the API share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from facecore.errors import FaceError
from facecore.model.files import builtin_face, read_model
from facecore.pose.align import INITIALISERS
from facecore.project.analysis import Settings
from facecore.project.batch import Batch, Observer
from facecore.project.cache import Cache
from facecore.project.entry import Entry
from facecore.project.poses import starts_for
from facecore.project.project import Project
from facecore.units import check_unit


@dataclass(frozen=True)
class Options:
    units: str | None = None  # by default, each face's size decides
    model: str | Path | None = None  # by default, the built-in face
    init: str | None = None
    jobs: int | None = None
    cache: bool = True
    project: str | Path | None = None  # without one, no human correction is used
    poses: str | Path | None = None  # another program's poses.csv, to start from
    scheduler: str | None = None  # the address of a Dask cluster to work on

    def __post_init__(self) -> None:
        check_unit(self.units)
        if self.init:
            INITIALISERS[self.init]
        if self.poses and self.init not in (None, "manual"):
            raise FaceError(f"the initialiser {self.init} would ignore the given poses")
        if self.scheduler and not find_spec("distributed"):
            raise FaceError("a scheduler needs Dask: install faceviewer with its `cluster` extra")
        if self.jobs is not None and self.jobs < 1:
            raise FaceError(f"jobs must be 1 or more, not {self.jobs}")

    def settings(self) -> Settings:
        model = read_model(self.model) if self.model else builtin_face()
        return Settings(model, self.init, Cache() if self.cache else None)

    def batch(self, observer: Observer) -> Batch:
        return Batch(self.settings(), self.jobs, observer, self.scheduler)

    def corrected(self, entries: Sequence[Entry]) -> list[Entry]:
        """A unit that a person gave one scan goes before the unit for all."""
        entries = [replace(entry, unit=self.units) for entry in entries]
        if self.poses:
            starts = starts_for(entries, Path(self.poses))
            entries = [replace(entry, start=starts.get(entry)) for entry in entries]
        return Project(self.project, create=False).corrected(entries) if self.project else entries
