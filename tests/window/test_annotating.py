import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from driver import LEFT, pixels
from facecore.geometry.surface import Surface
from facecore.io import write_scan
from facecore.landmarks import positions
from faces import planted
from faceviewer.workspaces.landmark.annotators import assign

TRUE = planted(0).landmarks


@pytest.fixture
def driver(start, scans):
    driver = start(scans)
    driver.annotate_as("A")
    return driver


@pytest.fixture
def annotation(driver):
    return driver.window.workspace.annotation


def place(driver, name, at):
    driver.window.workspace.annotation.select(name)
    driver.click(at)
    driver.settle()


def test_dragging_and_nudging_slide_over_the_surface_and_the_neighbours_follow(driver, annotation):
    before = annotation.points
    start = driver.on_screen(before["glabella"].position)
    driver.drag(start, start + QPointF(15, 0))
    dragged = np.array(driver.stored("person0")["glabella"].position)
    assert (driver.on_screen(dragged) - start - QPointF(15, 0)).manhattanLength() < 0.01
    assert np.linalg.norm(Surface(planted(0).scan).closest(dragged[None]) - dragged) < 1e-6
    moved = driver.on_screen(annotation.points["metopion"].position) - driver.on_screen(
        before["metopion"].position
    )
    assert moved.x() > 0.5

    driver.press("Shift+Up")
    step = driver.on_screen(driver.stored("person0")["glabella"].position) - driver.on_screen(dragged)
    assert (step * driver.view.mm_per_pixel).toTuple() == pytest.approx((0, -1), abs=1e-6)


def test_missing_locked_cleared_undone_and_redone(driver, annotation):
    driver.press("M")
    assert driver.stored("person0")["exocanthion_r"].position is None
    driver.press("L")
    locked = driver.stored("person0")["exocanthion_l"]
    driver.click(driver.on_screen(TRUE["sellion"]))
    driver.press("Left")
    driver.press("Del")
    assert locked.locked
    assert driver.stored("person0")["exocanthion_l"] == locked

    driver.choose("person1")
    driver.press("Ctrl+Z")
    assert (driver.session.current.name, annotation.current) == ("person0.ply", "exocanthion_l")
    assert list(driver.stored("person0")) == ["exocanthion_r"]
    driver.press("Ctrl+Y")
    assert driver.stored("person0")["exocanthion_l"] == locked


def test_one_key_finds_the_least_certain_point_and_another_faces_it(driver, annotation):
    driver.press("U")
    errors = {name: point.uncertainty_mm for name, point in annotation.points.items() if point.seen}
    assert annotation.current == max(errors, key=errors.get)
    annotation.select("jaw_l")
    driver.press("V")
    assert driver.view.camera.yaw > 30
    assert (
        driver.on_screen(annotation.points["jaw_l"].position) - driver.view.rect().center()
    ).manhattanLength() < 3


def test_slips_are_flagged_as_they_happen(driver, annotation):
    place(driver, "exocanthion_r", driver.on_screen(TRUE["exocanthion_l"]))
    assert annotation.flags == {"exocanthion_r": "left and right are swapped"}
    assert driver.window.scans.badge(driver.item("person0"))[0] == "flagged"
    at = driver.on_screen(TRUE["exocanthion_l"]).toPoint()
    red, green, _ = pixels(driver.view)[at.y(), at.x()]
    assert red > green + 100
    place(driver, "exocanthion_r", driver.on_screen(TRUE["exocanthion_r"]))
    assert annotation.flags == {}


def test_one_landmark_across_all_scans(driver, annotation):
    driver.press("P")
    for person in range(3):
        driver.click(driver.on_skin(planted(person).landmarks["exocanthion_r"]))
        driver.settle()
    assert [list(driver.stored(f"person{person}")) for person in range(3)] == [["exocanthion_r"]] * 3
    assert (driver.session.current.name, annotation.current) == ("person0.ply", "exocanthion_l")


def test_a_scheme_of_ones_own(driver, annotation, tmp_path):
    (tmp_path / "mine.csv").write_text(
        "name,description,x,y,z\npronasale,,,,\nbridge,Mid nose,0,20,-10\nmole,,,,\n"
    )
    driver.window.workspace.set_scheme(tmp_path / "mine.csv")
    driver.settle()
    assert [bool(point.position) for point in annotation.points.values()] == [True, True, False]
    place(driver, "mole", driver.on_screen(TRUE["glabella"]))
    driver.press("Return")
    assert set(driver.stored("person0")) == {"pronasale", "bridge", "mole"}


