"""Faces from photographs against their scans: python benchmarks/photo_shapes.py SET MODEL [PEOPLE]

The error is the mean of `error_map` over the skin within 80 mm of the nose tip. So, unlike a comparison with
the simulator's own meshes, it leaves out the inside of the nostrils and the lips, which neither a camera nor
a scanner sees. The average face is the model's mean.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from sets import truths

from facecore.model.files import read_model
from facecore.model.shape import Region
from facecore.project.analysis import Analysis, Settings
from facecore.project.entry import Entry
from facecore.reconstruct.portrait.albedo import albedo_of
from facecore.reconstruct.portrait.mask import mask_of
from facecore.reconstruct.portrait.meshes import error_map
from facecore.reconstruct.portrait.morphable import fit_morphable
from facecore.reconstruct.portrait.reference import average_face
from facecore.reconstruct.portrait.shading import fit_shading


def main(folder: Path, model_file: Path, people: int) -> None:
    model = read_model(model_file)
    settings, albedo, mask = Settings(model, cache=None), albedo_of(model), mask_of(model)
    areas = mask.areas * (model.region[mask.kept] == Region.FACE) * (np.linalg.norm(mask.mean, axis=1) < 80)
    files, errors, reference = defaultdict(list), defaultdict(list), average_face(model, albedo)
    for path, truth in truths(folder).items():
        if truth["folder"] != "views":
            files[truth["person"]].append(path)
    for paths in list(files.values())[:people]:
        *photographs, scan = (Analysis(Entry(path.name, path), settings) for path in paths)
        shots = [photograph.sitter.shot for photograph in photographs]  # the frontal one comes first
        frontal = fit_morphable(shots[:1], model, albedo)
        scenes = {
            "average face": frontal.scene(0),
            "3dmm, points only": frontal.scene(frontal.stages.index("pixels") - 1),
            "3dmm": frontal.scene(),
            f"3dmm, {len(shots)} photographs": fit_morphable(shots, model, albedo).scene(),
            **{f"shading, order {n}": fit_shading(shots[0], reference, order=n).scene() for n in (1, 2)},
        }
        for name, scene in scenes.items():
            gaps = np.ma.masked_invalid(np.abs(error_map(scene, scan.subject.upright)))
            errors[name].append(np.ma.average(gaps, weights=areas))
    average = np.array(errors["average face"])
    for name, mm in errors.items():
        ratio, wins = np.mean(mm) / average.mean(), np.mean(mm < 0.99 * average)
        print(f"{name}: {np.mean(mm):.2f} mm, {ratio:.2f} of the average face's, and less on {wins:.0%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 20)
