"""Shape from shading with a reference face: light, depth and albedo in turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy import sparse

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.geometry.normals import unit_vectors
from facecore.memo import lazy
from facecore.reconstruct.portrait.light import DARKEST, Harmonics, Lamp, harmonics, linear
from facecore.reconstruct.portrait.morphable import fit_points
from facecore.reconstruct.portrait.named_points import named_points_of
from facecore.reconstruct.portrait.pixel_term import LEAST_NOISE, OUTLYING, measurements
from facecore.reconstruct.portrait.reference import Reference, stretches
from facecore.reconstruct.portrait.scene import Scene
from facecore.reconstruct.portrait.shot import Shot
from facecore.reconstruct.portrait.sight import draw, sample, spread
from facecore.reconstruct.portrait.smooth_fields import Smoothness

PIXELS = 128  # across the frame: about 2 mm each
MOST_ROUNDS, SETTLED_MM = 8, 0.02
DEPTH_BEND, DEPTH_REACH = 0.3, 200.0  # as `Smoothness` takes them
ALBEDO_BEND, ALBEDO_REACH = 0.02, 1.5


@dataclass(frozen=True, eq=False)
class Relief:
    """The unknowns. The two pictures are differences from the reference."""

    light: Harmonics
    depth: Array  # in mm towards the lens
    albedo: Array  # as a share of the reference's


@dataclass(frozen=True, eq=False)
class Irradiance:
    """The photograph's brightness beside the reference, at the pixels where that faces the lens."""

    pixels: Array  # (n,) flat indices
    pitch: float  # mm
    brightness: Array
    slopes: Array  # (n, 2) of the reference's depth
    albedo: Array
    doubt: Array
    areas: Array  # mm²

    @lazy
    def differences(self) -> tuple[sparse.csr_array, ...]:
        """From a picture to its central differences at the pixels, along x and y."""
        at = sparse.eye_array(PIXELS**2, format="csr")
        return tuple(
            (at[(self.pixels + step) % PIXELS**2] - at[self.pixels - step]) / (2 * self.pitch)
            for step in (1, -PIXELS)
        )

    @lazy
    def smoothness(self) -> tuple[Smoothness, Smoothness]:
        """Of the depth, and of the albedo."""
        return (
            Smoothness.of(PIXELS, self.pitch, DEPTH_BEND, DEPTH_REACH),
            Smoothness.of(PIXELS, self.pitch, ALBEDO_BEND, ALBEDO_REACH),
        )

    def normals(self, depth: Array, nudge: Array | float = 0.0) -> Array:
        slopes = self.slopes + np.column_stack([along @ depth.ravel() for along in self.differences]) + nudge
        return unit_vectors(np.column_stack([-slopes, np.ones(len(slopes))]))

    def reflectance(self, relief: Relief) -> Array:
        return np.asarray(self.albedo * (1 + relief.albedo.ravel()[self.pixels]))

    def misfits(self, relief: Relief) -> Array:
        """As a share of the brightness."""
        lit = self.reflectance(relief) * relief.light.shading(self.normals(relief.depth))
        return np.asarray(1 - lit / self.brightness)

    def trust(self, misfits: Array) -> tuple[Array, Array]:
        """Each pixel's weight and variance, at the noise that these misfits show."""
        noise = float(np.hypot(1.48 * np.median(np.abs(misfits)), LEAST_NOISE[0]))
        return measurements(self.areas, noise), noise**2 + self.doubt**2

    def scales(self, relief: Relief) -> Array:
        """What each pixel's equation is multiplied by: little, if it is an outlier."""
        weights, variances = self.trust(misfits := self.misfits(relief))
        inlying = 1 / (1 + misfits**2 / variances / OUTLYING)
        return np.asarray(np.sqrt(weights / variances) * inlying / self.brightness)


def _light_step(seen: Irradiance, now: Relief) -> Relief:
    scales, count = seen.scales(now), len(now.light.coefficients)
    basis = harmonics(seen.normals(now.depth))[:, :count] * (scales * seen.reflectance(now))[:, None]
    return replace(
        now, light=Harmonics(np.linalg.lstsq(basis, scales * seen.brightness, rcond=1e-4)[0], now.light.tint)
    )


def _depth_step(seen: Irradiance, now: Relief) -> Relief:
    scales, shading = seen.scales(now), now.light.shading(seen.normals(now.depth))
    gain = scales * seen.reflectance(now)
    by_slope = [
        (now.light.shading(seen.normals(now.depth, nudge)) - shading) / 1e-4 for nudge in 1e-4 * np.eye(2)
    ]
    along_x, along_y = (
        sparse.diags_array(gain * by) @ along for by, along in zip(by_slope, seen.differences)
    )
    jacobian = (along_x + along_y).tocsr()
    wanted = scales * seen.brightness - gain * shading + jacobian @ now.depth.ravel()
    return replace(now, depth=seen.smoothness[0].solve(jacobian, wanted, now.depth))


def _albedo_step(seen: Irradiance, now: Relief) -> Relief:
    scales, count = seen.scales(now), len(seen.pixels)
    gain = scales * seen.albedo * now.light.shading(seen.normals(now.depth))
    jacobian = sparse.csr_array((gain, (np.arange(count), seen.pixels)), (count, PIXELS**2))
    return replace(
        now, albedo=seen.smoothness[1].solve(jacobian, scales * seen.brightness - gain, now.albedo)
    )


