"""Section 4.2 of the reconstruction survey: python benchmarks/survey_experiment.py SET... [--model FILE]

Each photo set holds the same people's `views/` at one size, which stands for one of the survey's distances.
The first also gives the galleries, `scans/` and `gallery/`, and their labels.

In 3D, each folder's `stereo` mesh is a query, once at the cameras' true scale and once, as in the survey, at
an unknown one. In 2D, its middle picture is the query, with the points beside it. `photo-w` needs a model
that was trained on the set's `train/`.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import facecore
from facecore import FaceError
from facecore.io.colmap import find_models, read_cameras
from facecore.methods import METHODS
from facecore.project.batch import Batch, Observer
from facecore.project.entry import Entry, find_entries
from facecore.project.reconstructions import RECONSTRUCTORS, Request
from facecore.project.search import Index
from facecore.retrieval.labels import read_labels
from facecore.retrieval.ranking import Ranking
from facecore.units import ARBITRARY


class Complainer(Observer):
    def bad_file(self, error: facecore.BadFileError) -> None:
        print(error, file=sys.stderr)


def report(title: str, rankings: list[Ranking], people: dict[str, str]) -> None:
    scores = facecore.evaluate(rankings, people)
    rates = f"rank-1 {scores.rr:.1%}, verified at 1% false accepts {scores.verification(0.01) or 0:.1%}"
    print(f"{title:<36} {scores.queries} probes, {len(scores.failed)} failed: {rates}", flush=True)


def main(sets: list[Path], model: Path | None, out: Path, jobs: int | None) -> None:
    batch = Batch(jobs=jobs, observer=Complainer())
    known = {name: row["person"] for name, row in read_labels(sets[0] / "labels.csv").rows}
    scans = find_entries([sets[0] / "scans"])[0]
    indexes = {name: Index(scans, METHODS[name], batch) for name in ("icp", "fused")}
    for folder in sets:
        views = {f"{path.name}.ply": read_cameras(path) for path in find_models(folder / "views")}
        size = max(next(iter(next(iter(views.values())).values())).size)
        meshes = out / str(size)
        RECONSTRUCTORS["stereo"](Request([folder / "views"], meshes, batch))
        for name, index in indexes.items():
            for unit in "mm", ARBITRARY:
                queries = [Entry(mesh, meshes / mesh, unit) for mesh in views]  # a missing one fails
                report(f"{size} px, {name}, unit {unit}", list(index.rank(queries)), known)
        pictures = {mesh: list(cameras)[len(cameras) // 2] for mesh, cameras in views.items()}
        try:
            rankings = facecore.rank(pictures, sets[0] / "gallery", "photo-w", model=model, jobs=jobs)
            report(f"{size} px, photo-w", rankings, known)
        except FaceError as error:
            print(f"{size} px, photo-w was not run: {error}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--out", type=Path, help="keep the meshes here")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(given.sets, given.model, given.out or Path(scratch), given.jobs)
