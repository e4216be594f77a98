"""Registering a scan, beside MeshMonk: python benchmarks/registration_speed.py SET [MODEL]

We start from the raw scan. MeshMonk gets the true pose for free, and the same mean face as its template.
"""

import sys
from pathlib import Path
from time import perf_counter

import meshmonk
import numpy as np
from sets import true_pose, truths

import facecore
from facecore.geometry.normals import vertex_normals
from facecore.geometry.transforms import transform
from facecore.landmarks import SCHEMES
from facecore.model.files import builtin_face, read_model
from facecore.model.warp import register
from facecore.project.analysis import Analysis, Settings
from facecore.project.entry import Entry
from facecore.training.template_warp import template_part

EACH = 4  # frontal scans, and turned ones


def ours(scan, truth, model) -> np.ndarray:
    analysis = Analysis(Entry("scan", scan, "mm"), Settings(model, cache=None))
    return transform(np.linalg.inv(analysis.pose.matrix), register(analysis.subject.fit).vertices)


def theirs(scan, truth, model) -> np.ndarray:
    (used, triangles), pose = template_part(), true_pose(truth)
    template, target = (
        np.hstack([points, vertex_normals(points, faces)]).astype(np.float32)
        for points, faces in ((model.mean[used], triangles), (scan.moved(pose).vertices, scan.triangles))
    )
    result = meshmonk.pyramid_register(
        floating_features=template,
        target_features=target,
        floating_faces=triangles.astype(np.int32),
        target_faces=scan.triangles.copy(),
    )
    vertices = model.mean.copy()
    vertices[used] = result.aligned_features[:, :3]
    return transform(np.linalg.inv(pose), vertices)


def main(folder: Path, model) -> None:
    known, anchors = truths(folder), model.anchors(SCHEMES["26"])
    on_template = np.isin(anchors.corners, template_part()[0]).all(axis=1)
    for view, frontal in ("frontal", True), ("turned", False):
        paths = [path for path, truth in known.items() if (abs(truth["yaw"]) < 15) == frontal][:EACH]
        scans, seconds = [facecore.read_scan(path) for path in paths], {}
        ours(scans[0], None, model)  # prepares the model
        for name, way in ("faceviewer", ours), ("MeshMonk", theirs):
            start = perf_counter()
            found = [anchors.at(way(scan, known[path], model)) for scan, path in zip(scans, paths)]
            seconds[name] = (perf_counter() - start) / len(paths)
            errors = np.linalg.norm(np.array(found) - [known[path]["landmarks"] for path in paths], axis=2)
            print(f"{view}, {name}: {seconds[name]:.3f} s, {errors[:, on_template].mean():.2f} mm")
        print(f"{view}, ratio: {seconds['MeshMonk'] / seconds['faceviewer']:.0f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), read_model(sys.argv[2]) if sys.argv[2:] else builtin_face())
