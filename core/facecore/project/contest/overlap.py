"""What training, the queries and the gallery have in common that they should not."""

from collections import defaultdict
from collections.abc import Mapping

from facecore.project.contest.sets import LabelledSet
from facecore.retrieval.notes import listing


def training_overlap(scans: LabelledSet, trained_on: Mapping[str, str]) -> list[str]:
    """Remarks on it. `trained_on` has the hash of each training scan, by name."""
    trained, tested = set(trained_on.values()), set(scans.contents.values())
    reused = [name for name, content in scans.contents.items() if content in trained]
    others = [scans.outsider(name) for name, content in trained_on.items() if content not in tested]
    shared = set(scans.people.values()).intersection([*others, *map(scans.people.get, reused)])
    remarks = [
        *listing("Training and test people overlap, which may flatter the scores", sorted(shared)),
        *listing("The model was trained on these very scans", reused),
    ]
    if None in others:
        remarks.append(
            f"The labels do not say who is in {others.count(None):,} of the {len(trained_on):,} training"
            " scans, so those people may be in the test too."
        )
    return remarks or ["No person whom the model was trained on is in the test."] * bool(trained_on)


def copies(scans: LabelledSet) -> list[str]:
    contents, holders = scans.contents, defaultdict(set)
    for entry in scans.gallery:
        holders[contents.get(entry.name)].add(entry.name)
    copied = [e.name for e in scans.queries if e.name in contents and holders[contents[e.name]] - {e.name}]
    return listing("Queries with an exact copy in the gallery, which flatters every run", copied)
