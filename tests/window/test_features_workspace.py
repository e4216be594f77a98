import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from driver import LEFT, clay, pause, pixels
from facecore import METHODS, Scan
from facecore.geometry.transforms import transform
from facecore.io import write_scan
from facecore.methods.files import load_method
from faces import planted
from faceviewer.shell import dialogs
from faceviewer.shell.theme import DARK
from faceviewer.viewport.dots import VIOLET
from faceviewer.workspaces.features.drawing import on_screen


def settle(driver):
    """One job's result may start the next."""
    driver.settle()
    while driver.session.jobs.active:
        driver.settle()


def opened(start, *paths, page="Alt+1", **options):
    driver = start(*paths, **options)
    driver.window.switch_to("Features")
    press(driver, page)
    return driver, driver.window.workspace


def press(driver, *keys):
    for key in keys:
        driver.press(key)
        settle(driver)


def amount(widget, colour):
    return np.sum(np.abs(pixels(widget) - QColor(colour).getRgb()[:3]).max(axis=2) < 14)


def table(workspace, folder):
    workspace.save_table(folder / "table.csv")
    return list(csv.DictReader((folder / "table.csv").read_text("utf-8").splitlines()))


def click_row(driver, grid, row):
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.cells.index(row, 1)).center())
    settle(driver)


def test_points_are_linked_with_their_table_and_follow_the_thresholds(start, scans, tmp_path):
    driver, workspace = opened(start, scans / "person0.ply")
    page, view = workspace.points, driver.view
    rows, before = table(workspace, tmp_path), amount(view, VIOLET)
    good = next(row for row in rows if row["flag"] == "good" and int(row["point"]) in page.places(view))
    driver.click(driver.on_screen([float(good[axis]) for axis in "xyz"]))
    settle(driver)
    assert page.grid.row["point"] == page.chosen == int(good["point"])
    assert good["reason"] in page.remark.text()
    assert amount(page.histograms, DARK.accent) > 500 and amount(view, "white") > 50
    page.grid.scrollToTop()
    click_row(driver, page.grid, 2)
    third = [int(row["point"]) for row in rows if row["flag"] == "good"][2]
    assert page.chosen == third > 3  # kept points come first, though stronger ones were thrown away

    QTest.keyClick(page.tuning.sliders["border_mm"], Qt.Key.Key_End)
    settle(driver)
    assert page.grid.row["point"] == third
    press(driver, "Esc")
    assert amount(view, VIOLET) > 1.1 * before
    for row in table(workspace, tmp_path):
        assert (row["flag"] == "near a border") == (float(row["border_mm"]) < 20)
    page.switches["Flagged points"].click()
    settle(driver)
    assert amount(view, VIOLET) == 0
    press(driver, "N", "Z", "Alt+2")
    assert all(
        view.rect().contains(*map(int, on_screen(view, line)[-1])) for line in workspace.curves.seen.lines()
    )


def test_layers_show_each_step_and_the_curvature_at_each_scale(start, scans):
    driver, workspace = opened(start, scans / "person0.ply", page="Alt+2")
    view, surfaces = driver.view, workspace.surfaces
    for switch in workspace.curves.switches.values():
        switch.setChecked(False)
    press(driver, "P", "P", "P", "P")
    assert view.caption.startswith("Crop")
    after = clay(pixels(view)).sum()
    press(driver, "B")
    assert clay(pixels(view)).sum() > 1.3 * after > 0
    press(driver, "P", "C", "C", "C")
    assert view.scale.title == "Shape index"
    tip = driver.on_screen(planted(0).landmarks["pronasale"]).toPoint()
    fine = pixels(view)
    assert fine[tip.y(), tip.x(), 0] > 1.5 * fine[tip.y(), tip.x(), 2]  # a cap is red
    surfaces.scale.setValue(5)
    settle(driver)
    assert np.abs(pixels(view) - fine).mean() > 1
    press(driver, "Alt+1", "C", "P", "P")
    assert view.display.spacing > 0 and view.scale is None


def test_a_curve_says_why_it_failed(start, scans, tmp_path):
    driver, workspace = opened(start, scans / "person0.ply", page="Alt+2")
    page, view = workspace.curves, driver.view
    driver.click(QPointF(*on_screen(view, page.seen.lines()[10])[20]))
    settle(driver)
    assert page.grid.row["degrees"] == 90 and "is kept" in page.remark.text()
    assert np.array_equal(page.plot.shown[0].x, page.seen.curves.profile(10)[:, 0], equal_nan=True)
    green = amount(view, DARK.good)
    QTest.keyClick(page.tuning.sliders["shortest_mm"], Qt.Key.Key_End)
    settle(driver)
    assert "too short, is thrown away" in page.remark.text() and "100 mm are needed" in page.remark.text()
    assert amount(view, DARK.good) < green / 4
    QTest.keyClick(page.tuning.sliders["curves"], Qt.Key.Key_Home)
    settle(driver)
    assert len(table(workspace, tmp_path)) == 4 and not page.chosen


