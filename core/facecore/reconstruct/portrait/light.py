"""Light on matte skin, and the colours of a picture as amounts of light."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from facecore.arrays import Array

# Brightness, red against green, and yellow against blue. Of log colours, shading changes only the first.
OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1 / 2, -1 / 2, 0], [1 / 4, 1 / 4, -1 / 2]])
FROM_OPPONENTS = np.linalg.inv(OPPONENTS)
DARKEST = 0.003  # keeps logarithms finite
GAMMA = 2.2


def linear(pixels: Array) -> Array:
    """From a picture's bytes to amounts of light, from 0 to 1."""
    return np.asarray((np.asarray(pixels, np.float32) / 255) ** GAMMA)


def encoded(light: Array) -> Array:
    return np.asarray((255 * light.clip(0, 1) ** (1 / GAMMA)).round().astype(np.uint8))


def log_opponents(light: Array) -> Array:
    return np.asarray(np.log(np.maximum(light, DARKEST)) @ OPPONENTS.T)


def from_log_opponents(colours: Array) -> Array:
    return np.asarray(np.exp(colours @ FROM_OPPONENTS.T))


class Light(Protocol):
    def on(self, normals: Array) -> Array:
        """(n, 3): the red, green and blue that white skin gives back. Normals are in the camera's frame."""


@dataclass(frozen=True, eq=False)
class Lamp:
    """Ambient light, and one distant lamp."""

    towards: Array  # its length is the lamp's strength over that of the ambient light
    colour: tuple[float, float, float] | Array = (0.0, 0.0, 0.0)  # log opponents, on skin that faces the lamp

    def on(self, normals: Array) -> Array:
        return np.asarray(self.shading(normals)[:, None] * from_log_opponents(np.asarray(self.colour)))

    def shading(self, normals: Array) -> Array:
        return np.asarray((1 + (normals @ self.towards).clip(0)) / (1 + np.linalg.norm(self.towards)))

    def derivatives(self, normals: Array) -> tuple[Array, Array]:
        """Of the log of the shading: (n, 3) by the normals, and (n, 3) by `towards`."""
        direct, strength = normals @ self.towards, np.linalg.norm(self.towards)
        share = ((direct > 0) / (1 + direct.clip(0)))[:, None]
        return share * self.towards, share * normals - self.towards / (strength * (1 + strength))


@dataclass(frozen=True, eq=False)
class Harmonics:
    """Any distant light, to the first order (4 coefficients) or the second (9)."""

    coefficients: Array
    tint: Array  # (3,) red, green and blue, which average 1

    def on(self, normals: Array) -> Array:
        return np.asarray(self.shading(normals).clip(DARKEST)[:, None] * self.tint)

    def shading(self, normals: Array) -> Array:
        return np.asarray(harmonics(normals)[..., : len(self.coefficients)] @ self.coefficients)


def harmonics(normals: Array) -> Array:
    x, y, z = np.moveaxis(normals, -1, 0)
    return np.stack([np.ones_like(x), x, y, z, x * y, x * z, y * z, x * x - y * y, 3 * z * z - 1], axis=-1)
