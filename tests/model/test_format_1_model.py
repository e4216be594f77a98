"""A model with version 1 of every section, from three simulated people. It must never be written again."""

from pathlib import Path

import numpy as np
import pytest

from facecore import METHODS
from facecore.methods.protocol import Sitter
from facecore.model.files import read_model
from facecore.project.analysis import Analysis, Settings
from facecore.project.entry import Entry
from facecore.training.joined import quality_of
from facecore.training.learners import MORPHABLE, ROBUST_PCA
from faces import planted
from sitters import shot

PEOPLE = ["simulated-10", "simulated-11", "simulated-12"]


@pytest.fixture(scope="module")
def model():
    return read_model(Path(__file__).with_name("format-1.npz"))


def test_it_opens_whole(model):
    assert list(model.trained_on) == PEOPLE
    assert model.anchors(["cheilion_l"]).at(model.mean)[0] == pytest.approx([25.86, -36.18, -27.73], abs=0.01)
    shapes = model, MORPHABLE.shape(model), ROBUST_PCA.shape(model)
    assert [shape.identity.shape[2] for shape in shapes] == [3, 5, 2]
    for quality in quality_of(model), MORPHABLE.quality(model), ROBUST_PCA.quality(model):
        assert quality.names.tolist() == PEOPLE


@pytest.mark.parametrize("name", ["fused", "morphable-1", "robust-pca-1", "photo-w"])
def test_its_sections_serve_their_methods(model, name):
    method = METHODS[name]
    if method.accepts == "scans":
        faces = [Analysis(Entry("", planted(p).scan), Settings(model, cache=None)).subject for p in (10, 11)]
    else:
        faces = [Sitter(shot(person), model) for person in (10, 11)]
    described = [method.describe(face) for face in faces]
    distances = method.prepare(described, adapt=False).distances(described[1])
    assert np.isfinite(distances).all()
    assert distances[1] < distances[0]
