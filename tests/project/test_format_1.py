"""`format-1.sqlite` is never written again: every later version must open it whole."""

import shutil
from pathlib import Path

import numpy as np

from facecore.landmarks import SCHEMES, Point, Source
from facecore.project.project import Project
from facecore.project.work import Work

TIME = "2027-01-02T10:00:00.000+00:00"


def test_a_project_of_format_1_opens_whole(tmp_path):
    shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path / "project.sqlite")
    project = Project(tmp_path, create=False)
    (record,) = project.store.records()
    work = Work.of(project.store.facts(record.id))
    assert (record.name, project.scheme.names, work.unit, work.assigned) == (
        "a.ply",
        SCHEMES["12"],
        "cm",
        {"B"},
    )
    assert work.by("A") == {
        "pronasale": Point((1.5, 2, -3), Source.PLACED, "A", TIME, locked=True, blind=True),
        "sellion": Point(None, Source.PLACED, "A", TIME),
        "alare_l": Point((4, 5, 6), Source.PROPOSED, "A", TIME, uncertainty_mm=2.5, seen=False),
    }
    pose = work.pose(record.content)
    assert (pose.matrix == np.diag([10, 10, 10, 1])).all()
    assert (pose.unit, pose.size, pose.verdict.reason) == ("cm", 1.05, "set by hand")
    assert project.store.undo("A").title == "Set the unit"
