"""Principal components of faces in dense correspondence, and how good a model they make."""

from dataclasses import dataclass, fields

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from facecore.arrays import Array, NamedArrays
from facecore.geometry.transforms import procrustes, transform

FOLDS, RANDOM_FACES, PLOTTED_MODES, MOST_SIZES = 5, 200, 10, 30
OUTLIER_DEVIATIONS = 5.0
FAINTEST = 1e-3  # of the leading mode's length: what is shorter is only rounding


def principal_axes(rows: Array) -> tuple[Array, Array]:
    """Plain PCA of a few long, centred rows: an orthonormal `mixture`, and the length of each mode.

    The modes are `mixture @ rows`, the longest first. Directions that the rows do not span are left out.
    """
    powers, axes = np.linalg.eigh((rows @ rows.T).astype(float))
    kept = np.flatnonzero(powers > FAINTEST**2 * powers[-1])[::-1]
    return axes.T[kept], np.sqrt(powers[kept])


@dataclass(frozen=True, eq=False)
class Quality:
    """Distances between faces are root mean squares over the skin, in mm."""

    sizes: Array  # the numbers of modes at which the next three are given
    compactness: Array  # the share of the variance that those modes hold
    generalisation: Array  # from a face that was left out of training to its nearest in the model
    specificity: Array  # from a random face of the model to the nearest training face
    names: Array  # of the training scans
    scores: Array  # (scans, modes): each on the leading modes, in standard deviations
    novelty: Array  # (scans,): from each to the model that was trained without it
    outliers: Array  # (scans,): those far more novel than the rest

    @classmethod
    def stored_in(cls, section: NamedArrays) -> "Quality":
        return cls(*(section[field.name] for field in fields(cls)))


@dataclass(frozen=True, eq=False)
class Components:
    """Vectors are rows, scaled so that their length is in mm. The modes are `mixture @ rows`."""

    mixture: Array  # (modes, rows); each mode is one standard deviation long
    quality: Quality


def principal_components(
    rows: Array, names: Array, *, copies: int = 1, share: float = 1.0, most: int, variance: float = 1.0
) -> Components:
    """Keep at most `most` modes, and no more than hold that share of the `variance`.

    `rows` holds each named face's offset from the mean, then the other `copies` of them all. Further rows
    are the modes of a prior; the faces then decide only a `share` of the covariance.
    """
    faces = len(names) * copies
    # All the rest needs only the rows' inner products, so a few coordinates stand in for the vertices.
    axes, lengths = principal_axes(rows)
    coordinates = axes.T * lengths
    weights = np.sqrt(np.repeat([share / (faces - 1), 1 - share], [faces, len(rows) - faces]))
    mixture, deviations = principal_axes(coordinates * weights[:, None])
    directions = mixture * weights @ coordinates / deviations[:, None]
    explained = np.cumsum(deviations**2) / np.sum(deviations**2)
    count = min(most, int(np.searchsorted(explained, variance)) + 1, len(deviations))

    sizes = np.unique(np.geomspace(1, count, MOST_SIZES).round().astype(int))
    misses = _left_out(coordinates, weights, len(names), faces, sizes)
    novelty = misses[:, -1]
    usual = np.median(novelty)
    spread = max(1.48 * np.median(np.abs(novelty - usual)), 0.1 * usual)
    draws = np.random.default_rng(0).normal(size=(RANDOM_FACES, count)) * deviations[:count]
    nearest = [cdist(draws[:, :size] @ directions[:size], coordinates[:faces]).min(axis=1) for size in sizes]
    quality = Quality(
        sizes=sizes,
        compactness=explained[sizes - 1],
        generalisation=misses.mean(axis=0),
        specificity=np.mean(nearest, axis=1),
        names=names,
        scores=(coordinates[: len(names)] @ directions[:count].T / deviations[:count])[:, :PLOTTED_MODES],
        novelty=novelty,
        outliers=novelty > usual + OUTLIER_DEVIATIONS * spread,
    )
    return Components(mixture[:count] * weights, quality)


def _left_out(coordinates: Array, weights: Array, scans: int, faces: int, sizes: Array) -> Array:
    """(scans, sizes): what that many modes miss of each scan, when its fold and their copies are left out."""
    misses = np.empty((scans, len(sizes)))
    for fold in np.array_split(np.arange(scans), min(FOLDS, scans)):
        kept = np.flatnonzero(~np.isin(np.arange(faces) % scans, fold))
        mean = coordinates[kept].mean(axis=0)
        learned = np.vstack([coordinates[kept] - mean, coordinates[faces:]])
        learned *= np.concatenate([weights[kept], weights[faces:]])[:, None]
        mixture, deviations = principal_axes(learned)
        offsets = coordinates[fold] - mean
        along = offsets @ learned.T @ mixture.T / deviations.clip(1e-9)  # copies of one scan span nothing
        caught = along**2 @ (np.arange(len(deviations))[:, None] < sizes)
        misses[fold] = np.sqrt((np.sum(offsets**2, axis=1, keepdims=True) - caught).clip(0))
    return misses


def superimposed(shapes: Array, reference: Array) -> Array:
    """Generalised Procrustes: (faces, n, 3) shapes laid on their own mean, in the reference's frame.

    Each keeps its size, which is as telling as its shape.
    """
    mean = reference
    for _ in range(3):
        shapes = np.array([transform(procrustes(shape, mean), shape) for shape in shapes], np.float32)
        mean = shapes.mean(axis=0, dtype=float)
    return shapes


def mirrored(shapes: Array, symmetric: Array) -> Array:
    """Faces or their offsets with left and right exchanged, on the mesh of a `symmetric` face."""
    flip = np.array([-1, 1, 1], np.float32)
    return np.asarray(shapes[:, KDTree(symmetric).query(symmetric * flip)[1]] * flip)
