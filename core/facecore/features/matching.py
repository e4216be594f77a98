"""Pairing descriptors by the angle between them."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array


@dataclass(frozen=True, eq=False)
class Matches:
    first: Array  # (n,) indices into the first set of descriptors
    second: Array  # (n,) their partners in the second
    angles: Array  # (n,) radians

    def __len__(self) -> int:
        return len(self.first)


def match_by_angle(first: Array, second: Array, ratio: float) -> Matches:
    """Give unit descriptors their nearest partners, if the angle is under `ratio` times that to the next."""
    if len(second) < 2:
        return Matches(np.empty(0, int), np.empty(0, int), np.empty(0))
    cosines = first @ second.T
    nearest = np.argpartition(-cosines, 1, axis=1)[:, :2]
    best, next_best = np.arccos(np.take_along_axis(cosines, nearest, axis=1).clip(-1, 1)).T
    clear = np.flatnonzero(best < ratio * next_best)
    return Matches(clear, nearest[clear, 0], best[clear])
