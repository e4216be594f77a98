"""What surrounds the workspaces: help, large surfaces, and large edits."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QDialog, QLabel

from driver import clay, pixels, wait_until
from facecore.geometry.surface import Surface
from facecore.geometry.transforms import transform
from facecore.io import write_scan
from facecore.project.analysis import Analysis
from faces import planted
from faceviewer.shell.help import show_about
from faceviewer.shell.labelling import relabel
from faceviewer.shell.widgets import Table
from faceviewer.viewport.images import expand, to_image


def test_the_keys_are_those_of_the_workspace_in_front_and_about_gives_credit(start):
    driver = start()
    driver.window.switch_to("Landmark")
    driver.window.switch_to("Align")
    driver.press("F1")
    cells = driver.window.findChild(QDialog).findChild(Table).cells
    keys = {cells.item(row, 0).text(): cells.item(row, 2).text() for row in range(cells.rowCount())}
    assert (keys["Next Hypothesis"], keys["Roll"]) == ("H", "R")
    assert "Mark as Missing" not in keys

    show_about(driver.window)
    labels = driver.window.findChildren(QDialog)[-1].findChildren(QLabel)
    assert any("MakeHuman" in label.text() for label in labels)
    assert labels[0].pixmap().toImage().pixelColor(8, 32).name() == "#1667d9"


def test_a_heavy_surface_moves_as_its_stand_in_and_is_picked_in_full(start, tmp_path, monkeypatch):
    monkeypatch.setattr("faceviewer.viewport.view.HEAVY_TRIANGLES", 10_000)
    monkeypatch.setattr("faceviewer.viewport.display.STAND_IN_TRIANGLES", 2_000)
    scan = planted(0).scan
    write_scan(tmp_path / "a.ply", scan)
    driver = start(tmp_path / "a.ply")
    view, middle = driver.view, QPointF(driver.view.rect().center())

    def drawn():
        return view.canvas.renderer.GetActors().GetItemAsObject(0).GetMapper().GetInput().GetNumberOfCells()

    wait_until(lambda: drawn() == len(scan.triangles))
    view.set_camera(view.camera.zoomed(1.2))
    assert drawn() < 5_000
    hits = [view.pick(middle + QPointF(x, 40)) for x in range(-60, 60, 10)]
    hits = transform(view.display.to_file, np.array([hit for hit in hits if hit is not None]))
    assert np.abs(Surface(scan).closest(hits) - hits).max() < 1e-3
    assert clay(pixels(view)).mean() > 0.2
    wait_until(lambda: drawn() == len(scan.triangles))


def test_a_thumbnail_is_kept_small_and_looks_the_same(start, scans):
    driver = start(scans)
    picture = Analysis(driver.item("person0").entry, driver.session.settings).thumbnail
    kept = driver.item("person0").thumbnail
    assert len(kept) < picture.nbytes / 10
    images = expand(kept), to_image(picture)
    after, before = (np.frombuffer(image.constBits(), np.uint8).astype(int) for image in images)
    assert np.abs(after - before).mean() < 1.5


def test_a_large_edit_is_stored_in_a_job_as_one_step(start, scans, monkeypatch):
    monkeypatch.setattr("faceviewer.shell.session.MANY", 2)
    driver, stored = start(scans), []
    cells = {item: {"person": "a"} for item in driver.session.items}
    relabel(driver.session, "Name", cells, lambda: stored.append(True))
    driver.settle()
    assert (stored, [item.person for item in driver.session.items]) == ([True], ["a"] * 3)
    driver.press("Ctrl+Z")
    assert [item.person for item in driver.session.items] == [None] * 3
