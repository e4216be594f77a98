from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from facecore import Scan
from facecore.geometry.icp import Fate, IcpSettings, register
from facecore.geometry.transforms import scale_of, scaling, transform, translation, turning
from faces import planted


def upright(**how):
    face = planted(**how)
    return face.scan.moved(np.linalg.inv(face.to_file))


def nudge(seed):
    rng = np.random.default_rng(seed)
    return translation(rng.uniform(-2, 2, 3)) @ turning(
        Rotation.from_rotvec(rng.uniform(-3, 3, 3), degrees=True).as_matrix()
    )


def error(registration, true=None):
    points = registration.source.points
    return np.linalg.norm(
        transform(registration.pose, points) - (points if true is None else transform(true, points)), axis=1
    ).mean()


@pytest.mark.parametrize("weighting", ["robust", "trimmed"])
@pytest.mark.parametrize(("metric", "limit"), [("plane", 0.15), ("point", 1.5)])
def test_two_views_of_one_face_meet(metric, limit, weighting):
    result = register(upright(yaw=40), upright(), nudge(0), IcpSettings(metric, weighting, steps=100))
    assert error(result) < limit
    errors, overlaps = result.progress()
    assert errors[-1] < errors[0]
    assert overlaps[-1] > overlaps[0]


@settings(max_examples=8)
@given(st.integers(0, 1000), st.floats(-1e6, 1e6))
def test_the_start_and_the_origin_do_not_matter(seed, far):
    away = translation(np.full(3, far))
    start = away @ nudge(seed) @ np.linalg.inv(away)
    result = register(upright(yaw=-40).moved(away), upright().moved(away), start)
    assert result.converged
    assert error(result) < 0.2


def test_scale_is_found_only_when_it_is_free():
    small = upright(view=1).moved(scaling(1 / 1.04))
    assert scale_of(register(small, upright(), np.eye(4)).pose) == pytest.approx(1, abs=1e-9)
    assert scale_of(register(small, upright(), np.eye(4), IcpSettings(scale=True)).pose) == pytest.approx(
        1.04, abs=0.002
    )


def test_points_past_a_border_are_rejected_as_such():
    whole = upright()
    half = Scan(whole.vertices[whole.vertices[:, 0] > 0])
    result = register(upright(view=1), half, np.eye(4))
    x, fates = result.pairs.moved[:, 0], result.pairs.fates
    assert np.isin(fates[x < -2], [Fate.BORDER, Fate.TOO_FAR]).mean() > 0.99
    assert (fates[x > 10] == Fate.USED).mean() > 0.75
    careless = register(upright(view=1), half, np.eye(4), replace(result.settings, reject_borders=False))
    assert Fate.BORDER not in careless.pairs.fates


def test_trimming_keeps_its_share_and_a_bump_is_the_outlier():
    face = upright(view=1)
    bump = np.linalg.norm(face.vertices[:, :2] - [0, 80], axis=1) < 18
    bumped = Scan(face.vertices + 4.0 * bump[:, None] * [0, 0, 1])
    pairs = register(
        bumped, upright(), np.eye(4), IcpSettings(weighting="trimmed", kept_share=0.7), signed=True
    ).pairs
    used, trimmed = pairs.fates == Fate.USED, pairs.fates == Fate.OUTLIER
    assert used.sum() / (used | trimmed).sum() == pytest.approx(0.7, abs=0.002)
    on_bump = np.linalg.norm(pairs.moved[:, :2] - [0, 80], axis=1) < 12
    assert trimmed[on_bump].all()
    assert pairs.gaps[on_bump] == pytest.approx(3.8, abs=0.5)


def test_the_replayed_steps_are_the_real_ones():
    full = register(upright(yaw=40), upright(), nudge(1))
    short = register(upright(yaw=40), upright(), nudge(1), replace(full.settings, steps=3))
    assert (short.trace == full.trace[:4]).all()
    assert all((mine == replayed).all() for mine, replayed in zip(short.pairs, full.pairs_at(3)))
