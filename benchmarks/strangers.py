"""How often enrolled people and strangers are called strangers: python benchmarks/strangers.py SET [METHOD]

Half of the queries' people are taken out of the gallery, and then the other half, so that every query is
asked once as each. A method's adaptation never sees a stranger. `--people N` keeps only so many.
"""

import argparse
from collections import Counter
from pathlib import Path

from facecore import METHODS
from facecore.project.batch import Batch
from facecore.project.entry import find_entries
from facecore.project.options import Options
from facecore.project.search import Index
from facecore.retrieval.labels import read_labels
from facecore.retrieval.strangers import PROBE_DEPTH, Presence, calibrate, probes


def main(folder: Path, method: str, model: Path | None, most_people: int | None, jobs: int | None) -> None:
    labels, batch = read_labels(folder / "labels.csv"), Batch(Options(model=model).settings(), jobs)
    queries, gallery = (find_entries([folder / part])[0] for part in ("queries", "gallery"))
    person = {entry: labels.person(entry.name) for entry in queries + gallery}
    kept = list(dict.fromkeys(person.values()))[:most_people]
    queries, gallery = ([entry for entry in part if person[entry] in kept] for part in (queries, gallery))
    one_each = list({person[entry]: entry for entry in gallery}.values())
    print(f"{method}: {len(queries)} queries, {len(kept)} people")
    for title, scans in ("Whole gallery", gallery), ("One scan a person", one_each):
        counts: Counter[tuple[bool, bool, Presence]] = Counter()
        for half in 0, 1:
            absent = set(sorted({person[query] for query in queries})[half::2])
            present = [entry for entry in scans if person[entry] not in absent]
            index = Index(present, METHODS[method], batch)
            probed, answers = list(index.rank(probes(present), PROBE_DEPTH)), list(index.rank(queries, 1))
            for labelled in True, False:
                calibration = calibrate(probed, labels if labelled else None)
                counts.update(
                    (labelled, person[query] in absent, calibration.judge(answer).presence)
                    for query, answer in zip(queries, answers)
                )
        for labelled in True, False:
            print(f"{title}, {'with' if labelled else 'without'} labels")
            for outside, who in (True, "not in the gallery"), (False, "in the gallery"):
                shares = (f"{p} {counts[labelled, outside, p] / len(queries):.0%}" for p in Presence)
                print(f"  {who:<19} {', '.join(shares)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("method", nargs="?", default="fused")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--people", type=int, dest="most_people")
    parser.add_argument("--jobs", type=int)
    main(**vars(parser.parse_args()))
