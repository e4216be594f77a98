"""Everything that is worked out for one scan, each part on demand and through the cache."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from facecore.annotation.checks import check
from facecore.annotation.proposals import overlaid, propose
from facecore.annotation.schemes import Scheme
from facecore.arrays import Array, NamedArrays
from facecore.geometry.clay import clay_picture, head_shot, whole_view
from facecore.geometry.surface import Surface
from facecore.io.photos import check_photo, points_beside, read_photo
from facecore.landmarks import Landmarks
from facecore.memo import lazy
from facecore.methods import Method, Subject
from facecore.methods.protocol import Sitter, traits_of
from facecore.model.files import Model, builtin_face
from facecore.pose.align import DEFAULT_INITIALISER, INITIALISERS, Alignment, align
from facecore.pose.manual import Manual
from facecore.pose.protocol import Initialiser
from facecore.pose.verdict import Pose, Status
from facecore.project.cache import Cache
from facecore.project.entry import Entry
from facecore.project.poses import pose_from_json, pose_to_json
from facecore.project.sidecars import landmarks_beside
from facecore.reconstruct.portrait.shot import frame
from facecore.scan import Scan

THUMBNAIL_PIXELS = 144


@dataclass(frozen=True, eq=False)
class Settings:
    model: Model = field(default_factory=builtin_face)
    init: str | None = None  # naming one, other than manual, sets people's corrections aside
    cache: Cache | None = field(default_factory=Cache)
    automatic: str = DEFAULT_INITIALISER  # for scans that no person has mended

    def for_method(self, method: Method) -> "Settings":
        """With the method's own initialiser. It is an error if the model lacks what the method needs."""
        traits = traits_of(method)
        for learner in traits.learners:
            self.model.section(learner.section, learner.version)
        return replace(self, automatic=traits.initialiser)


@dataclass(frozen=True, eq=False)
class Analysis:
    entry: Entry
    settings: Settings
    appearance: bool = False

    @lazy
    def scan(self) -> Scan:
        return self.entry.read(appearance=self.appearance)

    def for_entry(self, entry: Entry) -> "Analysis":
        """The same file with other corrections, without reading it again."""
        other = Analysis(entry, self.settings, self.appearance)
        vars(other).update(scan=self.scan, content=self.content)
        return other

    @lazy
    def content(self) -> str:
        return self.entry.content()

    @lazy
    def pose(self) -> Pose:
        """The first that applies of: a named initialiser, a corrected pose, a given start, the automatic one.

        Landmarks then take over where that pose is in doubt, or is plainly wrong.
        """
        entry, init, model = self.entry, self.settings.init, self.settings.model
        if init and init != "manual":
            return self.pose_by(init)
        if entry.pose:
            pose = entry.pose.in_unit(entry.unit)
        elif entry.start is not None or init:
            return self.pose_by("manual")
        else:
            pose = self.pose_by(self.settings.automatic)
        trusted = pose.verdict.status is Status.OK
        if self.pointers.rough_pose(model) is None or (trusted and self.pointers.agrees_with(pose, model)):
            return pose
        manual = self._pose_from(self.pointers)
        # Swapped or misplaced points must not overturn a pose that the surface bears out better.
        if manual.matrix is None or (trusted and manual.verdict.confidence < pose.verdict.confidence):
            return pose
        return manual

    @lazy
    def pointers(self) -> Manual:
        """People's landmarks: the project's if they fix a pose, else those in a file beside the scan."""
        model = self.settings.model
        own = Manual.of(self.entry.landmarks, model)
        if own.rough_pose(model) is not None or not isinstance(self.entry.source, Path):
            return own
        return Manual.of(landmarks_beside(self.entry.source), model)

    def pose_by(self, init: str) -> Pose:
        return self._pose_from(self._initialiser(init))

    def alignment_by(self, init: str | Initialiser) -> Alignment:
        """With all its evidence, and so never from the cache."""
        initialiser = self._initialiser(init) if isinstance(init, str) else init
        return align(self.scan, unit=self.entry.unit, init=initialiser, model=self.settings.model)

    def pose_error(self, init: str = DEFAULT_INITIALISER) -> tuple[float, float] | None:
        """An initialiser's error in degrees and mm, where landmarks that it never saw give the truth."""
        if self.pointers.rough_pose(self.settings.model) is None:
            return None
        return self.pointers.error_of(self.pose_by(init), self.settings.model)

    @lazy
    def subject(self) -> Subject:
        return Subject(self.scan, self.pose, self.settings.model)

    @lazy
    def points(self) -> Mapping[str, Array]:
        """On a photograph."""
        check_photo(self.entry.path)
        return self.entry.points or points_beside(self.entry.path)

    @lazy
    def sitter(self) -> Sitter:
        model = self.settings.model
        return Sitter(frame(read_photo(self.entry.path), self.points, model), model)

    def landmarks(self, scheme: Scheme, own: Landmarks | None = None) -> Landmarks:
        """People's points where there are any, and proposals that follow them for the rest."""
        if own is None:
            own = self.entry.landmarks if self.settings.init in (None, "manual") else {}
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
        """None where no face was found, unless the method does without a pose."""
        traits = traits_of(method)
        stage = traits.describer or _version(method)
        if method.accepts == "photographs":
            marked = {name: list(map(float, point)) for name, point in self.points.items()}
            return self._cached(stage, marked, lambda: method.describe(self.sitter))
        if self.pose.matrix is None and traits.needs_pose:
            return None
        return self._cached(stage, self._posed, lambda: method.describe(self.subject))

    @lazy
    def thumbnail(self) -> Array:
        if self.entry.kind == "photographs":
            return self.sitter.shot.picture(THUMBNAIL_PIXELS)
        return self._cached("thumbnail", self._posed, lambda: {"image": self.picture(self.pose)})["image"]

    def whole_photograph(self) -> Array:
        """A thumbnail that needs no points."""
        size = THUMBNAIL_PIXELS, THUMBNAIL_PIXELS
        small = ImageOps.contain(Image.fromarray(read_photo(self.entry.path).pixels), size)
        return np.asarray(ImageOps.pad(small.convert("RGBA"), size))

    def picture(self, pose: Pose, pixels: int = THUMBNAIL_PIXELS) -> Array:
        """RGBA: the upright face, or the scan as it lies in its file where there is no pose."""
        if pose.matrix is None:
            return clay_picture(self.scan, whole_view(self.scan, pixels))
        return head_shot(self.scan.moved(pose.matrix), pose.size, pixels)

    def _initialiser(self, name: str) -> Initialiser:
        if name != "manual":
            return INITIALISERS[name]
        if self.entry.pose and self.entry.pose.verdict.status is Status.OK:
            return Manual(self.entry.pose.matrix)
        return self.pointers if self.entry.start is None else Manual(self.entry.start, vouched=False)

    def _pose_from(self, initialiser: Initialiser) -> Pose:
        def compute() -> NamedArrays:
            return {"json": np.array(pose_to_json(self.alignment_by(initialiser).pose))}

        return pose_from_json(str(self._cached(_version(initialiser), self.entry.unit, compute)["json"]))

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
    if not str(part.__module__).startswith("facecore.") and not hasattr(part, "version"):
        return None
    if isinstance(part, Manual):
        return f"manual {None if part.matrix is None else part.matrix.tolist()} {part.points} {part.vouched}"
    name = getattr(part, "__qualname__", type(part).__qualname__)
    return f"{part.__module__}.{name} {getattr(part, 'version', '')} {part if is_dataclass(part) else ''}"
