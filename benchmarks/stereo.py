"""`stereo`'s time, memory and tensor voting: python benchmarks/stereo.py PHOTO_SET

Times are of one core. The whole method runs from the files to a written mesh with landmarks. The peer is
just the call of OpenCV's matcher, with our settings, on our rectified and cropped pairs.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from facecore.geometry.normals import unit_vectors
from facecore.geometry.tensor_voting import surface_saliency
from facecore.io.colmap import find_models
from facecore.io.views import read_view
from facecore.project.analysis import Settings
from facecore.project.batch import Observer
from facecore.project.reconstructions.views import reconstruct_folder, write_mesh
from facecore.reconstruct.stereo import THRESHOLD, Stereo
from facecore.reconstruct.stereo.matching import for_matcher, matcher
from facecore.reconstruct.stereo.method import VOTING_SCALE

MODELS = 4


def whole_method(folder: Path) -> tuple[Stereo, float]:
    with tempfile.TemporaryDirectory() as out:
        began = time.process_time()
        result = reconstruct_folder(folder, Observer())
        write_mesh(Path(out, "face.ply"), result.mesh(), Settings(cache=None), Observer())
        return result, time.process_time() - began


def opencv_seconds(result: Stereo) -> float:
    seconds = 0.0
    for pair in result.pairs:
        views = (read_view(path, result.cameras[path]) for path in pair.paths)
        left, right = map(for_matcher, pair.frame.rectify(*views))
        began = time.process_time()
        matcher(pair.frame.disparities).compute(left, right)
        seconds += time.process_time() - began
    return seconds


def outliers(surface: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """In mm, which is the simulated cameras' unit. Only the first kind may by chance lie on the surface."""
    count, tree = len(surface) // 5, KDTree(surface)

    def beside(count: int, least: float, most: float) -> np.ndarray:
        offsets = unit_vectors(rng.normal(size=(count, 3))) * rng.uniform(least, most, (count, 1))
        points = rng.choice(surface, count) + offsets
        return points[np.isinf(tree.query(points, distance_upper_bound=least)[0])]

    clumps = beside(count // 30, 6, 30)[:, None] + rng.normal(0, 1, (1, 20, 3))
    return {
        "all over the box": rng.uniform(surface.min(axis=0), surface.max(axis=0), (5 * count, 3)),
        "2 to 10 mm off": beside(count, 2, 10),
        "clumps of 20": clumps.reshape(-1, 3),
    }


def main(folder: Path) -> None:
    models, rng = find_models(folder / "views")[:MODELS], np.random.default_rng(0)
    whole_method(models[0])  # compiles
    ours = theirs = 0.0
    for model in models:
        result, seconds = whole_method(model)
        ours, theirs = ours + seconds, theirs + opencv_seconds(result)
    print(
        f"stereo {ours / len(models):.2f} s, OpenCV {theirs / len(models):.2f} s: {ours / theirs:.1f} times"
    )
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")

    # The surface is the merged cloud before any voting, so its own faults count against us.
    surface, scale = result.merged.cloud.points, VOTING_SCALE * result.merged.spacing
    for kind, planted in outliers(surface, rng).items():
        kept = surface_saliency(np.vstack([surface, planted]), scale) >= THRESHOLD
        shares = f"{1 - kept[len(surface) :].mean():.1%} removed, {kept[: len(surface)].mean():.1%} kept"
        print(f"{len(planted):,} outliers {kind}, among {len(surface):,} points: {shares}")

    seconds = []
    for copies in 1, 10:
        points = np.vstack([surface + np.array([1000 * copy, 0, 0]) for copy in range(copies)])
        began = time.process_time()
        surface_saliency(points, scale)
        seconds.append(time.process_time() - began)
    print(f"voting on 10 times the points: {seconds[1] / seconds[0]:.1f} times the time")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main(Path(sys.argv[1]))
