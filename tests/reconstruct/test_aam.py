from concurrent.futures import CancelledError

import cv2
import numpy as np
import pytest

from clips import average_68, filmed, shape_error
from facecore.errors import FaceError
from facecore.project.batch import Observer, progress_for
from facecore.reconstruct.aam import residual_picture, track, track_in_3d
from facecore.reconstruct.aam.model import train
from facecore.reconstruct.motion import follow


def errors(tracking, tracks):
    return np.linalg.norm(tracking.points - tracks, axis=2).mean(axis=1)


def test_tracking_beats_interpolation_and_keeps_what_was_given():
    clip = filmed()
    tracking = track(clip.frames, clip.given())
    assert np.array_equal(tracking.points[tracking.given], clip.tracks[::3])
    between = (2 * clip.tracks[:-1:3] + clip.tracks[3::3]) / 3
    assert np.linalg.norm(between - clip.tracks[1::3], axis=2).mean() > 2
    assert errors(tracking, clip.tracks).max() < 1


def test_frames_before_the_first_given_one_and_gaps_in_given_ones_are_filled():
    clip, rng = filmed(), np.random.default_rng(0)
    given = {i: np.where(rng.random((68, 1)) < 0.1, np.nan, p) for i, p in clip.given().items() if i}
    given[4] = np.where(np.arange(68)[:, None] == 30, clip.tracks[4] + 2, np.nan)
    tracking = track(clip.frames, given)
    assert errors(tracking, clip.tracks).max() < 1.3
    assert np.array_equal(tracking.points[4, 30], given[4][30])


def test_one_marked_frame_follows_a_face_that_rolls_grows_and_darkens():
    clip = filmed()
    moves = [cv2.getRotationMatrix2D((90, 80), 8 * step, 1 + 0.04 * step) for step in range(8)]
    frames = [cv2.warpAffine(clip.frames[0], m, (240, 240)) // (1 + (i > 3)) for i, m in enumerate(moves)]
    tracks = np.array([clip.tracks[0] @ move[:, :2].T + move[:, 2] for move in moves])
    assert errors(track(frames, {0: tracks[0]}), tracks).max() < 0.5


def test_it_notices_a_lost_face_and_finds_it_again_elsewhere():
    clip, rng = filmed(), np.random.default_rng(0)
    frames, tracks = [np.pad(frame, ((0, 0), (0, 150), (0, 0))) for frame in clip.frames], clip.tracks.copy()
    frames[7] = np.zeros_like(frames[7])
    frames[8] = cv2.GaussianBlur(rng.integers(0, 256, frames[8].shape, np.uint8), (0, 0), 2)
    frames[13] = frames[13][::-1].copy()
    frames[10] = np.roll(frames[10], 140, axis=1)
    tracks[10, :, 0] += 140
    tracking = track(frames, clip.given())
    assert np.flatnonzero(tracking.lost).tolist() == [7, 8, 13]
    assert np.nanmax(errors(tracking, tracks)) < 1


def test_a_correction_teaches_the_frames_around_it():
    clip = filmed()
    given = {0: clip.tracks[0], 9: clip.tracks[9]}
    before, after = track(clip.frames[:10], given), track(clip.frames[:10], given | {4: clip.tracks[4]})
    assert after.unexplained[5] < before.unexplained[5] / 2
    assert errors(after, clip.tracks[:10])[5] < 1


def test_the_3d_bases_give_shape_and_pose_for_every_frame():
    clip = filmed()
    tracking = track_in_3d(clip.frames, clip.given(2), average_68())
    assert errors(tracking, clip.tracks).max() < 1
    assert shape_error(tracking.motion.scene.shapes, clip.shapes) < 0.7
    assert np.abs(tracking.motion.scene.angles - clip.angles).mean() < 2.5


def test_the_3d_bases_hold_the_points_to_a_possible_face():
    clip = filmed()
    rows, columns = np.indices((200, 200), np.float32)
    bent = cv2.remap(clip.frames[5], columns + 3 * np.sin(rows / 25), rows, cv2.INTER_LINEAR)
    frames = [*clip.frames[:5], bent, *clip.frames[6:]]
    held, free = track_in_3d(frames, clip.given(2), average_68()), track(frames, clip.given(2))
    assert held.motion.residuals[5] < 0.7 * follow(held.motion, free.points).residuals[5]


def test_the_model_shows_its_modes_and_what_it_cannot_explain():
    clip = filmed()
    model = train(clip.frames, clip.given())
    mean = model.appearance_picture()
    red, green, blue, _ = mean[mean[..., 3] > 0].mean(axis=0)
    assert red > green > blue
    assert not np.array_equal(model.appearance_picture(0, 2), mean)
    assert np.abs(model.shape_mode(0, 1) - model.shape_mode(0, 0)).max() > 0.05
    assert set(model.triangles.ravel()) == set(range(68))
    right, wrong = (residual_picture(model, clip.frames[1], clip.tracks[1] + off) for off in (0, 4))
    assert np.array_equal(np.isfinite(right), mean[..., 3] > 0)
    assert np.nanstd(wrong) > 1.5 * np.nanstd(right)


def test_cancelling_stops_it_at_once():
    class Impatient(Observer):
        heard = 0

        def progress(self, stage, done, total):
            self.heard += stage == "Tracking"

        def cancelled(self):
            return self.heard == 2

    with pytest.raises(CancelledError):
        track(filmed().frames, filmed().given(), progress_for(Impatient()))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda points: {}, "no frame has most of its points"),
        (lambda points: {0: points * 0}, "no frame has most of its points"),
        (lambda points: {0: points, 1: points[1:]}, "different numbers of points"),
        (lambda points: {0: points * [1, 0]}, "on one line"),
        (lambda points: {0: points * 5}, "outside its 200×200 picture"),
        (lambda points: {0: np.r_[points, [[np.nan] * 2]]}, "point 69 is in no frame"),
    ],
)
def test_useless_points_are_refused_with_the_cause(change, cause):
    with pytest.raises(FaceError, match=cause):
        track(filmed().frames, change(filmed().tracks[0]))
