"""Simulated scans whose pose and landmarks are known."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from facecore import Scan
from facecore.geometry.transforms import degrees_between, transform
from facecore.io import write_scan, write_table
from facecore.landmarks import SCHEMES, Point, position_of
from facecore.model.files import builtin_face
from facecore.project.analysis import Settings
from facecore.project.batch import Batch
from facecore.project.entry import Entry
from facecore.project.training import train
from facecore.simulate.people import Person
from facecore.simulate.scanner import Scanner


@dataclass(frozen=True, eq=False)
class Planted:
    scan: Scan
    to_file: np.ndarray  # from the upright head
    landmarks: dict[str, np.ndarray]  # in the file's frame

    def errors(self, matrix):
        """Of a pose: degrees from upright, and mm from the nose tip to the origin."""
        nose = transform(matrix, self.landmarks["pronasale"])
        return degrees_between(matrix, np.linalg.inv(self.to_file)), np.linalg.norm(nose)

    def entry(self, name, landmarks=None):
        points = (landmarks or self.landmarks).items()
        return Entry(name, self.scan, landmarks={point: Point(position_of(at)) for point, at in points})

    def write(self, path, landmarks=None):
        """The scan, and its landmarks beside it."""
        write_scan(path, self.scan)
        rows = ((name, *at) for name, at in (landmarks or self.landmarks).items())
        write_table(path.with_suffix(".csv"), ("name", "x", "y", "z"), rows)


@cache
def planted(person=0, *, yaw=0, gesture=None, view=0, scanner=Scanner()):  # noqa: B008 (it is frozen)
    model = builtin_face()
    head = Person.draw(model, np.random.default_rng(person)).head(gesture)
    scan, to_file = scanner.scan(head, np.random.default_rng([person, view, abs(yaw)]), yaw=yaw)
    points = transform(to_file, model.anchors(SCHEMES["26"]).on(head.vertices))
    return Planted(scan, to_file, dict(zip(SCHEMES["26"], points)))


@cache
def trained():
    """A model with the sections of every method, from the people 100 to 107."""
    entries = [planted(person).entry(f"person-{person}") for person in range(100, 108)]
    return train(entries, Batch(Settings(cache=None))).model
