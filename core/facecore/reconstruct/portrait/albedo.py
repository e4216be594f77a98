"""Linear models of the skin's colour: one painted by rule, and one learned from coloured scans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from facecore.arrays import Array, NamedArrays
from facecore.geometry.sampling import spaced_out
from facecore.landmarks import SCHEMES
from facecore.memo import built_once
from facecore.model.files import Model
from facecore.model.shape import Region, ShapeModel
from facecore.reconstruct.portrait.light import log_opponents
from facecore.reconstruct.portrait.mask import mask_of
from facecore.training.pca import principal_axes

SECTION, VERSION = "texture", 1
MOST_MODES = 20
BLOTCH_MM, BLOTCHES = 14.0, 120

SKIN, LIPS, BROW, LINING = (0.50, 0.32, 0.24), (0.40, 0.18, 0.16), (0.22, 0.14, 0.11), (0.2, 0.08, 0.07)
SCLERA, IRIS, IRIS_MM = (0.50, 0.42, 0.38), (0.06, 0.045, 0.04), 5.8
TONES = np.array([[0.5, -0.05, -0.08], [0.1, 0.04, 0], [0, 0, 0.07]])  # pale or dark, ruddy, sallow
PAINTED_BLOTCHES = 0.25  # they stand in for gloss and soft shadows too


@dataclass(frozen=True, eq=False)
class AlbedoModel:
    """Log opponent colours at the mask's vertices. The coefficients are standard normal."""

    mean: Array  # (n, 3)
    modes: Array  # (n, 3, k)
    blotches: Array  # (n, b): further modes, smooth and of brightness alone
    doubt: Array  # (n,): how much more the brightness strays from the model here than on plain skin

    @property
    def count(self) -> int:
        return int(self.modes.shape[2] + self.blotches.shape[1])

    def colours(self, coefficients: Array) -> Array:
        of_modes, of_blotches = np.split(coefficients.astype(np.float32), [self.modes.shape[2]])
        colours = self.mean + (self.modes.reshape(self.mean.size, -1) @ of_modes).reshape(-1, 3)
        colours[:, 0] += self.blotches @ of_blotches
        return np.asarray(colours)


@built_once
def albedo_of(model: Model) -> AlbedoModel:
    """The learned one if the model has it."""
    return stored(model.section(SECTION, VERSION), model) if SECTION in model.sections else painted(model)


def stored(section: NamedArrays, face: ShapeModel) -> AlbedoModel:
    blotches = float(section["blotchiness"]) * _blotches(face)
    return AlbedoModel(section["mean"], section["modes"].astype(np.float32), blotches, section["doubt"])


def learned(skins: Sequence[Array], face: ShapeModel) -> dict[str, Array]:
    """The arrays for `stored`, from log opponent colours that are NaN where a scan has none."""
    colours, plain = np.array(skins, np.float32), painted(face).mean
    seen = np.isfinite(colours)
    tones = np.nanmedian(colours - plain, axis=1, keepdims=True)
    # The painted face has a small vote, which decides where no scan has colour.
    pattern = (np.nansum(colours - tones, axis=0) + 0.1 * plain) / (seen.sum(axis=0) + 0.1)
    mean = pattern + tones.mean(axis=0)
    offsets = np.where(seen, colours, pattern + tones) - mean

    areas = mask_of(face).areas
    weighted = (offsets * np.sqrt(areas)[:, None]).reshape(len(colours), -1)
    count = min(MOST_MODES, max(1, len(colours) // 3))
    people = principal_axes(weighted)[0][:count].T
    modes = np.tensordot(offsets, people, (0, 0))
    left = (offsets[..., 0] - people @ modes[:, 0].T) * np.sqrt(
        len(colours) / max(len(colours) - count - 1, 1)
    )
    variance = np.mean(left**2, axis=0)
    blotches = _blotches(face)
    smooth = np.linalg.solve(blotches.T * areas @ blotches, blotches.T * areas @ left.T)
    return {
        "mean": mean.astype(np.float32),
        "modes": (modes / np.sqrt(len(colours) - 1)).astype(np.float16),
        "blotchiness": np.array(np.sqrt(np.median(np.mean((blotches @ smooth) ** 2, axis=1)))),
        "doubt": np.sqrt((variance - np.median(variance)).clip(0)).astype(np.float32),
    }


def painted(face: ShapeModel) -> AlbedoModel:
    """Even skin of any tone, with lips, brows and eyes where the 68 points say they are."""
    mask = mask_of(face)
    points, region = face.anchors(SCHEMES["68"]).on(face.mean), face.region[mask.kept]

    def near(numbers: Sequence[int], width: float, lift: float = 0) -> Array:
        path = points[np.array(numbers) - 1] + [0, lift, 0]
        line = np.linspace(path[:-1], path[1:], 10).reshape(-1, 3)
        return np.asarray(np.exp(-((KDTree(line).query(mask.mean)[0] / width) ** 4)))

    lips = np.maximum(near([61, 62, 63, 64, 65], 4.5, 2.5), near([61, 68, 67, 66, 65], 5.5, -3))
    brows = np.maximum(near(range(18, 23), 4, -1.5), near(range(23, 28), 4, -1.5))
    eyes, inside = ((region == part).astype(float) for part in (Region.EYE, Region.HIDDEN))
    pupils = np.array([points[[37, 38, 40, 41]].mean(axis=0), points[[43, 44, 46, 47]].mean(axis=0)])
    iris = eyes * (cdist(mask.mean[:, :2], pupils[:, :2]).min(axis=1) < IRIS_MM)

    mean = np.tile(log_opponents(np.array(SKIN)), (len(mask.kept), 1))
    for where, colour in (lips, LIPS), (brows, BROW), (eyes, SCLERA), (iris, IRIS), (inside, LINING):
        mean += where[:, None] * (log_opponents(np.array(colour)) - mean)
    modes = [(1 - 0.7 * eyes)[:, None] * tone for tone in TONES]
    modes += [
        np.outer(where, np.array(by))
        for where in (lips, brows, eyes, iris)
        for by in np.diag([0.3, 0.05, 0.05])
    ]
    creases = near([32, 33, 34, 35, 36], 6) + near([49, 62, 63, 64, 55], 3) + inside
    lids = near([37, 38, 39, 40, 41, 42, 37], 6) + near([43, 44, 45, 46, 47, 48, 43], 6)
    hair = ((mask.mean[:, 1] - points[19, 1] - 15) / 25).clip(0, 1)
    doubt = 0.3 * hair + 0.1 * lips + 0.25 * brows + 0.5 * (eyes + creases + lids)
    return AlbedoModel(mean, np.dstack(modes).astype(np.float32), PAINTED_BLOTCHES * _blotches(face), doubt)


@built_once
def _blotches(face: ShapeModel) -> Array:
    """The leading modes of a Gaussian process of unit variance."""
    places = mask_of(face).mean
    centres = places[spaced_out(places, 0.75 * BLOTCH_MM)]

    def likeness(points: Array) -> Array:
        return np.asarray(np.exp(-cdist(points, centres, "sqeuclidean") / (2 * BLOTCH_MM**2)))

    variances, vectors = np.linalg.eigh(likeness(centres))
    return np.asarray(likeness(places) @ (vectors / np.sqrt(variances.clip(1e-9)))[:, -BLOTCHES:], np.float32)
