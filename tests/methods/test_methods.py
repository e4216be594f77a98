from functools import cache
from importlib.metadata import EntryPoint

import numpy as np
import pytest

import facecore
from facecore import METHODS, FaceError
from facecore.arrays import frozen
from facecore.geometry.transforms import scaling
from facecore.methods import Subject
from facecore.methods.photo.learner import SHRINKAGE, whitened
from facecore.methods.protocol import Explains, Sitter, traits_of
from facecore.model.files import builtin_face
from facecore.registry import Registry
from faces import planted, trained
from sitters import shot, textured_model


class FromANotebook:
    summary, accepts, adapts = "Compares fitted coefficients", "scans", False

    def describe(self, subject):
        return {"identity": subject.fit.fine.estimate.identity}

    def prepare(self, descriptions, *, adapt):
        class Gallery:
            def distances(self, query):
                return np.array([np.linalg.norm(d["identity"] - query["identity"]) for d in descriptions])

        return Gallery()


@cache
def subject(model, person, view=0, scale=1):
    scan = planted(person, view=view).scan.moved(scaling(scale))
    pose = facecore.align(scan, units="mm" if scale == 1 else "arbitrary", cache=False)["0"]
    return Subject(scan, pose, model)


@cache
def sitter(person, view=0):
    return Sitter(shot(person, 20 * view), textured_model())


def given_to(method, person, view=0, scale=1):
    if method.accepts == "photographs":
        return sitter(person, view)
    return subject(trained() if traits_of(method).learners else builtin_face(), person, view, scale)


def described(method, *which):
    return {
        name: frozen(np.array(array)) for name, array in method.describe(given_to(method, *which)).items()
    }


EVERY = {name: METHODS[name] for name in METHODS.names()} | {"from a notebook": FromANotebook()}


@pytest.mark.parametrize("scale", [1, 0.02], ids=["mm", "unknown size"])
@pytest.mark.parametrize("method", EVERY.values(), ids=EVERY)
def test_the_contract(method, scale):
    assert method.summary
    assert method.accepts in ("scans", "photographs")
    gallery, query = [described(method, person) for person in range(3)], described(method, 1, 1, scale)
    for adapt in True, False:
        prepared = method.prepare(gallery, adapt=adapt)
        distances = prepared.distances(query)
        assert distances.shape == (3,)
        assert distances.argmin() == 1
        assert np.array_equal(distances, prepared.distances(query))
        (alone,) = method.prepare(gallery[1:2], adapt=adapt).distances(query)
        assert (alone == pytest.approx(distances[1])) == (not (adapt and method.adapts))


def test_photographs_are_explained_by_their_coefficients():
    method = METHODS["photo-w"]
    assert isinstance(method, Explains)
    same, other = (np.corrcoef(method.explain(sitter(1, 1), sitter(n)).coefficients)[0, 1] for n in (1, 2))
    assert same > 0.5 > other


def test_the_within_person_measure_is_the_angle_under_the_inverse_covariance():
    rng = np.random.default_rng(0)
    offsets, (one, other) = rng.normal(size=(3, 6)), rng.normal(size=(2, 6))
    covariance = offsets.T @ offsets
    even = SHRINKAGE * np.trace(covariance) / 6
    product = even * one @ np.linalg.solve(covariance + even * np.eye(6), other)
    assert whitened(one, offsets) @ whitened(other, offsets) == pytest.approx(product)


def test_icp_finds_the_scale_of_a_scan_of_unknown_size():
    icp = METHODS["icp"]
    query = described(icp, 0)
    larger = query | {"points": query["points"] * 1.08}
    known, unknown = icp.prepare([larger, larger | {"size_known": np.array(False)}], adapt=False).distances(
        query
    )
    assert unknown < 0.1 < 0.4 < known


def test_a_broken_entry_point_spoils_no_other_part(monkeypatch):
    points = [EntryPoint("pi", "math:pi", "parts"), EntryPoint("broken", "math:absent", "parts")]
    monkeypatch.setattr("facecore.registry.entry_points", lambda group: points)
    parts = Registry("part", "parts", {"one": 1})
    assert (parts["one"], parts["pi"]) == (1, np.pi)
    with pytest.raises(FaceError, match="'broken' cannot be loaded"):
        parts["broken"]
