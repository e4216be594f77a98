"""The cost of the pixels: how far the lit model's colours lie from the photograph's."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import sparse

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.reconstruct.portrait.albedo import AlbedoModel
from facecore.reconstruct.portrait.camera import FLIP
from facecore.reconstruct.portrait.estimate import Estimate, Rows
from facecore.reconstruct.portrait.light import linear, log_opponents
from facecore.reconstruct.portrait.mask import Mask
from facecore.reconstruct.portrait.shot import FRAME_MM, Shot
from facecore.reconstruct.portrait.sight import draw, facing_lens, sample, spread

PIXELS = 256  # across the frame: about one to a mm
BLUR_MM = 1.2
# The skin that makes one independent measurement while the noise is no more than pores make. Larger misfits
# come from gloss, shadows and stubble, which are alike over larger patches.
PATCH_MM2, PORES, WIDEST_PATCH = 15.0, 0.04, 7.0
LEAST_NOISE = np.array([0.025, 0.004, 0.004])
OUTLYING = 16.0  # the squared misfit, in deviations, at which a place keeps a quarter of its weight
GLARE = 0.97


@dataclass(frozen=True, eq=False)
class Comparison:
    """The model beside the photograph, at the vertices in sight."""

    seen: Array  # indices of the mask's vertices
    misfits: Array  # (n, 3) log opponents: the photograph less the model
    doubt: Array  # (n, 3)
    areas: Array  # in mm², as the lens sees them

    def noise(self) -> Array:
        """Of plain skin in each channel, from the smaller misfits, so that hair and glasses do not count."""
        plain = self.areas / (1 + (self.doubt[:, :1].ravel() / 0.05) ** 2)
        typical = np.quantile(np.abs(self.misfits), 0.4, axis=0, weights=plain, method="inverted_cdf")
        return np.asarray(np.hypot(typical / 0.524, LEAST_NOISE))  # that quantile of a unit normal's size

    def squares(self, noise: Array) -> Array:
        return np.asarray(np.sum(self.misfits**2 / (noise**2 + self.doubt**2), axis=1))

    def inlying(self, noise: Array) -> Array:
        return np.asarray((1 + self.squares(noise) / OUTLYING) ** -2)

    def cost(self, noise: Array) -> float:
        """Geman and McClure's: no place, however wrong, costs more than `OUTLYING`."""
        squares = self.squares(noise)
        return float(measurements(self.areas, noise[0]) @ (squares / (1 + squares / OUTLYING)))


@dataclass(frozen=True, eq=False)
class _Skin:
    """At the same vertices, in the camera's frame."""

    points: Array
    slopes: Array  # (n, 3) complex: the surface's two tangents
    brightness: Array  # (n,) complex: the slopes of the model's log brightness along them