def test_two_faces_match_pair_up_and_morph(start, scans, tmp_path):
    write_scan(scans / "person0b.ply", planted(0, view=1).scan)
    driver, workspace = opened(start, scans, page="Alt+3")
    page, right = workspace.matches, workspace.bench.pair.other
    assert right.caption == "person0b.ply"
    rows = table(workspace, tmp_path)
    agree, points = page.matched.points.agree, page.matched.points
    first, second = (np.linalg.inv(planted(0, view=view).to_file) for view in (0, 1))
    gaps = np.linalg.norm(transform(first, points.on_query) - transform(second, points.on_other), axis=1)
    assert [row["agrees"] == "yes" for row in rows] == agree.tolist()
    assert agree.sum() > 10 and np.median(gaps[agree]) < 3
    match = int(agree.argmax())
    driver.click(QPointF(*on_screen(right, points.on_other)[match]), view=right)
    assert np.array_equal(points.on_other[page.chosen - 1], points.on_other[match])
    QTest.keyClick(page.tuning.sliders["ratio"], Qt.Key.Key_End)
    settle(driver)
    assert sum(row["agrees"] == "no" for row in table(workspace, tmp_path)) > np.sum(~agree)

    def distance():
        return np.mean([float(row["radians"]) for row in table(workspace, tmp_path) if row["radians"]])

    press(driver, "Alt+4")
    same = distance()
    press(driver, "W", "W", "W")
    subjects = workspace.bench.first.subject(), workspace.bench.second.subject()
    run = METHODS["radial-2"]
    assert right.caption == "person1.ply"
    assert same < distance() == pytest.approx(run.compare(*map(run.describe, subjects)).distance, rel=1e-4)

    press(driver, "Alt+5")
    morph, view = workspace.morph, driver.view
    for frame, subject in zip((0, 20), subjects):
        morph.player.slider.setValue(frame)
        pause(20)
        vertices = np.array(view.display.full.points[::40], float)
        gaps = [
            np.linalg.norm(each.upright.vertices[:, None] - vertices, axis=2).min(axis=0) for each in subjects
        ]
        assert subjects[np.argmin(np.mean(gaps, axis=1))] is subject
    press(driver, "X")
    assert view.caption == "person1.ply → person0.ply"


def test_a_setting_is_saved_tried_and_exported(start, scans, tmp_path, monkeypatch):
    monkeypatch.setitem(vars(METHODS), "_parts", dict(METHODS._parts))
    monkeypatch.setattr(dialogs, "choose_target", lambda *_: tmp_path / "few.toml")
    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: tmp_path / "out")
    driver, workspace = opened(start, scans, page="Alt+2")
    tuning, retrieve, distances = workspace.bench.radial, driver.window.workspaces["Retrieve"], set()
    for count in 8, 12:
        tuning.set("curves", count)
        workspace.save_setting()
        assert load_method(tmp_path / "few.toml") == replace(METHODS["radial-2"], curves=count)
        press(driver, "T")
        assert driver.window.workspace is retrieve and retrieve.search.name == "few.toml"
        distances.add(retrieve.search.results[0][1])
        driver.window.switch_to("Features")
    assert len(distances) == 2
    workspace.reset()
    press(driver, "Alt+1")
    driver.drop(tmp_path / "few.toml")
    assert workspace.page is workspace.curves and tuning.method.curves == 12
    press(driver, "Ctrl+E")
    assert len(table(workspace, tmp_path)) == 12
    assert (tmp_path / "out/person0.curves.csv").read_text() == (tmp_path / "table.csv").read_text()
    tuning.set("share", 0.5)
    driver.close()
    again = start().window.workspaces["Features"].bench.radial
    assert again.method == replace(METHODS["radial-2"], curves=12, share=0.5)


def test_pages_say_what_they_lack(start, tmp_path):
    driver, workspace = opened(start, units="mm")
    assert "Open Folder" in driver.view.message
    x, y = np.mgrid[:70:2.0, :70:2.0].reshape(2, -1)
    write_scan(tmp_path / "waves.ply", Scan(np.column_stack([x, y, 2 * np.sin(x / 5) * np.sin(y / 6)])))
    driver.open(tmp_path / "waves.ply")
    settle(driver)
    assert any(row["flag"] == "good" for row in table(workspace, tmp_path))
    press(driver, "Alt+2", "N", "Z")
    assert "Curves need a pose" in workspace.page.remark.text()
    press(driver, "Alt+3")
    assert "second scan" in workspace.bench.pair.other.message
    press(driver, "Alt+5")
    assert "Curves need a pose" in driver.view.message


def test_a_setting_can_be_dropped_before_features_was_ever_opened(start, scans, tmp_path):
    (tmp_path / "few.toml").write_text('run = "radial-2"\ncurves = 8\n')
    driver = start(scans)
    driver.drop(tmp_path / "few.toml")
    assert driver.window.workspaces["Features"].bench.radial.method.curves == 8
