"""Write photographs of simulated people, with their true shapes, for 3D reconstruction.

python make_photos.py OUT [--seed 1] [--people 20] [--viewed 4] [--view-size 768]
"""

import argparse
import csv
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import people
import trimesh
from make_scans import FINE, HEAD_CENTRE, write_landmarks
from PIL import Image
from scanner import cast, scan
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

DISTANCE, FIELD = 900.0, 280.0  # mm from the camera to the head, and mm across the picture there
TO_CAMERA = np.diag([1.0, -1, -1])  # COLMAP's axes: x right, y down, z forward
TRAINING_PEOPLE, MOVING_PEOPLE, FRAMES = 60, 4, 60


class Skin:
    """Albedo as a function of the place on the average head."""

    def __init__(self, rng: np.random.Generator) -> None:
        mean, part = people.fine_mean(), people.fine_parts()
        marks = mean[people.model()["landmarks68"]]

        def near(path: list[int], width: float) -> np.ndarray:
            line = np.concatenate([np.linspace(marks[a], marks[b], 20) for a, b in pairwise(path)])
            return np.exp(-((KDTree(line).query(mean)[0] / width) ** 4))[:, None]

        tone = np.array([0.85, 0.66, 0.55]) ** rng.uniform(0.8, 3.5) * rng.uniform(0.94, 1.06, 3)
        colour = tone * (1 + 0.04 * people.waves(rng, mean, 50))[:, None]
        lips = near([60, 61, 62, 63, 64, 65, 66, 67, 60], rng.uniform(6, 8))
        colour *= 1 - lips * np.array([0.1, 0.35, 0.3]) * rng.uniform(0.6, 1.3)
        brows = near([17, 18, 19, 20, 21], rng.uniform(3, 5)) + near([22, 23, 24, 25, 26], 4)
        colour *= 1 - brows * rng.uniform(0.4, 0.8)
        colour[part == people.SOCKET] *= [0.6, 0.3, 0.3]
        colour[part >= people.SCLERA] = 0.8
        for eye in (marks[36:42], marks[42:48]):
            iris = np.linalg.norm((mean - eye.mean(0))[:, :2], axis=1) < 5.5
            colour[iris & (part >= people.SCLERA)] = tone * 0.25
        self.colour, self.pores = colour, rng.normal(size=(96, 96, 96))

    def at(self, corners: np.ndarray, weights: np.ndarray) -> np.ndarray:
        place = np.einsum("ni,nij->nj", weights, people.fine_mean()[corners]).T
        grain = sum(map_coordinates(self.pores, place / mm, order=1, mode="grid-wrap") for mm in (1.2, 4))
        return np.einsum("ni,nij->nj", weights, self.colour[corners]) * (1 + 0.05 * grain)[:, None]


