"""Telling one person from two by a threshold on the distance."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError

DEFAULT_FAR = 0.01


def check_far(far: float) -> None:
    if not 0 < far < 1:
        raise FaceError(f"a false-accept rate lies between 0 and 1, such as 0.01 for 1%: {far:g} does not")


def percent(share: float) -> str:
    return f"{100 * share:g}%"


@dataclass(frozen=True, eq=False)
class Pairs:
    """The sorted distances of all pairs. One that was not compared is infinite, and never accepted."""

    genuine: Array  # of one person
    impostor: Array  # of two

    def threshold(self, far: float) -> float:
        """The highest that accepts at most this share of the impostors. Distances below it are accepted."""
        allowed = int(far * len(self.impostor) + 1e-9)  # 0.29 × 100 must not round down to 28
        return float(self.impostor[allowed]) if allowed < len(self.impostor) else np.inf

    def rate(self, far: float = DEFAULT_FAR) -> float:
        """The share of the genuine pairs that are accepted at a false-accept rate."""
        return float(np.searchsorted(self.genuine, self.threshold(far)) / len(self.genuine))

    def resolves(self, far: float) -> bool:
        """Whether there are enough impostor pairs for this rate to allow even one."""
        return far * len(self.impostor) + 1e-9 >= 1
