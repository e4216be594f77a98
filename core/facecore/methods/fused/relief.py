"""The fine relief that the model misses, on skin that expressions leave alone."""

from collections.abc import Sequence

import numpy as np

from facecore.arrays import Array
from facecore.memo import built_once
from facecore.model.face import FaceFit, skins_of
from facecore.model.shape import ShapeModel

STEP_MM, UNSEEN = 0.01, -128  # relief is stored in bytes
HIGHEST_MM = 0.8
SURE = 0.7  # the inlier weight from which a sample counts
PRIOR_SCANS = 3  # so that the usual relief of a tiny gallery is not its own people's


def relief_of(fit: FaceFit) -> Array:
    contact = fit.fine.contact
    heights = np.round(contact.gaps.clip(-HIGHEST_MM, HIGHEST_MM) / STEP_MM)
    return np.asarray(np.where(contact.inlying > SURE, heights, UNSEEN)[_still(fit.model)], np.int8)


def usual_relief(reliefs: Sequence[Array]) -> Array:
    """What the model misses of everyone in a gallery, and what therefore tells nobody apart."""
    stack = np.array(reliefs)
    seen = stack != UNSEEN
    return np.asarray(np.sum(stack, axis=0, where=seen) / (seen.sum(axis=0) + PRIOR_SCANS), np.float32)


def agreement(query: Array, others: Array, usual: Array) -> Array:
    """The correlation with each of `others` where both saw skin, times the root of that many samples."""
    seen = np.flatnonzero(query != UNSEEN)
    others = others.take(seen, axis=1)
    shared = (others != UNSEEN).astype(np.float32)
    own, theirs = query[seen] - usual[seen], (others - usual[seen]) * shared
    spreads = (shared @ own**2) * np.einsum("ij,ij->i", theirs, theirs)
    return np.asarray(theirs @ own * np.sqrt(shared.sum(axis=1) / (spreads + 1)))


@built_once
def _still(model: ShapeModel) -> Array:
    skin = skins_of(model)[1]
    mobility = np.linalg.norm(skin.modes[..., skin.identity_modes :], axis=(1, 2))
    return np.flatnonzero(mobility <= np.median(mobility))
