import numpy as np
import pytest
from PySide6.QtTest import QTest

from driver import LEFT, pixels, wait_until
from facecore.landmarks import SCHEMES
from faceviewer.workspaces.reconstruct.editor import GUIDED
from faceviewer.workspaces.retrieve.search import Phase
from sitters import photographed, write_photo


@pytest.fixture
def photos(tmp_path):
    """Two people from the front, and the second once more, turned and without points."""
    for person in range(2):
        write_photo(tmp_path / "set" / "gallery" / f"{person}.png", person)
    write_photo(tmp_path / "set" / "queries" / "who.png", 1, yaw=15).with_suffix(".pts").unlink()
    (tmp_path / "set" / "labels.csv").write_text("file,person\n0.png,Anna\n1.png,Ben\nwho.png,Ben\n")
    return tmp_path / "set"


def click(driver, button):
    assert button.isVisible()
    QTest.mouseClick(button, LEFT)
    driver.settle()


def test_photographs_are_labelled_mended_by_clicks_ranked_and_evaluated(start, photos):
    driver = start(photos)
    click(driver, driver.window.workspace.own_list.rank)
    retrieve = driver.window.workspace
    driver.press("Ctrl+1")
    click(driver, driver.window.workspace.labels.use_table)
    click(driver, driver.window.workspace.labels.use_folders)
    driver.choose("who")
    driver.press("Ctrl+6")
    assert driver.item("who").status == "failed"
    assert driver.item("who").thumbnail
    assert "has no points" in retrieve.views[0].message

    click(driver, retrieve.panel.mend_query)
    page, true = driver.window.workspace.page, photographed(1, 15, names=SCHEMES["12"])[1]
    for name in GUIDED:
        driver.click(page.picture.project(true[name]), view=page.picture)
    driver.press("Ctrl+6")
    wait_until(lambda: retrieve.search.phase is Phase.DONE)
    driver.settle()
    assert [(card.title, card.mark) for card in retrieve.cards.cards] == [("Ben", "right"), ("Anna", "wrong")]
    assert [len(portrait.points) for portrait in retrieve.match.portraits] == [12, 68]
    assert retrieve.match.pair.plot.isVisible()
    assert "coefficients of shape" in retrieve.panel.why.text()
    ben = pixels(retrieve.views[1])
    driver.press("Right")
    assert np.abs(pixels(retrieve.views[1]) - ben).mean() > 1

    driver.press("Ctrl+7")
    evaluate = driver.window.workspace
    click(driver, evaluate.start)
    rows = evaluate.runs.grid.cells.rows
    assert sorted(row["run"] for row in rows) == ["photo-a", "photo-m"]
    assert not any(run.failure or run.problems for run in evaluate.scoring.own)
    assert evaluate.scoring.scored.record.facts["People's corrections"] == "used"
    driver.press("Ctrl+Z")
    assert "edited since" in evaluate.warning.text()


def test_the_scans_come_back_and_a_forgotten_photograph_leaves_both_lists(start, photos, scans):
    driver = start(scans / "person0.ply")
    driver.open(photos)
    click(driver, driver.window.workspace.own_list.rank)
    driver.close()

    driver = start()
    driver.session.resume()
    driver.settle()
    assert [item.name for item in driver.session.items] == [
        "gallery/0.png",
        "gallery/1.png",
        "queries/who.png",
    ]
    driver.choose("0.png")
    driver.answer("Forget")
    driver.window.project_actions.forget()
    assert "0.png" in driver.message()
    assert len(driver.window.workspaces["Reconstruct"].own_list.materials) == len(driver.session.items) == 2
    assert b"0.png" not in driver.session.project.store.path.read_bytes()

    driver.press("Ctrl+6")
    driver.answer("Cancel")
    driver.press("Ctrl+3")
    assert driver.window.workspace.title == "Retrieve"
    driver.answer("Back to the Scans")
    driver.press("Ctrl+3")
    assert driver.window.workspace.title == "Align"
    assert [item.name for item in driver.session.items] == ["person0.ply"]
    driver.press("Ctrl+6")
    assert "photo" not in driver.window.workspace.panel.method.currentText()
