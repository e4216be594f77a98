"""What surrounds the workspaces: help, drawing, loading ahead, large edits, and tight spaces."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QFontMetrics
from PySide6.QtWidgets import QDialog, QLabel

from driver import clay, pixels, wait_until
from facecore import Scan
from facecore.geometry.surface import Surface
from facecore.geometry.transforms import transform
from facecore.io import write_scan
from facecore.project.analysis import Analysis
from faces import planted
from faceviewer.shell.eliding import around, elide
from faceviewer.shell.grid import Grid
from faceviewer.shell.help import show_about
from faceviewer.shell.labelling import relabel
from faceviewer.shell.plots import Curve, Plot
from faceviewer.shell.theme import Theme
from faceviewer.viewport.display import display_of
from faceviewer.viewport.images import expand, to_image


def test_the_keys_are_those_of_the_workspace_in_front_and_about_gives_credit(start):
    driver = start()
    driver.window.switch_to("Landmark")
    driver.window.switch_to("Align")
    driver.press("F1")
    cells = driver.window.findChild(QDialog).findChild(Grid).cells
    keys = {row["Action"]: row["Keys"] for row in cells.rows}
    assert (keys["Next Hypothesis"], keys["Roll"]) == ("H", "R")
    assert "Mark as Missing" not in keys

    show_about(driver.window)
    labels = driver.window.findChildren(QDialog)[-1].findChildren(QLabel)
    assert any("MakeHuman" in label.text() for label in labels)
    assert labels[0].pixmap().toImage().pixelColor(8, 32).name() == "#1667d9"


def test_a_heavy_surface_moves_as_its_stand_in_and_is_picked_in_full(start, tmp_path, monkeypatch):
    monkeypatch.setattr("faceviewer.viewport.view.HEAVY_CELLS", 10_000)
    monkeypatch.setattr("faceviewer.viewport.display.STAND_IN_CELLS", 2_000)
    scan = planted(0).scan
    write_scan(tmp_path / "a.ply", scan)
    driver = start(tmp_path / "a.ply")
    view, middle = driver.view, QPointF(driver.view.rect().center())

    def drawn():
        return view.canvas.scene.mesh.n_cells

    wait_until(lambda: drawn() == len(scan.triangles))
    view.set_camera(view.camera.zoomed(1.2))
    assert drawn() < 5_000
    hits = [view.pick(middle + QPointF(x, 40)) for x in range(-60, 60, 10)]
    hits = transform(view.display.to_file, np.array([hit for hit in hits if hit is not None]))
    assert np.abs(Surface(scan).closest(hits) - hits).max() < 1e-3
    assert clay(pixels(view)).mean() > 0.2
    wait_until(lambda: drawn() == len(scan.triangles))

    view.show_scan(display_of(Scan(scan.vertices).moved(view.display.to_world)))
    covered = clay(pixels(view)).mean()
    assert drawn() == len(scan.vertices) > 10_000
    monkeypatch.setattr(view._resting, "isActive", lambda: True)
    view.set_camera(view.camera.turned(0.1))
    assert drawn() < 5_000
    assert clay(pixels(view)).mean() == pytest.approx(covered, rel=0.15)  # its points are larger


def test_opengl_starts_with_the_first_scan_and_draws_only_what_differs(start, scans):
    driver, frames = start(), []
    view = driver.view
    assert view.canvas.stage is None
    assert QColor(*pixels(view)[5, 5].tolist()).name() == view.theme.colours.stage
    driver.open(scans / "person0.ply")
    view.canvas.stage.render_window.AddObserver("EndEvent", lambda *_: frames.append(view.camera.yaw))
    view.show_scan(view.display, "Another caption")
    driver.settle()
    for _ in range(3):
        view.set_camera(view.camera.turned(5))
    assert clay(pixels(view)).any()
    display = view.display
    view.show_scan(None)
    assert not clay(pixels(view)).any()
    assert frames == [15]
    view.show_scan(display)
    assert clay(pixels(view)).any()


def test_thumbnails_are_kept_small_and_the_next_scan_is_loaded_ahead(start, scans):
    driver = start(scans)
    picture = Analysis(driver.item("person0").entry, driver.session.settings).thumbnail
    kept = driver.item("person0").thumbnail
    assert len(kept) < picture.nbytes / 10
    images = expand(kept), to_image(picture)
    after, before = (np.frombuffer(image.constBits(), np.uint8).astype(int) for image in images)
    assert np.abs(after - before).mean() < 1.5

    loader, last = driver.window.workspace.context.loader, driver.item("person2")
    driver.window.scans.step(1)
    driver.session.jobs.drain()  # as Forget does; a load that it cuts short must begin again
    driver.settle()
    assert not loader.ready(last)
    driver.window.workspace.refresh()
    driver.settle()
    assert driver.view.display
    assert loader.ready(last)


def test_a_large_edit_is_stored_and_undone_off_the_windows_thread(start, scans, monkeypatch):
    monkeypatch.setattr("faceviewer.shell.edits.MANY", 2)
    driver, stored = start(scans), []
    cells = {item: {"person": "a"} for item in driver.session.items}
    relabel(driver.session, "Name", cells, lambda: stored.append(True))
    driver.settle()
    assert (stored, [item.person for item in driver.session.items]) == ([True], ["a"] * 3)

    store, go, threads = driver.session.project.store, threading.Event(), []
    undo = store.undo
    monkeypatch.setattr(
        store, "undo", lambda who: threads.append(threading.get_ident()) or (go.wait(9) and undo(who))
    )
    for undoing in True, False, True:  # they must keep their order, though the first is slow
        driver.session.edits.replay(undo=undoing)
    go.set()
    driver.settle()
    assert [item.person for item in driver.session.items] == [None] * 3
    assert len(threads) == 2
    assert threading.get_ident() not in threads


@pytest.mark.parametrize(
    ("pattern", "parts"),
    [
        ("gallery/long_study_name_S{}_neutral_scan_cleaned.ply", ["0011", "0012", "0013"]),
        ("simulated-02-{}-from-the-second-session.ply", ["front", "smile", "left"]),
        ("{}_from_the_second_session_of_the_study.ply", ["anna", "bert", "cleo"]),
        ("the_second_session_of_the_study_{}.ply", ["9", "10", "11"]),
    ],
)
def test_shortened_names_keep_the_part_in_which_they_differ(qapp, pattern, parts):
    metrics, names = QFontMetrics(QFont()), [pattern.format(part) for part in parts]
    for row, part in enumerate(parts):
        assert elide(metrics, names[row], 2000, around(names, row)) == names[row]
        for width in range(10 * metrics.averageCharWidth(), 300, 17):
            short = elide(metrics, names[row], width, around(names, row))
            assert part in short
            assert metrics.horizontalAdvance(short) <= width + 1


def test_a_long_legend_stays_inside_a_low_plot(qtbot):
    qtbot.addWidget(plot := Plot(Theme(), "x", "y"))
    plot.show_curves([Curve(np.arange(2), np.arange(2), f"run-{number}") for number in range(20)])
    plot.show()
    for height, columns in (300, 2), (600, 1):
        plot.resize(380, height)
        wait_until(lambda columns=columns: plot.key.columnCount == columns, 5)
        assert plot.getViewBox().sceneBoundingRect().contains(plot.key.sceneBoundingRect())
