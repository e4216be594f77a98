import csv

import numpy as np
import trimesh
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QToolBar, QToolButton

from driver import LEFT, NO_KEY, clay, pixels, wait_until
from facecore import Scan
from facecore.geometry.transforms import scaling
from facecore.io import write_scan
from faces import planted
from faceviewer.workspaces import ICONS


def test_an_empty_window_says_what_to_do(start):
    driver = start()
    assert "Drop scans" in driver.view.message
    assert not clay(pixels(driver.view)).any()


def test_dropped_scans_get_thumbnails_and_show_upright(start, scans):
    driver, data = start(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(scans)])
    at = QPointF(600, 300)
    for kind in QDragEnterEvent, QDropEvent:
        QApplication.sendEvent(
            driver.window.windowHandle(), kind(at, Qt.DropAction.CopyAction, data, LEFT, NO_KEY)
        )
    driver.settle()
    assert [(item.name, item.status, item.unit) for item in driver.session.items] == [
        (f"person{n}.ply", "ok", "mm") for n in range(3)
    ]
    assert clay(pixels(driver.window.scans.view)).sum() > 3 * 600
    face = clay(pixels(driver.view))
    assert 0.2 < face.mean() < 0.7
    assert (face == face[:, ::-1]).mean() > 0.9
    brow, chin = (driver.on_screen(planted(0).landmarks[name]) for name in ("glabella", "pogonion"))
    assert brow.y() < chin.y() - 200


def test_bad_files_are_named_and_the_rest_are_analysed(start, scans, tmp_path):
    (scans / "<b>empty.ply").touch()
    ball = trimesh.creation.icosphere(3, 80)
    write_scan(scans / "ball.ply", Scan(ball.vertices, ball.faces))
    driver = start(scans)
    driver.window.scans.choose("Need attention")
    assert [item.status for item in driver.window.scans.shown] == ["unreadable", "failed"]
    driver.choose("empty")
    library = driver.window.workspace
    assert "is empty" in driver.view.message
    assert (library.name.text(), library.name.textFormat()) == ("<b>empty.ply", Qt.TextFormat.PlainText)
    library.save_table(tmp_path / "poses.csv")
    rows = csv.DictReader((tmp_path / "poses.csv").read_text().splitlines())
    assert [row["status"] for row in rows] == ["failed", "failed", "ok", "ok", "ok"]


def test_the_unit_is_shown_overridden_kept_and_undone(start, tmp_path):
    write_scan(tmp_path / "metres.ply", planted(0).scan.moved(scaling(0.001)))
    driver = start(tmp_path / "metres.ply")
    library = driver.window.workspace
    wait_until(lambda: library.facts["Unit"].text() == "m")
    library.unit.activated.emit(library.unit.findText("Unknown size"))
    driver.settle()
    assert driver.item("metres").unit == "size unknown"
    driver.close()

    driver = start(tmp_path / "metres.ply")
    assert driver.item("metres").unit == "size unknown"
    driver.press("Ctrl+Z")
    assert driver.item("metres").unit == "m"


def test_a_textured_scan_shows_its_picture_until_the_shading_changes(start, tmp_path):
    scan = planted(0).scan
    Image.new("RGB", (4, 4), (20, 200, 30)).save(tmp_path / "skin.png")
    (tmp_path / "a.mtl").write_text("newmtl skin\nmap_Kd skin.png\n")
    lines = ["mtllib a.mtl", "usemtl skin", "vt 0.5 0.5", *(f"v {x} {y} {z}" for x, y, z in scan.vertices)]
    (tmp_path / "a.obj").write_text(
        "\n".join(lines + [f"f {a}/1 {b}/1 {c}/1" for a, b, c in scan.triangles + 1])
    )
    driver = start(tmp_path / "a.obj")
    workspace = driver.annotate_as("A")
    for widget in driver.view, workspace.panel.magnifier:
        red, green, _ = np.moveaxis(pixels(widget), -1, 0)
        assert (green > red + 80).mean() > 0.2
    driver.press("S")
    assert clay(pixels(driver.view)).mean() > 0.2
    driver.press("S")
    nose = driver.on_screen(planted(0).landmarks["pronasale"]).toPoint()
    red, _, blue = pixels(driver.view)[nose.y() - 12, nose.x()]
    assert red > blue + 60  # the ridge of the nose


def test_theme_workspace_and_picture_are_kept(start, scans, tmp_path):
    driver = start(scans)
    driver.press("Ctrl+T")
    driver.window.switch_to("Retrieve")
    driver.settle()
    driver.window.save_view(tmp_path / "view.png")
    assert clay(np.asarray(Image.open(tmp_path / "view.png").convert("RGB"), int)).mean() > 0.1
    driver.close()

    driver = start()
    assert driver.window.workspace.title == "Retrieve"
    assert pixels(driver.view)[-5, 5].min() > 200


def test_closing_during_a_job_leaves_no_worker_behind(start, demo):
    driver = start(cache=False)
    driver.window.project_actions.open([demo])
    wait_until(lambda: driver.session.items)
    jobs = list(driver.session.jobs.active)
    driver.close()
    assert jobs
    assert all(job.cancelled() for job in jobs)


def test_the_window_fits_a_full_hd_screen_at_200_percent(start, scans):
    driver = start(scans)
    assert list(driver.window.workspaces.built) == ["Library"]
    for title in ICONS:
        driver.window.switch_to(title)
    driver.annotate_as("A")
    driver.window.resize(960, 520)
    driver.settle()
    assert driver.window.size().toTuple() == (960, 520)
    rail = driver.window.findChild(QToolBar, "rail")
    assert [b.text() for b in rail.findChildren(QToolButton) if b.isVisible()] == list(ICONS)
