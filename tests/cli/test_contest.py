import csv
import json
import shlex
import shutil
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from facecore import INITIALISERS, METHODS
from facecore.io import write_scan, write_table
from facecore.methods.protocol import Traits
from facecore.model.files import read_model
from facecore.pose.protocol import Proposal
from facecore.project.analysis import Analysis, Settings
from facecore.project.contest.checks import estimate_yaw
from facecore.project.contest.overlap import training_overlap
from facecore.project.contest.sets import kind_for, read_set
from facecore.project.entry import Entry
from facecore.project.options import Options
from faces import planted
from faceviewer.cli import main
from sitters import write_photo


@dataclass(frozen=True)
class Toy:
    """Compares the numbers of points. It can be made to break."""

    breaks: type[BaseException] | None = None
    skips: int = 0  # the scan with this many points
    traits: Traits = Traits()  # noqa: RUF009 (it is frozen)
    summary, accepts, adapts = "A toy", "scans", False

    def describe(self, subject):
        assert len(subject.scan.vertices) != self.skips
        return {"count": np.array(len(subject.scan.vertices))}

    def prepare(self, descriptions, *, adapt):
        if self.breaks:
            raise self.breaks
        counts = np.array([each["count"] for each in descriptions])
        return type("Counts", (), {"distances": lambda _, query: abs(counts - query["count"])})()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives a command's exit status, in a folder whose `set` holds two queries and two gallery scans."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(vars(METHODS), "_parts", {"fused": METHODS["fused"], "toy": Toy()})
    for person in 0, 1:
        write_scan(Path(f"set/queries/q{person}.ply"), planted(person, yaw=40).scan)
        write_scan(Path(f"set/gallery/g{person}.ply"), planted(person).scan)
    Path("set/labels.csv").write_text("file;person;Mood\nq0.ply;A;calm\nq1.ply;B;cross\ng0.ply;A\ng1.ply;B\n")

    def command(line):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        return stop.value.code

    return command


def rows(path, key):
    return {row[key]: row for row in csv.DictReader(Path(path).read_text("utf-8").splitlines())}


def report():
    return unescape(Path("out/report.html").read_text("utf-8"))


def test_every_run_is_scored_as_evaluate_scores_it_and_the_record_reruns_it(run, capsys):
    assert run("contest set --out out --far 0.5 --no-adapt") == 0
    runs = rows("out/runs.csv", "run")
    assert (list(runs), runs["fused"]["map"], runs["fused"]["adapted"]) == (["fused", "toy"], "1.0", "no")
    assert run("evaluate out/toy/ranks.csv --labels set/labels.csv --json --far 0.5") == 0
    scores = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert all(float(runs["toy"][name]) == scores[name] for name in ("rr", "recall", "map", "verification"))
    assert {"calm", "cross", "without failures"} < set(rows("out/groups.csv", "group"))
    assert Entry("", Path("set/gallery/g1.ply")).content() in report()
    assert "faceviewer contest set --out out --far 0.5 --no-adapt<" in report()


def test_one_runs_failure_loses_no_other_and_a_skipped_scan_flatters_none(run, capsys):
    METHODS.register("broken", Toy(breaks=ZeroDivisionError))
    METHODS.register("picky", Toy(skips=len(planted(1).scan.vertices)))
    assert run("contest set --out out --runs broken,picky") == 1
    assert "broken failed" in capsys.readouterr().err
    runs = rows("out/runs.csv", "run")
    assert ("ZeroDivisionError" in runs["broken"]["failure"], runs["broken"]["rr"]) == (True, "")
    assert (runs["picky"]["queries"], runs["picky"]["map"]) == ("2", "0.75")


def test_a_run_that_borrows_descriptions_says_so_beside_its_time(run):
    for name in "twin-1", "twin-2":
        METHODS.register(name, Toy(traits=Traits(describer="counts")))
    assert run("contest set --out out --runs toy,twin") == 0
    assert "which an earlier run had done: twin-2." in report()


def test_an_interruption_keeps_the_runs_that_are_done(run):
    METHODS.register("stopped", Toy(breaks=KeyboardInterrupt))
    assert run("contest set --out out --runs toy,stopped") != 0
    assert list(rows("out/runs.csv", "run")) == ["toy"]


def test_landmark_files_judge_a_pose_and_never_mend_it(run, monkeypatch):
    monkeypatch.setitem(INITIALISERS._parts, "blind", lambda probe, template: Proposal([]))
    METHODS.register("blind", Toy(traits=Traits(initialiser="blind")))
    for person, shift in (0, 0), (1, 30):
        scan = planted(person, yaw=40)
        scan.write(
            Path(f"set/queries/q{person}.ply"), {name: at + shift for name, at in scan.landmarks.items()}
        )
    assert run("contest set --out out --runs blind,toy") == 1
    assert "no face" in rows("out/runs.csv", "run")["blind"]["failure"]
    judged = [
        (row["pose_right"], row["pose_judged_by"])
        for _, row in sorted(rows("out/queries.csv", "query").items())
    ]
    assert judged == [("yes", "landmarks"), ("no", "landmarks")]
    assert rows("out/runs.csv", "run")["toy"]["poses_corrected"] == "0"


