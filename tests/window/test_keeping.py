"""Nothing that an annotator has done is lost."""

import shutil
import subprocess
import sys
import threading
from pathlib import Path

from driver import wait_until
from facecore import Scan
from facecore.io import write_scan
from facecore.project.cache import Cache
from facecore.project.project import default_project_folder
from facecore.project.store import StoreError
from faces import planted


def click_next(driver, person=0):
    name = driver.window.workspace.annotation.current
    driver.click(driver.on_skin(planted(person).landmarks[name]))
    driver.settle()


def test_reopening_resumes_at_the_same_scan_and_point(start, scans):
    driver = start(scans)
    driver.annotate_as("A")
    driver.choose("person1")
    click_next(driver, 1)
    driver.press("Space")
    driver.close()

    driver = start()
    driver.session.resume()
    driver.settle()
    annotation = driver.window.workspace.annotation
    assert (driver.session.current.name, annotation.current) == ("person1.ply", "endocanthion_r")
    assert list(annotation.own) == ["exocanthion_r"]


def test_points_survive_a_move_and_are_flagged_when_the_scan_changes(start, scans, tmp_path):
    driver = start(scans)
    annotation = driver.annotate_as("A").annotation
    click_next(driver)
    moved = shutil.move(scans, tmp_path / "moved")
    click_next(driver)  # the scan's storage is gone, and the work goes on
    (moved / "person0.ply").rename(moved / "renamed.ply")
    driver.open(moved)
    driver.choose("renamed")
    assert set(annotation.own) == {"exocanthion_r", "exocanthion_l"}

    write_scan(moved / "renamed.ply", Scan(planted(0).scan.vertices + 0.01, planted(0).scan.triangles))
    driver.open(moved)
    assert driver.window.scans.badge(driver.item("renamed")) == ("flagged", "file changed")
    assert set(annotation.flags) == {"exocanthion_r", "exocanthion_l"}


def test_two_windows_keep_each_others_points(start, scans):
    first = start(scans)
    first.annotate_as("A")
    second = start(scans)
    second.annotate_as("A")
    click_next(first)
    placed = first.stored("person0")["exocanthion_r"]
    second.press("Return")
    assert second.stored("person0")["exocanthion_r"] == placed
    wait_until(lambda: len(first.window.workspace.annotation.own) == 26)


def test_a_project_that_cannot_be_written_is_saved_elsewhere(start, scans, tmp_path, monkeypatch):
    driver = start(scans, project=tmp_path / "share")
    driver.annotate_as("A")
    click_next(driver)
    store = driver.session.project.store

    def full(*_):
        raise StoreError(store.path, "cannot be used (database or disk is full)")

    monkeypatch.setattr(store, "edit", full)
    driver.answer("Cancel")
    click_next(driver)
    assert list(driver.window.workspace.annotation.own) == ["exocanthion_r"]

    monkeypatch.setattr("faceviewer.shell.dialogs.choose_folder", lambda *_: tmp_path / "elsewhere")
    driver.answer("Save Elsewhere…")
    click_next(driver)
    assert driver.session.project.folder == tmp_path / "elsewhere"
    assert set(driver.stored("person0")) == {"exocanthion_r", "exocanthion_l"}


def test_forgetting_leaves_no_trace_and_lists_the_originals(start, scans, home):
    driver = start(scans)
    driver.annotate_as("A")
    driver.press("Return")
    driver.press("Return")
    driver.choose("person0")
    content = driver.item("person0").content
    assert list(Cache().folder.glob(f"{content}*"))
    driver.answer("Forget")
    driver.window.project_actions.forget()
    driver.settle()
    assert str(scans / "person0.ply") in driver.message()
    assert len(driver.stored("person1")) == 26
    driver.close()
    restarted = start()
    restarted.session.resume()
    restarted.settle()
    restarted.close()
    for file in filter(Path.is_file, home.rglob("*")):
        assert content not in file.name
        assert b"person0" not in file.read_bytes()
        assert content.encode() not in file.read_bytes()


def test_a_killed_window_has_lost_no_edit_that_it_showed():
    script = Path(__file__).parents[2] / "benchmarks" / "kill_while_editing.py"
    result = subprocess.run([sys.executable, script, "3"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_work_is_carried_over_when_the_projects_share_drops_out(start, scans, tmp_path, monkeypatch):
    driver = start(scans, project=tmp_path / "share")
    driver.annotate_as("A")
    driver.press("Return")
    accepted = driver.stored("person0")
    (tmp_path / "share").rename(tmp_path / "gone")
    monkeypatch.setattr("faceviewer.shell.dialogs.choose_folder", lambda *_: tmp_path / "elsewhere")
    driver.answer("Save Elsewhere…")
    click_next(driver, 1)
    assert driver.stored("person0") == accepted
    assert list(driver.stored("person1")) == ["exocanthion_r"]


def test_a_damaged_default_project_is_left_alone(start, scans):
    damaged = default_project_folder() / "project.sqlite"
    damaged.parent.mkdir(parents=True)
    damaged.write_bytes(b"not a database" * 20)
    driver = start(scans)
    assert str(damaged) in driver.window.banner.text()
    assert damaged.read_bytes() == b"not a database" * 20
    assert driver.item("person0").status == "ok"


def test_ones_own_scans_leave_the_demos_project(start, scans, tmp_path):
    driver = start(project=tmp_path / "demo-project")
    driver.window.project_actions.in_demo = True
    driver.open(scans)
    assert driver.session.project.folder == default_project_folder()
    assert len(driver.session.items) == 3


def test_closing_asks_while_something_is_being_written(start):
    driver, finish = start(), threading.Event()
    driver.session.jobs.start_writing(lambda _: finish.wait(60), lambda _: None, "Exporting")
    driver.answer("Wait")
    assert not driver.window.close()
    finish.set()
    driver.settle()
