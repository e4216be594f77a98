from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline, make_interp_spline
from scipy.spatial.transform import Rotation

from clips import average_68, filmed, shape_error
from facecore.errors import FaceError
from facecore.reconstruct.motion import Scene, bases, recover_motion, recovery
from facecore.reconstruct.motion.factorisation import factorise


def low_rank(count, seed, frames=30):
    rng, mean = np.random.default_rng(seed), average_68()[::2]
    return Scene(
        np.vstack([[mean - mean.mean(axis=0)], rng.normal(0, 3, (count - 1, *mean.shape))]),
        np.c_[np.ones(frames), rng.normal(size=(frames, count - 1))],
        Rotation.from_euler("yxz", rng.uniform(-30, 30, (frames, 3)), degrees=True).as_matrix(),
        rng.uniform(1, 2, frames),
        rng.uniform(100, 300, (frames, 2)),
    )


def noisy(tracks, missing=0.0):
    rng = np.random.default_rng(0)
    gaps = rng.random((*tracks.shape[:2], 1)) < missing
    return np.where(gaps, np.nan, tracks + rng.normal(0, 0.4, tracks.shape))


@settings(max_examples=20)
@given(st.integers(1, 4), st.integers(0, 1000))
def test_the_closed_form_alone_is_exact(count, seed):
    true = low_rank(count, seed)
    found = factorise(true.projected(), count)
    assert np.abs(found.projected() - true.projected()).max() < 1e-6
    assert min(shape_error(found.shapes * [1, 1, flip], true.shapes) for flip in (1, -1)) < 1e-6


@pytest.mark.parametrize(("count", "missing"), [(1, 0), (2, 0.2), (4, 0)])
def test_exact_tracks_give_the_exact_shape_and_its_number_of_bases(count, missing):
    true = low_rank(count, count)
    tracks = true.projected()
    tracks[np.random.default_rng(0).random(tracks.shape[:2]) < missing] = np.nan
    motion = recover_motion(tracks)
    assert len(motion.scene.bases) == count
    assert shape_error(motion.scene.shapes, true.shapes) < 1e-5
    assert np.abs(motion.scene.projected() - true.projected()).max() < 1e-5


def test_a_near_camera_gives_its_focal_length():
    true = replace(low_rank(1, 0), perspective=1 / 800)
    motion = recover_motion(true.projected())
    assert 1 / motion.scene.perspective == pytest.approx(800, rel=1e-3)
    assert shape_error(motion.scene.shapes, true.shapes) < 1e-3


def test_noisy_tracks_with_gaps_give_an_upright_face_and_its_pose():
    clip = filmed(40, drawn=False)
    motion = recover_motion(noisy(clip.tracks, missing=0.2), average_68())
    assert len(motion.scene.bases) == 3
    assert motion.noise == pytest.approx(0.4, rel=0.1)
    assert shape_error(motion.scene.shapes, clip.shapes) < 1
    assert np.linalg.norm(motion.scene.shapes - clip.shapes, axis=2).mean() < 8
    assert np.abs(motion.scene.angles - clip.angles).mean() < 2.5


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_the_nose_points_at_the_camera(seed, named):
    true = low_rank(1, seed)
    shapes = recover_motion(noisy(true.projected()), average_68()[::2] if named else None).scene.shapes
    assert shape_error(shapes, true.shapes) < 0.5


def test_frames_and_points_without_evidence_stay_empty_in_a_long_clip(monkeypatch):
    monkeypatch.setattr(recovery, "LEARNING_FRAMES", 12)
    true = low_rank(2, 0)
    tracks = true.projected()
    tracks[3], tracks[4, 3:], tracks[5], tracks[1:, 7] = np.nan, np.nan, 0, np.nan
    motion = recover_motion(tracks)
    empty = np.isnan(motion.scene.shapes[..., 0])
    assert np.flatnonzero(empty.all(axis=1)).tolist() == [3, 4, 5]
    assert np.flatnonzero(empty.all(axis=0)).tolist() == [7]
    kept = np.ix_(~empty.all(axis=1), ~empty.all(axis=0))
    assert shape_error(motion.scene.shapes[kept], true.shapes[kept]) < 1e-4


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("yaw", [0, 3])
def test_talking_does_not_pass_for_turning(yaw, named):
    with pytest.raises(FaceError, match="turns too little"):
        recover_motion(noisy(filmed(yaw=yaw, drawn=False).tracks), average_68() if named else None)


def test_a_still_picture_gives_no_depth():
    with pytest.raises(FaceError, match="turns too little"):
        recover_motion(filmed(drawn=False).tracks[[0] * 10])


@pytest.mark.parametrize("part", [np.s_[:2], np.s_[:, :5], np.s_[:0]])
def test_too_few_frames_or_points_are_refused(part):
    with pytest.raises(FaceError, match="3 or more frames that share 6 or more points"):
        recover_motion(filmed(drawn=False).tracks[part])


def test_a_trackers_drift_does_not_bend_the_face(monkeypatch):
    """A tracker carries the errors of the marked frames into those between them."""
    clip = filmed(40, drawn=False)
    rng = np.random.default_rng(0)
    drift = CubicSpline(range(0, 40, 3), rng.normal(0, 0.3, (14, 68, 2)))(range(40))
    tracks = rng.normal(clip.tracks + drift, 0.08)
    guarded = shape_error(recover_motion(tracks).scene.shapes, clip.shapes)
    monkeypatch.setattr(bases, "DRIFT", 0)
    assert guarded < 1 < shape_error(recover_motion(tracks).scene.shapes, clip.shapes)


def test_repeated_frames_change_nothing():
    once = noisy(filmed(40, drawn=False).tracks[::4])
    plain, looped = (recover_motion(tracks) for tracks in (once, np.vstack([once, once, 2 * once + 30])))
    assert looped.noise == pytest.approx(plain.noise)
    assert looped.scene.shapes[10:20] == pytest.approx(plain.scene.shapes, abs=1e-6)


@pytest.mark.parametrize("degree", [1, 3])
def test_points_that_were_interpolated_between_key_frames_give_the_face(degree):
    clip = filmed(40, drawn=False)
    tracks = make_interp_spline(range(0, 40, 3), noisy(clip.tracks[::3]), degree)(range(40)).round(2)
    assert shape_error(recover_motion(tracks).scene.shapes, clip.shapes) < 1.2
