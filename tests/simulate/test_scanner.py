import numpy as np

from facecore.geometry.surface import Surface
from faces import planted


def test_the_scan_lies_where_its_transform_puts_the_head():
    face = planted(yaw=40)
    nose = face.landmarks["pronasale"][None]
    assert np.linalg.norm(Surface(face.scan).closest(nose) - nose) < 1
