from collections import Counter

import numpy as np
import pytest

from facecore.retrieval.labels import Labels
from facecore.retrieval.ranking import Ranking, ranked
from facecore.retrieval.strangers import Presence, calibrate, probes


def verdicts(people, each, noise, *, labelled):
    """Faces are points in 40 dimensions. Gives the verdicts on enrolled people, and on strangers."""
    rng = np.random.default_rng(0)
    faces = rng.normal(size=(people + 100, 40))
    owners = np.repeat(np.arange(people), each)
    gallery, names = (
        faces[owners] + rng.normal(0, noise, (len(owners), 40)),
        list(map(str, range(len(owners)))),
    )

    def ranking(name, scan):
        distances = np.linalg.norm(gallery - scan, axis=1)
        return ranked(name, names, np.where(distances > 0, distances, np.nan))

    labels = Labels(zip(names, map(str, owners))) if labelled else None
    calibration = calibrate((ranking(name, gallery[int(name)]) for name in probes(names)), labels)
    asked = [faces[np.arange(100) % people], faces[people:]]
    return [
        Counter(calibration.judge(ranking("new", face + rng.normal(0, noise, 40))).presence for face in group)
        for group in asked
    ]


@pytest.mark.parametrize("labelled", [True, False])
def test_distinct_people_are_told_from_strangers(labelled):
    assert verdicts(30, 4, 0.3, labelled=labelled) == [{Presence.KNOWN: 100}, {Presence.STRANGER: 100}]


@pytest.mark.parametrize("labelled", [True, False])
def test_a_method_that_tells_nobody_apart_mostly_cannot_tell(labelled):
    for counts in verdicts(30, 4, 5, labelled=labelled):
        assert counts[Presence.UNSURE] > 70


@pytest.mark.parametrize("people", [40, 600])
def test_single_unlabelled_scans_are_not_taken_for_repeats(people):
    enrolled, strangers = verdicts(people, 1, 0.3, labelled=False)
    assert enrolled == {Presence.KNOWN: 100}
    assert strangers[Presence.KNOWN] < 12


def test_a_persons_only_scan_need_not_match_as_well_as_the_best_of_several():
    distances = np.array([1, 2, 6, 8, 9.0])  # three of the probe's own, then two others
    names = ["a1", "a2", "a3", "b", "c"]
    labels = Labels((name, name[0]) for name in ["a0", *names])
    calibration = calibrate([ranked("a0", names, distances)] * 10, labels)
    assert calibration.bounds == (4.5, 4.5)
    verdicts = [
        calibration.judge(ranked("new", ["b"], np.array([best])), alone=alone).presence
        for best, alone in ((6, False), (6, True), (7.5, True))
    ]
    assert verdicts == [Presence.STRANGER, Presence.KNOWN, Presence.STRANGER]


def test_a_tiny_gallery_and_a_failed_query_cannot_tell():
    assert verdicts(2, 2, 0.1, labelled=True) == [{Presence.UNSURE: 100}] * 2
    assert calibrate([]).judge(Ranking("query", ())).presence is Presence.UNSURE
