"""Leaving out frames that only repeat others. Their errors come twice, and so would pass for bases."""

import numpy as np
from scipy.linalg import qr

from facecore.arrays import Array
from facecore.reconstruct.motion.scene import radius

ALIKE, BLENDED = 0.007, 0.001  # in radii: from another frame, and from any weighted sum of others
CLEARLY_FEWER = 0.75  # noise leaves more than this share of the frames independent


def without_repeats(tracks: Array) -> Array:
    """As of a doubled frame, a loop, or copied points, even if those were moved, turned or zoomed."""
    shapes, kept = tracks @ [1, 1j], list[int]()
    for frame, shape in enumerate(shapes):
        both = shapes[[frame, *kept]][:, np.isfinite(shape)]
        both -= both.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(both, axis=1)
        if not np.any(np.abs(both[1:] @ both[0].conj()) > np.sqrt(1 - ALIKE**2) * lengths[0] * lengths[1:]):
            kept.append(frame)
    return np.asarray(tracks[kept])


def without_blends(tracks: Array) -> Array:
    """Of points that were interpolated between key frames, as many frames as there were keys."""
    whole = tracks[:, np.isfinite(tracks).all(axis=(0, 2))]
    if (count := whole.shape[1]) < tracks.shape[1] / 2:
        return tracks
    flat = (whole - whole.mean(axis=1, keepdims=True)).reshape(len(whole), -1)
    news, order = qr(flat.T, mode="r", pivoting=True)
    keys = np.sum(np.abs(news.diagonal()) > BLENDED * radius(whole) * np.sqrt(count))
    return tracks[np.sort(order[:keys])] if keys < CLEARLY_FEWER * min(len(whole), 2 * count - 2) else tracks
