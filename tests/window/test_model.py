import csv
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from driver import LEFT, clay, pixels, wait_until
from facecore import BadFileError
from facecore.io import read_scan, write_scan
from facecore.landmarks import SCHEMES
from facecore.model.files import builtin_face, read_model
from faces import planted
from faceviewer.shell import dialogs
from faceviewer.shell.theme import DARK
from faceviewer.viewport.dots import VIOLET


def modelling(start, *paths):
    driver = start(*paths)
    driver.window.switch_to("Model")
    driver.settle()
    return driver, driver.window.workspace


def where(widget, colour):
    """The x of each pixel of that colour."""
    return np.nonzero(np.abs(pixels(widget) - QColor(colour).getRgb()[:3]).max(axis=2) < 14)[1]


def table(workspace, folder):
    workspace.save_table(folder / "table.csv")
    return list(csv.DictReader((folder / "table.csv").read_text("utf-8").splitlines()))


def test_the_built_in_face_needs_no_scans_and_the_other_parts_say_what_to_do(start, tmp_path):
    driver, workspace = modelling(start)
    modes, face = workspace.modes, builtin_face()
    mean = pixels(driver.view)
    assert clay(mean).mean() > 0.2
    driver.press("T")
    QTest.keyClick(modes.sliders.sliders[1], Qt.Key.Key_End)
    driver.settle()
    modes.save_face(tmp_path / "face.ply")
    driver.settle()
    expected = face.mean + 3 * face.identity[..., 11]
    assert np.abs(read_scan(tmp_path / "face.ply").vertices - expected).max() < 1e-3
    assert table(workspace, tmp_path)[11] == {"kind": "identity", "mode": "12", "standard_deviations": "3.0"}
    driver.press("N")
    assert (pixels(driver.view) != mean).mean() > 0.1
    driver.press("M")
    assert (pixels(driver.view) == mean).all()
    driver.press("L")
    assert clay(pixels(driver.view)).mean() < 0.02
    assert driver.view.scale.title == "Standard deviation, mm"

    driver.press("Alt+2")
    held = [float(row["compactness_percent"]) for row in table(workspace, tmp_path)]
    assert (len(held), held[-1], held) == (face.identity.shape[2], 100, sorted(held))
    assert [plot.isVisible() for plot in workspace.quality.plots] == [True, False, False]
    driver.press("Alt+1")
    driver.press("P")
    assert (driver.view.display, "Train a Model" in driver.view.message) == (None, True)


def test_a_half_face_is_completed_and_its_fit_exported(start, tmp_path, monkeypatch):
    write_scan(tmp_path / "scans/turned.ply", planted(0, yaw=60).scan)
    (tmp_path / "scans/broken.ply").write_text("ply")
    driver, workspace = modelling(start, tmp_path / "scans")
    driver.choose("turned")
    driver.press("Alt+3")
    assert "no confirmed landmarks" in driver.view.message
    driver.press("Alt+4")
    fit, middle = workspace.fit, driver.view.width() * driver.view.devicePixelRatio() / 2
    scanned = np.sign(np.median(np.nonzero(clay(pixels(driver.view)))[1]) - middle)
    assert np.sign(np.median(where(driver.view, VIOLET)) - middle) == -scanned
    for _ in range(3):
        driver.press("L")
    red, _, blue = np.moveaxis(pixels(driver.view), -1, 0)
    assert np.mean(np.sign(np.nonzero(blue > red + 70)[1] - middle) == -scanned) > 0.75

    driver.press("Space")
    assert (fit.player.playing, fit.player.title.text()[:10]) == (True, "Rough step")
    driver.press(",")
    assert not fit.player.playing
    steps = table(workspace, tmp_path)
    assert float(steps[0]["residual_mm"]) > float(steps[-1]["residual_mm"])

    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: tmp_path / "fits")
    fit.export(everything=True)
    driver.settle()
    assert "Fitted 1 of 2 scans" in (message := driver.message())
    assert "broken.ply" in message
    written = (tmp_path / "fits/coefficients.csv").read_text()
    (row,) = csv.DictReader(written.splitlines())
    assert float(row["residual_mm"]) == pytest.approx(float(steps[-1]["residual_mm"]), abs=1e-4)
    assert (tmp_path / "fits/registered/turned.ply").is_file()
    driver.choose("broken")
    driver.answer("Cancel")
    fit.export(everything=False)
    driver.settle()
    assert (tmp_path / "fits/coefficients.csv").read_text() == written
    with pytest.raises(BadFileError, match="open scan"):
        workspace.modes.save_face(tmp_path / "scans/turned.ply")


