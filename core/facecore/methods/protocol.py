"""What every recognition method offers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

from facecore.arrays import Array, NamedArrays
from facecore.errors import FaceError
from facecore.memo import lazy
from facecore.methods.explanation import Explanation
from facecore.model.face import FaceFit, fit_face
from facecore.model.files import Model
from facecore.pose.align import DEFAULT_INITIALISER
from facecore.pose.sizes import likeliest_unit
from facecore.pose.verdict import Pose
from facecore.reconstruct.portrait.albedo import albedo_of
from facecore.reconstruct.portrait.morphable import MorphableFit, fit_morphable
from facecore.reconstruct.portrait.shot import Shot
from facecore.scan import Scan
from facecore.training.protocol import Learner

Kind: TypeAlias = Literal["scans", "photographs"]


@dataclass(frozen=True, eq=False)
class Subject:
    """A scan with its pose. What follows from them is worked out when a method first asks."""

    scan: Scan
    pose: Pose
    model: Model

    @property
    def to_upright(self) -> Array:
        """The pose's matrix. It is an error if no face was found."""
        if self.pose.matrix is None:
            raise FaceError(self.pose.verdict.reason)
        return self.pose.matrix

    @lazy
    def upright(self) -> Scan:
        """In mm, with the nose tip at the origin."""
        return self.scan.moved(self.to_upright)

    @lazy
    def mm_per_unit(self) -> float:
        """Where no face was found and no unit given, the likeliest for a scan of this size."""
        return self.pose.mm_per_unit or likeliest_unit(self.scan)

    @lazy
    def fit(self) -> FaceFit:
        return fit_face(self.upright, self.model, size=self.pose.size, size_known=self.pose.size_known)


@dataclass(frozen=True, eq=False)
class Sitter:
    """A photograph with its points: what a method for photographs gets in place of a `Subject`."""

    shot: Shot
    model: Model

    @lazy
    def fit(self) -> MorphableFit:
        return fit_morphable([self.shot], self.model, albedo_of(self.model))


class Gallery(Protocol):
    def distances(self, query: NamedArrays) -> Array:
        """One for each gallery scan, in order: smaller is more alike, and infinite is not comparable.

        Several threads may ask at once.
        """


class Method(Protocol):
    """Give a method of your own a `version` string to have its descriptions cached between runs.

    It may also have `traits`, and may be able to `explain`.
    """

    @property
    def summary(self) -> str: ...

    @property
    def accepts(self) -> Kind: ...

    @property
    def adapts(self) -> bool:
        """Whether `adapt` can make a distance depend on the rest of the gallery."""

    def describe(self, subject: Any) -> NamedArrays:
        """Of a `Subject` or a `Sitter`, as the method `accepts`."""

    def prepare(self, descriptions: Sequence[NamedArrays], *, adapt: bool) -> Gallery:
        """`descriptions` is not empty, and may load on demand: keep the sequence rather than its items."""


@runtime_checkable
class Explains(Protocol):
    def explain(self, query: Any, other: Any) -> Explanation:
        """It takes what `describe` takes."""


@runtime_checkable
class Fits(Method, Protocol):
    def fit(self, subject: Subject) -> FaceFit:
        """A method that fits a model can have that fit watched and exported."""


@dataclass(frozen=True)
class Traits:
    """Where a method differs from most."""

    initialiser: str = DEFAULT_INITIALISER  # for scans that no person has mended
    needs_pose: bool = True
    learners: tuple[Learner, ...] = ()  # `train` runs them, and the method cannot do without their sections
    optional_learners: tuple[Learner, ...] = ()
    describer: str | None = None  # runs that give the same text here share their cached descriptions


def traits_of(method: Method) -> Traits:
    """A subclass may describe in its own way, so it inherits all but the `describer`."""
    traits = getattr(method, "traits", Traits())
    own = "traits" in vars(type(method)) or "traits" in getattr(method, "__dict__", ())
    return traits if own else replace(traits, describer=None)
