"""Several runs on one set, with all that is needed to score them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from facecore.memo import lazy
from facecore.retrieval.intervals import Estimate, estimates
from facecore.retrieval.lists import Lists
from facecore.retrieval.measures import Outcome
from facecore.retrieval.verification import DEFAULT_FAR


def family(run: str) -> str:
    """The method, such as `salient` for `salient-3`."""
    return run.rpartition("-")[0] or run


class PoseCheck(NamedTuple):
    right: bool
    by_landmarks: bool = False  # otherwise its status is all that says so
    corrected: bool = False  # a person set it


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    lists: Lists | None = None
    failure: str = ""  # why there are no lists
    problems: Sequence[str] = ()  # the files that it could not use, with the causes
    summary: str = ""
    source: str = ""  # the method with its parameters, or the file of another program's lists
    initialiser: str = ""
    adapted: bool = False
    poses: Mapping[str, PoseCheck] = field(default_factory=dict)  # none for photographs and other programs
    seconds: float | None = None
    borrowed: bool = False  # its descriptions were an earlier run's, so its time lacks them
    pose_seconds: float | None = None  # spent once for all the runs with this initialiser


@dataclass(frozen=True, eq=False)
class Results:
    """Every run has the same queries and the same gallery. Mappings go by the scans' names."""

    runs: Sequence[Run]
    queries: Sequence[str]
    gallery: Sequence[str]
    people: Mapping[str, str]
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # the labels' other columns
    yaws: Mapping[str, float] = field(default_factory=dict)  # estimated, in degrees
    far: float = DEFAULT_FAR
    remarks: Sequence[str] = ()  # on the set and the model
    kind: str = "scans"  # or photographs

    @property
    def posed(self) -> bool:
        return any(run.poses for run in self.runs)

    @lazy
    def outcomes(self) -> dict[Run, Outcome]:
        """Of the runs that gave lists."""
        return {run: Outcome.of(run.lists, self.people.get) for run in self.runs if run.lists}

    @lazy
    def estimates(self) -> dict[Run, dict[str, Estimate]]:
        return {run: estimates(outcome, self.far) for run, outcome in self.outcomes.items()}
