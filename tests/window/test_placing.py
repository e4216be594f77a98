"""Clicks and keys. `test_scaling.py` runs this file again at 200%."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from driver import clay, pixels
from facecore import Scan
from facecore.io import write_scan
from facecore.landmarks import SCHEMES, Source, positions
from faces import planted

NAMES = SCHEMES["26"]


def test_26_points_take_26_clicks(start, scans):
    driver = start(scans)
    driver.annotate_as("A")
    clicks = [driver.on_skin(planted(0).landmarks[name]) for name in NAMES]
    for at in clicks:
        driver.click(at)
    driver.settle()
    points = driver.stored("person0")
    errors = np.linalg.norm(positions(points, NAMES) - [planted(0).landmarks[name] for name in NAMES], axis=1)
    assert np.median(errors) < 0.4
    assert all(
        (driver.on_screen(points[n].position) - at).manhattanLength() < 0.01 for n, at in zip(NAMES, clicks)
    )
    assert {(point.source, point.author) for point in points.values()} == {(Source.PLACED, "A")}
    assert driver.window.scans.badge(driver.item("person0")) == ("done", "26/26")


def test_right_proposals_take_one_key(start, scans):
    driver = start(scans)
    driver.annotate_as("A")
    driver.press("Return")
    assert driver.session.current.name == "person1.ply"
    assert driver.window.scans.badge(driver.item("person0"))[0] == "done"
    points = driver.stored("person0")
    assert all(
        point.source is (Source.ACCEPTED if point.seen else Source.PROPOSED) for point in points.values()
    )
    assert np.linalg.norm(points["pronasale"].position - planted(0).landmarks["pronasale"]) < 1.5


@pytest.mark.parametrize("cloud", [False, True])
def test_a_click_lands_under_the_cursor(start, tmp_path, cloud):
    """Judged by what OpenGL drew: a magenta spot on the brow, far off centre."""
    scan = planted(0).scan
    spot = np.linalg.norm(scan.vertices - planted(0).landmarks["superciliare_l"], axis=1).argmin()
    colours = np.full(scan.vertices.shape, 255)
    colours[spot] = 255, 0, 255
    write_scan(
        tmp_path / "a.ply", Scan(scan.vertices, np.zeros((0, 3), int) if cloud else scan.triangles, colours)
    )
    driver = start(tmp_path / "a.ply")
    workspace = driver.annotate_as("A")
    workspace.blind.setChecked(True)
    driver.view.set_camera(driver.view.camera.zoomed(1.6).turned(12, 8))
    driver.settle()

    picture, ratio = pixels(driver.view.canvas), driver.view.devicePixelRatioF()
    weight = (picture[..., 0] - picture[..., 1]).clip(0) ** 4.0
    y, x = (np.average(index + 0.5, weights=weight) for index in np.indices(weight.shape))
    assert (driver.on_screen(scan.vertices[spot]) * ratio - QPointF(x, y)).manhattanLength() < (
        6 * ratio if cloud else 0.7
    )

    at = QPointF(x, y) / ratio
    driver.click(at)
    position = driver.stored("a.ply")["exocanthion_r"].position
    assert (driver.on_screen(position) - at).manhattanLength() * ratio < 0.01
    assert np.linalg.norm(position - scan.vertices[spot]) < (1 if cloud else 0.25)


def test_moving_the_view_never_places_or_moves_a_point(start, scans):
    driver = start(scans)
    driver.annotate_as("A")
    cheek, nose = QPointF(250, 330), driver.on_screen(planted(0).landmarks["pronasale"])
    keys, cameras = Qt.KeyboardModifier, [driver.view.camera]
    for start_at, held in (nose, keys.ShiftModifier), (cheek, keys.ControlModifier), (cheek, keys.NoModifier):
        driver.drag(start_at, start_at + QPointF(30, 20), keys=held)
        cameras.append(driver.view.camera)
    driver.click(QPointF(3, 100))  # beside the scan
    assert len(set(cameras)) == 4
    assert driver.stored("person0") == {}
    assert clay(pixels(driver.view)).mean() > 0.1
