"""What both of the paper's initialisers must do."""

import numpy as np
import pytest
import trimesh

from facecore import Scan
from facecore.model.files import builtin_face
from facecore.pose.meshsift import meshsift
from facecore.pose.nose_template import nose_template
from facecore.pose.protocol import Probe
from facecore.pose.template import template_of
from facecore.simulate.scanner import Scanner
from faces import planted


@pytest.fixture(params=[meshsift, nose_template])
def propose(request):
    return lambda scan, mm_per_unit=1.0: request.param(Probe(scan, mm_per_unit), template_of(builtin_face()))


def assert_upright(face, proposal):
    degrees, mm = face.errors(proposal.starts[0])
    assert degrees < 10
    assert mm < 8


@pytest.mark.parametrize("yaw", [0, -40, 70])
def test_it_finds_a_planted_pose(propose, yaw):
    face = planted(1, yaw=yaw, scanner=Scanner(holes=4, spikes=0.002))
    assert_upright(face, propose(face.scan))


def test_neither_winding_nor_triangles_nor_unit_matter(propose):
    face = planted(2, yaw=30)
    vertices, triangles = face.scan.vertices, face.scan.triangles
    assert_upright(face, propose(Scan(vertices, triangles[:, ::-1])))
    assert_upright(face, propose(Scan(vertices)))
    assert_upright(face, propose(Scan(vertices / 1000, triangles), 1000.0))


def test_a_coarse_mesh_will_do(propose):
    face = planted(2, scanner=Scanner(pitch_mm=4))
    assert_upright(face, propose(face.scan))


@pytest.mark.parametrize(
    "points",
    [
        trimesh.creation.icosphere(4, 40).vertices,
        np.mgrid[:100, :100, :1].reshape(3, -1).T + np.random.default_rng(0).normal(0, 0.8, (10_000, 3)),
        np.random.default_rng(0).uniform(0, 100, (3000, 3)),
        np.eye(3),
    ],
    ids=["sphere", "rough plane", "noise", "three points"],
)
def test_what_is_no_face_gets_no_start(propose, points):
    assert len(propose(Scan(points)).starts) == 0
