"""Everything that is worked out for one scan, each part on demand and through the cache."""

from collections.abc import Callable
from dataclasses import dataclass, field, is_dataclass

import numpy as np

from facecore.annotation.checks import check
from facecore.annotation.proposals import overlaid, propose
from facecore.annotation.schemes import Scheme
from facecore.arrays import Array, NamedArrays
from facecore.geometry.portrait import portrait, whole_view
from facecore.geometry.raster import Window
from facecore.geometry.surface import Surface
from facecore.landmarks import Landmarks, positions
from facecore.memo import lazy
from facecore.methods import Method, Subject
from facecore.model.files import builtin_face
from facecore.model.shape import ShapeModel
from facecore.pose.align import INITIALISERS, align
from facecore.pose.manual import agrees, fixes_a_pose, pose_from_landmarks
from facecore.pose.verdict import Pose, Status, Verdict
from facecore.project.cache import Cache
from facecore.project.entry import Entry
from facecore.scan import Scan

THUMBNAIL_PIXELS = 144


@dataclass(frozen=True, eq=False)
class Settings:
    model: ShapeModel = field(default_factory=builtin_face)
    init: str | None = None  # naming an initialiser also sets people's landmarks aside
    cache: Cache | None = field(default_factory=Cache)


@dataclass(frozen=True, eq=False)
class Analysis:
    entry: Entry
    settings: Settings
    appearance: bool = False

    @lazy
    def scan(self) -> Scan:
        return self.entry.read(appearance=self.appearance)

    @lazy
    def content(self) -> str:
        return self.entry.content()

    @lazy
    def automatic_pose(self) -> Pose:
        init, model, unit = self.settings.init or "voting", self.settings.model, self.entry.unit

        def compute() -> NamedArrays:
            return _packed(align(self.scan, unit=unit, init=init, model=model).pose)

        return _unpacked(self._cached(_version(INITIALISERS[init]), unit, compute))

    @lazy
    def pose(self) -> Pose:
        """The automatic pose, unless it is in doubt or wrong and people's landmarks give a better one."""
        pose, model, marks = self.automatic_pose, self.settings.model, self.entry.landmarks
        names = [name for name, point in marks.items() if point.position and name in model.landmark_names]
        if self.settings.init or not names or not fixes_a_pose(anchors := model.anchors(names), model):
            return pose
        points = positions(marks, names)
        if pose.verdict.status is Status.OK and agrees(pose, anchors, points, model):
            return pose

        def compute() -> NamedArrays:
            return _packed(pose_from_landmarks(self.scan, anchors, points, model, self.entry.unit))

        manual = _unpacked(self._cached("manual", (names, points.tolist(), self.entry.unit), compute))
        # Swapped or misplaced points must not overturn a pose that the surface bears out better.
        if pose.verdict.status is Status.OK and manual.verdict.confidence < pose.verdict.confidence:
            return pose
        return manual

    @lazy
    def subject(self) -> Subject:
        return Subject(self.scan, self.pose, self.settings.model)

    def landmarks(self, scheme: Scheme, own: Landmarks | None = None) -> Landmarks:
        """People's points where there are any, and proposals that follow them for the rest."""
        if own is None:
            own = {} if self.settings.init else self.entry.landmarks
        return overlaid(propose(self.subject, scheme, own), own)

    @lazy
    def surface(self) -> Surface:
        return Surface(self.scan)

    def flags(self, points: Landmarks, scheme: Scheme) -> dict[str, str]:
        """What looks wrong with each suspect one of a person's points."""
        if self.pose.mm_per_unit is None or not points:
            return {}

        def compute() -> NamedArrays:
            found = check(points, propose(self.subject, scheme), self.surface, self.pose.mm_per_unit or 1)
            return {"flags": np.array(list(found.items()), str)}

        return dict(self._cached("flags", (self._posed, points, scheme), compute)["flags"].tolist())

    def description(self, method: Method) -> NamedArrays | None:
        """None where no face was found."""
        if self.pose.matrix is None:
            return None
        return self._cached(_version(method), self._posed, lambda: method.describe(self.subject))

    @lazy
    def thumbnail(self) -> Array:
        """RGBA: the upright face, or the scan as it lies in its file where there is no pose."""

        def compute() -> NamedArrays:
            if self.pose.matrix is None:
                return {"image": portrait(self.scan, whole_view(self.scan, THUMBNAIL_PIXELS))}
            window = Window((0, 14 * self.pose.size), 220 * self.pose.size, THUMBNAIL_PIXELS)
            return {"image": portrait(self.subject.upright, window)}

        return self._cached("thumbnail", self._posed, compute)["image"]

    @property
    def _posed(self) -> tuple[object, ...]:
        return None if self.pose.matrix is None else self.pose.matrix.tolist(), self.pose.unit, self.pose.size

    def _cached(self, stage: str | None, inputs: object, compute: Callable[[], NamedArrays]) -> NamedArrays:
        if self.settings.cache is None or stage is None:
            return compute()
        return self.settings.cache.get(
            self.content, (stage, self.settings.model.fingerprint, inputs), compute
        )


def _version(part: object) -> str | None:
    """What tells a method's or an initialiser's results from any other's; None if it may change unseen."""
    if not part.__module__.startswith("facecore.") and not hasattr(part, "version"):
        return None
    name = getattr(part, "__qualname__", type(part).__qualname__)
    return f"{part.__module__}.{name} {getattr(part, 'version', '')} {part if is_dataclass(part) else ''}"


def _packed(pose: Pose) -> NamedArrays:
    words = np.array([pose.verdict.status, pose.verdict.reason, pose.unit or ""])
    matrix = np.zeros(0) if pose.matrix is None else pose.matrix.ravel()
    return {"words": words, "numbers": np.array([pose.verdict.confidence, pose.size, *matrix])}


def _unpacked(stored: NamedArrays) -> Pose:
    (status, reason, unit), (confidence, size, *matrix) = stored["words"].tolist(), stored["numbers"].tolist()
    verdict = Verdict(Status(status), confidence, reason)
    return Pose(verdict, np.reshape(matrix, (4, 4)) if matrix else None, unit or None, size)
