import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from facecore.io import read_table
from facecore.retrieval import notes, tables
from facecore.retrieval.curves import CHARTS
from facecore.retrieval.groups import BY_POSE, group_scores
from facecore.retrieval.lists import Lists
from facecore.retrieval.matrix import NOT_COMPARED, RAMP, Matrix
from facecore.retrieval.ranking import Ranking, ranked
from facecore.retrieval.report import Record, write_report
from facecore.retrieval.results import PoseCheck, Results, Run


def results_of(queries, gallery, *distances, poses=None, **more):
    """A run for each matrix. A name starts with its person and `_`."""
    runs = [
        Run(
            f"run-{n}",
            Lists.of((ranked(q, gallery, np.array(r, float)) for q, r in zip(queries, rows)), gallery),
        )
        for n, rows in enumerate(distances, 1)
    ]
    people = {name: name.partition("_")[0] for name in [*queries, *gallery] if "_" in name}
    return Results([replace(run, poses=poses or {}) for run in runs], queries, gallery, people, **more)


def half_right(people, repeats=1, right=None):
    """The first half of the people are found at rank 1, and the rest last."""
    own = np.where(np.arange(people) < (right or people // 2), -1, 1)
    queries = [f"{person}_q{repeat}" for person in range(people) for repeat in range(repeats)]
    return queries, [f"{person}_g" for person in range(people)], np.repeat(np.diag(own), repeats, axis=0)


def test_an_interval_is_the_binomial_one_and_more_scans_of_the_same_people_do_not_narrow_it():
    once, often = (next(iter(results_of(*half_right(100, n)).estimates.values())) for n in (1, 5))
    assert once["rr"] == pytest.approx((0.5, 0.402, 0.598), abs=0.013)
    assert often["rr"] == pytest.approx(once["rr"])
    assert often["verification"] == pytest.approx(once["rr"])


def test_the_headline_doubts_a_small_lead_and_not_a_large_one():
    queries, gallery, half = half_right(40)
    small, large = (
        notes.headline(results_of(queries, gallery, half, half_right(40, right=n)[2])) for n in (21, 35)
    )
    assert all(text.startswith("run-2 has the best MAP") for text in (small, large))
    assert ("might reverse" in small, "might reverse" in large) == (True, False)


def test_the_headline_names_every_run_that_ties():
    queries, gallery, half = half_right(4)
    text = notes.headline(results_of(queries, gallery, half, half_right(4, right=1)[2], half, half))
    assert text.startswith("run-1, run-3 and run-4 share the best MAP")


def test_a_curve_that_hides_another_is_named():
    queries, gallery, half = half_right(4)
    results = results_of(queries, gallery, half, half_right(4, right=1)[2], half)
    assert notes.on_chart(results, CHARTS["CMC"](results)) == ["These lie on one another: run-1, run-3."]


def test_results_on_photographs_speak_of_neither_scans_nor_poses(tmp_path):
    queries, gallery, half = half_right(4)
    results = results_of(queries, [*gallery[:3], "nobody"], half, kind="photographs")
    write_report(tmp_path / "report.html", results, Record("Set", {}, tables.Table({}, [])))
    assert not re.search(r"\b(scan|pose)", (tmp_path / "report.html").read_text("utf-8"), re.IGNORECASE)


def posed():
    queries, gallery = ["a_q", "b_q", "c_q"], ["a_1", "a_2", "b_1", "b_2"]
    poses = {name: PoseCheck(name not in ("a_2", "b_q")) for name in queries + gallery}
    return results_of(queries, gallery, [[0, 9, 1, 2], [0, 1, 2, 3], [0, 1, 2, 3]], poses=poses)


def test_a_row_for_each_query_with_the_worst_first():
    results = posed()
    columns = "query", "pose_right", "class_size", "class_poses_right", "tier1", "tier2", "ap", "first_right"
    rows = [
        [tables.shown(row[c])[0] for c in columns] for row in tables.queries_table(results, results.runs).rows
    ]
    assert rows == [
        ["b_q", "no", "2", "2", "0.000", "1.000", "0.417", "3"],
        ["a_q", "yes", "2", "1", "0.500", "1.000", "0.750", "1"],
        ["c_q", "yes", "0", "0", "—", "—", "—", "—"],
    ]


def test_without_pose_failures_takes_them_out_of_the_gallery_too():
    (groups,) = group_scores(posed(), BY_POSE).values()
    assert {group: (means["queries"], round(means["map"], 3)) for group, means in groups.items()} == {
        "all scans": (2, 0.583),
        "without failures": (1, 1),
        "query's pose right": (1, 0.75),
        "query's pose wrong": (1, 0.417),
    }


def test_a_run_whose_poses_all_failed_has_no_score_without_them():
    results = posed()
    run = replace(results.runs[0], poses=dict.fromkeys(results.runs[0].poses, PoseCheck(False)))
    assert group_scores(replace(results, runs=[run]), BY_POSE)[run]["without failures"]["queries"] == 0


def test_groups_by_words_numbers_and_yaw():
    queries, gallery, distances = half_right(12)
    columns = {
        "mood": dict(zip(queries, ["calm"] * 6 + ["cross"] * 5)),
        "age": {query: f"{20 + n},5" for n, query in enumerate(queries)},
    }
    estimated = results_of(queries, gallery, distances, columns=columns, yaws=dict.fromkeys(queries, -50.0))
    given = replace(estimated, columns={"yaw": dict(zip(queries, ["-10"] * 6 + ["80"] * 6))})

    def rates(results, by):
        return {group: means["rr"] for group, means in group_scores(results, by)[results.runs[0]].items()}

    assert rates(estimated, "mood") == {"calm": 1, "cross": 0, "unknown": 0}
    assert rates(estimated, "age") == {
        "20.5 to 22.5": 1,
        "23.5 to 25.5": 1,
        "26.5 to 28.5": 0,
        "29.5 to 31.5": 0,
    }
    assert rates(estimated, "yaw") == {"45° or more": 0.5}
    assert rates(given, "yaw") == {"0 to 15°": 1, "75° or more": 0}


def test_the_matrix_puts_one_persons_pairs_on_the_diagonal_and_keeps_them_when_it_shrinks():
    results = results_of(["c_q", "b_q"], ["a_1", "b_1", "c_1"], [[np.inf, 5, 0], [5, 0, 5]])
    matrix = Matrix.of(results.runs[0].lists, results.people)
    assert (matrix.queries, matrix.gallery) == (["b_q", "c_q"], ["b_1", "c_1", "a_1"])
    near, far = RAMP[0], RAMP[-1]
    assert (matrix.picture() == [[near, far, far], [far, near, NOT_COMPARED]]).all()
    assert (matrix.picture(1) == near).all()


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_keeps_names_as_text_and_refers_to_nothing_outside(tmp_path):
    odd = '<script>"é&'
    results = results_of([f"{odd}_q", "nobody"], [f"{odd}_1", "b_1"], [[0, 1], [0, 1]])
    cut = Lists.of([ranked(f"{odd}_q", ["b_1"], np.zeros(1)), Ranking("nobody", ())], results.gallery)
    runs = [replace(results.runs[0], name=odd), Run("cut", cut), Run("broken", failure=odd)]
    results = replace(results, runs=runs, columns={odd: {f"{odd}_q": odd}})
    write_report(
        tmp_path / "report.html", results, Record(odd, {odd: odd}, tables.Table({odd: odd}, [{odd: odd}]))
    )
    page = (tmp_path / "report.html").read_text("utf-8")
    found = Tags(page)
    assert {"svg", "img"} <= found.tags
    assert "script" not in found.tags
    assert all(address.startswith(("#", "data:")) for address in found.addresses)
    assert not re.search(r"url\(|@import|\bnan\b", re.sub(r'"data:[^"]*"', "", page))
    for text in f"{odd}_q", f"No result ({odd}): broken", "left out: nobody", "no verification rate: cut":
        assert text in found.text

    tables.runs_table(results).write(tmp_path / "runs.csv")
    rows = read_table(tmp_path / "runs.csv", ["run", "map", "map_low", "failure"])
    assert [(row["map"], row["failure"]) for row in rows] == [("1.0", ""), ("", ""), ("", odd)]
