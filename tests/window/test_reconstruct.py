import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest

from calibrated import face_errors, orbiting, write_model
from clips import filmed, write_video
from driver import LEFT, clay, pixels, wait_until
from facecore.io import read_scan, write_scan
from facecore.landmarks import SCHEMES
from facecore.project.marks import Marks
from faceviewer.shell import dialogs
from faceviewer.workspaces.reconstruct.editor import GUIDED
from sitters import head, photographed, shape_error, write_photo


@pytest.fixture
def saving(monkeypatch, tmp_path):
    """Whatever is saved goes here, under the name that the window suggests."""
    monkeypatch.setattr(dialogs, "choose_target", lambda _, title, name: tmp_path / "out" / name)
    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: tmp_path / "out")
    return tmp_path / "out"


def finish(driver):
    page = driver.window.workspace.page
    wait_until(lambda: not page.busy)
    driver.settle()
    return page


def table(driver, folder):
    driver.window.workspace.save_table(folder / "table.csv")
    return list(csv.DictReader((folder / "table.csv").read_text("utf-8").splitlines()))


def run_action(driver, text):
    (action,) = (a for a in driver.window.menuBar().findChildren(QAction) if a.text() == text)
    action.trigger()
    driver.settle()


def test_seven_guided_clicks_give_a_face_and_can_be_undone_kept_and_forgotten(start, tmp_path):
    photo = write_photo(tmp_path / "anna" / "anna.png")
    photo.with_suffix(".pts").unlink()
    true = photographed(names=SCHEMES["12"])[1]
    driver = start()
    driver.drop(photo.parent)
    page, store = finish(driver), driver.session.project.store
    size = page.picture.size()
    for name in GUIDED[:7]:
        assert page.result is None
        assert page.editor.current == name
        driver.click(page.picture.project(true[name]), view=page.picture)
    assert shape_error(finish(driver).layers.scene.vertices, 0) < 4
    assert page.picture.layer is None  # it would hide the place of the eighth
    assert page.picture.size() == size
    driver.press("Esc")
    assert page.picture.layer.image.width() > page.tiles.images["Shape"].width()
    assert page.picture.width() < size.width()
    for name, at in Marks(store, [photo]).over({}).items():
        assert at == pytest.approx(true[name], abs=0.6)

    driver.press("Ctrl+Z")
    assert finish(driver).result is None
    assert "1 more point" in page.status.text()
    assert page.editor.current == GUIDED[6]
    driver.close()

    driver = start()
    assert list(finish(driver).editor.points) == sorted(GUIDED[:6])
    driver.answer("Forget")
    run_action(driver, "Forget This Person…")
    assert str(photo) in driver.message()
    assert driver.window.workspace.page is None
    assert b"anna" not in store.path.read_bytes()
    assert store.facts() == {}
    assert "anna" not in driver.window.preferences.value("recent")


def test_a_photograph_is_wiped_scrubbed_measured_and_added_to_the_library(start, tmp_path, saving):
    write_scan(tmp_path / "true.ply", head(0))
    photos = [write_photo(tmp_path / "photos" / f"{yaw}.png", yaw=yaw) for yaw in (0, 30)]
    driver = start(tmp_path / "true.ply")
    driver.open(photos[0].parent)
    page = finish(driver)
    assert [item.name for item in driver.session.items] == ["true.ply"]

    QTest.mouseClick(page.tiles.viewport(), LEFT, pos=QPoint(120, 30))
    driver.settle()
    middle, before = page.picture.width() // 2, pixels(page.picture)
    driver.drag(QPointF(middle, 60), QPointF(5, 60), view=page.picture)
    assert page.tiles.title == "Shape"
    changed = np.abs(pixels(page.picture) - before).max(axis=2) > 4
    assert changed[:, :middle].mean() > 0.2
    assert not changed[:, middle + 15 :].any()

    costs = table(driver, tmp_path)
    assert float(costs[-1]["pixels"]) < float(costs[0]["pixels"])
    page.truth.field.activated.emit(2)
    fitted = np.nanmean(np.abs(finish(driver).layers.errors))
    QTest.mouseClick(page.plot.viewport(), LEFT, pos=QPoint(1, 80))
    assert finish(driver).player.frame == 0
    assert fitted < np.nanmean(np.abs(page.layers.errors))
    assert "mm" in driver.view.scale.title

    driver.window.workspace.own_list.view.selectAll()
    page.choices.together.click()
    assert len(finish(driver).result.fit.shots) == 2
    run_action(driver, "Export the Mesh as GLB…")
    assert read_scan(saving / "0-3d-metres.glb").texture is not None
    run_action(driver, "Add to the Library…")
    assert (driver.session.current.name, driver.session.current.unit) == ("0-3d.ply", "size unknown")
    assert driver.session.current.status == "ok"


