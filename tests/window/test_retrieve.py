import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

import facecore
from driver import LEFT, clay, pixels
from faceviewer.application import show_demo


def retrieving(start, *paths):
    driver = start(*paths)
    driver.window.switch_to("Retrieve")
    driver.settle()
    return driver, driver.window.workspace


def test_the_same_person_comes_first_as_in_the_library(start, demo):
    driver, workspace = retrieving(start, demo)
    driver.choose("02-open-mouth")
    names = [item.name for item, _ in workspace.cards.results]
    assert len(names) == 14
    assert all("simulated-02" in name for name in names[:4])
    (expected,) = facecore.rank(driver.session.current.entry.path, demo)
    assert dict(workspace.ranking.matches) == pytest.approx(dict(expected.matches))
    for widget in workspace.cards, *workspace.views:
        assert clay(pixels(widget)).mean() > 0.08


def test_a_card_opens_beside_the_query_with_linked_cameras(start, demo):
    driver, workspace = retrieving(start, demo)
    cards, first = workspace.cards, pixels(workspace.result_view)
    QTest.mouseClick(cards.viewport(), LEFT, pos=cards.visualRect(cards.model().index(2)).center())
    driver.settle()
    assert workspace.result_view.caption == f"#3: {cards.results[2][0].name}"
    assert np.abs(pixels(workspace.result_view) - first).mean() > 1

    before = pixels(workspace.query_view)
    driver.drag(QPointF(100, 200), QPointF(220, 200), view=workspace.result_view)
    assert workspace.query_view.camera == workspace.result_view.camera
    assert np.abs(pixels(workspace.query_view) - before).mean() > 5


def test_another_method_and_a_new_query_rank_again(start, demo):
    driver, workspace = retrieving(start, demo)
    driver.choose("01-front")
    workspace.method.setCurrentText("icp")
    workspace.method.activated.emit(workspace.method.currentIndex())
    driver.settle()
    best, distance = workspace.cards.results[0]
    assert "simulated-01" in best.name
    assert 0 < distance < 0.5
    driver.press("Q")
    assert workspace.ranking.query == best.name


def test_the_demo_says_that_it_is_simulated(start):
    driver = start()
    show_demo(driver.window)
    driver.settle()
    assert driver.window.banner.isVisible()
    assert all(clay(pixels(view)).mean() > 0.1 for view in driver.window.workspace.views)
    assert "simulated" in driver.window.banner.text()
    assert all("simulated-01" in item.name for item, _ in driver.window.workspace.cards.results[:4])