def test_another_programs_lists_may_name_files_their_own_way(run, capsys):
    Path("theirs.csv").write_text("Query,Gallery,Rank\nqueries\\Q0.ply,D:\\x\\g1,1\nqueries\\Q0.ply,g0,2\n")
    assert run("contest set --out out --runs none --ranks theirs.csv") == 0
    theirs = rows("out/runs.csv", "run")["theirs"]
    assert (theirs["queries"], theirs["map"], theirs["verification"]) == ("2", "0.25", "")
    Path("theirs.csv").write_text("query,gallery,rank\nq0.ply,other.ply,1\n")
    assert run("contest set --out out --ranks theirs.csv") == 1
    assert "theirs.csv: other.ply is not in the set's gallery" in capsys.readouterr().err


def test_without_a_split_each_scan_queries_the_others_and_copies_are_named(run):
    Path("set/queries").rename("set/more")
    Path("set/gallery").rename("set/scans")
    shutil.copy("set/scans/g0.ply", "set/scans/copy.ply")
    assert run("contest set --out out --runs toy") == 0
    ranks = list(csv.DictReader(Path("out/toy/ranks.csv").read_text().splitlines()))
    assert (len(ranks), any(row["query"] == row["gallery"] for row in ranks)) == (20, False)
    assert "Unlabelled queries are left out: scans/copy.ply" in report()
    assert "flatters every run: scans/copy.ply, scans/g0.ply" in report()


def test_it_refuses_before_any_work_and_overwrites_only_its_own(run, capsys):
    assert run("contest set --out out --runs nobody") == run("contest set --out out --far 1") == 2
    write_table(Path("out/runs.csv"), ["my own"], [])
    assert run("contest set --out out") == 1
    assert "runs.csv: is not from an earlier contest" in capsys.readouterr().err
    Path("set/labels.csv").write_text("file,person\nq0.ply,A\ng0.ply,B\n")
    assert run("contest set --out other") == 1
    assert [path.name for path in Path().glob("o*/*")] == ["runs.csv"]


def test_namesakes_in_the_queries_the_gallery_and_training_are_kept_apart(run):
    for person in "01":
        Path(f"set/queries/q{person}.ply").rename(f"set/queries/g{person}.ply")
    write_table(
        Path("set/labels.csv"), ["file", "person"], [("g0.ply", "A"), ("g1.ply", "B"), ("t.ply", "B")]
    )
    scans = read_set(Path("set"), Options())
    assert [entry.name for entry in scans.queries] == ["queries/g0.ply", "queries/g1.ply"]
    (unknown,) = training_overlap(scans, {"g0.ply": "another hash"})
    assert "do not say who is in 1 of the 1" in unknown
    people, files = training_overlap(
        scans, {"t.ply": "another hash", "x.ply": scans.contents["gallery/g0.ply"]}
    )
    assert (people.endswith(": A, B."), files.endswith(": gallery/g0.ply.")) == (True, True)


def test_a_folder_of_both_kinds_gives_the_kind_that_the_runs_accept(tmp_path):
    for name in "queries/ann_1", "gallery/ann_2":
        write_scan(tmp_path / f"{name}.ply", planted().scan)
        write_photo(tmp_path / f"{name}_photo.png", 0)
    for runs, suffix in (["photo"], "_photo.png"), (["photo-a", "fused"], ".ply"), ([], ".ply"):
        found = read_set(tmp_path, Options(), Path("{person}_*"), kind_for(runs))
        assert found.people == {f"ann_1{suffix}": "ann", f"ann_2{suffix}": "ann"}


def test_it_trains_first_and_says_who_is_in_both_training_and_the_test(run):
    for person in 1, 2, 3:
        planted(person, view=1).write(Path(f"set/train/t{person}.ply"))
    with Path("set/labels.csv").open("a") as labels:
        labels.write("t1.ply;B\nt2.ply;C\nt3.ply;D\n")
    assert run("contest set --out out --runs toy") == 0
    assert "overlap, which may flatter the scores: B." in report()
    assert read_model("out/model.npz").fingerprint in report()


def test_without_a_model_the_runs_that_need_none_go_ahead(run):
    METHODS.register("needy", Toy(traits=Traits(learners=(SimpleNamespace(section="toy", version=1),))))
    assert run("contest set --out out") == 0
    assert "needs a trained model" in rows("out/runs.csv", "run")["needy"]["failure"]
    assert run("contest set --out out --runs needy") == 1
    Path("set/train").mkdir()
    assert run("contest set --out out --runs toy") == 1
    assert "Training failed (it holds no scans)" in report()
    assert rows("out/runs.csv", "run")["toy"]["queries"] == "2"


def test_yaw_is_told_from_the_side_that_was_scanned():
    found = [estimate_yaw(Analysis(Entry("", planted(yaw=yaw).scan), Settings())) for yaw in (-40, 0, 40)]
    assert np.abs(found) == pytest.approx([40, 0, 40], abs=10)
    assert found[0] * found[2] < 0