def test_bad_pictures_and_points_are_named_and_scans_lead_back_to_the_library(start, tmp_path, scans):
    photo = write_photo(tmp_path / "photos" / "a.png")
    photo.with_suffix(".pts").write_text("version: 1\nn_points: 68\n{\n1 2\n}")
    (photo.parent / "b.jpg").write_text("no picture")
    driver = start(photo.parent)
    assert "a.pts" in finish(driver).status.text()
    assert driver.window.workspace.page.editor.current == GUIDED[0]
    driver.press("PgDown")
    assert "b.jpg: is not a JPEG" in finish(driver).status.text()
    driver.open(scans / "person0.ply")
    assert driver.window.workspace.title == "Library"


def test_correcting_a_tracked_frame_trains_the_model_again(start, tmp_path, saving):
    film = filmed()
    video = write_video(tmp_path / "talk.mp4", film.frames)
    for picture in film.write(tmp_path / "talk").glob("*.png"):
        picture.unlink()
    driver = start(video)
    page = finish(driver)
    driver.press(".")
    assert 1 not in page.result.tracking.model.examples
    turned = pixels(driver.view)
    assert clay(turned).mean() > 0.1

    tracked = page.editor.points["ibug_09"].at
    assert tracked == pytest.approx(film.tracks[1, 8], abs=2)
    corrected = tracked[0], tracked[1] + 4
    driver.drag(page.picture.project(tracked), page.picture.project(corrected), view=page.picture)
    assert finish(driver).result.tracking.model.examples[1][8] == pytest.approx(corrected, abs=0.5)
    assert [row["status"] for row in table(driver, tmp_path)[:3]] == ["given", "given", "tracked"]

    driver.press("K")
    assert page.still.frame == 3
    assert (pixels(driver.view) != turned).any()
    driver.press("Ctrl+Z")
    assert 1 not in finish(driver).result.tracking.model.examples
    assert page.still.frame == 1
    driver.window.switch_theme()
    assert page.plot.getAxis("left").autoSIPrefixScale == 1  # shares are not shown as thousandths
    run_action(driver, "Export the Tracks and Shapes…")
    assert np.load(saving / "talk.npy").shape == (19, 68, 3)
    assert len(list((saving / "talk").glob("*.pts"))) == 19
    driver.press("P")
    driver.press("F5")
    assert finish(driver).result.motion is None  # aam is still the method


def test_the_threshold_shows_what_it_removes_and_the_mesh_follows_it(start, tmp_path, saving):
    driver = start(write_model(tmp_path / "anna", [orbiting(yaw) for yaw in (-14, 0, 14)]))
    page = finish(driver)
    assert [row["left"][:4] for row in table(driver, tmp_path)] == ["view"] * len(page.tiles.images)

    def yellow():
        red, _, blue = np.moveaxis(pixels(driver.view), -1, 0)
        return np.sum(red > blue + 40)

    page.export()
    driver.settle()
    whole, before = read_scan(saving / "anna.ply"), yellow()
    assert np.median(face_errors(whole.vertices)) < 1
    page.threshold.setValue(90)
    assert f"{np.sum(page.result.stereo.saliency < 0.9):,} of" in page.removed.text()
    assert yellow() != before
    page.add_to_library()
    driver.settle()
    assert len(read_scan(saving / "anna.ply").vertices) < len(whole.vertices)
    assert driver.session.current.work.unit == "arbitrary"
