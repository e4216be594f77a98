"""The main job on scans that other people made."""

import json
import shutil

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import facecore
from driver import Driver
from facecore.geometry.transforms import rotation_of, scale_of, transform
from facecore.io import write_scan

MESHES = "james/james.obj", "lee-perry-smith/LeePerrySmith.glb", "demosthenes/demosthenes-low-res.obj"


@pytest.fixture(scope="module")
def truth(real):
    return json.loads((real / "truth.json").read_text())


@pytest.mark.parametrize("name", [*MESHES, "pcl-person/person.ply"])
def test_real_scans_come_upright_at_life_size(real, truth, name):
    (pose,), known = facecore.align(real / name).values(), truth[name]
    slack = 1 if name in MESHES else 2
    assert pose.verdict.status == "ok"
    assert scale_of(pose.matrix) == pytest.approx(known["mm_per_unit"], rel=1e-9 if pose.size_known else 0.1)
    assert np.linalg.norm(transform(pose.matrix, np.array(known["nose_tip"]))) < 6 * slack
    for axis, direction in enumerate(("up", "front"), 1):
        assert (rotation_of(pose.matrix) @ known[direction])[axis] > np.cos(np.radians(6 * slack))


@pytest.fixture(scope="module")
def mixed(real, truth, demo, tmp_path_factory):
    """Each real mesh and a copy of it (moved, resampled, noisy, half cut away) among simulated people."""
    folder, rng = tmp_path_factory.mktemp("mixed"), np.random.default_rng(0)
    shutil.copytree(demo / "gallery", folder, dirs_exist_ok=True)
    for number, name in enumerate(MESHES):
        scan, known = facecore.read_scan(real / name, appearance=False), truth[name]
        mesh = trimesh.Trimesh(scan.vertices, scan.triangles, process=False)
        points = trimesh.sample.sample_surface(mesh, 150_000, seed=number)[0]
        points = points[(points - known["nose_tip"]) @ np.cross(known["up"], known["front"]) > 0]
        points = Rotation.random(rng=rng).apply(
            points + rng.normal(0, 0.5 / known["mm_per_unit"], points.shape)
        )
        write_scan(folder / f"original{number}.ply", scan)
        write_scan(folder / f"copy{number}.ply", facecore.Scan(points + rng.normal(0, 100, 3)))
    return folder


@pytest.mark.parametrize("method", ["fused", "icp"])
def test_a_damaged_copy_finds_its_original(mixed, method):
    rankings = facecore.rank(sorted(mixed.glob("copy*")), mixed, method)
    assert [ranking.matches[0].name for ranking in rankings] == [f"original{n}.ply" for n in range(3)]


def test_and_does_so_in_the_window(mixed, qtbot):
    driver = Driver(mixed)
    driver.window.switch_to("Retrieve")
    firsts = []
    for number in range(3):
        driver.choose(f"copy{number}")
        firsts.append(driver.window.workspace.cards.results[0][0].name)
    driver.close()
    assert firsts == [f"original{n}.ply" for n in range(3)]
