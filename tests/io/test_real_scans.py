import json
from pathlib import Path

import numpy as np
import pytest

from facecore.io import find_scans, read_scan

REAL = Path(__file__).parents[3] / "shared" / "data" / "real"
VERTEX_COUNTS = {
    "demosthenes/demosthenes-low-res.obj": 8_394,
    "james/james.obj": 6_393,
    "lee-perry-smith/LeePerrySmith.glb": 9_279,
    "pcl-person/person.ply": 242_749,
}
pytestmark = pytest.mark.skipif(not REAL.is_dir(), reason="the real scans are not beside the checkout")


def test_only_the_scans_are_found():
    assert list(find_scans(REAL)) == list(VERTEX_COUNTS)


@pytest.mark.parametrize("name", VERTEX_COUNTS)
def test_the_known_nose_tip_lies_on_the_scan(name):
    truth = json.loads((REAL / "truth.json").read_text())[name]
    scan = read_scan(REAL / name)
    assert len(scan.vertices) == VERTEX_COUNTS[name]
    assert np.linalg.norm(scan.vertices - truth["nose_tip"], axis=1).min() * truth["mm_per_unit"] < 3
    assert (scan.texture is not None) == name.startswith("james")
