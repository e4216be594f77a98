import numpy as np

from facecore.geometry.transforms import transform
from facecore.model.files import builtin_face
from facecore.pose.nose_template import nose_template
from facecore.pose.protocol import Probe
from facecore.pose.template import template_of
from faces import planted


def propose(scan):
    return nose_template(Probe(scan, 1.0), template_of(builtin_face()))


def test_the_score_peaks_at_the_nose_and_each_candidate_gives_a_start():
    face = planted(2, yaw=30)
    proposal = propose(face.scan)
    scores, candidates = proposal.clues
    tip = face.landmarks["pronasale"]
    assert np.linalg.norm(scores.points[scores.values.argmax()] - tip) < 15
    assert np.linalg.norm(candidates.points[0] - tip) < 4
    assert list(candidates.kept) == [True, False, False, False, False]
    assert list(candidates.values) == sorted(candidates.values, reverse=True)
    assert proposal.commits
    for start, candidate in zip(proposal.starts, candidates.points, strict=True):
        assert np.linalg.norm(transform(start, candidate)) < 15