class PixelTerm:
    def __init__(self, mask: Mask, albedo: AlbedoModel, shot: Shot, number: int) -> None:
        self._mask, self._albedo, self._shot, self._number = mask, albedo, shot, number
        light = cv2.resize(linear(shot.pixels), (PIXELS, PIXELS), interpolation=_resizing(shot))
        self._colours = log_opponents(light).astype(np.float32)
        self._glare = light.min(axis=2) > GLARE
        self._compared: dict[Estimate, Comparison] = {}

    def compare(self, estimate: Estimate) -> Comparison:
        """Each is remembered, or the costs of a fit's steps would take as long as the fit."""
        return self._compared.get(estimate) or self._look(estimate)[0]

    def _look(self, estimate: Estimate) -> tuple[Comparison, _Skin]:
        mask, camera, lamp = self._mask, estimate.camera(self._number), estimate.lamp(self._number)
        points = camera.turned(mask.vertices(estimate.shape(self._number)))
        slopes = mask.gradient @ points
        normals = _normals(slopes)[0]
        colours = self._albedo.colours(estimate.texture) + lamp.colour
        colours[:, 0] += np.log(lamp.shading(normals))

        raster = draw(points, mask.triangles, camera, self._shot, PIXELS)
        facing = facing_lens(points, normals, raster, camera, self._shot)
        if not len(seen := np.flatnonzero(facing)):
            raise FaceError("shows none of the face that its points describe")
        # The difference is blurred, not the photograph, or the model would flatten to look blurred too.
        covered, layers = raster.triangle >= 0, np.zeros((PIXELS, PIXELS, 4), np.float32)
        layers[covered, :3] = self._colours[covered] - spread(raster, mask.triangles, colours)
        layers[..., 3] = covered & ~self._glare
        layers[self._glare] = 0
        places = self._shot.in_frame(camera.project(points[seen]), PIXELS)
        sums, cover = np.split(
            sample(cv2.GaussianBlur(layers, (0, 0), BLUR_MM * PIXELS / FRAME_MM), places), [3], axis=1
        )
        misfits = sums / (cover + 1e-6) * [1, *[not self._shot.is_grey] * 2]
        doubt = np.outer(self._albedo.doubt[seen], [1, 0.3, 0.3])
        areas = (facing * mask.areas)[seen] * cover.ravel()
        found = Comparison(seen, *(each.astype(np.float32) for each in (misfits, doubt, areas)))
        self._compared[estimate] = found
        return found, _Skin(points[seen], slopes[seen], (mask.gradient @ colours[:, 0])[seen])

    def rows(self, estimate: Estimate, count: int, rng: np.random.Generator, *, moving: bool) -> list[Rows]:
        """From about `count` vertices, drawn by weight. Shape and camera are left out unless `moving`."""
        (found, skin), layout = self._look(estimate), estimate.layout
        noise = found.noise()
        weights = measurements(found.areas, noise[0]) * found.inlying(noise)
        worth = weights / (noise[0] ** 2 + found.doubt[:, 0] ** 2)
        chance = np.minimum(count * worth / worth.sum(), 1)
        drawn = np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + rng.random()), prepend=0))
        scales = np.sqrt((weights / chance.clip(1e-12))[:, None] / (noise**2 + found.doubt**2))[drawn]
        scales, misfits = scales.astype(np.float32), found.misfits[drawn] * scales

        vertices, lamp = found.seen[drawn], layout.lamp(self._number)
        modes, ones = self._albedo.modes[vertices], np.ones((len(drawn), 1))
        by_lamp = estimate.lamp(self._number).derivatives(_normals(skin.slopes[drawn])[0])[1]
        parts = [modes[:, 0], self._albedo.blotches[vertices], by_lamp, ones]
        columns = [layout.texture, lamp[:4]]
        if moving:
            parts += self._by_geometry(estimate, vertices, skin, drawn)
            columns += [layout.shape(self._number), layout.camera(self._number)]
        rows = [
            Rows(np.concatenate(columns), np.hstack(parts, dtype=np.float32) * scales[:, :1], misfits[:, 0])
        ]
        for channel in () if self._shot.is_grey else (1, 2):
            jacobian = np.hstack([modes[:, channel], ones]) * scales[:, channel, None]
            rows.append(
                Rows(
                    np.r_[layout.texture[: modes.shape[2]], lamp[3 + channel]], jacobian, misfits[:, channel]
                )
            )
        return rows

    def _by_geometry(self, estimate: Estimate, vertices: Array, skin: _Skin, drawn: Array) -> list[Array]:
        """How the brightness at a fixed pixel changes with the shape, and with the camera.

        The skin there tilts, and other skin slides under the pixel. The model's own gradient tells the
        effect of that, since the photograph's is full of pores.
        """
        camera, points = estimate.camera(self._number), skin.points[drawn]
        normals, duals = _normals(skin.slopes[drawn])
        by_normal = estimate.lamp(self._number).derivatives(normals)[0]
        gradient, ray = (duals.conj() * skin.brightness[drawn, None]).real, camera.towards_lens(points)
        by_move = normals * (_dot(gradient, ray) / _dot(normals, ray))[:, None] - gradient

        ring = self._mask.gradient[vertices]
        owners = np.repeat(np.arange(len(drawn)), np.diff(ring.indptr))
        tilts = -(_dot(duals, by_normal).conj()[owners] * ring.data).real
        pulls = tilts[:, None] * normals[owners]
        pulls[ring.indices == vertices[owners]] += by_move
        entries = (pulls @ camera.rotation).astype(np.float32).ravel()
        places = (3 * ring.indices[:, None] + np.arange(3)).ravel()
        by_vertex = sparse.csr_array((entries, places, 3 * ring.indptr), (len(drawn), len(self._mask.modes)))

        by_point, by_camera = camera.derivatives(points)
        by_camera = np.einsum("nk,nkc->nc", by_move[:, :2] * FLIP / by_point[:, :1, 0], by_camera)
        by_camera[:, :3] += np.cross(normals, by_normal) @ camera.axes.T
        return [by_vertex @ self._mask.modes, by_camera]


def measurements(areas: Array, noise: float) -> Array:
    return np.asarray(areas / (PATCH_MM2 * np.clip((noise / PORES) ** 2, 1, WIDEST_PATCH)))


def _normals(slopes: Array) -> tuple[Array, Array]:
    """Unit normals, and the dual basis of the tangents."""
    normals = np.cross(slopes.real, slopes.imag)
    areas = np.sqrt(_dot(normals, normals))[:, None].clip(1e-9)
    return normals / areas, 1j * np.cross(normals, slopes) / areas**2


def _dot(first: Array, second: Array) -> Array:
    return np.asarray(np.einsum("nk,nk->n", first, second))


def _resizing(shot: Shot) -> int:
    return cv2.INTER_AREA if len(shot.pixels) > PIXELS else cv2.INTER_LINEAR
