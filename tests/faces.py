"""Simulated scans whose pose and landmarks are known."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from facecore import Scan
from facecore.geometry.transforms import degrees_between, transform
from facecore.landmarks import SCHEMES
from facecore.model.files import builtin_face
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


@cache
def planted(person=0, *, yaw=0, gesture=None, view=0, scanner=Scanner()):  # noqa: B008 (it is frozen)
    model = builtin_face()
    head = Person.draw(model, np.random.default_rng(person)).head(gesture)
    scan, to_file = scanner.scan(head, np.random.default_rng([person, view, abs(yaw)]), yaw=yaw)
    points = transform(to_file, model.anchors(SCHEMES["26"]).on(head.vertices))
    return Planted(scan, to_file, dict(zip(SCHEMES["26"], points)))