@dataclass(frozen=True, eq=False)
class ShadingFit:
    start: Scene  # the reference, as it was laid on the photograph
    seen: Irradiance
    trace: Sequence[Relief]
    stages: Sequence[str]

    @property
    def shots(self) -> Sequence[Shot]:
        return [self.start.shot]

    def costs(self, step: int = -1) -> dict[str, float]:
        relief, (of_depth, of_albedo) = self.trace[step], self.seen.smoothness
        squares = self._squares(relief)
        pixels = float(self._trust[0] @ (squares / (1 + squares / OUTLYING)))
        return {
            "pixels": pixels,
            "depth": of_depth.cost(relief.depth),
            "albedo": of_albedo.cost(relief.albedo),
        }

    def scene(self, step: int = -1, shot: int = 0) -> Scene:
        relief, start, camera = self.trace[step], self.start, self.start.camera
        inlying = np.ones(PIXELS**2)
        inlying[self.seen.pixels] = (1 + self._squares(relief) / OUTLYING) ** -2
        layers = np.dstack([relief.depth, 1 + relief.albedo, inlying.reshape(PIXELS, PIXELS)])

        def moved(places: Array) -> tuple[Array, Array]:
            pixels = start.pixels_of(places)
            found = sample(layers, start.shot.in_frame(pixels, PIXELS))
            return camera.unproject(
                pixels, camera.turned(places)[:, 2] + found[:, 0]
            ) @ camera.rotation, found

        vertices, found = moved(start.vertices)
        landmarks = dict(zip(start.landmarks, moved(np.array(list(start.landmarks.values())))[0]))
        albedo = start.albedo * found[:, 1:2].clip(DARKEST)
        return replace(
            start,
            light=relief.light,
            vertices=vertices,
            albedo=albedo,
            inlying=found[:, 2],
            landmarks=landmarks,
        )

    def _squares(self, relief: Relief) -> Array:
        return np.asarray(self.seen.misfits(relief) ** 2 / self._trust[1])

    @lazy
    def _trust(self) -> tuple[Array, Array]:
        return self.seen.trust(self.seen.misfits(self.trace[-1]))


def fit_shading(shot: Shot, reference: Reference, *, order: int = 1, perspective: bool = True) -> ShadingFit:
    if order not in (1, 2):
        raise FaceError(f"the order of the light is 1 or 2, not {order}")
    start = _laid_on(shot, reference, perspective)
    seen, in_sight = _irradiance(start, reference), start.in_sight > 0.5
    colour = np.median((start.photographed(start.surface) / start.albedo)[in_sight], axis=0).clip(DARKEST)
    even = Harmonics(colour.mean() * np.eye((order + 1) ** 2)[0], colour / colour.mean())
    trace, stages = [Relief(even, *np.zeros((2, PIXELS, PIXELS)))], ["start"]
    for _ in range(MOST_ROUNDS):
        before = trace[-1].depth
        for stage, step in ("light", _light_step), ("depth", _depth_step), ("albedo", _albedo_step):
            trace.append(step(seen, trace[-1]))
            stages.append(stage)
        if np.abs(trace[-1].depth - before).ravel()[seen.pixels].mean() < SETTLED_MM:
            break
    return ShadingFit(start, seen, trace, stages)


def _laid_on(shot: Shot, reference: Reference, perspective: bool) -> Scene:
    estimate = fit_points([shot], reference.face, perspective=perspective)[-1]
    vertices = reference.vertices + stretches(reference.vertices) @ estimate.identity
    landmarks, inlying = named_points_of(reference.face).on(estimate.identity), np.ones(len(vertices))
    camera, light = estimate.camera(0), Lamp(np.zeros(3))
    return Scene(shot, camera, light, vertices, reference.triangles, reference.albedo, inlying, landmarks)


def _irradiance(start: Scene, reference: Reference) -> Irradiance:
    camera, shot, triangles = start.camera, start.shot, start.triangles
    points, normals = camera.turned(start.vertices), camera.turned(start.normals)
    raster = draw(points, triangles, camera, shot, PIXELS)
    values = np.column_stack([normals, start.albedo.mean(axis=1), reference.doubt, start.in_sight])
    blended = spread(raster, triangles, values)
    usable = (blended[:, 5] > 0.5) & (blended[:, 2] > 0.2)
    if usable.sum() < 100:
        raise FaceError("shows too little of the face that its points describe")
    pixels, (x, y, z, albedo, doubt, in_sight) = (
        np.flatnonzero(raster.triangle >= 0)[usable],
        blended[usable].T,
    )
    grey = Image.fromarray(linear(shot.pixels).mean(axis=2)).resize(
        (PIXELS, PIXELS), Image.Resampling.BILINEAR
    )
    pitch = shot.window(PIXELS).pitch / camera.scale
    brightness, slopes = np.asarray(grey).ravel()[pixels].clip(DARKEST), np.column_stack([-x / z, -y / z])
    return Irradiance(pixels, pitch, brightness, slopes, albedo, doubt, in_sight * pitch**2)
