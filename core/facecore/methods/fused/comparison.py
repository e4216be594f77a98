"""Where two fitted faces differ."""

import numpy as np

from facecore.arrays import Array
from facecore.geometry.transforms import procrustes, transform
from facecore.methods.explanation import DistanceMap, Explanation
from facecore.methods.protocol import Subject
from facecore.model.contact import normals_of
from facecore.model.face import skins_of

SHOWN_MODES = 40
FEWEST_SHARED = 50  # samples of skin


def compare(query: Subject, other: Subject) -> Explanation:
    """The scanned skin of both, with each one's expression taken out."""
    fits = query.fit.fine, other.fit.fine
    coefficients = np.array([fit.estimate.identity[:SHOWN_MODES] for fit in fits])
    shared = fits[0].contact.inliers & fits[1].contact.inliers
    if shared.sum() < FEWEST_SHARED:
        return Explanation(
            "The two scans share no skin, so the model alone compares them.", coefficients=coefficients
        )
    first, second = _at_rest(query), _at_rest(other)
    sized = query.pose.size_known and other.pose.size_known
    second = transform(procrustes(second[shared], first[shared], scale=not sized), second)
    gaps = np.abs(np.sum((second - first) * normals_of(skins_of(query.model)[1], first), axis=1))
    contact, seen = fits[0].contact, fits[0].contact.inliers
    on_scan = contact.points + contact.gaps[:, None] * contact.normals
    to_file = np.linalg.inv(fits[0].trace[-2].pose @ query.to_upright)
    return Explanation(
        f"With their expressions taken out, the faces lie {gaps[shared].mean():.2f} mm apart on average, "
        f"over the {shared.mean():.0%} of a face that both scans show.",
        surface=DistanceMap(transform(to_file, on_scan[seen]), np.where(shared, gaps, np.nan)[seen]),
        coefficients=coefficients,
    )


def _at_rest(subject: Subject) -> Array:
    skin, fit = skins_of(subject.model)[1], subject.fit.fine
    estimate, contact = fit.trace[-2], fit.contact  # the last contact was made before the last step
    resting = skin.shaped(np.concatenate([estimate.identity, 0 * estimate.expression]))
    return np.asarray(estimate.size * (resting + contact.gaps[:, None] * contact.normals))