def test_three_clicks_bring_the_proposals_back(start, tmp_path, monkeypatch):
    monkeypatch.setattr("facecore.pose.verdict.NO_FACE_LIKENESS", 99)  # no pose is believed
    write_scan(tmp_path / "a.ply", planted(0).scan.moved(np.linalg.inv(planted(0).to_file)))
    driver = start(tmp_path / "a.ply", units="mm")
    annotation = driver.annotate_as("A").annotation
    true = {name: np.linalg.solve(planted(0).to_file, [*place, 1])[:3] for name, place in TRUE.items()}
    assert driver.item("a.ply").status == "failed"
    assert np.isnan(positions(annotation.points)).all()
    for _ in range(3):
        driver.click(driver.on_screen(true[annotation.current]))
        driver.settle()
    assert driver.item("a.ply").status == "ok"
    assert np.linalg.norm(positions(annotation.points) - list(true.values()), axis=1).mean() < 2


def test_a_second_annotator_is_blind_and_the_report_leads_to_the_worst_case(driver, annotation):
    workspace = driver.window.workspace
    for name in "sellion", "glabella":
        place(driver, name, driver.on_screen(TRUE[name]))
    driver.press("Return")
    assign(workspace.context, "B", 1.0)
    driver.settle()

    driver.annotate_as("b")
    driver.choose("person0")
    assert driver.session.annotator == "B"
    assert driver.window.scans.filter.currentText() == "Assigned to me"
    assert np.isnan(positions(annotation.points)).all()
    assert annotation.others == {}
    for name, mm in ("sellion", 0), ("glabella", 3), ("pronasale", 0):
        place(driver, name, driver.on_screen(TRUE[name]) + QPointF(mm / driver.view.mm_per_pixel, 0))

    driver.annotate_as("A")
    driver.choose("person2")
    report = workspace.agreement_report()
    report.present()
    assert [(case.landmark, round(case.mm)) for case in report.agreement.cases] == [
        ("glabella", 3),
        ("sellion", 0),
    ]
    assert report.agreement.dependent == 1
    report.everything.click()
    assert [row["landmark"] for row in report.summary.cells.rows] == [
        "All",
        "sellion",
        "pronasale",
        "glabella",
    ]
    report.everything.click()
    worst = report.worst
    QTest.mouseClick(worst.viewport(), LEFT, pos=worst.visualRect(worst.model().index(0, 0)).center())
    driver.settle()
    assert (driver.session.current.name, annotation.current) == ("person0.ply", "glabella")


def test_enter_right_after_a_correction_accepts_the_refit(driver, annotation):
    before = annotation.points["metopion"].position
    annotation.select("glabella")
    driver.click(driver.on_screen(TRUE["glabella"]) + QPointF(20, 0))
    annotation.accept_all()
    driver.settle()
    assert driver.session.current.name == "person1.ply"
    assert np.linalg.norm(np.subtract(driver.stored("person0")["metopion"].position, before)) > 0.3


def test_accepted_proposals_are_no_evidence_on_the_pose(driver):
    driver.press("Return")
    assert driver.item("person0").error is None


def test_down_in_the_list_chooses_a_scan_and_nudges_nothing(driver):
    driver.choose("person1")
    driver.press("Down")
    assert driver.session.current.name == "person2.ply"
    assert driver.stored("person1") == {}


def test_a_look_at_the_proposals_spoils_blindness_for_that_scan_only(driver):
    driver.press("B")
    place(driver, "sellion", driver.on_screen(TRUE["sellion"]))
    driver.choose("person1")
    place(driver, "sellion", driver.on_screen(planted(1).landmarks["sellion"]))
    assert [driver.stored(f"person{n}")["sellion"].blind for n in (0, 1)] == [False, True]


def test_a_smaller_scheme_drops_the_current_point(driver, annotation):
    annotation.select("gnathion")
    driver.window.workspace.set_scheme("12")
    driver.settle()
    assert (annotation.current, len(annotation.points)) == ("exocanthion_r", 12)
