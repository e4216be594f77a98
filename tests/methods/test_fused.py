import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from facecore import METHODS
from facecore.geometry.surface import Surface
from facecore.methods.fused import Fused
from facecore.methods.fused.population import LEAK
from facecore.project.analysis import Analysis, Settings
from facecore.project.entry import Entry
from faces import planted


def described(view, seen, lasting):
    """Of a scan that shows `view @ face` plus unit noise."""
    precision = (view.T @ view)[np.tri(view.shape[1], dtype=bool)]
    return {"precision": precision, "information": view.T @ seen, "lasting": np.array(lasting)}


@given(st.integers(0, 10**6))
@settings(max_examples=10)
def test_the_distance_is_the_gaussian_likelihood_ratio(seed):
    rng = np.random.default_rng(seed)
    views, seen = rng.normal(size=(2, 3, 5)), rng.normal(size=(2, 3))
    shared = views[0] * [*[1 - LEAK] * 4, 0] @ views[1].T  # the last mode is an expression
    first, second = (view @ view.T + np.eye(3) for view in views)
    one, two = (
        multivariate_normal(cov=np.block([[first, link], [link.T, second]])).logpdf(seen.ravel())
        for link in (shared, 0 * shared)
    )
    gallery = Fused().prepare([described(views[0], seen[0], 4)], adapt=False)
    assert gallery.distances(described(views[1], seen[1], 4)) == pytest.approx([two - one], abs=1e-4)


def restless_people(rng, people, scans):
    """Their first three modes change from scan to scan, although the model takes them for lasting."""
    faces = np.repeat(rng.normal(size=(people, 24)), scans, axis=0)
    faces[:, :3] += rng.normal(0, 0.6, (len(faces), 3))
    view = 8 * np.eye(24)
    return [described(view, view @ face + rng.normal(size=24), 24) for face in faces]


def test_adapting_learns_what_changes_between_a_persons_scans():
    gallery = restless_people(np.random.default_rng(0), 60, 4)

    def same_person(method, adapt):
        prepared = method.prepare(gallery, adapt=adapt)
        return np.array([prepared.distances(gallery[i])[i + 1] for i in range(0, len(gallery), 4)])

    assert np.mean(same_person(Fused(), False) > 0) > 0.1
    assert same_person(Fused(), True).max() < -10
    assert same_person(Fused(repeats=False), True).max() > 0


def test_a_gallery_without_repeats_pairs_nobody():
    gallery = restless_people(np.random.default_rng(0), 150, 1)
    with_, without = (
        Fused(repeats=r).prepare(gallery, adapt=True).distances(gallery[0]) for r in (True, False)
    )
    assert np.array_equal(with_, without)


def test_scans_beyond_the_short_list_follow_it():
    gallery = restless_people(np.random.default_rng(1), 10, 2)
    full, short = (Fused(n).prepare(gallery[1:], adapt=False).distances(gallery[0]) for n in (19, 2))
    assert short[0] == pytest.approx(full[0])
    assert short.argmin() == 0


@pytest.mark.parametrize("name", ["fused", "icp"])
def test_the_distance_map_lies_on_the_query_and_tells_people_apart(name):
    query, again, other = (
        Analysis(Entry("scan", face.scan), Settings(cache=None)).subject
        for face in (planted(0), planted(0, yaw=50), planted(1))
    )
    same, different = (METHODS[name].explain(query, subject).surface for subject in (again, other))
    assert np.nanmean(same.gaps) < 0.35 < 0.7 < np.nanmean(different.gaps)
    assert 0.1 < np.isnan(same.gaps).mean() < 0.6  # the cheek that was turned away
    points = same.points[::50]
    assert np.median(np.linalg.norm(Surface(query.scan).closest(points) - points, axis=1)) < 0.3
