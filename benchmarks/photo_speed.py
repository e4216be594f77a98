"""Fitting a photograph, beside eos (`eos-py`): python benchmarks/photo_speed.py SET [MODEL]

Both fit pose, identity and expression to the 68 points with the same model, and both give a mesh. eos takes
only vertices as landmarks, so the anchors are added to its mesh. It runs at several strengths of its prior.
The error is the mean distance to the person's scan. Times are of one core.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import eos
import numpy as np
from PIL import Image
from sets import truths
from threadpoolctl import threadpool_limits

from facecore.io.photos import points_beside, read_photo, write_picture_points
from facecore.landmarks import SCHEMES
from facecore.model.files import Model, builtin_face, read_model
from facecore.photo import Photo
from facecore.project.analysis import Analysis, Settings
from facecore.project.entry import Entry
from facecore.reconstruct.portrait.mask import mask_of
from facecore.reconstruct.portrait.meshes import coloured, error_map
from facecore.reconstruct.portrait.morphable import fit_points
from facecore.reconstruct.portrait.shot import frame

PHOTOGRAPHS = 8


def for_eos(model: Model) -> "eos.morphablemodel.MorphableModel":
    """The same vertices as we fit, after the 68 anchors."""
    anchors, mask = model.anchors(SCHEMES["68"]), mask_of(model)

    def linear(mean: np.ndarray, modes: np.ndarray) -> "eos.morphablemodel.PcaModel":
        basis = np.vstack([anchors.on(modes), modes[mask.kept]]).reshape(mean.size, -1)
        lengths = np.linalg.norm(basis, axis=0)
        return eos.morphablemodel.PcaModel(
            mean.ravel(), basis / lengths, lengths**2, (mask.triangles + 68).tolist()
        )

    mean = np.vstack([anchors.at(model.mean), mask.mean]).astype(np.float32)
    shape, expression = linear(mean, model.identity), linear(0 * mean, model.expression)
    return eos.morphablemodel.MorphableModel(shape, expression, eos.morphablemodel.PcaModel())


def with_eos(peer: object, strength: float, photo: Photo, points: dict) -> "eos.core.Mesh":
    marks = [eos.core.Landmark(str(n), point) for n, point in enumerate(points.values())]
    strengths = {"lambda_identity": strength, "lambda_expressions": strength}
    return eos.fitting.fit_shape_and_pose(peer, marks, eos.core.LandmarkMapper(), *photo.size, **strengths)[0]


def with_facecore(model: Model, photo: Photo, points: dict) -> np.ndarray:
    return mask_of(model).vertices(fit_points([frame(photo, points, model)], model)[-1].shape(0))


def timed(work: Callable, cases: list[tuple]) -> tuple[float, list]:
    work(*cases[0])
    began = time.process_time()
    results = [work(*case) for case in cases]
    return (time.process_time() - began) / len(cases), results


def whole_fit(settings: Settings, path: Path) -> None:
    coloured(Analysis(Entry(path.name, path), settings).sitter.fit.scene())


def enlarged(path: Path, folder: Path) -> Path:
    """To 24 megapixels."""
    with Image.open(path) as image:
        factor = 4900 / image.width
        image.resize((4900, round(image.height * factor))).save(large := folder / "large.jpg", quality=92)
    points = np.array(list(points_beside(path).values()))
    write_picture_points(large.with_suffix(".pts"), (points + 0.5) * factor - 0.5)
    return large


def main(folder: Path, model: Model) -> None:
    known, settings = truths(folder), Settings(model, cache=None)
    paths = [path for path, truth in known.items() if truth["folder"] == "gallery"][:PHOTOGRAPHS]
    small = timed(partial(whole_fit, settings), [(path,) for path in paths])[0]
    with tempfile.TemporaryDirectory() as scratch:
        large = timed(partial(whole_fit, settings), [(enlarged(paths[0], Path(scratch)),)] * 2)[0]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"whole fit: {small:.2f} s; 24 megapixels: {large:.2f} s ({large / small:.2f}×); {peak:.0f} MB")

    scans = {truth["person"]: path for path, truth in known.items() if truth["folder"] == "scans"}
    true = [Analysis(Entry("", scans[known[path]["person"]]), settings).subject.upright for path in paths]
    scene, peer = Analysis(Entry("", paths[0]), settings).sitter.fit.scene(), for_eos(model)
    cases, ours = [(read_photo(path), points_beside(path)) for path in paths], None
    runs = {"facecore": partial(with_facecore, model)}
    runs |= {f"eos, strength {strength}": partial(with_eos, peer, strength) for strength in (10, 30, 100)}
    for name, run in runs.items():
        seconds, meshes = timed(run, cases)
        shapes = [
            np.array(mesh.vertices, float)[68:] if hasattr(mesh, "vertices") else mesh for mesh in meshes
        ]
        gaps = [
            np.nanmean(np.abs(error_map(replace(scene, vertices=v), scan))) for v, scan in zip(shapes, true)
        ]
        ours = ours or seconds
        print(f"{name}: {1e3 * seconds:.1f} ms, {seconds / ours:.1f}× ours; error {np.mean(gaps):.2f} mm")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]), read_model(sys.argv[2]) if len(sys.argv) > 2 else builtin_face())
