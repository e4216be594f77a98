"""Weak and full perspective as one camera."""

from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.geometry.normals import unit_vectors
from facecore.memo import lazy

YAW, PITCH, ROLL, X, Y, ZOOM, NEARNESS = range(7)
PARAMETERS = 7
FLIP = np.array([1.0, -1.0])  # a picture's y runs down
_TURNS = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(3, 9)


@dataclass(frozen=True, eq=False)
class Camera:
    """The camera's frame has the face's origin, x to the picture's right, y up and z towards the lens.

    The parameters are yaw, pitch and roll in radians; the pixel of the origin; the log of the pixels to
    a mm there; and one over its distance in mm, which is zero under weak perspective.
    """

    parameters: Array
    centre: Array  # the pixel on the lens's axis

    @lazy
    def rotation(self) -> Array:
        """From the upright frame to the camera's."""
        (cy, cp, cr), (sy, sp, sr) = np.cos(self.parameters[:3]), np.sin(self.parameters[:3])
        turned = [[cy, 0, sy], [sp * sy, cp, -sp * cy], [-cp * sy, sp, cp * cy]]
        return np.asarray(np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]]) @ turned)

    @lazy
    def axes(self) -> Array:
        """A row for each angle: what it turns about, in the camera's frame."""
        roll = self.parameters[ROLL]
        return np.array([self.rotation[:, 1], [np.cos(roll), np.sin(roll), 0], [0, 0, 1]])

    @property
    def scale(self) -> float:
        """Pixels to a mm, at the depth of the origin."""
        return float(np.exp(self.parameters[ZOOM]))

    @property
    def focal(self) -> float:
        """In pixels; infinite under weak perspective."""
        return self.scale / nearness if (nearness := float(self.parameters[NEARNESS])) else np.inf

    def turned(self, upright: Array) -> Array:
        """Points or directions in the camera's frame, which the methods below take."""
        return np.asarray(upright @ self.rotation.T)

    def project(self, points: Array) -> Array:
        (x, y, z), middle = points.T, self.parameters[X : Y + 1] - self.centre
        flat = np.array([middle[0] + self.scale * x, middle[1] - self.scale * y])  # long rows are faster
        return np.asarray(self.centre + (flat * self._enlargement(z)).T)

    def unproject(self, pixels: Array, depths: Array) -> Array:
        flat = (pixels - self.centre) / self._enlargement(depths[:, None]) + self.centre
        return np.column_stack([(flat - self.parameters[X : Y + 1]) * FLIP / self.scale, depths])

    def towards_lens(self, points: Array) -> Array:
        """A unit vector from each point."""
        aside = (self.centre - self.project(points)) * FLIP / self.focal
        return unit_vectors(np.column_stack([aside, np.ones(len(points))]))

    def derivatives(self, points: Array) -> tuple[Array, Array]:
        """Of the points' pixels: (n, 2, 3) by the points, and (n, 2, 7) by the parameters."""
        enlargement = self._enlargement(points[:, 2:])
        outward = (self.project(points) - self.centre) * enlargement
        by_point, by_camera = np.zeros((len(points), 2, 3)), np.zeros((len(points), 2, PARAMETERS))
        by_point[:, [0, 1], [0, 1]] = self.scale * FLIP * enlargement
        by_point[..., 2] = outward * self.parameters[NEARNESS]
        turns = (self.axes @ _TURNS).reshape(3, 3, 3)  # point @ turns[k] is axis k × point
        by_camera[..., :3] = by_point @ (points @ turns).transpose(1, 2, 0)
        by_camera[:, [0, 1], [X, Y]] = enlargement
        by_camera[..., ZOOM] = self.scale * FLIP * enlargement * points[:, :2]
        by_camera[..., NEARNESS] = outward * points[:, 2:]
        return by_point, by_camera

    def _enlargement(self, depths: Array) -> Array:
        return np.asarray(1 / (1 - self.parameters[NEARNESS] * depths))


def rough_camera(places: Array, pixels: Array, centre: Array) -> Camera:
    """Weak perspective from upright places and their pixels: the best of a grid of yaws and pitches.

    Unlike the linear solution, it is sound for few points, and for points that lie in a plane.
    """
    yaw, pitch = np.radians(np.mgrid[-90:91:10, -40:41:20]).reshape(2, -1, 1)
    x, y, z = places.T
    # As complex numbers, so that one factor holds the roll and the scale.
    views = np.cos(yaw) * x + np.sin(yaw) * z
    views = views + 1j * (np.cos(pitch) * y + np.sin(pitch) * (np.sin(yaw) * x - np.cos(yaw) * z))
    seen = pixels @ [1, -1j]
    centred = views - views.mean(axis=1, keepdims=True)
    extents = np.sum(np.abs(centred) ** 2, axis=1) + 1e-9
    factors = centred.conj() @ seen / extents
    best = np.argmax(np.abs(factors) ** 2 * extents * (1 - 0.004 * (yaw**2 + 2 * pitch**2).ravel()))
    origin = seen.mean() - factors[best] * views[best].mean()
    angles = yaw[best, 0], pitch[best, 0], np.angle(factors[best])
    return Camera(np.array([*angles, origin.real, -origin.imag, np.log(np.abs(factors[best])), 0]), centre)
