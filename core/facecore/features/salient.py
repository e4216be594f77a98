"""Salient points and their daisies, as in section 5 of the SHREC'11 face track's paper."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.features import daisy
from facecore.features.salient_surface import PreparedSurface
from facecore.features.scale_space import SPACING_MM
from facecore.geometry.cloud import Cloud
from facecore.geometry.neighbourhoods import Neighbourhoods
from facecore.geometry.normals import unit_vectors

FIELDS = "maximum", "minimum"
HISTOGRAMS = "HoG", "HoS", "HoGS"
CANDIDATES = 400  # of each field
FAINTEST = 0.001  # contrast, below which an extremum is only rounding
BASE_REACH_MM, REACH_PER_SCALE = 12.0, 1.5


@dataclass(frozen=True, eq=False)
class SalientPoints:
    """Kept and thrown away alike: those of the maximum curvature first, and the strongest of each first."""

    positions: Array  # (n, 3) in mm
    fields: Array  # (n,): one of `FIELDS`
    samples: Array  # (n,): indices into the scale space's points
    levels: Array  # (n,): indices into its scales
    scales: Array  # (n,) in mm
    strengths: Array  # (n,)
    border_distances: Array  # (n,) in mm
    spike_heights: Array  # (n,) in mm
    coverages: Array  # (n,): the share of the daisy's disc that has surface under it

    def __len__(self) -> int:
        return len(self.positions)


@dataclass(frozen=True, eq=False)
class Daisies:
    """A point has one for each likely orientation."""

    owners: Array  # (m,): indices into the points
    frames: Array  # (m, 3, 3), by rows: the canonical direction, the tangent across it, and the normal
    histograms: Array  # (m, 9, 3, 8): for each circle, the `HISTOGRAMS`, each of unit length

    @property
    def descriptors(self) -> Array:
        """(m, 216) of unit length."""
        flat = self.histograms.reshape(len(self.owners), daisy.CIRCLES * len(HISTOGRAMS) * daisy.BINS)
        return unit_vectors(flat).astype(np.float32)


@dataclass(frozen=True, eq=False)
class SalientFeatures:
    surface: PreparedSurface
    points: SalientPoints
    daisies: Daisies


def reach_at(scale: float) -> float:
    """The length in mm that a daisy's layout is measured in."""
    return BASE_REACH_MM + REACH_PER_SCALE * scale


def salient_features(surface: PreparedSurface) -> SalientFeatures:
    space, graph = surface.space, surface.graph
    names, samples, levels, strengths, positions, normals = map(
        np.concatenate, zip(*(_detect(surface, field) for field in FIELDS))
    )
    coverages, found = np.empty(len(samples)), []
    for level, scale in enumerate(space.scales[:-1]):
        chosen, reach = np.flatnonzero(levels == level), reach_at(scale)
        discs = graph.discs(samples[chosen], daisy.EXTENT * reach)
        areas = np.bincount(discs.owners, graph.areas[discs.members], len(chosen))
        coverages[chosen] = np.minimum(areas / (np.pi * (daisy.EXTENT * reach) ** 2), 1)
        keys = Cloud(positions[chosen], normals[chosen])
        owners, frames, histograms = _describe(surface, level, keys, discs)
        found.append((chosen[owners], frames, histograms))
    measured = surface.border_distances(positions), surface.spike_heights(samples), coverages
    points = SalientPoints(positions, names, samples, levels, space.scales[levels], strengths, *measured)
    return SalientFeatures(surface, points, Daisies(*map(np.concatenate, zip(*found))))


def _detect(surface: PreparedSurface, field: str) -> tuple[Array, ...]:
    """Fields, samples, levels, strengths, and the positions and normals between samples."""
    space, graph = surface.space, surface.graph
    contrast = space.contrast([getattr(level, field) for level in space.levels])
    keys = space.extrema(contrast, FAINTEST, graph.radius)
    # Noise in the contrast falls as the square of the scale, so this is a ratio of signal to noise.
    strengths = np.abs(keys.contrasts) * space.scales[keys.levels] ** 2
    best = np.argsort(-strengths, kind="stable")[:CANDIDATES]
    keys = keys[best]

    rings = graph.rings.of_each(keys.samples)
    levels = keys.levels[rings.owners]
    steps = graph.summits(keys.samples, contrast[levels, rings.members] / keys.contrasts[rings.owners])
    smoothed = np.array([(level.surface.points, level.surface.normals) for level in space.levels])
    positions, around = smoothed[keys.levels, 0, keys.samples] + steps, smoothed[levels, :, rings.members]
    nearness = np.exp(-np.sum((around[:, 0] - positions[rings.owners]) ** 2, axis=1) / SPACING_MM**2)
    normals = unit_vectors(np.add.reduceat(nearness[:, None] * around[:, 1], rings.starts[:-1]))
    return np.full(len(keys), field), keys.samples, keys.levels, strengths[best], positions, normals


def _describe(
    surface: PreparedSurface, level: int, keys: Cloud, discs: Neighbourhoods
) -> tuple[Array, Array, Array]:
    curvature, reach = surface.space.levels[level], reach_at(surface.space.scales[level])
    smooth, shape_index, areas = curvature.surface, curvature.shape_index, surface.graph.areas
    owners, frames = daisy.canonical_frames(keys, daisy.ORIENTATION_RADIUS * reach, smooth, areas, discs)
    slopes = np.stack([-smooth.normals, surface.graph.gradient(shape_index)], axis=1)  # normals lean downhill
    histograms = daisy.daisy_histograms(
        keys.points, owners, frames, reach, smooth.points, areas, shape_index, slopes, *discs
    )
    return owners, frames, unit_vectors(histograms[:, :, [1, 0, 2]])
