from dataclasses import replace

import numpy as np
import pytest

from facecore.annotation.agreement import agreement, consensus
from facecore.annotation.measurements import measure
from facecore.annotation.schemes import load_scheme
from facecore.geometry.transforms import scaling
from facecore.landmarks import Point, Source
from facecore.pose.verdict import Pose, Status, Verdict
from facecore.project.analysis import Analysis, Settings
from facecore.project.entry import Entry
from faces import planted

IN_CM = Pose(Verdict(Status.OK, 1), scaling(10), "cm")


def placed(*position, **more):
    return Point(position, Source.PLACED, **more)


def test_slips_are_flagged_and_true_points_are_not():
    true, scheme = planted().landmarks, load_scheme("12")
    analysis = Analysis(Entry("a", planted().scan), Settings(cache=None))
    points = {name: placed(*true[name]) for name in scheme.names}
    assert analysis.flags(points, scheme) == {}
    slips = {
        "cheilion_r": (true["cheilion_l"], "swapped"),
        "sellion": (true["pogonion"], "out of order"),
        "pronasale": (true["pronasale"] + 20 * planted().to_file[:3, 2], "off the surface"),
        "exocanthion_l": (true["metopion"], "unlikely"),
    }
    flags = analysis.flags(points | {name: placed(*place) for name, (place, _) in slips.items()}, scheme)
    assert flags.keys() == slips.keys()
    assert all(words in flags[name] for name, (_, words) in slips.items())


def test_agreement_counts_only_independent_points_on_scans_of_known_size():
    points = {
        "A": {"tip": placed(0, 0, 0, time="1"), "chin": placed(0, 0, 0, time="1")},
        "B": {"tip": placed(0.3, 0.4, 0, time="2", blind=True), "chin": placed(1, 0, 0, time="2")},
    }
    found = agreement([("a", IN_CM, points), ("b", replace(IN_CM, unit="arbitrary"), points)])
    assert {case.landmark: case.mm for case in found.cases} == pytest.approx({"tip": 5})
    assert (found.dependent, found.unsized) == (2, 1)

    points["C"] = {"tip": Point((9, 9, 9), Source.PROPOSED)}
    found = agreement([("a", IN_CM, points)], everything=True)
    assert [case.mm for case in found.cases] == pytest.approx([10, 5])


def test_the_consensus_ignores_proposals():
    points = placed(0, 0, 0), placed(2, 0, 0), Point((9, 9, 9), Source.PROPOSED)
    assert consensus([{"tip": point} for point in points])["tip"].position == (1, 0, 0)


def test_measurements_are_in_mm_only_where_the_size_is_known():
    points = {"alare_r": placed(-2, 0, 0), "alare_l": placed(2, 0, 0)}
    for pose, expected in (IN_CM, (40, "mm")), (replace(IN_CM, unit="arbitrary"), (4, "file units")):
        distances, unit = measure(points, pose)
        assert (distances["Nose width"], unit) == expected
        assert np.isnan(distances["Mouth width"])
