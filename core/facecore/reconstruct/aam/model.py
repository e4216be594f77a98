"""An active appearance model, learned from the frames that have points."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import Delaunay

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.io.clips import Frames
from facecore.io.progress import Progress, unwatched
from facecore.reconstruct.aam.examples import examples_from, most_varied
from facecore.reconstruct.aam.shapes import Placement, ShapeSpace, as_pairs, learn_shapes
from facecore.reconstruct.aam.warping import Mesh, Patch, grey
from facecore.training.pca import principal_axes

MOST_APPEARANCES = 16
LEVELS, FINEST_PIXELS = 3, 5000
REACH = 0.9  # of a patch from its centre, in widths of the face
LEAST_AREA = 0.5  # in radii squared; points over a whole face cover about 5
TEMPLATES = 5


@dataclass(frozen=True, eq=False)
class Level:
    """The appearance model of equation 18, on local contrast, at one resolution."""

    mesh: Mesh
    places: Array  # (1 + shape modes, pixels): the mean shape and its modes at each pixel
    mean: Array  # (pixels,)
    modes: Array  # (modes, pixels), each as long as one standard deviation
    trust: Array  # (pixels,): low where the examples disagree, as they do on the background


@dataclass(frozen=True, eq=False)
class Template:
    """The contrast of one example's face at the coarsest resolution, to search a frame for."""

    placement: Placement
    pixels: Array


@dataclass(frozen=True, eq=False)
class AppearanceModel:
    shapes: ShapeSpace
    triangles: Array  # (n, 3) indices of points
    levels: tuple[Level, ...]  # coarse to fine
    templates: tuple[Template, ...]
    examples: Mapping[int, Array]  # the points learned from, by frame, with their gaps filled
    colours: Array  # (pixels, 3): the mean face on the finest mesh
    colour_modes: Array  # (modes, pixels, 3): how it changes with each appearance mode

    def shape_mode(self, mode: int, deviations: float) -> Array:
        """(points, 2): the mean shape, of radius 1, moved along one mode."""
        return as_pairs(self.shapes.mean + deviations * self.shapes.modes[mode])

    def appearance_picture(self, mode: int | None = None, deviations: float = 0.0) -> Array:
        """RGBA bytes: the mean face, or that moved along one appearance mode."""
        colours = self.colours if mode is None else self.colours + deviations * self.colour_modes[mode]
        opaque = np.c_[colours.clip(0, 255), np.full(len(colours), 255)].astype(np.uint8)
        return self.levels[-1].mesh.picture(opaque, 0)


def pyramid(frame: Array, placement: Placement, finest: Mesh) -> list[Patch]:
    """The contrast around a face in a grey frame, coarse to fine."""
    patches = [_patch(frame, placement, finest)]
    while len(patches) < LEVELS:
        patches.insert(0, patches[0].halved())
    return [patch.contrast() for patch in patches]


def train(frames: Frames, given: Mapping[int, Array], progress: Progress = unwatched) -> AppearanceModel:
    """`given` holds (points, 2) pixels by frame, NaN where a point is missing."""
    examples = examples_from(given)
    marked = np.array(list(examples.values()))
    shapes = learn_shapes(marked)
    meshes = _meshes(shapes.mean)
    textures, colours, templates = [], [], []
    for done, (index, points) in enumerate(examples.items()):
        progress("Learning the face", done, len(examples))
        frame, placement = frames[index], shapes.place(points)
        _check_inside(points, frame, index)
        patches = pyramid(grey(frame), placement, meshes[-1])
        textures.append([patch.at(mesh.warp(points))[:, 0] for patch, mesh in zip(patches, meshes)])
        colours.append(_patch(frame, placement, meshes[-1]).at(meshes[-1].warp(points)))
        templates.append(_template(grey(frame), placement, meshes[0]))
    levels, weights = zip(*(_level(mesh, shapes, np.array(t)) for mesh, t in zip(meshes, zip(*textures))))
    return AppearanceModel(
        shapes,
        Delaunay(as_pairs(shapes.mean)).simplices,
        levels,
        tuple(templates[index] for index in most_varied(marked, TEMPLATES)),
        {index: as_pairs(points) for index, points in examples.items()},
        np.mean(colours, axis=0),
        np.tensordot(weights[-1], np.array(colours), 1) / len(colours),
    )


def _meshes(mean: Array) -> list[Mesh]:
    area = cv2.contourArea(cv2.convexHull(as_pairs(mean).astype(np.float32)))
    if not area > LEAST_AREA:
        raise FaceError("the given points lie nearly on one line, and so cover no part of the face")
    return [Mesh.over(mean, np.sqrt(FINEST_PIXELS / area) / 2**level) for level in reversed(range(LEVELS))]


def _patch(frame: Array, placement: Placement, mesh: Mesh) -> Patch:
    return Patch.around(frame, placement.shift, placement.turn / mesh.radius, REACH * max(mesh.inside.shape))


def _template(frame: Array, placement: Placement, mesh: Mesh) -> Template:
    face = Patch.around(frame, placement.shift, abs(placement.turn) / mesh.radius, 1.2 * mesh.radius)
    return Template(placement, face.contrast().pixels[..., 0])


def _check_inside(points: Array, frame: Array, index: int) -> None:
    height, width = frame.shape[:2]
    if np.mean(np.all((as_pairs(points) > -1) & (as_pairs(points) < (width, height)), axis=1)) < 0.5:
        raise FaceError(f"most points of frame {index + 1} lie outside its {width}×{height} picture")


def _level(mesh: Mesh, shapes: ShapeSpace, textures: Array) -> tuple[Level, Array]:
    """With (modes, examples): each example's weights."""
    mean, root = textures.mean(axis=0), np.sqrt(len(textures))
    mixture = principal_axes(textures - mean)[0][:MOST_APPEARANCES]
    variance = cv2.GaussianBlur(mesh.picture(textures.var(axis=0), 0), (0, 0), 1.5)[mesh.inside]
    trust = 1 / (variance + variance.mean() + 0.01)
    level = Level(
        mesh,
        mesh.warp(np.vstack([shapes.mean, shapes.modes])).astype(np.complex64),
        mean,
        (mixture @ (textures - mean) / root).astype(np.float32),
        trust / trust.mean(),
    )
    return level, mixture * root
