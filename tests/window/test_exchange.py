import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QComboBox

from facecore.io import LANDMARK_FORMATS, Specimen, read_landmarks, write_landmarks
from facecore.landmarks import Point, Source, position_of, positions
from faces import planted


@pytest.fixture
def driver(start, scans):
    driver = start(scans)
    driver.annotate_as("A")
    return driver


def specimen(person, scale=1, name=""):
    marks = planted(person).landmarks
    return Specimen(name, {title: Point(position_of(place * scale)) for title, place in marks.items()})


def test_exports_say_which_points_nobody_confirmed(driver, tmp_path):
    driver.click(driver.on_screen(planted(0).landmarks["exocanthion_r"]))
    driver.press("A")
    own, messages = driver.stored("person0"), []
    driver.session.message.connect(messages.append)
    for key, kind in LANDMARK_FORMATS.items():
        driver.window.workspace.exporter.export([driver.item("person0")], "A", kind, tmp_path / "out")
        driver.settle()
        points = list(read_landmarks(tmp_path / "out" / f"person0.{key}")[0].landmarks.values())
        assert [point.position for point in points[:2]] == [
            own["exocanthion_r"].position,
            own["exocanthion_l"].position,
        ]
        fate = "proposed" if kind.marks_proposals else "missing"
        assert messages[-1].endswith(f"24 unconfirmed points went in as {fate}.")
        if kind.marks_proposals:
            assert [point.source for point in points[:3]] == [Source.PLACED, Source.ACCEPTED, Source.PROPOSED]
        else:
            assert [point.position for point in points[2:]] == [None] * 24


def test_a_whole_study_goes_into_one_file(driver, tmp_path, monkeypatch):
    driver.press("Return")
    driver.press("Return")
    monkeypatch.setattr("faceviewer.shell.dialogs.choose_target", lambda *_: tmp_path / "study.csv")
    driver.answer(lambda dialog: (dialog.findChild(QCheckBox).setChecked(True), dialog.accept()))
    driver.press("Ctrl+E")
    assert [each.name for each in read_landmarks(tmp_path / "study.csv")] == ["person0.ply", "person1.ply"]

    driver.window.workspace.save_table(tmp_path / "distances.csv")
    row = next(csv.DictReader((tmp_path / "distances.csv").read_text().splitlines()))
    true = np.linalg.norm(planted(0).landmarks["alare_l"] - planted(0).landmarks["alare_r"])
    assert (row["unit"], float(row["Nose width"])) == ("mm", pytest.approx(true, abs=1.5))


def test_imports_find_their_scans_and_the_wrong_unit_is_refused(driver, tmp_path):
    write_landmarks(tmp_path / "person1.pp", [specimen(1)])
    write_landmarks(tmp_path / "person2.pp", [specimen(2, scale=0.1)])
    driver.window.workspace.importer.start(sorted(tmp_path.glob("*.pp")))
    driver.settle()
    assert "centimetres" in driver.message()
    assert driver.stored("person1")["sellion"].position == specimen(1).landmarks["sellion"].position
    assert driver.stored("person2") == {}
    driver.press("Ctrl+Z")
    assert driver.stored("person1") == {}


def test_points_with_no_names_wait_for_a_mapping(driver, tmp_path):
    write_landmarks(tmp_path / "points.tps", [specimen(0)])
    importer = driver.window.workspace.importer
    driver.answer(lambda dialog: dialog.reject())
    importer.start([tmp_path / "points.tps"])
    driver.settle()
    assert driver.stored("person0") == {}

    def scroll_and_leave_one_out(dialog):
        first, second = dialog.findChildren(QComboBox)[:2]
        middle = second.mapTo(dialog, second.rect().center())
        QTest.wheelEvent(dialog.windowHandle(), QPointF(middle), QPoint(0, -120))
        first.setCurrentIndex(0)
        dialog.accept()

    driver.answer(scroll_and_leave_one_out)
    importer.start([tmp_path / "points.tps"])
    driver.settle()
    names = list(planted(0).landmarks)[1:]
    assert set(driver.stored("person0")) == set(names)
    assert (positions(driver.stored("person0"), names) == positions(specimen(0).landmarks, names)).all()
