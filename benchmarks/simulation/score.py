"""Score faceviewer's output files against a benchmark's truth. Prints one line of JSON.

    python score.py poses SET poses.csv
    python score.py landmarks SET FOLDER
    python score.py ranks SET ranks.csv
    python score.py shapes|outer_shapes PHOTO_SET FOLDER
    python score.py tracks PHOTO_SET FOLDER
    python score.py points PHOTO_SET FOLDER

A scan or query that the output leaves out counts as wrong. `shapes` scores the meshes that are there,
and says how many.
"""

import csv
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import people
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

MAX_DEGREES, MAX_NOSE_MM = 10, 10
PRONASALE = 5


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def truth_of(bench: Path, *folders: str) -> dict[str, dict]:
    truth = json.loads((bench / "truth.json").read_text())
    return {name: facts for name, facts in truth.items() if facts["folder"] in folders}


def read_landmarks(path: Path) -> np.ndarray:
    """The 26 landmarks in order, NaN where the file has none."""
    found = {r["name"]: [float(r[k] or "nan") for k in "xyz"] for r in rows(path)} if path.exists() else {}
    return np.array([found.get(name, [np.nan] * 3) for name in people.model()["landmark_names"]])


def poses(bench: Path, table: Path) -> dict:
    """Right means within 10 degrees of upright, at life size, the nose tip within 10 mm of the origin."""
    truth = truth_of(bench, "queries", "gallery")
    found = {Path(r["file"]).name: r for r in rows(table) if r["m00"] and Path(r["file"]).name in truth}
    pose = np.array([[[float(r[f"m{i}{j}"]) for j in range(4)] for i in range(3)] for r in found.values()])
    nose = np.array([[*truth[name]["landmarks"][PRONASALE], 1] for name in found])
    miss = np.linalg.norm(np.einsum("nij,nj->ni", pose, nose), axis=1)
    true = Rotation.from_matrix([truth[name]["rotation"] for name in found])
    error = (Rotation.from_matrix(pose[:, :, :3]) * true.inv()).as_rotvec(degrees=True)
    # Templates differ in how far they tip the head: a common nod of up to 10 degrees is free.
    near = np.linalg.norm(error, axis=1) < 25
    nod = np.clip(np.median(error[near, 0]), -10, 10) if near.any() else 0
    angle = np.linalg.norm(error - [nod, 0, 0], axis=1)
    sized = (np.abs(np.linalg.svdvals(pose[:, :, :3]) - 1) < 0.01).all(1)
    right = (angle < MAX_DEGREES) & (miss < MAX_NOSE_MM) & sized
    trusted = np.array([r["status"] == "ok" for r in found.values()])
    return {
        "scans": len(truth),
        "right": right.sum() / len(truth),
        "wrong_but_ok": int((trusted & ~right).sum()),
        "right_but_flagged": int((~trusted & right).sum()),
        "median_degrees": np.median(angle),
        "median_nose_mm": np.median(miss),
    }


def landmarks(bench: Path, folder: Path) -> dict:
    """Errors in mm, each capped at 20, which is also what a missing landmark costs."""
    truth = truth_of(bench, "queries", "gallery")
    found = np.array([read_landmarks(folder / f"{Path(name).stem}.csv") for name in truth])
    error = np.fmin(np.linalg.norm(found - [t["landmarks"] for t in truth.values()], axis=2), 20)
    frontal = np.array([abs(t["yaw"]) < 15 for t in truth.values()])
    return {
        "scans": len(truth),
        "frontal_12_mm": error[frontal, :12].mean(),
        "frontal_26_mm": error[frontal].mean(),
        "all_12_mm": error[:, :12].mean(),
        "all_26_mm": error.mean(),
    }


def ranks(bench: Path, table: Path) -> dict:
    queries, gallery = truth_of(bench, "queries"), truth_of(bench, "gallery")
    lists = defaultdict(dict)
    for r in sorted((r for r in rows(table) if r["gallery"]), key=lambda r: int(r["rank"])):
        lists[Path(r["query"]).name].setdefault(Path(r["gallery"]).name)
    scores = []
    for name, facts in queries.items():
        n = sum(g["person"] == facts["person"] for g in gallery.values())
        hits = np.array([gallery[g]["person"] == facts["person"] for g in lists[name]], bool)
        precision = np.cumsum(hits)[hits] / (np.flatnonzero(hits) + 1)
        if n:
            scores.append([hits[:1].sum(), hits[:n].sum() / n, hits[: 2 * n].sum() / n, precision.sum() / n])
    rate, first, second, mean_ap = np.mean(scores, axis=0)
    return {"queries": len(scores), "rr": rate, "tier1": first, "tier2": second, "map": mean_ap}


def nearest_on(mesh: trimesh.Trimesh) -> Callable[[np.ndarray], np.ndarray]:
    samples, on = trimesh.sample.sample_surface(mesh, 400_000, seed=0)
    tree = KDTree(samples)
    return lambda points: trimesh.triangles.closest_point(mesh.triangles[on[tree.query(points)[1]]], points)


