from pathlib import Path

import numpy as np
import pytest

from facecore.annotation.importing import place_on_scan
from facecore.errors import FaceError
from facecore.io import Specimen, read_landmarks, read_scan
from facecore.landmarks import Point, Source, positions
from facecore.scan import Scan

JAMES = Path(__file__).parents[3] / "shared" / "data" / "real" / "james"
# Two large triangles, so that every point on them is far from a vertex.
WALL = Scan([[20, 20, 90], [220, 20, 90], [220, 220, 90], [20, 220, 90]], [[0, 1, 2], [0, 2, 3]])
ON_WALL = np.array([[60.0, 70, 90], [150, 60, 90], [110, 160, 90], [170, 170, 90]])
HALF_TURN = np.array([-1, -1, 1])


def specimen(points, space=None, **more):
    return Specimen("", {str(n): Point(tuple(p)) for n, p in enumerate(points)} | more, space=space)


def test_points_on_a_coarse_mesh_are_taken_as_they_are():
    given = specimen(ON_WALL, ear=Point(None))
    placement = place_on_scan(given, WALL, 1, None)
    assert (placement.landmarks, placement.strays, placement.note) == (given.landmarks, (), "")


@pytest.mark.parametrize("count", [1, 4])
def test_a_single_stray_is_only_flagged(count):
    assert place_on_scan(specimen(ON_WALL[:count], far=Point((99, 99, 150))), WALL, 1, None).strays == (
        "far",
    )


def test_distances_are_in_millimetres_whatever_the_unit():
    given = specimen(ON_WALL / 1000, near=Point((0.1, 0.1, 0.094)), far=Point((0.1, 0.1, 0.096)))
    assert place_on_scan(given, Scan(WALL.vertices / 1000, WALL.triangles), 1000, None).strays == ("far",)


def test_a_point_cloud():
    cloud = Scan(np.mgrid[20:220:3, 20:220:3, 90:91].reshape(3, -1).T)
    assert place_on_scan(specimen(ON_WALL, far=Point((99, 99, 96))), cloud, 1, None).strays == ("far",)


@pytest.mark.parametrize(
    ("turn", "own", "scan_space", "note"),
    [
        (HALF_TURN, "RAS", "LPS", "from RAS to the scan's LPS"),
        (HALF_TURN, "LPS", "RAS", "from LPS to the scan's RAS"),
        (HALF_TURN, "RAS", None, "fit it as LPS"),
        (1, "RAS", None, "fit it as RAS"),
        (1, "RAS", "RAS", ""),
        (1, None, "RAS", ""),
    ],
)
def test_systems(turn, own, scan_space, note):
    placement = place_on_scan(specimen(ON_WALL * turn, own), WALL, 1, scan_space)
    assert np.array_equal(positions(placement.landmarks), ON_WALL)
    assert note in placement.note


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (ON_WALL * HALF_TURN, "LPS and RAS are probably mixed up"),
        (ON_WALL / 1000, "in metres, since they fit when multiplied by 1000 "),
        (ON_WALL / 25.4, "in inches.*multiplied by 25.4 "),
        (ON_WALL * 10, "multiplied by 0.1 "),
        (ON_WALL * HALF_TURN / 10, "in centimetres and LPS and RAS mixed up"),
        (np.add(ON_WALL, [0, 0, 7]), "median 7.0 mm.*another scan"),
    ],
)
def test_a_set_off_the_scan_is_refused_with_its_cause(points, cause):
    with pytest.raises(FaceError, match=cause):
        place_on_scan(specimen(points), WALL, 1, None)


def test_a_scan_through_the_origin_hides_no_mistake_and_invents_none():
    x, y = np.mgrid[-60:70:2, -60:70:2].reshape(2, -1)
    dome = Scan(np.column_stack([x, y, -(x**2 + y**2) / 60]))
    on_dome = np.array([[30, 0, -14.5], [0, 60, -59.5], [-30, -30, -29.5], [60, 30, -74.5]])
    with pytest.raises(FaceError, match="another scan"):
        place_on_scan(specimen(np.add(on_dome, [0, 0, 900])), dome, 1, None)
    with pytest.raises(FaceError, match=r"huddle.*by 10 "):
        place_on_scan(specimen(on_dome / 10), dome, 1, None)
    assert place_on_scan(specimen([[0, 0, 0.5], [6, 0, 0], [0, 6, 0]]), dome, 1, None).strays == ()


def test_proposals_on_unseen_skin_get_no_set_refused():
    unseen = {name: Point((0, 0, 0), Source.PROPOSED, seen=False) for name in "abc"}
    assert place_on_scan(specimen(ON_WALL[:1], **unseen), WALL, 1, None).strays == ("a", "b", "c")
    assert place_on_scan(specimen([], **unseen), WALL, 1, None).landmarks == unseen


def test_points_on_a_picture_are_refused():
    with pytest.raises(FaceError, match="2D"):
        place_on_scan(Specimen("", {"1": Point((1, 2, 0))}, flat=True), WALL, 1, None)


@pytest.mark.skipif(not JAMES.is_dir(), reason="the real scans are not beside the checkout")
def test_published_landmarks_on_a_real_face():
    (published,), scan = (
        read_landmarks(JAMES / "james.ljson"),
        read_scan(JAMES / "james.obj", appearance=False),
    )
    assert place_on_scan(published, scan, 1, None).strays == ()
    for factors, cause in (HALF_TURN, "LPS and RAS"), (0.1, "in centimetres,"), (0.001, "in metres,"):
        with pytest.raises(FaceError, match=cause):
            place_on_scan(specimen(positions(published.landmarks) * factors), scan, 1, None)
