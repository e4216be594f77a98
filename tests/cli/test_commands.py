import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from facecore import Scan, read_scan
from facecore.annotation.importing import place_on_scan
from facecore.io import LANDMARK_FORMATS, read_landmarks, scan_space, write_scan
from facecore.landmarks import Point, Source, positions
from facecore.project.entry import Entry
from facecore.project.project import Project
from faces import planted

PEOPLES = "name,x,y,z\npronasale,1,2,3\n"


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_bad_file_is_named_and_the_rest_is_written(run, tmp_path, capsys):
    (tmp_path / "scans/empty.ply").touch()
    assert run("align scans --out poses.csv --meshes upright") == 1
    assert "empty.ply: is empty" in capsys.readouterr().err
    good, bad = rows(tmp_path / "poses.csv")
    assert (good["status"], bad["status"], bad["m00"]) == ("ok", "failed", "")
    assert np.linalg.norm(read_scan("upright/a.ply").vertices, axis=1).min() < 3


def test_no_face_is_a_verdict_and_ranks_last(run, tmp_path, capsys):
    write_scan(tmp_path / "scans/0.ply", Scan(np.eye(3)))
    write_scan(tmp_path / "q.ply", planted(view=1).scan)
    assert run("rank q.ply scans --out ranks.csv") == 0
    assert "0.ply: not a face" in capsys.readouterr().err
    assert [(r["gallery"], bool(r["distance"])) for r in rows(tmp_path / "ranks.csv")] == [
        ("a.ply", True),
        ("0.ply", False),
    ]


def test_rank_then_evaluate(run, demo, capsys):
    scoring = "evaluate r.csv --json --labels", demo / "labels.csv"
    for top, mean_precision in ("", 1), ("--top 4", None):
        assert run(f"rank --out r.csv {top}", demo / "queries", demo / "gallery") == 0
        assert run(*scoring, "--gallery", demo / "gallery") == 0
        scores = json.loads(capsys.readouterr().out.splitlines()[-1])
        assert (scores["queries"], scores["rr"], scores["map"]) == (3, 1, mean_precision)
    assert run(*scoring) == 1


def test_folders_are_mirrored_and_equal_names_kept_apart(run, tmp_path):
    shutil.copytree("scans", "other")
    assert run("landmark scans other --out out --scheme 12") == 0
    assert [len(rows(tmp_path / f"out/{folder}/a.csv")) for folder in ("scans", "other")] == [12, 12]


@pytest.mark.parametrize("kind", LANDMARK_FORMATS)
def test_every_format_lands_on_the_scan_and_can_be_written_again(run, tmp_path, kind):
    write_scan(tmp_path / "scans/faceless.ply", Scan(np.eye(3)))
    assert [run(f"landmark scans --out out --format {kind}") for _ in range(2)] == [0, 0]
    (points,) = read_landmarks(f"out/a.{kind}")
    placed = place_on_scan(points, planted().scan, 1, scan_space(tmp_path / "scans/a.ply"))
    errors = np.linalg.norm(positions(placed.landmarks) - list(planted().landmarks.values()), axis=1)
    assert np.median(errors) < 3


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("landmark scans --out marks", 1),
        ("align scans --out marks/a.csv", 2),
        ("align scans --out scans/a.ply", 2),
        ("align scans --out p.csv --meshes scans", 2),
        ("rank scans scans --out marks/a.csv", 2),
        ("convert marks/a.csv marks --format csv", 2),
        ("convert marks marks/a.csv", 2),
        ("convert other.csv marks/a.csv", 1),
        ("convert scans/a.ply b.ply --units cm", 2),
        ("align scans --out p.csv --units yards", 2),
        ("rank scans scans --out r.csv --method nothing", 2),
        ("align nowhere --out p.csv", 1),
        ("align scans --out p.csv --model marks/a.csv", 1),
        ("align scans --out p.csv --project marks", 1),
    ],
)
def test_refusals_change_nothing(run, tmp_path, capsys, line, status):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*.*")}

    (tmp_path / "marks").mkdir()
    (tmp_path / "marks/a.csv").write_text(PEOPLES)
    (tmp_path / "other.csv").write_text(PEOPLES.replace("3", "4"))
    before = files()
    assert run(line) == status
    assert files() == before
    assert "unexpected" not in capsys.readouterr().err


def test_the_cache_is_shown_and_cleared(run, capsys):
    for line, count in (
        ("align scans --out p.csv --no-cache", 0),
        ("align scans --out p.csv", 1),
        ("cache --clear", 0),
    ):
        assert run(line) == run("cache") == 0
        assert f": {count} result" in capsys.readouterr().out.splitlines()[-1]


def test_commands_import_no_qt():
    code = """import sys, faceviewer.cli.run
try: faceviewer.cli.main(['methods'])
finally: assert 'PySide6' not in sys.modules"""
    assert b"fused" in subprocess.check_output([sys.executable, "-c", code])


def test_real_landmark_files_convert(run, real):
    for file in (real / "landmark-files").glob("*.*"):
        assert run("convert", file, f"{file.name}.csv") == 0, file
        assert len(read_landmarks(f"{file.name}.csv")) == len(read_landmarks(file, allow_flat=True))


def test_real_points_are_mapped_and_checked_on_their_scan(run, real, tmp_path):
    source = real / "james/james.ljson"
    name, point = next(iter(read_landmarks(source)[0].landmarks.items()))
    (tmp_path / "map.csv").write_text(f"from,to\n{name},jaw_r\n")
    assert run("convert --mapping map.csv", source, "j.pp", "--scan", real / "james/james.obj") == 0
    assert read_landmarks("j.pp")[0].landmarks["jaw_r"].position == point.position
    assert run("convert --scan scans/a.ply", source, "wrong.pp") == 1


def test_the_demo_says_that_it_is_simulated(run, tmp_path, capsys):
    assert run("demo --out demo") == 0
    assert "simulated" in capsys.readouterr().out
    assert len(rows(tmp_path / "demo/ranks.csv")) == 10 * 40
    assert (tmp_path / "demo/demo.png").read_bytes().startswith(b"\x89PNG")


def test_an_export_follows_its_authors_corrections(run, tmp_path):
    project, entry = Project("project"), Entry("a.ply", tmp_path / "scans/a.ply")
    for step in 1, 2:
        point = Point(tuple(planted().landmarks["pronasale"] + step), Source.PLACED, "A", f"2020-01-0{step}")
        project.set_points("A", "Place", {project.record(entry): {"pronasale": point}})
        assert run("landmark scans --out out --project project") == 0
        assert read_landmarks("out/a.csv")[0].landmarks["pronasale"].position == point.position
    assert run("landmark scans --out out") == 1


def test_lists_of_files_split_a_folder_and_a_pattern_labels_it(run, tmp_path, capsys):
    for person in range(2):
        for view in range(2):
            write_scan(tmp_path / f"set/p{person}/{view}.ply", planted(person, view=view).scan)
    (tmp_path / "ask.txt").write_text("p0/0.ply\np1/0.ply\ngone.ply\n")
    (tmp_path / "known.txt").write_text("p0/1.ply\np1/1.ply\n")
    assert run("rank set set --out r.csv --query-list ask.txt --gallery-list known.txt") == 1
    assert "names gone.ply" in capsys.readouterr().err
    assert [row["gallery"] for row in rows(tmp_path / "r.csv")] == [
        "p0/1.ply",
        "p1/1.ply",
        "p1/1.ply",
        "p0/1.ply",
    ]
    assert run("evaluate r.csv --json --labels {person}/*") == 0
    assert json.loads(capsys.readouterr().out)["map"] == 1
