"""Numbers shown as colours on a scan."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyvista as pv

from facecore.arrays import Array

DIVERGING = "#2f6db5", "#f2efe9", "#c8452f"
RISING = "#2b2a5e", "#2a8f8c", "#f6e35a"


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
    return np.array([pv.Color(colour).float_rgb for colour in colours])
