"""What every pose initialiser takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud, thin
from facecore.geometry.transforms import scaling
from facecore.memo import lazy
from facecore.model.fit import Pins
from facecore.pose.template import SPACING_MM, Template
from facecore.scan import Scan


@dataclass(frozen=True, eq=False)
class Probe:
    """A scan in its file's frame, taken to be in a certain unit."""

    original: Scan
    mm_per_unit: float
    part: Cloud | None = None  # of a cluttered scan's cloud, to look at alone

    @lazy
    def scan(self) -> Scan:
        """In millimetres."""
        return self.original.moved(scaling(self.mm_per_unit))

    @lazy
    def cloud(self) -> Cloud:
        """Points about 5 mm apart with outward normals, in millimetres."""
        return thin(self.original, SPACING_MM, self.mm_per_unit) if self.part is None else self.part


@dataclass(frozen=True, eq=False)
class Clue:
    """One layer of an initialiser's own evidence, for people to look at."""

    title: str
    points: Array  # (n, 3) on the probe, in its millimetres
    values: Array | None = None  # (n,): shown by colour
    unit: str = ""  # what the values are, for the legend
    partners: Array | None = None  # (n, 3) on the template: shown as lines
    kept: Array | None = None  # (n,): False marks those that were rejected


@dataclass(frozen=True, eq=False)
class Proposal:
    """Rough poses, which ICP and the model fit then refine and judge alike for every initialiser."""

    starts: Sequence[Array] | Array  # rigid 4×4, from the probe's mm to the template; the best first
    clues: Sequence[Clue] = ()
    commits: bool = True  # the first start is the answer; if False, the fit chooses among them
    pins: Pins | None = None  # places on the model that the fit must respect


Initialiser: TypeAlias = Callable[[Probe, Template], Proposal]
