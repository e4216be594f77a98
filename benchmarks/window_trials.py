"""Each feature as it is used in the window, for `everything.py`. Each gives what the window then holds."""

import sys
from pathlib import Path

from PySide6.QtCore import Qt
from trials import Trial

from faceviewer.workspaces.evaluate.scoring import Plan

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from driver import Driver, wait_until


def browse(driver: Driver, trial: Trial, workspace: str, key: str = "") -> object:
    driver.open(trial / "gallery")
    driver.session.set_annotator("A")
    driver.window.switch_to(workspace)
    loader = driver.window.workspace.context.loader
    if key:
        driver.press(key)
    for item in driver.session.items:
        driver.session.select(item)
        driver.settle(patient=False)
        wait_until(lambda item=item: loader.ready(item))  # a load that began ahead is awaited now
        driver.settle(patient=False)
    return driver.view.display


def train_in(driver: Driver, trial: Trial) -> object:
    driver.open(trial / "gallery")
    driver.window.switch_to("Model")
    driver.window.workspace.training.train(trial.out)
    driver.settle()
    return driver.session.options.model


def open_set(driver: Driver, trial: Trial, workspace: str, kind: str = "scans"):
    driver.window.switch_to("Library")
    driver.session.open([trial / "queries", trial / "gallery"], kind=kind)
    driver.settle()
    driver.window.workspace.labeller.from_table(trial / "labels.csv")
    driver.window.workspace.labeller.split_by_folders()
    driver.settle()
    driver.window.switch_to(workspace)
    return driver.window.workspace


def rank_in(driver: Driver, trial: Trial, method: str, kind: str) -> object:
    """The check for strangers, which follows in the background, is not waited for."""
    driver.window.switch_to("Retrieve")
    driver.window.workspace.use_method(method)  # or else the default would start first
    workspace = open_set(driver, trial, "Retrieve", kind)
    workspace.use_method(method)  # those for photographs are offered only now
    wait_until(lambda: workspace.search.ranking or not driver.session.jobs.active)
    return workspace.search.name == method and workspace.search.ranking


def score_in(driver: Driver, trial: Trial, runs: list[str]) -> object:
    workspace = open_set(driver, trial, "Evaluate")
    if runs:
        workspace.scoring.run(Plan(runs))
    else:
        workspace.load([trial / "ranks.csv"])
    driver.settle()
    return workspace.scoring.scored


def reconstruct_in(driver: Driver, trial: Trial, method: str) -> object:
    driver.window.switch_to("Reconstruct")
    workspace, results = driver.window.workspace, []
    for field in workspace.photograph.method, workspace.clip.method:
        field.setCurrentIndex(max(0, field.findText(f"{method}:", Qt.MatchFlag.MatchStartsWith)))
    driver.open(trial / "gallery")
    for material in workspace.own_list.materials:
        workspace.own_list.select(material)
        wait_until(lambda: not workspace.page.busy)
        driver.settle()
        results.append(workspace.page.result)
    clips = method in ("motion", "aam", "aam-3d")
    return (workspace.page is workspace.clip) == clips and results and all(results)
