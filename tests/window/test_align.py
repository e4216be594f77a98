from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF

import facecore
from driver import pixels, wait_until
from facecore import INITIALISERS, Scan
from facecore.geometry.transforms import transform
from facecore.io import Specimen, read_table, write_landmarks, write_scan
from facecore.landmarks import Point, position_of
from facecore.pose.comparison import is_right
from facecore.pose.protocol import Clue, Proposal
from faces import planted
from faceviewer.workspaces.align.triage import CONFIDENTLY_WRONG, DISAGREEING


def aligning(start, *paths, **options):
    driver = start(*paths, **options)
    driver.window.switch_to("Align")
    driver.settle()
    return driver, driver.window.workspace


def pick(field, text):
    field.setCurrentText(text)
    assert field.currentText() == text
    field.activated.emit(field.currentIndex())


def test_playback_shows_the_steps_that_the_batch_ran(start, scans):
    driver, workspace = aligning(start, scans)
    playback = workspace.watch.playback
    assert workspace.watch.alignment.pose.matrix == pytest.approx(
        driver.item("person0").pose.matrix, abs=1e-3
    )
    end = pixels(driver.view)
    driver.press("Space")
    assert playback.playing
    wait_until(lambda: not playback.playing)
    assert (pixels(driver.view) == end).all()

    playback.slider.setValue(0)
    driver.press(".")
    trace = workspace.watch.alignment.hypotheses[0].registration.trace
    assert driver.view.placement @ driver.view.display.to_world == pytest.approx(trace[1])
    assert playback.plots[0].cursor_line.value() == 1
    errors, overlaps = workspace.watch.alignment.hypotheses[0].registration.progress()
    assert playback.reading.text() == f"Step 1: error {errors[1]:.2f} mm, overlap {overlaps[1]:.0%}"
    red, green, _ = np.moveaxis(pixels(driver.view), -1, 0)
    assert (green > red + 70).sum() > 500  # the pairs
    assert np.abs(pixels(driver.view) - end).mean() > 0.5


def test_the_distance_map_shows_a_bump_as_outside(start, tmp_path):
    face = planted(0).scan.moved(np.linalg.inv(planted(0).to_file))
    bump = np.linalg.norm(face.vertices[:, :2] - [0, 80], axis=1) < 12
    write_scan(tmp_path / "a.ply", Scan(face.vertices + 12.0 * bump[:, None] * [0, 0, 1], face.triangles))
    driver, _ = aligning(start, tmp_path / "a.ply")
    driver.press("L")
    top = face.vertices[bump].mean(axis=0) + np.array([0, 0, 12])
    at = driver.on_screen(top).toPoint()
    red, _, blue = pixels(driver.view)[at.y(), at.x()]
    assert red > blue + 80
    assert "mm" in driver.view.scale.title


def test_running_again_keeps_the_last_run_and_saves_an_animation(start, demo, tmp_path):
    driver, workspace = aligning(start, demo / "gallery")
    playback, first = workspace.watch.playback, workspace.watch.playback.run
    workspace.parameters.target.setCurrentText("simulated-01-left.ply")
    workspace.parameters.steps.setValue(12)
    driver.press("Ctrl+R")
    assert playback.previous is first
    assert playback.run.errors[-1] < 0.6 < first.errors[-1]  # the same person fits better than the template
    assert len(playback.plots[0].shown[1].y) == first.steps + 1

    written = []
    workspace.watch.save_animation(tmp_path / "icp.gif", lambda: written.append(True))
    wait_until(lambda: written)
    assert Image.open(tmp_path / "icp.gif").n_frames == playback.run.frames


def test_an_initialiser_from_a_notebook_is_studied_and_mended_by_picking_its_rival(
    start, scans, monkeypatch, tmp_path
):
    right = np.linalg.inv(planted(0).to_file)
    starts = [np.diag([-1.0, -1, 1, 1]) @ right, right]

    def mine(probe, template):
        return Proposal(
            starts, [Clue("Height", probe.cloud.points, transform(right, probe.cloud.points)[:, 1], "mm")]
        )

    monkeypatch.setitem(INITIALISERS._parts, "mine", mine)
    driver, workspace = aligning(start, scans)
    driver.press("C")
    statuses = {card.title: card.status for card in workspace.comparison.cards}
    assert statuses.pop("mine") != "ok"
    assert statuses == {"voting": "ok", "nose-template": "ok", "meshsift": "ok"}
    workspace.save_table(tmp_path / "compared.csv")
    rows = list(read_table(tmp_path / "compared.csv", ["initialiser", "apart_degrees"]))
    assert (rows[0]["initialiser"], float(rows[0]["apart_degrees"]), len(rows)) == ("voting", 0, 4)

    workspace.comparison.pick(3)
    driver.press("Return")
    assert workspace.initialiser.currentText() == "mine"
    pick(workspace.watch.layer, "Height")
    assert driver.view.scale.title == "Height, mm"
    driver.press("H")
    driver.press("U")
    pose = driver.item("person0").pose
    assert pose.verdict.reason == "set by hand"
    assert is_right(planted(0).errors(pose.matrix))


