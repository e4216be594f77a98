"""Smoothing, mending and cropping a `Relief`."""

from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

from facecore.arrays import Array
from facecore.geometry.relief import SHAPE, WINDOW, Relief

SPIKE_MM = 2.0  # off the median of the pixels around
CLIFF_MM, CRUMB_PIXELS = 10.0, 150  # a patch this small, with only cliffs and borders round it, is loose


def smoothed(relief: Relief, sigma_mm: float) -> Relief:
    """Without spikes and loose crumbs, and then Laplacian-smoothed over about `sigma_mm`."""
    if not relief.seen.any():
        return relief
    ranges = _cleaned(relief)
    variance = (sigma_mm / WINDOW.pitch) ** 2
    passes = int(np.ceil(2 * variance))
    for _ in range(passes):
        for lines in ranges, ranges.T:
            # A pixel with a neighbour missing stays put along that line, so that borders do not curl.
            bend = lines[2:] + lines[:-2] - 2 * lines[1:-1]
            lines[1:-1] += np.where(np.isnan(bend), 0, variance / passes / 2 * bend)
    down, across = np.nan_to_num(np.gradient(ranges, WINDOW.pitch))
    along_normal = np.abs(relief.ranges - ranges) / np.sqrt(1 + down**2 + across**2)
    roughness = np.nan_to_num(along_normal).clip(max=SPIKE_MM)  # one spike, now gone, is not noise
    return replace(relief, ranges=ranges, roughness=roughness.astype(np.float16))


def holes_filled(relief: Relief) -> Relief:
    """Every hole with surface all round it gets a membrane: each pixel is the mean of its neighbours."""
    gaps, _ = ndimage.label(np.pad(~relief.seen, 1, constant_values=True))
    holes = gaps[1:-1, 1:-1] > 1  # the first is the outside
    unknown = np.flatnonzero(holes)
    if not len(unknown):
        return relief
    around = unknown[:, None] + np.array([-1, 1, -SHAPE[1], SHAPE[1]])
    inner = holes.take(around)
    links = np.nonzero(inner)[0], np.searchsorted(unknown, around[inner])
    neighbours = sparse.csc_array((np.ones(inner.sum()), links), (len(unknown), len(unknown)))
    rim = np.nansum(relief.ranges.take(around), axis=1).astype(float)
    ranges = relief.ranges.copy()
    ranges[holes] = spsolve(4 * sparse.eye_array(len(unknown), format="csc") - neighbours, rim)
    return replace(relief, ranges=ranges, filled=holes)


def cropped(relief: Relief, radius_mm: float) -> Relief:
    """The part within a sphere about the origin."""
    inside = np.einsum("ijk,ijk->ij", relief.points, relief.points) <= radius_mm**2
    return replace(relief, ranges=np.where(inside, relief.ranges, np.nan), filled=relief.filled & inside)


def _cleaned(relief: Relief) -> Array:
    nearest = ndimage.distance_transform_edt(~relief.seen, return_distances=False, return_indices=True)
    whole = relief.ranges[*nearest]
    median, block = cv2.medianBlur(whole, 5), np.ones((3, 3), np.uint8)
    gentle = relief.seen & (cv2.morphologyEx(median, cv2.MORPH_GRADIENT, block) < CLIFF_MM)
    patches, _ = ndimage.label(gentle)
    crumbs = gentle & (np.bincount(patches.ravel()) < CRUMB_PIXELS)[patches]
    kept = relief.seen & ~ndimage.binary_dilation(crumbs, block, iterations=2)
    return np.where(kept, np.where(np.abs(whole - median) > SPIKE_MM, median, whole), np.nan)
