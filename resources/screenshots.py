"""Make the manual's screenshots, and the sample that they show, from simulated people.

xvfb-run -s "-screen 0 1920x1200x24" python resources/screenshots.py [WORKSPACE...]
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import trimesh
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from facecore import Scan
from facecore.geometry.transforms import transform
from facecore.io import write_scan
from facecore.model.files import builtin_face
from facecore.simulate.demo import write_demo
from facecore.simulate.people import Person
from facecore.simulate.scanner import Scanner

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "data" / "covered-profile.ply"
sys.path.append(str(ROOT / "tests"))

from driver import Driver, pause, wait_until  # noqa: E402
from sitters import write_photo  # noqa: E402


def write_sample() -> None:
    rng = np.random.default_rng(6)
    head, ball = Person.draw(builtin_face(), rng).head(), trimesh.creation.icosphere(3)
    hand = ball.vertices * [22, 52, 36] + np.array([50, 0, -38])
    both = Scan(
        np.vstack([head.vertices, hand]), np.vstack([head.triangles, ball.faces + len(head.vertices)])
    )
    write_scan(SAMPLE, Scanner(pitch_mm=2, noise_mm=0.4, holes=2).scan(both, rng, yaw=-80)[0])


def shoot(driver: Driver, name: str, widget=None) -> None:
    driver.settle()
    driver.window.statusBar().clearMessage()
    pause(200)  # the status bar's job goes at its next tick
    (widget or driver.window).grab().save(str(ROOT / "resources" / "screenshots" / f"{name}.png"))


def annotate_twice(driver: Driver) -> None:
    """Two simulated annotators click near the proposals, the second blind."""
    rng, workspace, places = np.random.default_rng(0), driver.window.workspace, {}
    for author in "AB":
        workspace.blind.setChecked(author == "B")
        driver.annotate_as(author)
        for scan in "06-front", "04-front", "05-front":
            driver.choose(scan)
            for name in workspace.annotation.names[:12]:
                place = places.setdefault((scan, name), workspace.annotation.points[name].position)
                workspace.annotation.select(name)
                driver.click(driver.on_skin(place) + QPointF(*rng.normal(0, 2, 2)))
    workspace.blind.setChecked(False)


def library(driver: Driver, _: Path) -> None:
    driver.choose("02-open-mouth")
    shoot(driver, "library")


def retrieve(driver: Driver, _: Path) -> None:
    driver.choose("01-smile")
    driver.press("E")
    driver.view.set_camera(driver.view.camera.turned(8))
    shoot(driver, "retrieve")
    driver.window.workspace.use_method("salient-3")
    driver.press("E")
    shoot(driver, "explanation")
    driver.press("B")
    shoot(driver, "side-by-side")


def evaluate(driver: Driver, _: Path) -> None:
    driver.press("F5")
    shoot(driver, "evaluate")


def features(driver: Driver, _: Path) -> None:
    driver.choose("03-front")
    page = driver.window.workspace.page
    pose = driver.session.current.pose.matrix
    good = [row for row in page.grid.cells.rows if row["flag"] == "good"]
    places = page.places(driver.view)
    page.choose(max((row["point"] for row in good), key=lambda point: transform(pose, places[point])[0, 2]))
    shoot(driver, "features")


def model(driver: Driver, _: Path) -> None:
    driver.choose("04-right")
    driver.press("Alt+4")
    shoot(driver, "model")


def landmark(driver: Driver, _: Path) -> None:
    workspace = driver.annotate_as("A")
    driver.choose("03-front")
    for key in "AAAA":
        driver.press(key)
    driver.click(driver.on_skin(workspace.annotation.points["sellion"].position))
    shoot(driver, "landmark")
    annotate_twice(driver)
    report = workspace.agreement_report()
    report.present()
    shoot(driver, "agreement", report)
    report.window().close()


def align(driver: Driver, folder: Path) -> None:
    driver.open(SAMPLE, folder / "gallery")
    driver.choose("covered")
    driver.view.set_camera(driver.view.camera.turned(65))
    shoot(driver, "align")
    driver.press("T")
    shoot(driver, "triage")


def reconstruct(driver: Driver, folder: Path) -> None:
    for person, yaw in enumerate((20, 0, -30), 1):
        write_photo(folder / "photos" / f"simulated-{person:02d}.png", person, yaw)
    driver.open(folder / "photos")
    page = driver.window.workspace.page
    wait_until(lambda: not page.busy)
    driver.settle()
    driver.press("L")
    shoot(driver, "reconstruct")


# The later ones leave points in the project, or open other files.
SCENES = library, retrieve, evaluate, features, model, landmark, align, reconstruct


def main(folder: Path, wanted: list[str]) -> None:
    write_sample()
    write_demo(folder)
    driver = Driver(folder / "queries", folder / "gallery")
    driver.window.resize(1366, 768)
    driver.window.workspace.labeller.from_table(folder / "labels.csv")
    driver.window.workspace.labeller.split_by_folders()
    driver.settle()
    for scene in SCENES:
        if scene.__name__ in wanted or not wanted:
            driver.window.switch_to(scene.__name__.title())
            scene(driver, folder)
    driver.close()


if __name__ == "__main__":
    application = QApplication(["faceviewer", "-style", "fusion"])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FACEVIEWER_HOME"] = scratch
        main(Path(scratch, "demo"), [name.lower() for name in sys.argv[1:]])
