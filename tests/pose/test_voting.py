import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from facecore import INITIALISERS, Scan
from facecore.geometry.transforms import scale_of, scaling, transform, translation, turning
from facecore.model.files import builtin_face
from facecore.model.shape import Region
from facecore.pose.align import align
from facecore.pose.comparison import is_right
from facecore.pose.protocol import Clue, Proposal
from facecore.simulate.people import Person
from facecore.simulate.scanner import Scanner
from faces import planted

ROUGH = Scanner(pitch_mm=1.6, noise_mm=0.7, holes=5, spikes=0.004)


def part(scan, keep):
    used, triangles = np.unique(scan.triangles[keep[scan.triangles].all(axis=1)], return_inverse=True)
    return Scan(scan.vertices[used], triangles.reshape(-1, 3))


@settings(max_examples=12)
@given(st.integers(0, 500), st.integers(-75, 75), st.sampled_from([None, "smile", "open mouth"]))
def test_any_face_in_any_frame_comes_upright(person, yaw, gesture):
    face = planted(person, yaw=yaw, gesture=gesture, scanner=ROUGH)
    pose = align(face.scan).pose
    assert (pose.verdict.status, pose.unit) == ("ok", "mm")
    assert is_right(face.errors(pose.matrix))
    assert np.linalg.svd(pose.matrix[:3, :3])[1] == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("form", ["inside out", "mixed winding", "points", "far away"])
def test_the_form_of_the_scan_does_not_matter(form):
    face = planted(1, yaw=30)
    vertices, triangles = face.scan.vertices, face.scan.triangles
    shift = np.array([4e6, -7e6, 1e5]) * (form == "far away")
    flipped = np.arange(len(triangles)) % {"inside out": 1, "mixed winding": 2}.get(form, 10**9) == 0
    triangles = np.where(flipped[:, None], triangles[:, ::-1], triangles)[: 0 if form == "points" else None]
    degrees, mm = face.errors(align(Scan(vertices + shift, triangles)).pose.matrix @ translation(shift))
    assert degrees < 3
    assert mm < 2


@pytest.mark.parametrize(
    ("mm_per_unit", "unit"), [(10, "cm"), (1000, "m"), (25.4, "in"), (170, "arbitrary"), (0.02, "arbitrary")]
)
def test_the_face_gives_the_unit_away(mm_per_unit, unit):
    pose = align(planted(2).scan.moved(scaling(1 / mm_per_unit))).pose
    assert pose.unit == unit
    assert scale_of(pose.matrix) == pytest.approx(mm_per_unit, rel=0.1 if unit == "arbitrary" else 1e-9)
    assert is_right(planted(2).errors(pose.matrix @ scaling(1 / mm_per_unit)))


@pytest.mark.parametrize("unit", [None, "mm"])
def test_a_childs_face_stays_small(unit):
    adult, child = (align(planted(3).scan.moved(scaling(size)), unit=unit).pose for size in (1, 0.72))
    assert (child.unit, scale_of(child.matrix)) == ("mm", pytest.approx(1, abs=1e-9))
    assert child.size / adult.size == pytest.approx(0.72, abs=0.03)


def not_faces():
    rng, ball, model = np.random.default_rng(0), trimesh.creation.icosphere(4, 80), builtin_face()
    head = Person.draw(model, rng).head()
    return {
        "sphere": Scan(ball.vertices, ball.faces),
        "plane": Scan(np.c_[rng.uniform(0, 200, (9000, 2)), np.zeros(9000)]),
        "noise": Scan(rng.normal(0, 40, (9000, 3))),
        "back of a head": part(head, (head.vertices[:, 2] < -105) & (model.region == Region.HEAD)),
        "one point": Scan(np.ones((5, 3))),
    }


@pytest.mark.parametrize("kind", not_faces())
def test_what_is_not_a_face_fails(kind):
    pose = align(not_faces()[kind]).pose
    assert (pose.verdict.status, pose.verdict.cause, pose.matrix) == ("failed", "not a face", None)


def upright(person=0):
    return planted(person).scan.moved(np.linalg.inv(planted(person).to_file))


def test_a_missing_nose_is_named():
    scan = upright()
    pose = align(part(scan, np.linalg.norm(scan.vertices - [0, 5, -5], axis=1) > 25), unit="mm").pose
    assert (pose.verdict.status, pose.verdict.cause) == ("doubtful", "nose not scanned")
    assert np.linalg.norm(pose.matrix[:3, 3]) < 8


def test_two_faces_in_one_scan_fit_equally_well():
    face = upright().vertices
    face = face[face[:, 2] > -70]
    other = transform(
        translation([0, 0, -260]) @ turning(Rotation.from_euler("y", 180, degrees=True).as_matrix()), face
    )
    verdict = align(Scan(np.vstack([face, other])), unit="mm").pose.verdict
    assert (verdict.status, verdict.cause) == ("doubtful", "two poses fit equally well")


def test_a_face_is_found_before_a_wall_and_a_floor():
    face, steps = planted(4, yaw=20), np.mgrid[-900:900:5.0, -900:900:5.0].reshape(2, -1).T
    room = np.vstack(
        [np.c_[steps, np.full(len(steps), -400)], np.c_[steps[:, 0], np.full(len(steps), -900), steps[:, 1]]]
    )
    metres = Scan(np.vstack([transform(face.to_file, room), face.scan.vertices]) / 1000)
    pose = align(metres).pose
    assert (pose.verdict.status, pose.unit) == ("ok", "m")
    assert is_right(face.errors(pose.matrix @ scaling(0.001)))


def test_the_same_scan_gives_the_same_pose_and_its_trace_ends_there():
    first, second = (align(planted(5, yaw=60).scan) for _ in range(2))
    best = first.hypotheses[0]
    best.registration.progress()
    assert (first.pose.matrix == second.pose.matrix).all()
    assert (best.fit.trace[0].pose == best.registration.pose).all()


@pytest.mark.parametrize("init", ["voting", "nose-template", "meshsift"])
def test_every_initialiser_finds_a_clean_face_in_any_unit_and_shows_its_evidence(init):
    result = align(planted(0).scan.moved(scaling(0.1)), init=init)
    assert (result.pose.verdict.status, result.pose.unit) == ("ok", "cm")
    assert is_right(planted(0).errors(result.pose.matrix @ scaling(0.1)))
    assert all(len(clue.points) for clue in result.trial.clues)
    assert len(result.trial.clues) == 2


def test_ones_own_initialiser_is_judged_and_never_rescued(monkeypatch):
    """It lays the template upside down, and offers the right pose only second."""
    right = np.linalg.inv(planted(0).to_file)
    wrong = turning(Rotation.from_euler("z", 180, degrees=True).as_matrix()) @ right
    monkeypatch.setitem(
        INITIALISERS._parts,
        "mine",
        lambda probe, _: Proposal([wrong, right], [Clue("All", probe.cloud.points)]),
    )
    result = align(planted(0).scan, unit="mm", init="mine")
    assert result.pose.verdict.status != "ok"
    assert result.hypotheses[1].evidence.score > result.hypotheses[0].evidence.score
