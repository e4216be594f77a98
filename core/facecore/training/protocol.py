"""What training gives to each section of a model file, and what it asks of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from facecore.arrays import Array, NamedArrays
from facecore.model.shape import ShapeModel
from facecore.scan import Scan


@dataclass(frozen=True, eq=False)
class Example:
    """One training scan. All of it is upright and in mm."""

    scan: Scan  # with its colours or texture, if it has any
    landmarks: Mapping[str, Array]  # those that a person confirmed, and that passed the checks
    registered: Array  # (n, 3): the built-in face's vertices, laid on the scan
    seen: Array  # (n,): which of them have scanned skin under them
    name: str = ""


class Learner(Protocol):
    """Fills one section. Scans are studied one by one, so that they are never all in memory."""

    @property
    def section(self) -> str: ...

    @property
    def version(self) -> int:
        """Of the section's format."""

    def study(self, example: Example) -> NamedArrays:
        """A `FaceError` leaves this scan out of this section, and says why."""

    def learn(self, studies: Sequence[NamedArrays], face: ShapeModel) -> NamedArrays:
        """`face` is the trained face, on the built-in mesh. A `FaceError` leaves the section out."""