def test_from_annotated_scans_to_a_model_in_use(start, tmp_path, monkeypatch):
    folder, blocked = tmp_path / "scans", tmp_path / "a file"
    for person in range(4):
        points = {name: planted(person).landmarks[name] for name in SCHEMES["12"]}
        if person == 3:
            points |= {"cheilion_l": points["cheilion_r"], "cheilion_r": points["cheilion_l"]}
        planted(person).write(folder / f"person{person}.ply", points)
    driver, workspace = modelling(start, folder)
    driver.press("Alt+5")
    training, targets = workspace.training, [tmp_path / "ours.npz", blocked / "model.npz"]
    with pytest.raises(BadFileError, match="not a model"):
        training.train(folder / "person0.ply")

    training.train(tmp_path / "stopped.npz")
    QTest.mouseClick(training.stop, LEFT)
    wait_until(training.start.isEnabled)
    assert (training.headline.text(), list(tmp_path.glob("*.npz"))) == ("Training was stopped", [])

    training.scope.setCurrentText("The selected scans")
    training.train(tmp_path / "few.npz")
    driver.settle()
    assert "found 1 among 1" in training.lines.item(0).text()

    blocked.write_text("so no folder of this name can be made")
    monkeypatch.setattr(dialogs, "choose_target", lambda *_: targets.pop())
    training.scope.setCurrentText("All open scans")
    QTest.mouseClick(training.start, LEFT)
    driver.settle()
    assert "not saved" in driver.message()
    QTest.mouseClick(training.rescue, LEFT)
    driver.settle()
    assert Path(driver.session.options.model) == tmp_path / "ours.npz"
    assert len(read_model(tmp_path / "ours.npz").trained_on) == 4
    lines = [training.lines.item(row) for row in range(training.lines.count())]
    assert {"robust-pca: 3 scans", "morphable: not trained"} <= {line.text().split(" (")[0] for line in lines}
    QTest.mouseClick(training.lines.viewport(), LEFT, pos=training.lines.visualItemRect(lines[-1]).center())
    assert driver.session.current.name == "person3.ply"
    (problem,) = (row for row in table(workspace, tmp_path) if row["file"])
    assert (problem["file"], "cheilion_l: left and right" in problem["remark"]) == ("person3.ply", True)

    driver.press("Alt+2")
    quality = workspace.quality
    assert all(len(where(plot, DARK.accent)) > 100 for plot in quality.plots)
    assert np.ptp([plot.width() for plot in quality.plots]) <= 1
    place = quality.space.mapFromScene(quality.dots.mapToScene(quality.dots.points()[2].pos()))
    QTest.mouseMove(quality.space.viewport(), place)
    QTest.mouseClick(quality.space.viewport(), LEFT, pos=place)
    driver.settle()
    assert driver.session.current.name == "person2.ply"

    for key in "P", "P", "Alt+3":
        driver.press(key)
    assert table(workspace, tmp_path)[-1]["stage"] == "Warp 4 of 4"
    assert len(where(driver.view, DARK.accent)) > 5000
    driver.press("Alt+4")
    assert "robust-pca-1" in workspace.fit.summary.text()
    assert len(where(driver.view, DARK.accent)) < 50
