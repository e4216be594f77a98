"""Write a retrieval benchmark with the layout and split of the SHREC'11 face track.

python make_scans.py casts OUT [--seed 1] [--people 130]
python make_scans.py live OUT
"""

import argparse
import csv
import json
import os
from multiprocessing import Pool
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # one process for each core does the work

import numpy as np
import people
import trimesh
from scanner import Scanner, scan
from scipy.spatial.transform import Rotation

FINE = Scanner(pitch=0.7, noise=0.08)
COARSE = Scanner(1.0, 0.3, drift=0.35, baseline=22, grazing=68, holes=6, spikes=0.002, field=105)
HANDHELD = Scanner(1.5, 0.8, drift=0.6, baseline=10, grazing=72, holes=8, spikes=0.004, field=170)
KINDS = {  # scanner, the yaw of its five views, the spread of the population
    "casts": (COARSE, (0, -40, 40, -75, 75), 0.7),
    "live": (HANDHELD, (0, -30, 45, -65, 85), 1.0),
}
HEAD_CENTRE = np.array([0, 10, 75])
ANNOTATION_NOISE = 0.7  # mm for each axis


def write_landmarks(path: Path, points: np.ndarray) -> None:
    with path.open("w", newline="") as file:
        rows = zip(people.model()["landmark_names"], *points.round(3).T)
        csv.writer(file).writerows([("name", "x", "y", "z"), *rows])


def occluder(rng: np.random.Generator, landmarks: dict[str, np.ndarray]) -> trimesh.Trimesh:
    """A lumpy hand or lock of hair in front of one part of the face."""
    over = rng.choice(["superciliare_r", "superciliare_l", "cheilion_r", "cheilion_l", "cheek_l"])
    lump = trimesh.creation.icosphere(4)
    shape = lump.vertices * rng.uniform([22, 25, 8], [38, 45, 14])
    lump.vertices = shape + 1.5 * people.waves(rng, shape, 25)[:, None] * lump.vertices
    return lump.apply_translation(landmarks[over] + [0, 0, 10])


def capture(
    kind: str, person: people.Person, view: int, rng: np.random.Generator
) -> tuple[trimesh.Trimesh, dict]:
    """View 0 is the fine frontal scan. Every scan comes in a frame of its own."""
    scanner, yaws, _ = KINDS[kind]
    posed = kind == "live" and view > 0
    expression = "eyes_shut" if kind == "casts" else "neutral"
    if posed:
        expression = rng.choice(list(people.EXPRESSIONS))
    vertices = person.surface(people.expression_weights(expression, rng.uniform(0.6, 1) if posed else 1))
    marks = vertices[people.model()["landmarks26"]]
    faces = people.subdivision()[1]
    if kind == "casts":
        rim = rng.uniform(25, 50)
        cast = (people.fine_parts() != people.HEAD) & (people.fine_mean()[:, 2] > rim)
        faces = faces[(cast & (people.fine_mean()[:, 1] > rng.uniform(-95, -72)))[faces].all(1)]
    mesh = trimesh.Trimesh(vertices, faces, process=False)
    occluded = bool(posed and rng.random() < 0.3)
    if occluded:
        mesh += occluder(rng, dict(zip(people.model()["landmark_names"], marks)))

    angles = [yaws[view - 1] + rng.uniform(-8, 8), *rng.uniform(-18, 18, 2)] if view else [0, 0, 0]
    turn = Rotation.from_euler("yxz", angles, degrees=True).as_matrix()
    centre = HEAD_CENTRE + (rng.uniform(-20, 20, 3) if view else 0)
    mesh.vertices = (mesh.vertices - centre) @ turn.T
    points, triangles, _ = scan(mesh, scanner if view else FINE, rng)

    frame, shift = Rotation.random(random_state=rng).as_matrix(), rng.uniform(-200, 200, 3)
    truth = {
        "yaw": round(float(angles[0])),
        "expression": str(expression),
        "occluded": occluded,
        "rotation": (frame @ turn).T.round(6).tolist(),  # scan frame to upright head
        "landmarks": ((marks - centre) @ (frame @ turn).T + shift).round(3).tolist(),
    }
    return trimesh.Trimesh(points @ frame.T + shift, triangles, process=False), truth


def write_person(kind: str, seed: list[int], paths: list[Path]) -> dict[str, dict]:
    rng = np.random.default_rng(seed)
    person, truth = people.Person.draw(rng, KINDS[kind][2]), {}
    for view, path in enumerate(paths):
        mesh, facts = capture(kind, person, view, rng)
        mesh.export(path)
        if path.parent.name == "train":
            slip = rng.normal(0, ANNOTATION_NOISE, (26, 3))
            write_landmarks(path.with_suffix(".csv"), np.array(facts["landmarks"]) + slip)
        truth[path.name] = {"person": f"p{seed[-1]:04d}", "folder": path.parent.name, **facts}
    return truth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--people", type=int, default=130)
    args = parser.parse_args()

    seed, n = [args.seed, list(KINDS).index(args.kind)], args.people
    rng = np.random.default_rng([*seed, 10**6])
    folders = np.full((n, 6), "gallery")
    folders[rng.choice(n, n * 60 // 130, replace=False), 0] = "train"
    person, view = np.divmod(rng.choice(n * 5, n * 70 // 130, replace=False), 5)
    folders[person, view + 1] = "queries"
    numbers = rng.permutation(n * 6).reshape(n, 6)
    for folder in ("train", "queries", "gallery"):
        (args.out / folder).mkdir(parents=True, exist_ok=True)
    jobs = [
        (args.kind, [*seed, i], [args.out / f / f"scan{k:05d}.ply" for f, k in zip(folders[i], numbers[i])])
        for i in range(n)
    ]
    with Pool() as pool:
        truth = {name: facts for part in pool.starmap(write_person, jobs, 1) for name, facts in part.items()}

    (args.out / "truth.json").write_text(json.dumps(truth, sort_keys=True))
    with (args.out / "labels.csv").open("w", newline="") as file:
        rows = sorted((name, facts["person"]) for name, facts in truth.items())
        csv.writer(file).writerows([("file", "person"), *rows])


if __name__ == "__main__":
    main()
