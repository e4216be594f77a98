"""Rows of unequal length, such as polygons or the numbers on each line of a text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facecore.arrays import Array


@dataclass(frozen=True, eq=False)
class Ragged:
    values: Array  # all the rows, end to end
    sizes: Array  # the length of each row

    @cached_property
    def starts(self) -> Array:
        """Where each row begins in `values`."""
        starts: Array = np.cumsum(self.sizes) - self.sizes
        return starts

    def all_reach(self, size: int) -> bool:
        return bool((self.sizes >= size).all())

    def columns(self, first: int, stop: int) -> Array:
        """A table of the columns that every row must have."""
        return self.values[self.starts[:, None] + np.arange(first, stop)]


def spans(starts: Array, sizes: Array, step: int = 1) -> Array:
    """The runs start, start + step, ... of the given sizes, end to end."""
    before = np.cumsum(sizes) - sizes
    positions: Array = np.repeat(starts - step * before, sizes) + step * np.arange(sizes.sum())
    return positions