def in_sight(head: trimesh.Trimesh, points: np.ndarray) -> np.ndarray:
    """From the front, or from 45 degrees to either side."""
    views = trimesh.unitize([[-1, 0, 1], [0, 0, 1], [1, 0, 1]])
    hidden = [head.ray.intersects_any(points + 0.2 * view, np.tile(view, (len(points), 1))) for view in views]
    return ~np.all(hidden, axis=0)


def surface_error(true: np.ndarray, mesh: trimesh.Trimesh, marks: np.ndarray, outer: bool) -> float:
    """Mean mm after the best similarity transform, both ways: one way alone would reward noise."""
    mean = people.model()["mean"][: people.NARROW_FACE]
    face = true[: people.NARROW_FACE][np.linalg.norm(mean - [0, 5, 110], axis=1) < 80]
    head = trimesh.Trimesh(true, people.model()["triangles"], process=False)
    face = face[in_sight(head, face)] if outer else face
    known = np.isfinite(marks).all(1)
    fit = trimesh.registration.procrustes
    move = fit(marks[known], true[people.model()["landmarks26"]][known], reflection=False)[0]
    on_mesh = nearest_on(mesh)
    for _ in range(40):
        foot = on_mesh(trimesh.transform_points(face, np.linalg.inv(move)))
        move = fit(foot, face, reflection=False)[0]
    there = np.linalg.norm(trimesh.transform_points(foot, move) - face, axis=1)

    # Back from what is seen of the mesh from the front, so that a mouth's inside costs nothing.
    placed = mesh.copy()
    rays = face + np.array([0, 0, 300]), np.tile([0.0, 0, -1], (len(face), 1))
    seen = placed.apply_transform(move).ray.intersects_location(*rays, multiple_hits=False)[0]
    back = np.linalg.norm(nearest_on(head)(seen) - seen, axis=1)
    return float(there.mean() + back.mean()) / 2


def shapes(bench: Path, folder: Path, outer: bool = False) -> dict:
    """FOLDER holds pNNNN*.ply, each with its landmarks in a CSV of the same name."""
    true, m = np.load(bench / "shapes.npz"), people.model()
    average = trimesh.Trimesh(m["mean"], m["triangles"], process=False)
    errors, baseline = [], []
    for path in sorted(folder.glob("p*.ply")):
        face, mesh = true[path.name[:5]], trimesh.load_mesh(path, process=False)
        errors.append(surface_error(face, mesh, read_landmarks(path.with_suffix(".csv")), outer))
        baseline.append(surface_error(face, average, m["mean"][m["landmarks26"]], outer))
    return {
        "meshes": len(errors),
        "mean_mm": np.mean(errors),
        "average_face_mm": np.mean(baseline),
        "beats_average": np.less(errors, 0.99 * np.array(baseline)).mean(),
    }


def outer_shapes(bench: Path, folder: Path) -> dict:
    """As `shapes`, without the inside of the nostrils and the lips, which no camera or scanner sees."""
    return shapes(bench, folder, outer=True)


def track_error(true: np.ndarray, found: np.ndarray) -> float:
    """Mean mm after the best similarity transform for each frame, and one depth flip for all."""
    fit = trimesh.registration.procrustes
    return min(
        np.mean(
            [np.linalg.norm(fit(f * flip, t, reflection=False)[1] - t, axis=1) for f, t in zip(found, true)]
        )
        for flip in ([1, 1, 1], [1, 1, -1])
    )


def tracks(bench: Path, folder: Path) -> dict:
    """FOLDER holds pNNNN.npy: frames x 68 x 3. The baseline is the best shape that never deforms."""
    errors, baseline = [], []
    for path in sorted((bench / "video").glob("p*_truth.npy")):
        true = np.load(path)
        errors.append(track_error(true, np.load(folder / f"{path.name[:5]}.npy")))
        baseline.append(track_error(true, np.broadcast_to(true.mean(0), true.shape)))
    return {"videos": len(errors), "mean_mm": np.mean(errors), "rigid_mm": np.mean(baseline)}


def points(bench: Path, folder: Path) -> dict:
    """FOLDER holds pNNNN/frameNNN.pts, tracked from the points of every fifth frame alone."""
    withheld = [path for path in (bench / "video").glob("p*/*.pts") if int(path.stem[-3:]) % 5]
    true, found = (
        np.array([np.loadtxt(root / p.parent.name / p.name, skiprows=3, max_rows=68) for p in withheld])
        for root in (bench / "video", folder)
    )
    return {"frames": len(withheld), "mean_pixels": np.linalg.norm(true - found, axis=2).mean()}


if __name__ == "__main__":
    scorers = {f.__name__: f for f in (poses, landmarks, ranks, shapes, outer_shapes, tracks, points)}
    if len(sys.argv) != 4 or sys.argv[1] not in scorers:
        sys.exit(__doc__)
    result = scorers[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
    print(json.dumps({k: v if isinstance(v, int) else round(float(v), 4) for k, v in result.items()}))
