import shutil

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from driver import LEFT
from facecore.model.files import BUILTIN_PATH, builtin_face
from facecore.project.project import Project
from facecore.retrieval.splits import Role


def people(driver):
    return [item.person for item in driver.session.items]


def sides(driver):
    return [[item.name for item in side] for side in driver.session.split()]


def test_labels_are_edits_that_last_and_cause_no_analysis(start, scans):
    (scans / "labels.csv").write_text("file,person,age,split\nperson0.ply,ann,30,test\nperson1.ply,bo,\n")
    driver = start(scans)
    panel, heard, analysed = driver.window.workspace.labels, [], []
    driver.session.labels_changed.connect(lambda: heard.append(people(driver)))
    driver.session.item_changed.connect(analysed.append)
    assert people(driver) == [None] * 3
    QTest.mouseClick(panel.use_table, LEFT)
    driver.settle()
    assert "'test' gives no role" in driver.message()
    assert driver.session.labels().cell("person0.ply", "age") == "30"

    driver.choose("person2")
    QTest.mouseClick(panel.person, LEFT)
    QTest.keyClicks(panel.person, "cy")
    driver.choose("person0")  # the name was typed for the scan before
    driver.press("Ctrl+Z")
    driver.press("Ctrl+Y")
    assert heard == [["ann", "bo", None], ["ann", "bo", "cy"]] * 2
    assert not analysed

    entries, folder = [item.entry for item in driver.session.items], driver.session.project.folder
    driver.close()
    assert Project(folder).labels(entries).person("person2.ply") == "cy"


def test_a_pattern_a_list_and_editing_make_labels_and_a_split(start, scans, tmp_path):
    driver = start(scans)
    labeller, panel = driver.window.workspace.labeller, driver.window.workspace.labels

    def type_pattern(dialog):
        dialog.findChild(QLineEdit).setText("person{person}")
        dialog.accept()

    driver.answer(type_pattern)
    labeller.choose_pattern()
    driver.settle()
    assert people(driver) == ["0", "1", "2"]

    (tmp_path / "queries.txt").write_text("person1\nperson9\n")
    labeller.from_list(tmp_path / "queries.txt", Role.QUERY)
    driver.settle()
    assert "person9 is not open" in driver.message()
    assert sides(driver) == [["person1.ply"], ["person0.ply", "person2.ply"]]

    driver.window.scans.view.selectAll()
    QTest.keyClick(panel.role, Qt.Key.Key_S)
    driver.settle()
    assert sides(driver) == [[], []]
    assert len(driver.window.scans.selected()) == 3
    labeller.clear_split()
    driver.settle()
    assert sides(driver) == [[item.name for item in driver.session.items]] * 2


def test_folders_give_people_and_roles(start, scans, tmp_path):
    for number, place in enumerate(["queries/ann", "gallery/ann", "gallery/bo"]):
        (tmp_path / "set" / place).mkdir(parents=True)
        shutil.copy(scans / f"person{number}.ply", tmp_path / "set" / place / "a.ply")
    driver = start(tmp_path / "set")
    driver.window.workspace.labeller.from_folders()
    QTest.mouseClick(driver.window.workspace.labels.use_folders, LEFT)
    driver.settle()
    assert people(driver) == ["ann", "bo", "ann"]
    assert sides(driver) == [["queries/ann/a.ply"], ["gallery/ann/a.ply", "gallery/bo/a.ply"]]


def test_a_model_is_remembered_and_a_bad_one_changes_nothing(start, scans, tmp_path):
    driver, heard = start(scans), []
    driver.session.model_changed.connect(lambda: heard.append(driver.session.settings.model.path))
    driver.session.use_model(model := shutil.copy(BUILTIN_PATH, tmp_path / "ours.npz"))
    driver.settle()
    driver.session.use_model(scans / "person0.ply")
    driver.settle()
    assert "ours.npz stays in use" in driver.message()
    assert heard == [model]
    assert [item.status for item in driver.session.items] == ["ok"] * 3
    driver.close()

    driver = start(scans)
    assert driver.session.settings.model.path == model
    driver.session.use_model(None)
    driver.settle()
    assert (driver.session.settings.model, driver.session.recall("model")) == (builtin_face(), [])
