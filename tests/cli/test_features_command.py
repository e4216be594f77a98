import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

from facecore import METHODS, Scan
from facecore.io import write_scan
from faces import planted


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8").splitlines()))


def test_features_lie_on_the_file_in_its_own_unit_and_a_bad_file_stops_nothing(run, tmp_path, capsys):
    metres = Scan(planted(1).scan.vertices / 1000)
    write_scan(tmp_path / "scans/more/b.ply", metres)
    Path("scans/broken.ply").write_text("ply")
    assert run("features scans --out out") == 1
    assert "broken.ply" in capsys.readouterr().err
    assert len(list(Path("out").rglob("*.csv"))) == 8
    points = rows("out/more/b.points.csv")
    for table in points, rows("out/more/b.curve-points.csv"):
        places = [[float(row[axis]) for axis in "xyz"] for row in table]
        assert np.median(KDTree(metres.vertices).query(places)[0]) < 0.002
    described = {row["point"] for row in rows("out/more/b.descriptors.csv")}
    assert described >= {row["point"] for row in points if row["flag"] == "good"} != set()
    assert [row["curve"] for row in rows("out/a.curves.csv")] == [str(n) for n in range(1, 41)]


def test_features_follow_a_name_and_a_file(run, capsys):
    Path("few.toml").write_text('run = "radial-2"\ncurves = 8\nshortest_mm = 500')
    assert run("features scans --out out --method few.toml --method salient-5") == 0
    assert [(row["flag"], row["kept"]) for row in rows("out/a.curves.csv")] == [("too short", "no")] * 8
    assert {row["field"] for row in rows("out/a.points.csv")} == {"minimum"}
    Path("few.toml").write_text('run = "radial-3"\nshortest_mm = 500')
    assert run("features scans --out out --method few.toml") == 0
    assert {row["kept"] for row in rows("out/a.curves.csv")} == {"yes"}
    assert run("features scans --out out --method icp") == 2
    assert run("features scans --out out --method radial-1 --method few.toml") == 2
    assert run("features scans --out out --method gone.toml") == 1
    assert "gone.toml: does not exist" in capsys.readouterr().err


def test_a_table_that_a_person_added_to_is_kept(run, capsys):
    Path("scans/a.curves.csv").write_text("curve,my note\n1,odd\n")
    assert run("features scans --out scans") == 1
    assert "would be overwritten" in capsys.readouterr().err
    assert rows("scans/a.curves.csv") == [{"curve": "1", "my note": "odd"}]


def test_a_scan_with_no_face_gets_points_and_no_curves(run, tmp_path, capsys):
    x, y = np.mgrid[:70:2.0, :70:2.0].reshape(2, -1)
    write_scan(tmp_path / "waves.ply", Scan(np.column_stack([x, y, 2 * np.sin(x / 5) * np.sin(y / 6)])))
    assert run("features waves.ply --out out --units mm") == 0
    assert "has points but no curves" in capsys.readouterr().err
    assert rows("out/waves.points.csv") and not rows("out/waves.curves.csv")


@pytest.fixture
def own_registry(monkeypatch):
    monkeypatch.setitem(vars(METHODS), "_parts", dict(METHODS._parts))


def test_rank_and_contest_take_a_setting(run, demo, own_registry):
    Path("few.toml").write_text('run = "radial-1"\ncurves = 12')
    assert run("rank --out ranks.csv --method few.toml", demo / "queries", demo / "gallery") == 0
    assert run("contest --out out --runs few.toml,radial-1", demo) == 0
    assert [row["run"] for row in rows("out/runs.csv")] == ["few.toml", "radial-1"]
    ranked, few, plain = (
        [float(row["distance"]) for row in rows(path)]
        for path in ("ranks.csv", "out/few_toml/ranks.csv", "out/radial-1/ranks.csv")
    )
    assert few == pytest.approx(ranked, rel=1e-4) and few != pytest.approx(plain, rel=1e-4)
    shutil.copy("few.toml", "scans")
    assert run("contest --out out --runs few.toml,scans/few.toml", demo) == 2
