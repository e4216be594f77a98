"""Dense disparity: OpenCV's semi-global matching, then refinement to a small part of a pixel."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facecore.arrays import Array
from facecore.io.views import View
from facecore.memo import lazy
from facecore.reconstruct.stereo.rectifying import Frame

BLOCK = 5
WINDOW = 2.5  # pixels: the spread of the window in which the pictures are compared
SMOOTH = 1.5  # pixels: of the disparity, after each step
DETAIL = 2.5  # pixels: what varies more slowly than this is lighting, which differs between views
FAINT = 2.0  # grey levels: contrast below this is noise
STEPS = 3
LEAST_CORRELATION, CLOSE_CORRELATION = 0.5, 0.85


@dataclass(frozen=True, eq=False)
class Pair:
    """Two matched views. The pictures and the maps all have the frame's size."""

    paths: tuple[Path, Path]
    frame: Frame
    left: Array  # rectified, RGB
    right: Array
    disparity: Array  # column in `left` less column in `right`; NaN where there is no match
    correlation: Array  # of the two pictures at that disparity, up to 1

    @lazy
    def agreement(self) -> float:
        """The share of the frame in which the pictures agree closely. A head fills about half of it."""
        return float(np.mean(self.correlation > CLOSE_CORRELATION))


def match(first: View, second: View, frame: Frame) -> Pair:
    left, right = frame.rectify(first, second)
    lead = frame.disparities
    whole_pixels = matcher(lead).compute(for_matcher(left), for_matcher(right))[:, lead:] / np.float32(16)
    disparity, correlation = _refined(left[:, lead:], right, whole_pixels)
    disparity[correlation < LEAST_CORRELATION] = np.nan
    left, right = (np.ascontiguousarray(picture[:, lead:, :3]) for picture in (left, right))
    return Pair((first.path, second.path), frame, left, right, disparity, correlation)


def matcher(disparities: int) -> cv2.StereoSGBM:
    return cv2.StereoSGBM.create(
        numDisparities=disparities,
        blockSize=BLOCK,
        P1=8 * BLOCK**2,
        P2=96 * BLOCK**2,
        preFilterCap=63,
        disp12MaxDiff=2,
        uniquenessRatio=5,
        speckleWindowSize=100,
        speckleRange=2,
    )


def for_matcher(picture: Array) -> Array:
    """The faint grain of skin, made as strong as any edge."""
    return np.asarray((128 + 32 * _texture(_grey(picture))).clip(0, 255), np.uint8)


def _refined(left: Array, right: Array, start: Array) -> tuple[Array, Array]:
    """Lucas and Kanade's steps along the rows. Warping the right picture undoes the skin's slant."""
    height, width = start.shape
    columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in (width, height)))
    columns += right.shape[1] - width
    found = (start >= 0).astype(np.float32)
    support = _blur(found, WINDOW)
    disparity = _blur(start * found, WINDOW) / (support + 1e-6)
    target, source = _texture(_grey(left)), _grey(right)
    slope = cv2.Sobel(target, -1, 1, 0, ksize=1, scale=0.5)
    firmness = _blur(slope * slope, WINDOW) + 0.02  # with a floor, so that blank skin stays where it is

    def warped() -> Array:
        return _texture(cv2.remap(source, columns - disparity, rows, cv2.INTER_LINEAR))

    for _ in range(STEPS):
        disparity += (_blur(slope * (warped() - target), WINDOW) / firmness).clip(-1, 1)
        disparity = _blur(disparity, SMOOTH)
    seen = warped()
    energy = _blur(seen * seen, WINDOW) * _blur(target * target, WINDOW)
    correlation = _blur(seen * target, WINDOW) / np.sqrt(energy + 1e-4)
    inside = np.minimum(left[..., 3], cv2.remap(right[..., 3], columns - disparity, rows, cv2.INTER_NEAREST))
    correlation[(cv2.erode(inside, np.ones((11, 11))) < 255) | (support < 0.3) | (disparity < 0)] = 0
    return disparity, correlation


def _grey(picture: Array) -> Array:
    return cv2.cvtColor(picture.astype(np.float32), cv2.COLOR_RGBA2GRAY)


def _texture(grey: Array) -> Array:
    """Fine detail at an even contrast, whatever the light and the exposure."""
    detail = grey - _blur(grey, DETAIL)
    return np.asarray(detail / np.sqrt(_blur(detail * detail, DETAIL) + FAINT**2))


def _blur(image: Array, spread: float) -> Array:
    side = 2 * round(2 * spread) + 1
    return cv2.GaussianBlur(image, (side, side), spread)
