from pathlib import Path

import pytest

from facecore.io import read_landmarks

REAL = Path(__file__).parents[4] / "shared" / "data" / "real" / "landmark-files"
pytestmark = pytest.mark.skipif(not REAL.is_dir(), reason="the real files are not beside the checkout")


@pytest.mark.parametrize(
    ("name", "count", "missing", "space"),
    [
        ("bunny-v1.ljson", 5, 0, None),
        ("bunny-v2.ljson", 5, 0, None),
        ("landmark-editor.pts", 52, 0, None),
        ("landmark-editor-missing.pts", 69, 2, None),
        ("slicer-ras.fcsv", 32, 0, "RAS"),
        ("slicer-ras.mrk.json", 32, 0, "RAS"),
        ("trilobite.tps", 16, 0, None),
    ],
)
def test_every_file_loads(name, count, missing, space):
    (specimen,) = read_landmarks(REAL / name, allow_flat=True)
    assert len(specimen.landmarks) == count
    assert sum(point.position is None for point in specimen.landmarks.values()) == missing
    assert (specimen.space, specimen.flat) == (space, name == "trilobite.tps")


@pytest.mark.parametrize(
    "twins", [("bunny-v1.ljson", "bunny-v2.ljson"), ("slicer-ras.fcsv", "slicer-ras.mrk.json")]
)
def test_the_same_points_in_two_formats_agree(twins):
    assert read_landmarks(REAL / twins[0]) == read_landmarks(REAL / twins[1])
