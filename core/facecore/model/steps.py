"""A fit, step by step: the face as it stood, and what the step made of each sample of its skin."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.normals import unit_vectors
from facecore.geometry.transforms import transform
from facecore.geometry.triangles import renumbered
from facecore.model.contact import Contact
from facecore.model.face import SEEN_WITHIN_MM, FaceFit, skins_of
from facecore.model.fit import Estimate
from facecore.model.shape import Region
from facecore.scan import Scan


@dataclass(frozen=True, eq=False)
class Step:
    title: str
    face: Scan  # all of it, scanned or not, without the scalp and the neck
    places: Array  # (samples, 3), in the face's frame
    normals: Array  # (samples, 3)
    contact: Contact
    spacing_mm: float  # between the samples

    @property
    def inliers(self) -> Array:
        return self.contact.inliers

    @property
    def stochastic_outliers(self) -> Array:
        """The scan has something there, but not this skin: hair, a hand, or an expression."""
        return np.asarray(self.contact.seen & ~self.inliers)

    @property
    def border_outliers(self) -> Array:
        """Over a hole, or beyond the scan's border."""
        return ~self.contact.seen

    @property
    def residual_mm(self) -> float:
        return self.contact.residual

    def on_face(self, values: Array, among: Array) -> Array:
        """For each vertex, the nearby values `among` some samples, blended. NaN where none is near."""
        reach = max(SEEN_WITHIN_MM, self.spacing_mm)
        apart, near = KDTree(self.places[among]).query(self.face.vertices, 4, distance_upper_bound=reach)
        weights = np.clip(1 - apart / reach, 0, 1)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.sum(weights * np.append(values[among], 0)[near], 1) / weights.sum(axis=1))

    def completed(self) -> Array:
        """Which vertices have no scanned skin under them, so that the model alone has placed them."""
        return np.isnan(self.on_face(self.contact.inlying, self.inliers))


def steps_of(fit: FaceFit, from_upright: Array) -> list[Step]:
    """Each step as it began, and then the result with the last step's evidence, in any similar frame."""
    model, (rough_skin, fine_skin) = fit.model, skins_of(fit.model)
    on_face = (model.region[model.triangles] != Region.HEAD.value).all(axis=1)
    used, triangles = renumbered(model.triangles[on_face])

    def step(title: str, shown: Estimate, seen_from: Estimate, contact: Contact, spacing: float) -> Step:
        back = from_upright @ np.linalg.inv(seen_from.pose)
        face = Scan(fit.vertices(shown)[used], triangles).moved(from_upright)
        normals = unit_vectors(contact.normals @ back[:3, :3].T)
        contact = replace(contact, gaps=contact.gaps * seen_from.size)  # in the scan's own mm
        return Step(title, face, transform(back, contact.points), normals, contact, spacing)

    fine = "Pinned" if fit.pins else "Fine"
    steps = [
        step(f"{name} step {number} of {len(part.contacts)}", estimate, estimate, contact, skin.spacing)
        for name, part, skin in (("Rough", fit.rough, rough_skin), (fine, fit.fine, fine_skin))
        for number, (estimate, contact) in enumerate(zip(part.trace, part.contacts), 1)
    ]
    result = step("The result", fit.fine.estimate, fit.fine.trace[-2], fit.fine.contact, fine_skin.spacing)
    return [*steps, result]