def photograph(
    path: Path,
    mesh: trimesh.Trimesh,
    skin: Skin,
    turn: Rotation,
    light: np.ndarray,
    size: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Write a PNG and its 68 iBUG points. `light` is in the head's frame. Returns COLMAP's R and t."""
    focal, rotation = size * DISTANCE / FIELD, TO_CAMERA @ turn.as_matrix()
    shift = np.array([0, 0, DISTANCE]) - rotation @ HEAD_CENTRE
    u, v = np.meshgrid(*[np.arange(size) + 0.5 - size / 2] * 2)
    rays = trimesh.unitize(np.c_[u.ravel(), v.ravel(), np.full(u.size, focal)]) @ rotation
    camera = -rotation.T @ shift
    hit, depth = cast(mesh, camera, rays)
    on = hit >= 0
    corners = mesh.faces[hit[on]]
    weights = trimesh.triangles.points_to_barycentric(
        mesh.vertices[corners], camera + depth[on, None] * rays[on]
    ).clip(0, 1)
    normals = trimesh.unitize(np.einsum("ni,nij->nj", weights, mesh.vertex_normals[corners]))
    pixels = np.tile(rng.uniform(0.05, 0.5, 3), (size * size, 1))
    pixels[on] = skin.at(corners, weights) * (0.3 + 0.75 * (normals @ light).clip(0))[:, None]
    pixels = pixels.clip(0, 1) ** (1 / 2.2) + rng.normal(0, 0.004, pixels.shape)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((pixels.clip(0, 1) * 255).round().astype(np.uint8).reshape(size, size, 3)).save(path)

    seen = mesh.vertices[people.model()["landmarks68"]] @ rotation.T + shift
    points = focal * seen[:, :2] / seen[:, 2:] + size / 2 + 0.5  # the first pixel's centre is (1, 1)
    points += rng.normal(0, size / 500, points.shape)
    body = "\n".join(f"{x:.2f} {y:.2f}" for x, y in points)
    path.with_suffix(".pts").write_text(f"version: 1\nn_points: 68\n{{\n{body}\n}}\n")
    return rotation, shift


def head(person: people.Person, expression: np.ndarray | None = None) -> trimesh.Trimesh:
    return trimesh.Trimesh(person.surface(expression), people.subdivision()[1], process=False)


def turned(yaw: float, pitch: float = 0, roll: float = 0) -> Rotation:
    return Rotation.from_euler("yxz", [yaw, pitch, roll], degrees=True)


def write_training_scan(path: Path, rng: np.random.Generator) -> None:
    mesh, skin = head(people.Person.draw(rng, 1)), Skin(rng)
    mesh.vertices -= HEAD_CENTRE
    points, faces, source = scan(mesh, FINE, rng)
    albedo = skin.at(mesh.faces[source], np.full((len(points), 3), 1 / 3)).clip(0, 1)
    colours = (albedo ** (1 / 2.2) * 255).astype(np.uint8)
    trimesh.Trimesh(points, faces, vertex_colors=colours, process=False).export(path)
    write_landmarks(path.with_suffix(".csv"), mesh.vertices[people.model()["landmarks26"]])


def write_views(folder: Path, mesh: trimesh.Trimesh, skin: Skin, size: int, rng: np.random.Generator) -> None:
    lines = []
    for i, yaw in enumerate(range(-45, 46, 15), 1):
        name, turn = f"view{i}.png", turned(yaw, rng.uniform(-10, 10))
        rotation, shift = photograph(folder / name, mesh, skin, turn, np.array([0, 0.3, 0.95]), size, rng)
        pose = " ".join(map(str, [*Rotation.from_matrix(rotation).as_quat(scalar_first=True), *shift]))
        lines.append(f"{i} {pose} 1 {name}\n\n")
    (folder / "images.txt").write_text("".join(lines))
    (folder / "points3D.txt").write_text("")
    camera = f"1 SIMPLE_PINHOLE {size} {size} {size * DISTANCE / FIELD} {size / 2} {size / 2}\n"
    (folder / "cameras.txt").write_text(camera)


def write_video(folder: Path, person: people.Person, skin: Skin, rng: np.random.Generator) -> None:
    tracks = []
    for frame, t in enumerate(np.linspace(0, 2 * np.pi, FRAMES)):
        expression = people.expression_weights("smile", np.sin(1.5 * t) ** 2)
        mesh = head(person, expression + people.expression_weights("talk", np.sin(3.5 * t) ** 2))
        turn = turned(30 * np.sin(t), 12 * np.sin(2 * t), 5 * np.sin(3 * t))
        light = turn.inv().apply([0.2, 0.3, 0.93])
        photograph(folder / f"frame{frame:03d}.png", mesh, skin, turn, light, 320, rng)
        tracks.append(mesh.vertices[people.model()["landmarks68"]])
    np.save(folder.parent / f"{folder.name}_truth.npy", tracks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--people", type=int, default=20)
    parser.add_argument("--viewed", type=int, default=4, help="how many people get calibrated views")
    parser.add_argument("--view-size", type=int, default=768)
    args = parser.parse_args()

    rng, truth, shapes = np.random.default_rng([args.seed, 2]), {}, {}
    for folder in ("train", "scans"):
        (args.out / folder).mkdir(parents=True, exist_ok=True)
    for index in range(TRAINING_PEOPLE):
        write_training_scan(args.out / "train" / f"scan{index:05d}.ply", rng)
    for index in range(args.people):
        rng = np.random.default_rng([args.seed, 3, index])
        name, person, skin = f"p{index:04d}", people.Person.draw(rng, 1), Skin(rng)
        mesh = head(person)
        shapes[name] = mesh.vertices[: len(person.neutral)]
        for shot, yaw in enumerate((0, -15, 25, -45, 60)):
            folder, turn = "queries" if shot else "gallery", turned(yaw, *rng.uniform(-8, 8, 2))
            light = turn.inv().apply(trimesh.unitize([*rng.uniform(-0.8, 0.8, 2), 1]))
            photograph(args.out / folder / f"{name}_{shot}.png", mesh, skin, turn, light, 512, rng)
            truth[f"{name}_{shot}.png"] = {"person": name, "folder": folder, "yaw": yaw}
        points, faces, _ = scan(mesh.copy().apply_translation(-HEAD_CENTRE), FINE, rng)
        trimesh.Trimesh(points, faces, process=False).export(args.out / "scans" / f"{name}_scan.ply")
        truth[f"{name}_scan.ply"] = {"person": name, "folder": "scans"}
        if index < MOVING_PEOPLE:
            write_video(args.out / "video" / name, person, skin, rng)
        if index < args.viewed:
            write_views(args.out / "views" / name, mesh, skin, args.view_size, rng)
            truth[f"{name}.ply"] = {"person": name, "folder": "views"}

    np.savez_compressed(args.out / "shapes.npz", **shapes)
    (args.out / "truth.json").write_text(json.dumps(truth, sort_keys=True))
    with (args.out / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("file", "person"), *((k, v["person"]) for k, v in truth.items())])


if __name__ == "__main__":
    main()