@pytest.mark.parametrize("way", ["N", "3", "D"])
def test_a_mended_pose_is_stored_changes_the_ranking_and_is_undone(start, scans, monkeypatch, way):
    driver, workspace = aligning(start, scans, units="mm")
    write_scan(scans / "again.ply", planted(1, view=1).scan)
    monkeypatch.setattr("facecore.pose.verdict.NO_FACE_LIKENESS", 99)  # no new automatic pose is believed
    driver.open(scans)
    driver.choose("again")
    face = planted(1, view=1)
    assert driver.item("again").status == "failed"

    driver.press(way)
    if way == "D":
        driver.drag(QPointF(300, 250), QPointF(330, 260))
        driver.press("Return")
    for name in {"N": ["pronasale"], "3": ["pronasale", "exocanthion_r", "exocanthion_l"], "D": []}[way]:
        driver.click(driver.on_skin(face.landmarks[name]))
    driver.settle()
    assert is_right(face.errors(driver.item("again").pose.matrix))
    assert workspace.initialiser.currentText() == "manual"
    (ranking,) = facecore.rank(scans / "again.ply", scans, units="mm", project=driver.session.project.folder)
    assert ranking.matches[0].name == "person1.ply"
    driver.window.switch_to("Retrieve")
    driver.settle()
    assert driver.window.workspace.cards.results[0][0].name == "person1.ply"

    driver.press("Ctrl+Z")
    assert driver.item("again").status == "failed"
    assert driver.window.workspace.cards.results == []


def test_triage_puts_the_confidently_wrong_first_and_takes_marks(start, scans, monkeypatch):
    """One scan's landmarks lie 20 mm from where voting has its face."""
    for person, shift in (1, 0), (2, 20):
        points = {
            name: Point(position_of(at + np.array([shift, 0, 0])))
            for name, at in planted(person).landmarks.items()
        }
        write_landmarks(scans / f"person{person}.csv", [Specimen("", points)])
    driver, workspace = aligning(start, scans)
    driver.press("T")
    triage = workspace.triage
    assert not workspace.watch.hypotheses.isVisible()
    assert triage.items[0].name == "person2.ply"
    assert triage.items[0].error[1] == pytest.approx(20, abs=2)
    assert driver.item("person1").error[1] < 3

    triage.sheet.pick(1)
    second, third = triage.items[1:]
    driver.press("X")
    driver.press("Y")
    assert second.work.pose(second.content).verdict.reason == "marked as wrong"
    assert third.reason == "marked as right"
    pick(triage.filter, CONFIDENTLY_WRONG)
    assert [item.name for item in triage.items] == ["person2.ply"]

    right = np.linalg.inv(planted(0).to_file)
    monkeypatch.setitem(INITIALISERS._parts, "only person 0", lambda probe, template: Proposal([right]))
    pick(triage.filter, DISAGREEING)
    driver.settle()
    wait_until(lambda: len(triage.items) == 2)
    assert {card.title for card in triage.sheet.cards} == {"person1.ply", "person2.ply"}


def test_the_manuals_failure_is_mended_with_one_key(start):
    driver = start(Path(__file__).parents[2] / "data" / "covered-profile.ply")
    assert driver.item("covered").pose.verdict.cause == "not a face"
    driver.press("M")
    assert driver.window.workspace.title == "Align"
    driver.press("U")
    assert (driver.item("covered").status, driver.item("covered").unit) == ("ok", "mm")


def test_the_next_scan_gets_the_users_own_initialiser_back(start, scans):
    driver, workspace = aligning(start, scans)
    driver.press("U")
    assert workspace.initialiser.currentText() == "manual"
    driver.choose("person1")
    assert workspace.initialiser.currentText() == "voting"
    assert workspace.watch.playback.run
