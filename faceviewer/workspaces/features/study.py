"""A scan with what each method makes of it. Nothing is worked out before a page asks for it."""

from collections.abc import Callable
from typing import Generic, TypeVar

from facecore import Scan
from facecore.features.radial.preprocessing import Preprocessing
from facecore.features.salient import SalientFeatures
from facecore.geometry.surface import Surface
from facecore.methods import Subject
from facecore.methods.radial.method import Radial
from facecore.methods.salient import features_of
from faceviewer.shell.item import Item
from faceviewer.shell.jobs import Jobs, Latest
from faceviewer.shell.loader import Follower, Loaded
from faceviewer.shell.workspace import Context
from faceviewer.viewport.display import Display
from faceviewer.words import worded

Result = TypeVar("Result")


class Worked(Generic[Result]):
    """What a job works out, and again only when its inputs change."""

    def __init__(self, jobs: Jobs, arrived: Callable[[], object]) -> None:
        self._job, self._arrived = Latest(jobs), arrived
        self._inputs: tuple[object, object] = None, None
        self._result: Result | None = None
        self._done, self.problem = False, ""

    def get(self, source: object, settings: object, task: Callable[[], Result]) -> Result | None:
        """The result of other settings stands in while the job runs, but never that of another source."""
        if (source, settings) != self._inputs or not (self._done or self._job.running):
            self._result = self._result if source == self._inputs[0] else None
            self._inputs, self._done, self.problem = (source, settings), False, ""
            self._job.start(lambda _: task(), self._take, failed=self._fail)
        return self._result

    def _take(self, result: Result | None) -> None:
        self._result, self._done = result, True
        self._arrived()

    def _fail(self, error: Exception) -> None:
        self.problem = worded(error)
        self._take(None)


class Study:
    def __init__(self, context: Context, changed: Callable[[], object]) -> None:
        self._changed, self.message = changed, ""
        self._follower = Follower(context.session, context.loader, self._receive)
        self._subject = Worked[Subject](context.session.jobs, changed)
        self._features = Worked[SalientFeatures](context.session.jobs, changed)
        self._prepared = Worked[Preprocessing](context.session.jobs, changed)

    def follow(self, item: Item | None, otherwise: str = "") -> None:
        self._follower.follow(item, otherwise)

    @property
    def loaded(self) -> Loaded | None:
        return self._follower.loaded

    @property
    def display(self) -> Display | None:
        return self.loaded.display if self.loaded else None

    @property
    def name(self) -> str:
        return self.loaded.item.name if self.loaded else ""

    def subject(self) -> Subject | None:
        if (loaded := self.loaded) is None:
            return None
        return self._subject.get((loaded, loaded.item.work), None, lambda: loaded.current_analysis().subject)

    def features(self) -> SalientFeatures | None:
        subject = self.subject()
        return self._features.get(subject, None, lambda: features_of(subject)) if subject else None

    def prepared(self, run: Radial) -> Preprocessing | None:
        subject = self.subject()
        if subject is None or subject.pose.matrix is None:
            return None
        return self._prepared.get(subject, run.smoothing_mm, lambda: run.preprocess(subject))

    def why_no_points(self) -> str:
        return self._obstacle() or self._features.problem or "Finding salient points…"

    def why_no_curves(self) -> str:
        subject = self.subject()
        if subject and subject.pose.matrix is None:
            return (
                f"Curves need a pose, and no face was found in {self.name}. The Align workspace mends that."
            )
        return self._obstacle() or self._prepared.problem or "Cutting radial curves…"

    def _obstacle(self) -> str:
        return self._subject.problem if self.loaded else self.message

    def _receive(self, loaded: Loaded | None, message: str) -> None:
        self.message = message
        self._changed()


def display_like(loaded: Loaded, scan: Scan) -> Display:
    """Of another surface in the frame of a scan's file. Call it in a job."""
    return Display(scan, loaded.analysis.pose, Surface(scan))
