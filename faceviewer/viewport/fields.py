"""Numbers shown as colours on a scan."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL.ImageColor import getrgb

from facecore.arrays import Array

DIVERGING = "#2f6db5", "#f2efe9", "#c8452f"
RISING = "#4d72d6", "#43b8a4", "#f6e35a"  # its low end must still show a face's shape on a dark ground


@dataclass(frozen=True)
class ColourScale:
    title: str  # with the unit
    low: float
    high: float
    colours: tuple[str, ...] = DIVERGING
    ends: tuple[str, str] = "", ""  # words for the legend's two ends

    def rgb(self, values: Array) -> Array:
        """From 0 to 1, with grey for NaN."""
        stops = _stops(self.colours)
        places = np.linspace(self.low, max(self.high, self.low + 1e-9), len(stops))
        colours = np.stack([np.interp(values, places, channel) for channel in stops.T], axis=-1)
        return np.asarray(np.nan_to_num(colours, nan=0.5))


CURVATURE = ColourScale("Mean curvature, 1/mm", -0.12, 0.12, ends=("hollow", "ridge"))


@cache
def _stops(colours: tuple[str, ...]) -> Array:
    return np.divide([getrgb(colour) for colour in colours], 255)
