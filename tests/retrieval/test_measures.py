import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve, top_k_accuracy_score

from facecore import FaceError
from facecore.retrieval import curves
from facecore.retrieval.labels import Labels
from facecore.retrieval.lists import Lists
from facecore.retrieval.measures import Outcome, evaluate, query_scores
from facecore.retrieval.ranking import Match, Ranking, ranked, read_rankings, write_rankings

LABELS = Labels((person + scan, person) for person in "abc" for scan in "012")
GALLERY = ["a1", "b1", "a2", "b2"]


def ranking(query, names):
    return Ranking(query, tuple(Match(name, place) for place, name in enumerate(names)))


def test_average_precision_agrees_with_scikit_learn():
    for hits in np.random.default_rng(0).random((20, 50)) < 0.3:
        assert query_scores(hits, hits.sum())[3] == pytest.approx(
            average_precision_score(hits, -np.arange(50))
        )


def test_a_failed_query_is_wrong_and_a_stranger_is_left_out():
    scores = evaluate([ranking("a0", GALLERY), ranking("b0", []), ranking("c0", GALLERY)], LABELS)
    assert (scores.rr, scores.tier1, scores.tier2, scores.recall) == (0.5, 0.25, 0.5, 0.375)
    assert scores.map == pytest.approx((1 + 2 / 3) / 4)
    assert (scores.failed, scores.not_in_gallery) == (("b0",), ("c0",))


def test_lists_cut_short_need_the_gallery_and_get_no_map():
    lists = [ranking("a0", ["a1"]), ranking("b0", ["b1"])]
    with pytest.raises(FaceError, match="cut short"):
        evaluate(lists, LABELS)
    scores = evaluate(lists, LABELS, GALLERY)
    assert (scores.rr, scores.tier1, scores.map) == (1, 0.5, None)


def test_a_query_in_the_gallery_need_not_find_itself():
    assert evaluate([ranking("a1", ["a2", "b1"]), ranking("a2", ["b1", "a1"])], LABELS).map == 0.75


def test_labels_match_by_folder_and_never_guess():
    labels = Labels([("one\\a.ply", "007"), ("two/a.ply", "NA")])
    assert [labels.person(name) for name in ("set/one/a.ply", "two/a.ply", "three/a.ply")] == [
        "007",
        "NA",
        None,
    ]
    with pytest.raises(FaceError, match="more than one person"):
        labels.person("a.ply")


def test_rankings_survive_their_file(tmp_path):
    lists = [ranked("=q, é", ["x", "007", "self"], np.array([np.inf, -2.5, np.nan])), Ranking("failed", ())]
    assert lists[0].matches == (("007", -2.5), ("x", np.inf))
    write_rankings(tmp_path / "ranks.csv", lists)
    assert read_rankings(tmp_path / "ranks.csv") == lists


def test_a_query_that_shares_a_gallery_scans_name_can_still_miss_it():
    scores = evaluate([ranking("a1", ["a1"]), ranking("b1", ["a1"])], LABELS, ["a1", "b1"])
    assert (scores.queries, scores.rr, scores.map) == (2, 0.5, None)


def planted_set(seed, people=12, scans=3):
    """Queries, a gallery, and distances with ties that tell people apart only roughly."""
    rng = np.random.default_rng(seed)
    owners = np.repeat(np.arange(people), rng.integers(1, scans + 1, people))
    same = np.arange(people)[:, None] == owners
    distances = (rng.normal(size=same.shape) - 1.5 * same).round(1)
    names = [f"{owner}_{place}.ply" for place, owner in enumerate(owners)]
    lists = [ranked(f"{person}_query.ply", names, row) for person, row in enumerate(distances)]
    return (
        lists,
        Labels((name, person_of(name)) for name in [*names, *(r.query for r in lists)]),
        same,
        distances,
    )


def person_of(name):
    return name.partition("_")[0]


