"""COLMAP's text model: `cameras.txt` and `images.txt`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from facecore.errors import BadFileError, FaceError
from facecore.io.causes import naming
from facecore.io.folders import walk
from facecore.io.landmarks.text import parse_number, read_lines, reading
from facecore.io.views import Camera

PARAMETERS = {
    "SIMPLE_PINHOLE": "f cx cy",
    "PINHOLE": "fx fy cx cy",
    "SIMPLE_RADIAL": "f cx cy k1",
    "RADIAL": "f cx cy k1 k2",
    "OPENCV": "fx fy cx cy k1 k2 p1 p2",
    "FULL_OPENCV": "fx fy cx cy k1 k2 p1 p2 k3 k4 k5 k6",
}
DISTORTION = "k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"
MODEL_FILES = {"cameras.txt", "images.txt", "cameras.bin", "images.bin"}
POSE = "IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME"


def find_models(path: Path) -> list[Path]:
    """The folders that hold a model, at or below a path. A model's file stands for its folder."""
    with naming(path):
        path.stat()
    if path.name in MODEL_FILES:
        return [path.parent]
    folders = walk(path, closed=lambda _: None) if path.is_dir() else ()
    found = [folder for folder, files in folders if any(file.name in MODEL_FILES for file in files)]
    if not found:
        raise BadFileError(path, "holds no COLMAP text model (cameras.txt and images.txt)")
    return found


def read_cameras(folder: Path) -> dict[Path, Camera]:
    """The camera of each picture, by the picture's path. The pictures are not opened."""
    if not (folder / "cameras.txt").exists() and (folder / "cameras.bin").exists():
        advice = "write it as text with `colmap model_converter --output_type TXT`"
        raise BadFileError(folder / "cameras.bin", f"is a binary model: {advice}")
    with reading(folder / "cameras.txt"):
        lenses = _lenses(read_lines(folder / "cameras.txt"))
    with reading(folder / "images.txt"):
        cameras = _posed(read_lines(folder / "images.txt"), lenses)
    pictures = _picture_folder(folder, list(cameras))
    return {pictures / name: cameras[name] for name in sorted(cameras)}


def _lenses(lines: Sequence[tuple[int, str]]) -> dict[str, Camera]:
    """By CAMERA_ID, and standing at the origin."""
    lenses = {}
    for where, line in _without_comments(lines):
        if len(words := line.split()) < 4:
            raise FaceError(f"{where} is not of the form CAMERA_ID MODEL WIDTH HEIGHT PARAMS")
        if words[0] in lenses:
            raise FaceError(f"{where}: camera {words[0]} is given twice")
        lenses[words[0]] = _lens(words[1].upper(), [parse_number(word, where) for word in words[2:]], where)
    return lenses


def _lens(model: str, numbers: Sequence[float], where: str) -> Camera:
    if model not in PARAMETERS:
        advice = f"use one of {', '.join(PARAMETERS)}, or run `colmap image_undistorter`"
        raise FaceError(f"{where}: the camera model {model:.40} is not supported: {advice}")
    (width, height, *values), names = numbers, PARAMETERS[model].split()
    if len(values) != len(names):
        raise FaceError(
            f"{where}: {model} has the parameters {PARAMETERS[model]}, but {len(values)} are given"
        )
    given = dict(zip(names, values))
    fx, fy = (given.get(name, values[0]) for name in ("fx", "fy"))
    if min(width, height, fx, fy) < 1:
        raise FaceError(f"{where}: the size and the focal length must be positive numbers of pixels")
    # COLMAP puts the first pixel's centre at (0.5, 0.5).
    matrix = np.array([[fx, 0, given["cx"] - 0.5], [0, fy, given["cy"] - 0.5], [0, 0, 1]])
    distortion = np.array([given.get(name, 0.0) for name in DISTORTION])
    return Camera((round(width), round(height)), matrix, distortion, np.eye(3), np.zeros(3))


def _posed(lines: Sequence[tuple[int, str]], lenses: dict[str, Camera]) -> dict[str, Camera]:
    cameras: dict[str, Camera] = {}
    key_points_may_follow = False
    for where, line in _without_comments(lines):
        # People leave out the empty line of key points, so it is known by its content.
        if key_points_may_follow and _is_key_points(line):
            key_points_may_follow = False
            continue
        if len(words := line.split(maxsplit=9)) < 10:
            raise FaceError(f"{where} is not of the form {POSE}")
        quaternion, shift = np.split(np.array([parse_number(word, where) for word in words[1:8]]), [4])
        lens, name = words[8], words[9].replace("\\", "/")
        if abs(np.linalg.norm(quaternion) - 1) > 0.01:
            raise FaceError(f"{where}: QW QX QY QZ of {name} are not a unit quaternion")
        if lens not in lenses:
            raise FaceError(f"{where}: {name} has camera {lens}, which is not in cameras.txt")
        if name in cameras:
            raise FaceError(f"{where}: {name} is given twice")
        rotation = Rotation.from_quat(quaternion, scalar_first=True).as_matrix()
        cameras[name] = replace(lenses[lens], rotation=rotation, centre=-shift @ rotation)
        key_points_may_follow = True
    if not cameras:
        raise FaceError("lists no pictures")
    return cameras


def _is_key_points(line: str) -> bool:
    words = line.split()
    return len(words) % 3 == 0 and words[-1].lstrip("-").isdigit()


def _without_comments(lines: Sequence[tuple[int, str]]) -> Iterator[tuple[str, str]]:
    return ((f"line {number}", line) for number, line in lines if not line.startswith("#"))


def _picture_folder(model: Path, names: Sequence[str]) -> Path:
    """Beside the model, or where COLMAP's projects keep them: `images/` beside `sparse/` or `sparse/0/`."""
    above = [model, *Path(os.path.abspath(model)).parents[:2]]  # noqa: PTH100 (links stay as people see them)
    places = (place for folder in above for place in (folder, folder / "images"))
    holding = (place for place in places if any(os.path.isfile(place / name) for name in names))  # noqa: PTH113
    return next(holding, model)
