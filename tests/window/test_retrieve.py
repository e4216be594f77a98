import csv
from dataclasses import dataclass, field

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

import facecore
from driver import LEFT, clay, pixels
from facecore.geometry.transforms import transform
from facecore.io import write_scan
from facecore.methods.explanation import DistanceMap, Explanation, MatchedPoints, PairedCurves
from facecore.methods.protocol import Traits
from facecore.project.folders import cache_folder
from faces import planted
from faceviewer.shell.demo import show_demo
from faceviewer.workspaces.retrieve.search import Phase


def retrieving(start, *paths):
    driver = start(*paths)
    driver.window.switch_to("Retrieve")
    driver.settle()
    return driver, driver.window.workspace


def click_card(driver, cards, row):
    QTest.mouseClick(cards.viewport(), LEFT, pos=cards.visualRect(cards.model().index(row)).center())
    driver.settle()


@dataclass
class Widths:
    """Compares the faces' widths, and explains itself with whatever it is given."""

    explanation: object = None
    traits: Traits = field(default_factory=Traits)
    prepared: int = 0
    summary, accepts, adapts = "Widths", "scans", False

    def describe(self, subject):
        return {"width": np.ptp(subject.upright.vertices[:, 0])}

    def prepare(self, descriptions, *, adapt):
        self.prepared += 1
        self.widths = np.array([description["width"] for description in descriptions])
        return self

    def distances(self, query):
        return np.abs(self.widths - query["width"])

    def explain(self, query, other):
        return self.explanation(query, other) if self.explanation else Explanation("Alike in width.")


@pytest.fixture
def widths(monkeypatch):
    monkeypatch.setitem(facecore.METHODS._parts, "widths", method := Widths())
    return method


def test_results_are_the_librarys_and_open_beside_the_query(start, demo):
    driver, workspace = retrieving(start, demo)
    driver.choose("02-open-mouth")
    cards, pair = workspace.cards, workspace.match.pair
    assert len(cards.results) == 14
    assert all("simulated-02" in item.name for item, _ in cards.results[:4])
    (expected,) = facecore.rank(driver.session.current.entry.path, demo)
    assert dict(workspace.search.ranking.matches) == pytest.approx(dict(expected.matches))
    driver.press("E")
    for widget in cards, *pair.views:
        assert clay(pixels(widget)).mean() > 0.08

    first = pixels(pair.other)
    click_card(driver, cards, 2)
    third = cards.results[2][0]
    assert pair.other.caption == f"#3: {third.name}"
    assert np.abs(pixels(pair.other) - first).mean() > 1
    before = pixels(pair.query)
    driver.drag(QPointF(100, 200), QPointF(220, 200), view=pair.other)
    assert pair.query.camera == pair.other.camera
    assert np.abs(pixels(pair.query) - before).mean() > 5
    driver.press("Q")
    assert workspace.search.ranking.query == third.name


def test_the_demo_is_labelled_presented_and_knows_a_stranger(start, tmp_path):
    driver = start()
    show_demo(driver.window)
    driver.settle()
    window, workspace, title = (
        driver.window,
        driver.window.workspace,
        driver.window.workspace.match.headline.title,
    )
    assert "simulated" in window.banner.text()
    assert [card.mark for card in workspace.cards.cards] == ["right"] * 4 + ["wrong"] * 36
    assert title.text() == "Probably simulated-01"

    driver.press("F11")
    assert window.isFullScreen()
    assert not window.scans.isVisible()
    for key, person in ("Backspace", "10"), ("PgDown", "01"), ("Space", "02"):
        driver.press(key)
        assert (driver.session.current.role, title.text()) == ("query", f"Probably simulated-{person}")
    driver.press("Esc")
    assert window.scans.isVisible()
    assert len(window.scans.shown) == 50

    write_scan(tmp_path / "visitor.ply", planted(77).scan)
    index = workspace.search.prepared.index
    driver.answer("Search")
    driver.drop(tmp_path / "visitor.ply")
    assert (driver.session.current.name, title.text()) == ("visitor.ply", "Probably a stranger")
    assert workspace.search.prepared.index is index
    assert list(map(len, driver.session.split())) == [10, 40]


def test_an_enrolled_scan_is_found_under_its_name(start, scans, tmp_path):
    driver, workspace = retrieving(start, scans)
    write_scan(tmp_path / "new.ply", planted(1, yaw=30).scan)

    def name_it(dialog):
        QTest.keyClicks(dialog.findChild(QLineEdit), "<b>Ann")
        dialog.accept()

    known = list(driver.session.items)
    driver.answer("Enrol…", name_it)
    driver.drop(tmp_path / "new.ply")
    assert driver.session.items[:3] == known
    assert workspace.match.headline.title.text() == "Enrolled as <b>Ann"
    driver.choose("person1")
    assert workspace.cards.cards[0].title == "<b>Ann"
    assert workspace.match.headline.title.text().startswith("Cannot tell")