@pytest.mark.parametrize(
    ("class_size", "right_at", "row"),
    [
        (4, [1, 2, 3, 500], (0.75, 0.75, 0.7520)),
        (3, [1, 2, 577], (0.6667, 0.6667, 0.6684)),
        (4, [220, 360, 530, 640], (0, 0, 0.0055)),
    ],
)
def test_the_rows_of_the_papers_table_1(class_size, right_at, row):
    """The paper prints no lists. These fit what it says: 650 scans, with the wrongly posed ones far down."""
    names = [f"{'same' if rank in right_at else rank}_{rank}" for rank in range(1, 651)]
    scores = evaluate(
        [ranking("same_query", names)], Labels((n, person_of(n)) for n in [*names, "same_query"])
    )
    assert len(right_at) == class_size
    assert tuple(round(value, 4) for value in (scores.tier1, scores.tier2, scores.map)) == row


def test_the_measures_agree_with_the_benchmarks_scorer(tmp_path):
    scorer = Path(__file__).parents[2] / "benchmarks" / "simulation" / "score.py"
    lists, labels, *_ = planted_set(0, people=40, scans=5)
    gallery = [match.name for match in lists[0].matches]
    lists[1], stranger = Ranking(lists[1].query, ()), Ranking("stranger_query.ply", lists[0].matches)
    lists, labels = [*lists, stranger], Labels([*labels.rows, (stranger.query, "stranger")])
    folders = dict.fromkeys(gallery, "gallery") | {each.query: "queries" for each in lists}
    truth = {name: {"folder": folder, "person": person_of(name)} for name, folder in folders.items()}
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    write_rankings(tmp_path / "ranks.csv", lists)
    command = sys.executable, "-B", scorer, "ranks", tmp_path, tmp_path / "ranks.csv"
    theirs, ours = json.loads(subprocess.check_output(command)), evaluate(lists, labels)
    assert 0.2 < ours.map < 0.8
    assert theirs == {
        name: round(getattr(ours, name), 4) for name in ("queries", "rr", "tier1", "tier2", "map")
    }


@given(st.integers(0, 10**6), st.floats(0.001, 0.999))
def test_verification_agrees_with_scikit_learn(seed, far):
    lists, labels, same, distances = planted_set(seed, people=8)
    false, true, _ = roc_curve(same.ravel(), -distances.ravel(), drop_intermediate=False)
    assert evaluate(lists, labels).verification(far) == pytest.approx(true[false <= far + 1e-12].max())


@pytest.mark.parametrize("seed", range(3))
def test_the_curves_agree_with_scikit_learn(seed):
    lists, _, same, distances = planted_set(seed)
    outcome = Outcome.of(Lists.of(lists), person_of)
    false, true, _ = roc_curve(same.ravel(), -distances.ravel(), drop_intermediate=False)
    fars, rates = curves.roc(outcome)
    assert rates == pytest.approx([true[false <= far + 1e-12].max() for far in fars])

    recalls, precisions = curves.precision_recall(outcome)
    each = [precision_recall_curve(hits, -np.arange(len(hits))) for hits in outcome.hits]
    best = [[p[:-1][r[:-1] >= recall - 1e-12].max() for recall in recalls] for p, r, _ in each]
    assert precisions == pytest.approx(np.mean(best, axis=0))

    distances = np.random.default_rng(seed).normal(size=(12, 12)) - np.eye(12)
    lists = [ranked(f"{n}_query", [f"{m}_scan" for m in range(12)], row) for n, row in enumerate(distances)]
    ranks, shares = curves.cmc(Outcome.of(Lists.of(lists), person_of))
    assert shares[:-1] == pytest.approx(
        [top_k_accuracy_score(range(12), -distances, k=int(k)) for k in ranks[:-1]]
    )


def test_a_failed_query_is_never_verified():
    scores = evaluate([ranking("a0", ["a1", "a2", "b1", "b2"]), ranking("b0", [])], LABELS)
    assert scores.verification(0.01) == scores.verification(0.99) == 0.5


@pytest.mark.parametrize("column", ["", ",distance"])
def test_lists_without_rising_distances_are_scored_but_not_verified(tmp_path, column):
    similarities = [",0.9", ",0.1"] if column else ["", ""]
    (tmp_path / "r.csv").write_text(
        "query,gallery,rank{}\na0,a1,1{}\na0,b1,2{}".format(column, *similarities)
    )
    scores = evaluate(read_rankings(tmp_path / "r.csv"), LABELS)
    assert (scores.map, scores.verification()) == (1, None)
