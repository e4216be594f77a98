"""One run's distances as a picture, ordered by person so that the right pairs lie along a diagonal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.retrieval.lists import Lists

# Red, green and blue from the nearest to the farthest; the lightness falls all the way.
RAMP = np.array([(255, 240, 140), (110, 200, 110), (35, 145, 140), (50, 80, 135), (35, 20, 70)])
NOT_COMPARED = 150, 150, 150
MOST_PIXELS = 500  # about what a view has room for, so that drawing drops no row


@dataclass(frozen=True, eq=False)
class Matrix:
    queries: Sequence[str]  # from the top
    gallery: Sequence[str]  # from the left
    values: Array  # NaN for a pair that was not compared
    quantity: str
    span: tuple[float, float]  # of the colours; the farthest quarter of the pairs all get the darkest

    @classmethod
    def of(cls, lists: Lists, people: Mapping[str, str]) -> "Matrix":
        """Of ranks, where the lists have no distances. People whom no query shows are on the right."""
        values = np.full((len(lists.queries), len(lists.gallery)), np.nan, np.float32)
        for row, order, distances in zip(values, lists.orders, lists.distances):
            row[order] = distances if lists.has_distances else np.arange(len(order)) + 1
        values[np.isinf(values)] = np.nan
        both = {people.get(name) for name in lists.queries} & {people.get(name) for name in lists.gallery}

        def by_person(names: Sequence[str]) -> list[int]:
            keys = [(n not in people or people[n] not in both, people.get(n, ""), n) for n in names]
            return sorted(range(len(names)), key=keys.__getitem__)

        rows, columns, known = by_person(lists.queries), by_person(lists.gallery), values[~np.isnan(values)]
        low, high = np.percentile(known, [0.1, 75]).tolist() if known.size else (0, 1)
        return cls(
            [lists.queries[row] for row in rows],
            [lists.gallery[column] for column in columns],
            values[np.ix_(rows, columns)],
            "Distance, in the run's own unit" if lists.has_distances else "Rank",
            (low, high if high > low else low + 1),
        )

    @property
    def legend(self) -> tuple[str, str, str]:
        """What stands at the ramp's light end, under its middle, and at its dark end."""
        return f"{self.span[0]:.3g}", self.quantity, f"{self.span[1]:.3g} or more"

    def picture(self, most: int = MOST_PIXELS) -> Array:
        """RGB. Where pairs must share a pixel, it shows the nearest."""
        values = self.values
        for axis, size in enumerate(values.shape):
            values = np.fmin.reduceat(values, np.linspace(0, size, min(size, most), False, dtype=int), axis)
        stops = np.linspace(*self.span, len(RAMP))
        colours = np.stack([np.interp(values, stops, channel) for channel in RAMP.T], axis=-1)
        return np.where(np.isnan(values)[..., None], NOT_COMPARED, colours).astype(np.uint8)