def test_a_result_is_mended_in_align_and_ranked_again(start, scans, widths):
    driver, workspace = retrieving(start, scans)
    workspace.use_method("widths")
    driver.settle()
    query, (result, _) = driver.session.current, workspace.cards.results[0]
    driver.window.workspaces["Align"].initialiser.setCurrentText("manual")
    QTest.mouseClick(workspace.panel.mend_result, LEFT)
    driver.settle()
    assert (driver.window.workspace.title, driver.session.current) == ("Align", result)
    assert driver.window.workspace.initialiser.currentText() == "voting"
    driver.window.switch_to("Retrieve")
    driver.settle()
    assert (driver.session.current, widths.prepared) == (query, 1)

    driver.press("M")
    record, pose = driver.session.project.record(result.entry), result.pose
    squeezed = type(pose)(pose.verdict, np.diag([0.5, 1, 1, 1]) @ pose.matrix, pose.unit, pose.size)
    driver.session.edit(lambda project: project.set_poses("", "Mend", {record: squeezed}), [result])
    driver.window.switch_to("Retrieve")
    driver.settle()
    assert (driver.session.current, workspace.cards.result, widths.prepared) == (query, result, 2)
    assert workspace.cards.results[-1] == (result, pytest.approx(widths.widths[0] - widths.widths.min()))


def test_methods_stand_side_by_side(start, demo, tmp_path):
    driver, workspace = retrieving(start, demo / "gallery")
    driver.drop(demo / "labels.csv")
    driver.press("B")
    strips = workspace.side_by_side.strips
    assert {name: strip.note.text() for name, strip in strips.items()} == dict.fromkeys(
        ["fused", "icp"], "Right at ranks 1, 2, 3"
    )
    workspace.save_table(tmp_path / "ranks.csv")
    rows = list(csv.DictReader((tmp_path / "ranks.csv").read_text().splitlines()))
    assert [row["method"] for row in rows] == ["fused"] * 11 + ["icp"] * 11
    assert 0 < float(rows[11]["distance"]) < 0.5

    assert clay(pixels(workspace.side_by_side.face)).mean() > 0.2
    click_card(driver, strips["icp"].cards, 2)
    driver.press("Right")
    assert [strip.cards.row for strip in strips.values()] == [None, 3]
    driver.press("B")
    assert (workspace.search.name, workspace.cards.row) == ("icp", 3)
    driver.press("N")
    assert workspace.cards.row == 0

    driver.window.switch_to("Library")
    workspace.context.show_query(driver.item("03-left"), "fused")
    driver.settle()
    assert driver.window.workspace is workspace
    assert (workspace.search.name, workspace.search.ranking.query) == ("fused", "simulated-03-left.ply")


def test_each_kind_of_explanation_is_drawn_in_its_place(start, scans, widths):
    driver, workspace = retrieving(start, scans)
    pair = workspace.match.pair

    def explained(parts):
        def explain(*subjects):
            line = np.linspace([0, 0, 0], [40, 0, 0], 9)  # from the nose tip to the right of the screen
            lines = [transform(np.linalg.inv(subject.pose.matrix), line) for subject in subjects]
            return Explanation("Because.", **parts(*lines))

        widths.explanation = explain
        workspace.use_method("widths")
        workspace.match.set_explaining(True)
        driver.settle()
        assert workspace.panel.why.text() == "Because."
        return pixels(pair)

    def colour(picture, view, x_mm):
        at = view.mapTo(pair, view.project(np.array([x_mm, 0, 0]))).toPoint()
        return picture[at.y() - 1 : at.y() + 2, at.x() - 1 : at.x() + 2].reshape(-1, 3).T

    picture = explained(lambda a, b: {"points": MatchedPoints(a[::8], b[::8], np.array([True, False]))})
    for view in pair.views:
        (red, green, _), (cross, rest, _) = colour(picture, view, 0), colour(picture, view, 40)
        assert (green - red).max() > 80
        assert (cross - rest).max() > 80

    picture = explained(lambda a, b: {"curves": PairedCurves([a], [b], np.array([0.4]))})
    for view in pair.views:
        red, _, blue = colour(picture, view, 20)
        assert (red - blue).max() > 120
    assert "radians" in pair.other.scale.title

    picture = explained(lambda a, _: {"surface": DistanceMap(a, np.zeros(9)), "coefficients": np.eye(2, 5)})
    red, _, blue = colour(picture, pair.query, 0)
    assert (blue - red).min() > 20
    assert pair.plot.isVisible()
    assert [curve.y.tolist() for curve in pair.plot.shown] == np.eye(2, 5).tolist()
    driver.press("E")
    assert (pair.query.scale, pair.plot.isVisible()) == (None, False)


def test_what_keeps_a_method_from_ranking_is_said(start, scans, widths, monkeypatch):
    monkeypatch.setitem(
        facecore.METHODS._parts, "photo", type("Photo", (Widths,), {"accepts": "photographs"})()
    )
    driver, workspace = retrieving(start, scans)
    assert workspace.panel.method.findText("photo") == -1
    widths.traits = Traits(learners=(type("Learner", (), {"section": "widths", "version": 1}),))
    workspace.use_method("widths")
    assert "Use a Trained Model" in workspace.match.pair.other.message

    monkeypatch.setitem(facecore.INITIALISERS._parts, "twin", facecore.INITIALISERS[Traits().initialiser])
    widths.traits = Traits(initialiser="twin")
    workspace.rank_again()
    driver.session.jobs.stop_titled()
    driver.settle()
    assert workspace.search.phase is Phase.STOPPED
    driver.press("F5")
    assert len(workspace.cards.results) == 2
    assert "pose ok by twin" in workspace.panel.facts["Result"].text()


def test_a_forgotten_query_leaves_nothing_behind(start, scans):
    driver, workspace = retrieving(start, scans)
    gone = driver.session.current
    driver.session.forget([gone])
    driver.settle()
    assert len(workspace.cards.results) == 1
    assert not list(cache_folder().rglob(f"*{gone.content[:16]}*"))
