"""Things go wrong under an open window: nothing is lost or half written, and the window says so."""

import csv
import shutil
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from PySide6.QtGui import Qt, QTextDocumentFragment
from PySide6.QtWidgets import QLabel, QWidget

from driver import clay, pixels, wait_until
from facecore import BadFileError, FaceError
from facecore.project.cache import Cache
from facecore.project.folders import data_folder
from facecore.project.project import default_project_folder
from faces import planted
from faceviewer.shell import dialogs
from faceviewer.shell.labelling import relabel
from faceviewer.shell.log import log_file
from faceviewer.workspaces import ICONS

PAGE = 4096  # of an SQLite file


@contextmanager
def full_disk():
    """The system itself refuses to let a file grow."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def place_next(driver, person=0):
    driver.click(driver.on_skin(planted(person).landmarks[driver.window.workspace.annotation.current]))
    driver.settle()


def spoil(path, pages):
    damaged = bytearray(path.read_bytes())
    for page in pages:
        damaged[page * PAGE : (page + 1) * PAGE] = b"\xff" * PAGE
    path.write_bytes(damaged)
    return damaged


def name_people(driver, *people):
    relabel(driver.session, "Name", {i: {"person": p} for i, p in zip(driver.session.items, people)})
    driver.settle()


def test_a_full_disk_loses_nothing(start, scans, tmp_path):
    driver = start(scans, jobs=1)  # the limit would also deny a pool of threads its semaphores
    driver.annotate_as("A")
    place_next(driver)
    (out := tmp_path / "out").mkdir()
    Cache().clear()
    with full_disk():
        driver.answer("Cancel")
        place_next(driver)
        driver.window.switch_to("Library")
        driver.press("F5")
        for name, save in ("a.csv", driver.window.workspace.save_table), ("a.png", driver.window.save_view):
            (out / name).write_text("old")
            with pytest.raises(BadFileError, match=f"{name}: cannot be written"):
                save(out / name)
    assert [path.read_text() for path in out.iterdir()] == ["old", "old"]
    assert [item.status for item in driver.session.items] == ["ok"] * 3
    assert not list(Cache().folder.iterdir())
    assert list(driver.stored("person0")) == ["exocanthion_r"]
    driver.annotate_as("A")
    place_next(driver)
    assert len(driver.stored("person0")) == 2


def test_a_damaged_cache_and_damaged_preferences_cost_only_time(start, scans):
    driver = start(scans)
    before = [(item.pose.matrix.tolist(), item.thumbnail) for item in driver.session.items]
    driver.close()
    rng = np.random.default_rng(0)
    for number, path in enumerate([*sorted(Cache().folder.iterdir()), data_folder() / "preferences.ini"]):
        old = path.read_bytes()
        half = len(old) // 2
        path.write_bytes(
            [old[:half], rng.bytes(len(old)), old[:half] + b"wrong" + old[half + 5 :]][number % 3]
        )
    driver = start(scans)
    assert [(item.pose.matrix.tolist(), item.thumbnail) for item in driver.session.items] == before


def test_a_project_that_is_damaged_behind_a_sound_header_is_left_alone(start, scans):
    start().close()
    damaged = spoil(path := default_project_folder() / "project.sqlite", [3])
    driver = start(scans)
    assert str(path) in driver.window.banner.text()
    assert driver.item("person0").status == "ok"
    assert path.read_bytes() == damaged


def test_work_is_carried_out_of_a_project_that_is_damaged_while_open(start, scans, tmp_path, monkeypatch):
    driver = start(scans)
    driver.annotate_as("A")
    place_next(driver)
    spoil(driver.session.project.store.path, range(3, 9))
    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: tmp_path / "elsewhere")
    driver.answer("Save Elsewhere…")
    place_next(driver)
    assert set(driver.stored("person0")) == {"exocanthion_r", "exocanthion_l"}


def test_scans_that_are_deleted_while_open_are_named_and_their_points_kept(start, scans, tmp_path):
    driver = start(scans)
    shutil.copytree(scans, tmp_path / "copies")
    (scans / "person2.ply").unlink()
    driver.annotate_as("A")
    (scans / "person0.ply").unlink()
    place_next(driver)
    for title in ICONS:
        driver.window.switch_to(title)
        for name in "person2", "person0":
            driver.choose(name)
    driver.window.switch_to("Library")
    driver.choose("person2")
    assert "person2.ply" in driver.view.message
    assert driver.item("person2").status == "unreadable"
    assert not log_file().exists()

    shutil.copytree(tmp_path / "copies", scans, dirs_exist_ok=True)
    driver.press("F5")
    assert clay(pixels(driver.view)).any()
    assert list(driver.stored("person0")) == ["exocanthion_r"]


@pytest.mark.parametrize("title", ["Model", "Evaluate"])
def test_closing_during_a_long_job_leaves_no_worker_and_no_file(start, scans, tmp_path, title):
    others = set(threading.enumerate())
    for person in range(3):
        planted(person).write(scans / f"person{person}.ply")
    driver = start(scans)
    name_people(driver, "a", "a", "b")
    driver.window.switch_to(title)
    driver.settle()
    if title == "Model":
        driver.window.workspace.training.train(tmp_path / "out" / "model.npz")
        driver.answer("Quit Anyway")
    else:
        driver.window.workspace.start.click()
    (job,) = (job for job in driver.session.jobs.active if job.title)
    wait_until(lambda: job.total)
    driver.close()
    assert job.cancelled()
    wait_until(lambda: set(threading.enumerate()) <= others, 10)
    assert not (tmp_path / "out").exists()
    assert [item.person for item in start(scans).session.items] == ["a", "a", "b"]


def test_names_stay_text_in_every_workspace(start, scans, tmp_path):
    (scans / "person0.ply").rename(scans / "=1+1.ply")
    shutil.copy(scans / "=1+1.ply", scans / "<b>x.ply")
    driver = start(scans)
    name_people(driver, "<b>x", "<b>x", "=1+1", "=1+1")
    driver.annotate_as("<b>x")
    driver.press("Return")
    driver.choose("<b>x")
    labels, cells = 0, set()
    for title in ICONS:
        driver.window.switch_to(title)
        driver.settle()
        if title == "Evaluate":
            driver.window.workspace.panel.choose_all(False)
            driver.window.workspace.panel.runs.item(0).setCheckState(Qt.CheckState.Checked)
            driver.press("F5")
            driver.window.workspace.export(tmp_path / "out" / title)
        try:
            driver.window.workspace.save_table(tmp_path / "out" / f"{title}.csv")
        except FaceError:
            assert title not in ("Library", "Landmark", "Retrieve", "Evaluate")
        driver.settle()
    for widget in driver.window.findChildren(QWidget):
        assert "<b>x" not in widget.toolTip()
        if isinstance(widget, QLabel) and "<b>x" in widget.text():
            labels += 1
            assert widget.textFormat() == Qt.TextFormat.PlainText
    for table in (tmp_path / "out").rglob("*.csv"):
        cells |= {cell for row in csv.reader(table.read_text("utf-8").splitlines()) for cell in row}
    assert labels > 3
    assert {"'=1+1", "'=1+1.ply", "<b>x.ply"} <= cells
    assert not any(cell.startswith("=") for cell in cells)
    report = (tmp_path / "out" / "Evaluate" / "report.html").read_text("utf-8")
    assert "<b>x" not in report

    headline = driver.window.workspaces["Retrieve"].match.headline
    headline.show("", "Like <b>x & co")
    assert QTextDocumentFragment.fromHtml(headline.reason.toolTip()).toPlainText() == "Like <b>x & co"


def test_an_unexpected_error_in_a_job_shows_one_dialog_and_is_logged(start):
    driver = start()
    for _ in range(2):
        driver.session.jobs.start(lambda _: 1 / 0)
    driver.settle()
    text = driver.message()
    assert "ZeroDivisionError" in text
    assert str(log_file()) in text
    assert log_file().parent == data_folder()
    assert log_file().read_text("utf-8").count("1 / 0") == 2
