"""Cutting a surface by half-planes through the nose tip."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.geometry.relief import WINDOW, Relief

RADIUS_MM = 75.0
STEP_MM = 2.5
STATIONS = np.arange(0, RADIUS_MM + STEP_MM / 2, STEP_MM)  # each point's distance from the nose tip
_ALONG = np.arange(0, WINDOW.width / 2 - WINDOW.pitch, 0.7 * WINDOW.pitch)


@dataclass(frozen=True, eq=False)
class Curves:
    """In the upright frame, in mm. Curve k turns k / count of a circle from straight up, towards +x."""

    points: Array  # (count, stations, 3): NaN before a curve starts and after it ends; gaps are bridged
    bridged: Array  # (count, stations): whether a point lies in a gap
    filled: Array  # (count, stations): whether it lies on a filled hole
    length_mm: Array  # (count,), like those below
    gap_mm: Array  # the widest gap
    filled_mm: Array
    roughness_mm: Array  # root mean square of what smoothing took away

    def __len__(self) -> int:
        return len(self.points)

    @property
    def degrees(self) -> Array:
        return np.arange(len(self)) * 360 / len(self)

    def profile(self, index: int) -> Array:
        return profile_of(self.points[index])


def profile_of(curve: Array) -> Array:
    """A curve in its own half-plane, as (stations, 2): mm from the nose's axis, and z."""
    x, y, z = curve.T
    return np.column_stack([np.hypot(x, y), z])


def cut(relief: Relief, count: int) -> Curves:
    """Each curve has a point wherever it first comes a whole number of steps from the nose tip."""
    angles = np.arange(count) * 2 * np.pi / count
    directions = np.column_stack([np.sin(angles), np.cos(angles)])
    samples, filled, roughness = relief.at(directions[:, None] * _ALONG[:, None])
    away = np.linalg.norm(samples - np.nan_to_num(samples[0, 0]), axis=2)
    seen = np.isfinite(away)
    reached = np.maximum.accumulate(np.where(seen, away, -1), axis=1)

    # The last sample short of each station, and the first that is not.
    after = np.sum(reached[:, None] < STATIONS[:, None], axis=2)
    last_seen = np.maximum.accumulate(np.where(seen, np.arange(len(_ALONG)), 0), axis=1)
    rows = np.arange(count)[:, None]
    before, after = last_seen[rows, np.maximum(after - 1, 0)], np.minimum(after, len(_ALONG) - 1)
    near, far = away[rows, before], away[rows, after]
    share = np.where(far >= STATIONS, (STATIONS - near) / np.maximum(far - near, 1e-9), np.nan)
    points = samples[rows, before] + share[..., None] * (samples[rows, after] - samples[rows, before])

    present = np.isfinite(share)
    bridged, on_fill = present & (after - before > 1), present & filled[rows, after]
    steps = np.nan_to_num(np.linalg.norm(np.diff(samples, axis=1), axis=2))
    scanned = seen & ~filled
    return Curves(
        points=points,
        bridged=bridged,
        filled=on_fill,
        length_mm=steps.sum(axis=1),
        gap_mm=np.where(bridged, far - near, 0).max(axis=1),
        filled_mm=np.sum(steps * filled[:, 1:], axis=1),
        roughness_mm=np.sqrt(
            np.sum(roughness.astype(float) ** 2 * scanned, axis=1) / scanned.sum(axis=1).clip(1)
        ),
    )
