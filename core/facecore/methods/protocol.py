"""What every recognition method offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from facecore.arrays import Array, NamedArrays
from facecore.errors import FaceError
from facecore.memo import lazy
from facecore.model.face import FaceFit, fit_face
from facecore.model.shape import ShapeModel
from facecore.pose.verdict import Pose
from facecore.scan import Scan


@dataclass(frozen=True, eq=False)
class Subject:
    """A scan with its pose. What follows from them is worked out when a method first asks."""

    scan: Scan
    pose: Pose
    model: ShapeModel

    @lazy
    def upright(self) -> Scan:
        """In mm, with the nose tip at the origin."""
        if self.pose.matrix is None:
            raise FaceError(self.pose.verdict.reason)
        return self.scan.moved(self.pose.matrix)

    @lazy
    def fit(self) -> FaceFit:
        return fit_face(self.upright, self.model, size=self.pose.size, size_known=self.pose.size_known)


class Gallery(Protocol):
    def distances(self, query: NamedArrays) -> Array:
        """One for each gallery scan, in order: smaller is more alike, and infinite is not comparable.

        Several threads may ask at once.
        """


class Method(Protocol):
    """Give a method of your own a `version` string to have its descriptions cached between runs."""

    @property
    def summary(self) -> str: ...

    @property
    def accepts(self) -> Literal["scans", "photographs"]: ...

    @property
    def adapts(self) -> bool:
        """Whether `adapt` can make a distance depend on the rest of the gallery."""

    def describe(self, subject: Subject) -> NamedArrays: ...

    def prepare(self, descriptions: Sequence[NamedArrays], *, adapt: bool) -> Gallery:
        """`descriptions` is not empty, and may load on demand: keep the sequence rather than its items."""
