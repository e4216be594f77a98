"""The main job, from end to end, on simulated people."""

from pathlib import Path

from facecore.methods import DEFAULT_METHOD, METHODS
from facecore.project.batch import Batch
from facecore.project.entry import Entry
from facecore.project.poses import write_poses
from facecore.project.search import Index
from facecore.retrieval.labels import read_labels
from facecore.retrieval.measures import Scores, evaluate
from facecore.retrieval.picture import draw_rankings
from facecore.retrieval.ranking import write_rankings
from facecore.simulate.demo import write_demo


def run_demo(folder: Path, batch: Batch) -> Scores:
    batch.observer.progress("Simulating people", 0, 0)
    entries = [Entry(file.name, file) for file in write_demo(folder)]
    queries, gallery = ([e for e in entries if e.path.parent.name == part] for part in ("queries", "gallery"))
    results = batch.successes("Aligning", lambda analysis: (analysis.pose, analysis.thumbnail), entries)
    seen = {entry.name: result for entry, result in results.items()}
    rankings = list(Index(gallery, METHODS[DEFAULT_METHOD], batch).rank(queries))
    labels, faces = read_labels(folder / "labels.csv"), {name: face for name, (_, face) in seen.items()}
    write_poses(folder / "poses.csv", ((name, pose) for name, (pose, _) in seen.items()))
    write_rankings(folder / "ranks.csv", rankings)
    draw_rankings(
        folder / "demo.png", "Simulated people: each query and its best matches", rankings[:5], faces, labels
    )
    return evaluate(rankings, labels)
