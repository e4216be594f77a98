"""A simulated person who turns and talks, with the true points of every frame."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from facecore.geometry.normals import vertex_normals
from facecore.geometry.raster import Window, rasterise
from facecore.geometry.transforms import procrustes, transform
from facecore.io.photos import write_picture_points
from facecore.landmarks import SCHEMES
from facecore.model.files import builtin_face
from facecore.reconstruct.motion import average_points
from facecore.simulate.people import Person

WINDOW = Window((0, 10), 260, 200)
NECK = np.array([0, 0, -90])


@dataclass(frozen=True, eq=False)
class Filmed:
    frames: list  # empty unless they were asked for
    tracks: np.ndarray  # (frames, 68, 2)
    shapes: np.ndarray  # (frames, 68, 3), upright
    angles: np.ndarray  # (frames, 3): yaw, pitch and roll

    def given(self, every=3):
        return {index: self.tracks[index] for index in range(0, len(self.tracks), every)}

    def write(self, folder, every=3):
        folder.mkdir(parents=True)
        for index, frame in enumerate(self.frames):
            cv2.imwrite(str(folder / f"f{index}.png"), frame[..., ::-1])
        for index, points in self.given(every).items():
            write_picture_points(folder / f"f{index}.pts", points)
        return folder


@cache
def filmed(count=19, *, yaw=25, drawn=True):
    model, rng = builtin_face(), np.random.default_rng(3)
    head, anchors = Person.draw(model, rng).head(), model.anchors(SCHEMES["68"])
    gestures = np.stack([model.expression @ model.gestures[name] for name in ("smile", "open mouth")], axis=2)
    blotches = np.sin(model.mean @ rng.normal(0, 0.2, (3, 12)) + rng.uniform(0, 6, 12)).sum(axis=1)
    skin = (0.75 + 0.04 * blotches) * (
        0.5 + 0.5 * np.abs(vertex_normals(head.vertices, head.triangles)[:, 2])
    )
    times = np.linspace(0, 2 * np.pi, count)
    angles = np.c_[yaw * np.sin(times), 0.3 * yaw * np.sin(2 * times), 4 * np.cos(times)]
    frames, tracks, shapes = [], [], []
    for time, turn in zip(times, Rotation.from_euler("yxz", angles, degrees=True)):
        vertices = head.vertices + gestures @ [np.sin(1.5 * time) ** 2, 0.6 * np.cos(time) ** 2]
        shapes.append(anchors.on(vertices))
        tracks.append(WINDOW.project(turn.apply(shapes[-1] - NECK))[:, :2])
        if drawn:
            raster = rasterise(turn.apply(vertices - NECK), head.triangles, WINDOW)
            shade = np.sum(skin[head.triangles[raster.triangle]] * raster.weights, axis=2, keepdims=True)
            pixels = np.where(raster.triangle[..., None] < 0, 60, shade * [250, 200, 170])
            frames.append((pixels + rng.normal(0, 1.5, pixels.shape)).clip(0, 255).astype(np.uint8))
    return Filmed(frames, np.array(tracks), np.array(shapes), angles)


def average_68():
    return average_points(builtin_face(), SCHEMES["68"])


def shape_error(found, true):
    """Mean mm after a similarity for each frame, which never mirrors."""
    moved = [transform(procrustes(mine, theirs, scale=True), mine) for mine, theirs in zip(found, true)]
    return np.linalg.norm(moved - true, axis=2).mean()


def write_video(path, frames, codec="mp4v"):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 30, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    writer.release()
    return path
