import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from facecore import FaceError
from facecore.retrieval.labels import Labels
from facecore.retrieval.measures import evaluate, query_scores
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
