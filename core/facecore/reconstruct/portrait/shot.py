"""A photograph with its points, checked and cut down to the face."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import cv2
import numpy as np
from PIL import Image

from facecore.arrays import Array
from facecore.errors import FaceError, first_few
from facecore.geometry.raster import Window
from facecore.memo import lazy
from facecore.model.shape import ShapeModel
from facecore.photo import Photo
from facecore.reconstruct.portrait.camera import FLIP, Camera, rough_camera
from facecore.reconstruct.portrait.named_points import JAW_LINE, named_points_of

FEWEST_POINTS = 7
FRAME_MM, MIDDLE_OF_FACE = 250.0, np.array([0, 15.0, -45])
MOST_PIXELS = 1024  # across the frame
FEWEST_PIXELS_PER_MM = 0.1
NARROWEST_MM = 4.0  # the points' spread about a line
WORST_MISFIT_MM = 12.0  # root mean square, from the average face


@dataclass(frozen=True, eq=False)
class Shot:
    """Places are in the pixels of the whole photograph, of which only a square frame is kept."""

    points: Mapping[str, Array]  # those that the model knows
    rough: Camera
    size: tuple[int, int]  # of the whole photograph
    focal: float | None
    box: tuple[int, int, int, int]  # the frame's left, top, right and bottom; it may jut out
    pixels: Array  # (n, n, 3) uint8: the frame, reduced if it is large

    def window(self, pixels: int | None = None) -> Window:
        """The frame, for rasterising places whose y has been made to point up."""
        left, top, right, bottom = self.box
        centre = (left + right - 1) / 2, -(top + bottom - 1) / 2
        return Window(centre, right - left, pixels or len(self.pixels))

    def in_frame(self, places: Array, pixels: int | None = None) -> Array:
        """Column and row in the frame, at its own resolution or at another."""
        return self.window(pixels).project(np.column_stack([places * FLIP, np.zeros(len(places))]))[:, :2]

    def shows(self, places: Array) -> Array:
        """Whether each place lies in both the frame and the photograph."""
        low, high = np.maximum(self.box[:2], 0), np.minimum(self.box[2:], self.size) - 1
        return np.asarray(((places >= low) & (places <= high)).all(axis=1))

    def picture(self, pixels: int) -> Array:
        """The frame as RGBA, which is clear beyond the photograph."""
        inside = self.shows(self.window(pixels).centres().reshape(-1, 2) * FLIP).reshape(pixels, pixels)
        colours = np.asarray(Image.fromarray(self.pixels).resize((pixels, pixels)))
        return np.dstack([colours, 255 * inside.astype(np.uint8)])

    @lazy
    def is_grey(self) -> bool:
        return bool(np.ptp(self.pixels[::4, ::4], axis=2).mean() < 1)


def frame(photo: Photo, points: Mapping[str, Array], model: ShapeModel) -> Shot:
    """`points` holds (x, y) by the names of the 26- or the 68-point scheme; others are ignored."""
    known = _known_points(points, model)
    names, pixels, named = list(known), np.array(list(known.values())), named_points_of(model)
    places = named.places[[named.names.index(name) for name in names]]
    _check_inside(names, pixels, photo.size)
    _check_sides(names, places, pixels)
    camera = _checked_camera(names, places, pixels, (np.array(photo.size) - 1) / 2)

    step = math.ceil(FRAME_MM * camera.scale / MOST_PIXELS)
    side = step * int(FRAME_MM * camera.scale / step)
    left, top = (camera.project(camera.turned(MIDDLE_OF_FACE)) - side / 2).round().astype(int).tolist()
    box = left, top, left + side, top + side
    return Shot(known, camera, photo.size, photo.focal, box, _cut(photo, box, step))


def _cut(photo: Photo, box: tuple[int, int, int, int], step: int) -> Array:
    """Each pixel averages `step` × `step` of the photograph's. What lies outside that is black."""
    corner, pixels = np.array(box[:2]), (box[2] - box[0]) // step
    first, last = (-(corner // step)).clip(0, pixels), ((photo.size - corner) // step).clip(0, pixels)
    (left, top), (right, bottom) = corner + step * np.array([first, last])
    whole = np.zeros((pixels, pixels, 3), np.uint8)
    if (last > first).all():
        part = cv2.resize(photo.pixels[top:bottom, left:right], last - first, interpolation=cv2.INTER_AREA)
        whole[first[1] : last[1], first[0] : last[0]] = part
    return whole


def _known_points(points: Mapping[str, Array], model: ShapeModel) -> dict[str, Array]:
    spelled = {re.sub(r"[\s.-]+", "_", name).lower(): at for name, at in points.items()}
    pixels = np.array(list(spelled.values()), float).reshape(-1, 2)
    usable = np.isin(list(spelled), model.landmark_names) & np.isfinite(pixels).all(axis=1)
    known = dict(compress(zip(spelled, pixels), usable))
    if len(known) >= FEWEST_POINTS:
        return known
    if not points:
        raise FaceError("has no points: put a 68-point .pts or a name,x,y .csv of the same name beside it")
    strange = [name for name in spelled if name not in model.landmark_names]
    raise FaceError(
        f"has too few points: {len(known)}, but {FEWEST_POINTS} or more are needed"
        + (f"; neither the 26- nor the 68-point scheme has {first_few(strange)}" if strange else "")
    )


def _check_inside(names: list[str], pixels: Array, size: tuple[int, int]) -> None:
    if outside := np.array(names)[((pixels < -1) | (pixels > size)).any(axis=1)].tolist():
        raise FaceError(
            f"has points outside its {size[0]} × {size[1]} pixels: {first_few(outside)}; "
            "was it cropped, resized or turned after they were placed?"
        )


def _check_sides(names: list[str], places: Array, pixels: Array) -> None:
    """Seen from anywhere in front, the subject's left lies clockwise from the face's up."""
    mirrored = np.linalg.norm(places[:, None] - places * [-1, 1, 1], axis=2)
    partner = mirrored.argmin(axis=1)
    lefts = np.flatnonzero((places[:, 0] > 10) & (mirrored.min(axis=1) < 4))
    # The middle of a pair stays where it is when the two are swapped.
    middles, midway = places.copy(), pixels.copy()
    for one, other in (lefts, partner[lefts]), (partner[lefts], lefts):
        middles[one], midway[one] = (places[one] + places[other]) / 2, (pixels[one] + pixels[other]) / 2
    up = np.linalg.lstsq(middles - middles.mean(axis=0), midway, rcond=0.1)[0][1]
    apart = (pixels[lefts] - pixels[partner[lefts]]) @ [-up[1], up[0]]
    swapped = lefts[apart < -0.3 * (up @ up) * places[lefts, 0]]
    if len(swapped):
        pairs = first_few([f"{names[partner[left]]} and {names[left]}" for left in swapped])
        raise FaceError(f"has left and right swapped ({pairs}): the subject's right is on the picture's left")


def _checked_camera(names: list[str], places: Array, pixels: Array, centre: Array) -> Camera:
    if np.linalg.svd(places - places.mean(axis=0), compute_uv=False)[1] < NARROWEST_MM * np.sqrt(len(places)):
        raise FaceError("has its points along one line: spread them over the eyes, the nose and the mouth")
    firm = ~np.isin(names, JAW_LINE)
    firm |= firm.sum() < FEWEST_POINTS
    with np.errstate(divide="ignore"):
        camera = rough_camera(places[firm], pixels[firm], centre)
    if camera.scale < FEWEST_PIXELS_PER_MM:
        raise FaceError("has its points too close together for a face: give them in pixels")
    misfits = firm * np.linalg.norm(camera.project(camera.turned(places)) - pixels, axis=1) / camera.scale
    if np.sqrt(np.mean(misfits[firm] ** 2)) > WORST_MISFIT_MM:
        worst = names[int(misfits.argmax())]
        raise FaceError(f"has points that make no face: check their names and order, beginning with {worst}")
    return camera
