"""Turning a scan upright: the search over scales around an initialiser."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facecore.model.files import builtin_face
from facecore.model.shape import ShapeModel
from facecore.pose.hypothesis import Hypothesis
from facecore.pose.sizes import likely_units, other_scales, unit_of
from facecore.pose.template import Template, template_of
from facecore.pose.verdict import Pose, Status, Verdict, judge, upright_pose
from facecore.pose.voting import voting
from facecore.registry import Registry
from facecore.scan import Scan
from facecore.units import MM_PER_UNIT, check_unit

# Takes a scan, its supposed millimetres per unit, the template, and whether to search thoroughly.
Initialiser = Callable[[Scan, float, Template, bool], list[Hypothesis]]
INITIALISERS = Registry[Initialiser]("pose initialiser", "facecore.initialisers", {"voting": voting})

CONVINCING = 0.8  # the confidence that ends the search at once


@dataclass(frozen=True, eq=False)
class Alignment:
    pose: Pose
    hypotheses: tuple[Hypothesis, ...]  # all that were weighed, the best first


def align(
    scan: Scan, *, unit: str | None = None, init: str = "voting", model: ShapeModel | None = None
) -> Alignment:
    """Find the face in a scan. Without a `unit`, the face's size decides it."""
    check_unit(unit)
    initialiser, template = INITIALISERS[init], template_of(model or builtin_face())
    found: list[Hypothesis] = []

    def search(scales: list[float], thorough: bool) -> Verdict:
        for mm_per_unit in scales:
            found.extend(initialiser(scan, mm_per_unit, template, thorough))
            found.sort(key=lambda hypothesis: -hypothesis.evidence.score)
            if judge(found).confidence > CONVINCING:
                break
        return judge(found)

    standard = [MM_PER_UNIT[unit]] if unit in MM_PER_UNIT else likely_units(scan)
    likeliest = standard[:1]
    if search(likeliest, False).confidence <= CONVINCING and search(likeliest, True).status is not Status.OK:
        others = other_scales(scan, unit)
        verdict = search(others, False)
        if verdict.status is Status.FAILED or (
            verdict.status is Status.DOUBTFUL and found[0].mm_per_unit in others
        ):
            search(standard[1:] + others, True)
    for _ in range(3):
        if judge(found).status is Status.FAILED or not _off_size(best := found[0], unit):
            break
        search([best.average_mm_per_unit], True)
        if found[0] is best:
            break
    verdict = judge(found)
    if verdict.status is Status.FAILED:
        return Alignment(Pose(verdict, unit=unit), tuple(found))
    pose = upright_pose(verdict, found[0].fit.estimate, found[0].mm_per_unit, unit, template.model)
    return Alignment(pose, tuple(found))


def _off_size(best: Hypothesis, unit: str | None) -> bool:
    """A fit leans towards the size that it was tried at, so one far from that is worth another try."""
    size_known = (unit or unit_of(best.average_mm_per_unit)) in MM_PER_UNIT
    return bool(abs(np.log(best.fit.estimate.size)) > (0.12 if size_known else 0.02))
