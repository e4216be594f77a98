"""One scan or photograph of the library, with all that is known about it so far."""

from dataclasses import dataclass, field

from facecore import BadFileError, FaceError
from facecore.pose.align import DEFAULT_INITIALISER
from facecore.pose.verdict import Pose, Status
from facecore.project.analysis import Analysis
from facecore.project.entry import Entry
from facecore.project.project import with_work
from facecore.project.work import Work
from facecore.retrieval.labels import PERSON
from facecore.retrieval.splits import SPLIT, Role, role_named
from facecore.units import ARBITRARY
from faceviewer.viewport.images import compress


@dataclass(frozen=True)
class Findings:
    """What a worker finds out about a scan."""

    content: str
    pose: Pose | None  # a photograph has none
    thumbnail: bytes
    error: tuple[float, float] | None
    automatic: Pose | None
    problem: str = ""  # with a photograph's points

    @classmethod
    def of(cls, analysis: Analysis) -> "Findings":
        if analysis.entry.kind == "photographs":
            try:
                picture, problem = analysis.thumbnail, ""
            except FaceError as flaw:
                picture, problem = analysis.whole_photograph(), getattr(flaw, "cause", str(flaw))
            return cls(analysis.content, None, compress(picture), None, None, problem)
        pose, error = analysis.pose, analysis.pose_error()
        automatic = analysis.pose_by(DEFAULT_INITIALISER) if error or analysis.entry.pose else None
        return cls(analysis.content, pose, compress(analysis.thumbnail), error, automatic)


@dataclass(eq=False)
class Item:
    entry: Entry  # as found, with no corrections
    work: Work = field(default_factory=Work)
    content: str = ""
    pose: Pose | None = None
    error: tuple[float, float] | None = None  # of voting, in degrees and mm, where landmarks give the truth
    automatic: Pose | None = None  # voting's, where the error is known or the pose is a person's
    thumbnail: bytes | None = None  # compressed
    problem: str = ""  # why the file cannot be used
    flags: dict[str, str] = field(default_factory=dict)  # on the annotator's points

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def is_photograph(self) -> bool:
        return self.entry.kind == "photographs"

    @property
    def person(self) -> str | None:
        return self.work.labels.get(PERSON)

    @property
    def role(self) -> Role | None:
        return role_named(self.work.labels.get(SPLIT))

    @property
    def analysed(self) -> bool:
        return bool(self.pose or self.problem or (self.is_photograph and self.content))

    @property
    def needs_attention(self) -> bool:
        return bool(self.problem or (self.pose and self.pose.verdict.status is not Status.OK))

    @property
    def status(self) -> str:
        if self.is_photograph and self.analysed:
            return Status.FAILED if self.problem else Status.OK
        return "unreadable" if self.problem else self.pose.verdict.status if self.pose else "waiting"

    @property
    def reason(self) -> str:
        return self.problem or (self.pose.verdict.reason if self.pose else "")

    @property
    def unit(self) -> str:
        unit = self.pose.unit if self.pose else None
        return "size unknown" if unit == ARBITRARY else unit or ""

    def take(self, result: Findings | BadFileError) -> None:
        if isinstance(result, BadFileError):
            self.problem = result.cause
        else:
            vars(self).update(vars(result))

    def corrected(self) -> Entry:
        """With people's corrections. It reads the file, so call it in a job."""
        return with_work(self.entry, self.work)
