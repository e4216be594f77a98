import os
import sys

import numpy as np
import pytest
from distributed import LocalCluster

import facecore
from facecore import BadFileError, FaceError, Scan
from facecore.io import write_scan
from facecore.project import cluster
from facecore.project.batch import Batch
from facecore.project.entry import Entry
from faces import planted
from faceviewer.cli import main


@pytest.fixture(scope="module")
def address():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as local:
        yield local.scheduler_address


def test_a_cluster_ranks_as_threads_do_and_reports_the_same(address, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for person in range(3):
        write_scan(tmp_path / f"scans/{person}.ply", planted(person).scan)
    write_scan(tmp_path / "scans/speck.ply", Scan(np.eye(3)))
    (tmp_path / "scans/empty.ply").touch()
    for name, where in ("here", []), ("there", ["--scheduler", address]):
        with pytest.raises(SystemExit, match="1"):
            main(["rank", "scans", "scans", "--out", f"{name}.csv", "--no-cache", *where])
        said = capsys.readouterr().err
        assert "empty.ply: is empty" in said
        assert "speck.ply: not a face" in said
    assert (tmp_path / "there.csv").read_text() == (tmp_path / "here.csv").read_text()
    with pytest.raises(SystemExit, match="0"):
        main(["landmark", "scans/0.ply", "--out", "points", "--scheduler", address])
    assert (tmp_path / "points/0.csv").is_file()
    found = Batch(scheduler=address).run("", lambda _: "PySide6" in sys.modules, entries(8))
    assert [imported for _, imported in found] == [False] * 8


def test_a_bad_file_on_a_cluster_still_gives_its_warning(address, tmp_path):
    (tmp_path / "empty.ply").touch()
    with pytest.warns(facecore.SkippedScanWarning, match="is empty"):
        facecore.align(tmp_path, scheduler=address)


def entries(count):
    return [Entry(str(number), Scan(np.eye(3))) for number in range(count)]


def test_the_work_of_a_worker_that_dies_is_done_by_another(address, tmp_path):
    def task(analysis):
        if analysis.entry.name == "3" and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        if analysis.entry.name == "5":
            raise FaceError("is no good")
        return analysis.entry.name

    results = [result for _, result in Batch(scheduler=address).run("", task, entries(7))]
    assert (tmp_path / "died").exists()
    assert isinstance(results.pop(5), BadFileError)
    assert results == ["0", "1", "2", "3", "4", "6"]


def test_a_scheduler_without_workers_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 2)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as idle,
        pytest.raises(FaceError, match="has no workers"),
    ):
        facecore.align(planted().scan, scheduler=idle.scheduler_address)
