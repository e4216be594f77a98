import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

import facecore
from driver import LEFT, pixels
from facecore.io import write_scan
from facecore.retrieval.curves import COLOURS
from facecore.retrieval.ranking import Ranking, write_rankings
from faces import planted


def shows(widget, colour):
    return (np.abs(pixels(widget) - QColor(colour).getRgb()[:3]).max(axis=2) < 12).sum() > 100


def label(driver, items, cells_of):
    cells = {driver.session.project.record(item.entry): cells_of(item.entry.path) for item in items}
    driver.session.edit(lambda project: project.set_labels("", "Label", cells))
    driver.settle()


def evaluating(start, folder, *, labelled=True):
    driver = start(folder)
    if labelled:
        label(
            driver, driver.session.items, lambda path: {"person": path.name[:12], "split": path.parent.name}
        )
    driver.window.switch_to("Evaluate")
    driver.settle()
    return driver, driver.window.workspace


def test_without_labels_it_says_what_to_do(start, scans):
    driver, workspace = evaluating(start, scans, labelled=False)
    assert "Labels" in driver.view.message
    assert workspace.panel.runs.findItems("morphable-1 (needs training)", Qt.MatchFlag.MatchExactly)
    driver.press("F5")
    assert (workspace.start.isEnabled(), workspace.scoring.scored) == (False, None)


def test_from_a_labelled_set_to_its_worst_query(start, demo, tmp_path):
    driver, workspace = evaluating(start, demo)
    workspace.panel.choose_all(False)
    workspace.panel.runs.item(0).setCheckState(Qt.CheckState.Checked)
    QTest.mouseClick(workspace.start, LEFT)
    lists = facecore.rank(demo / "queries", demo / "gallery")
    write_rankings(tmp_path / "backwards.csv", [Ranking(each.query, each.matches[::-1]) for each in lists])
    workspace.load([tmp_path / "backwards.csv"])
    driver.settle()
    fused, backwards = workspace.runs.grid.cells.rows
    assert fused["map"].value == pytest.approx(facecore.evaluate(lists, demo / "labels.csv").map)
    assert (backwards["run"], backwards["rr"].value) == ("backwards", 0)

    driver.press("Alt+3")
    assert all(shows(workspace.page.plot, colour) for colour in COLOURS[:2])
    driver.press("Alt+4")
    workspace.save_table(tmp_path / "groups.csv")
    workspace.export(tmp_path / "all")
    driver.settle()
    assert next(csv.DictReader((tmp_path / "groups.csv").read_text().splitlines()))["group"] == "all scans"
    assert "backwards" in (tmp_path / "all/report.html").read_text("utf-8")
    assert facecore.evaluate(tmp_path / "all/fused/ranks.csv", demo / "labels.csv").rr == 1

    driver.press("Alt+5")
    view = workspace.page.view
    QTest.mouseMove(view, view.area.bottomLeft().toPoint() + QPoint(5, -5))
    driver.settle()
    assert view.pointed.count("simulated-03") == view.pointed.count("simulated-01") == 1

    driver.press("Alt+2")
    grid = workspace.queries.grid
    query, at = grid.cells.rows[1]["query"], grid.visualRect(grid.cells.index(1, 0)).center()
    QTest.mouseClick(grid.viewport(), LEFT, pos=at)
    QTest.mouseDClick(grid.viewport(), LEFT, pos=at)
    driver.settle()
    assert (driver.window.workspace.title, driver.session.current.name) == ("Retrieve", query)


def test_new_labels_score_the_same_lists_again_and_they_wait_out_another_split(start, demo, tmp_path):
    driver, workspace = evaluating(start, demo)
    write_rankings(tmp_path / "lists.csv", facecore.rank(demo / "queries", demo / "gallery"))
    driver.drop(tmp_path / "lists.csv")
    assert workspace.scoring.scored.record.title == demo.name
    assert workspace.runs.grid.cells.rows[0]["rr"].value == 1
    label(driver, [driver.item("02-open-mouth")], lambda _: {"person": "simulated-01"})
    assert workspace.runs.grid.cells.rows[0]["rr"].value == pytest.approx(2 / 3)
    label(driver, [driver.item("02-open-mouth")], lambda _: {"split": "gallery"})
    assert (workspace.scoring.scored, workspace.tabs.isVisible()) == (None, False)
    driver.press("Ctrl+Z")
    write_scan(tmp_path / "visitor.ply", planted(77).scan)
    driver.drop(tmp_path / "visitor.ply")
    assert len(driver.session.items) == len(workspace.scoring.scored.results.people) + 1
    driver.session.forget([driver.item("02-open-mouth")])
    assert (workspace.scoring.scored, workspace.scoring.loaded) == (None, [])
