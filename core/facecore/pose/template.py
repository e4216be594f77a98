"""A model, prepared for finding it in scans."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.cloud import Cloud
from facecore.geometry.icp import Target
from facecore.memo import built_once
from facecore.model.shape import Region, ShapeModel
from facecore.model.skin import Skin, sample_skin

SPACING_MM = 5.0
MODES = 40, 14
TRUST = {Region.FACE: 1.0, Region.EYE: 0.5, Region.HEAD: 0.12}
_NOSE = np.array([0, 5, -5])
_CENTRE, _RADII = np.array([0, 0, -20]), np.array([45, 60, 50])  # of the eyes, nose and mouth together


@dataclass(frozen=True, eq=False)
class Template:
    model: ShapeModel
    skin: Skin
    target: Target
    distinctive: Array  # for each sample, from 0 to 1: cheeks and brows look like any round thing
    nose: Array  # which samples lie on the nose
    blur: sparse.csr_array  # sums over each face sample's surroundings, which smooths the features away


@built_once
def template_of(model: ShapeModel) -> Template:
    skin = sample_skin(model, SPACING_MM, MODES, TRUST)
    central = np.exp(-np.sum(((skin.points - _CENTRE) / _RADII) ** 2, axis=1))
    around = np.asarray(KDTree(skin.points).query(skin.points, 100)[1])
    bend = np.sqrt(1 - np.linalg.norm(skin.normals[around[:, :20]].mean(axis=1), axis=1) ** 2)
    face = np.flatnonzero(skin.region != Region.HEAD)
    cells = face.repeat(50), around[face, ::2].ravel()
    blur = sparse.csr_array((np.ones(50 * len(face)), cells), (len(around), len(around)))
    return Template(
        model=model,
        skin=skin,
        target=Target(Cloud(skin.points, skin.normals), skin.trust, skin.grid, SPACING_MM),
        distinctive=(skin.region != Region.HEAD) * np.minimum(1, np.sqrt(central) * bend * 2),
        nose=np.linalg.norm(skin.points - _NOSE, axis=1) < 22,
        blur=blur,
    )
