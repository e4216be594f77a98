"""Recognition from photographs by yaw, and on shape alone: python benchmarks/photo_recognition.py SET MODEL

MODEL is trained on the set's `train/`. Each cell is the share of queries identified; the last column is the
share of genuine pairs accepted at 1% false accepts.
"""

import sys
from pathlib import Path

import numpy as np
from sets import truths

from facecore import METHODS, BadFileError
from facecore.methods.photo.learner import whitened
from facecore.project.batch import Observer
from facecore.project.entry import Entry
from facecore.project.options import Options
from facecore.reconstruct.portrait.albedo import SECTION
from facecore.retrieval.verification import Pairs


def main(folder: Path, model_file: Path) -> None:
    known = {path: truth for path, truth in truths(folder).items() if "yaw" in truth}
    batch, entries = Options(model=model_file).batch(Observer()), [Entry(path.name, path) for path in known]
    described = []
    for _, result in batch.run("Fitting", lambda analysis: analysis.description(METHODS["photo-w"]), entries):
        if isinstance(result, BadFileError):
            raise result
        described.append(result["coefficients"])
    people, yaws, folders = (
        np.array([t[key] for t in known.values()]) for key in ("person", "yaw", "folder")
    )
    asked, model = folders == "queries", batch.settings.model
    same, turns = people[asked, None] == people[~asked], sorted(set(yaws[asked]), key=abs)

    print(f"{asked.sum()} queries among {len(set(people))} people")
    print(f"{'':26}", *(f"{yaw:>5}°" for yaw in turns), "   all", "verified")
    for title, part in ("shape and texture", slice(None)), ("shape alone", slice(model.identity.shape[2])):
        within = model.sections[SECTION]["within"][:, part]
        every = [{"coefficients": c[part], "whitened": whitened(c[part], within)} for c in described]
        for name in "photo-m", "photo-a", "photo-w":
            gallery = METHODS[name].prepare([every[i] for i in np.flatnonzero(~asked)], adapt=False)
            distances = np.array([gallery.distances(every[i]) for i in np.flatnonzero(asked)])
            right = same[np.arange(len(same)), distances.argmin(axis=1)]
            verified = Pairs(np.sort(distances[same]), np.sort(distances[~same])).rate()
            rates = [right[yaws[asked] == yaw].mean() for yaw in turns] + [right.mean(), verified]
            print(f"{name + ', ' + title:26}", *(f"{rate:6.3f}" for rate in rates))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
