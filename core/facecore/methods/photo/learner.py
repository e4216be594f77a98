"""What coloured scans teach: a texture model, and how a person's coefficients vary between photographs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import FaceError
from facecore.landmarks import SCHEMES
from facecore.model.files import builtin_face
from facecore.model.shape import ShapeModel
from facecore.reconstruct.portrait import albedo
from facecore.reconstruct.portrait.albedo import AlbedoModel
from facecore.reconstruct.portrait.light import Lamp, from_log_opponents
from facecore.reconstruct.portrait.mask import mask_of
from facecore.reconstruct.portrait.morphable import fit_morphable
from facecore.reconstruct.portrait.shot import frame
from facecore.reconstruct.portrait.skin_colours import colours_at
from facecore.reconstruct.portrait.studio import Bust, aimed
from facecore.training.protocol import Example

FEWEST_SCANS = 3
SITTERS, YAWS = 10, (0, 25, -50)
LIGHT_SPREAD = 0.2, 0.02, 0.02  # of its strength and its two tints
SHRINKAGE = 1.0  # the photographs are far fewer than the coefficients, so the covariance gets an even part


@dataclass(frozen=True)
class TextureLearner:
    section: ClassVar[str] = albedo.SECTION
    version: ClassVar[int] = albedo.VERSION

    def study(self, example: Example) -> NamedArrays:
        skin = colours_at(example.scan, example.registered[mask_of(builtin_face()).kept])
        return {"skin": skin.astype(np.float16), "shape": example.registered.astype(np.float32)}

    def learn(self, studies: Sequence[NamedArrays], face: ShapeModel) -> NamedArrays:
        if len(studies) < FEWEST_SCANS:
            raise FaceError(f"it takes {FEWEST_SCANS} coloured scans or more, not {len(studies)}")
        section = albedo.learned([study["skin"] for study in studies], face)
        texture, rng = albedo.stored(section, face), np.random.default_rng(0)
        chosen = rng.permutation(len(studies))[:SITTERS]
        sittings = np.array([_sitting(studies[number], face, texture, rng) for number in chosen])
        offsets = sittings - sittings.mean(axis=1, keepdims=True)
        return section | {"within": offsets.reshape(-1, offsets.shape[2]).astype(np.float32)}


def whitened(coefficients: Array, offsets: Array) -> Array:
    """Plain products of the results are those under the inverse of the offsets' covariance."""
    _, strengths, directions = np.linalg.svd(offsets, full_matrices=False)
    even = SHRINKAGE * np.sum(strengths**2) / len(coefficients)
    shrinking = 1 - np.sqrt(even / (even + strengths**2))
    return np.asarray(coefficients - shrinking * (directions @ coefficients) @ directions)


def _sitting(study: NamedArrays, face: ShapeModel, texture: AlbedoModel, rng: np.random.Generator) -> Array:
    """The coefficients fitted to each of several photographs of one scan."""
    mask, shape, skin = mask_of(face), study["shape"].astype(float), study["skin"].astype(float)
    skin = np.where(np.isfinite(skin), skin, texture.mean + np.nanmedian(skin - texture.mean, axis=0))
    landmarks = dict(zip(SCHEMES["68"], face.anchors(SCHEMES["68"]).at(shape)))
    bust, found = Bust(shape[mask.kept], mask.triangles, from_log_opponents(skin), landmarks), []
    for yaw in rng.choice([-1, 1]) * np.array(YAWS):
        camera = aimed(*rng.normal([yaw, 0, 0, 1000], [5, 5, 5, 150]))
        lamp = Lamp(rng.normal([0, 0.3, 2], [1, 1, 0.3]), rng.normal(0, LIGHT_SPREAD))
        photo, points = bust.photographed(camera, lamp)
        marked = {name: point + rng.normal(0, 0.7, 2) for name, point in points.items()}
        found.append(fit_morphable([frame(photo, marked, face)], face, texture).estimate.person)
    return np.array(found)
