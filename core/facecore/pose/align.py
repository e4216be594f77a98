"""Turning a scan upright."""

from dataclasses import dataclass, replace

from facecore.geometry.transforms import scale_of
from facecore.model.files import builtin_face
from facecore.model.shape import ShapeModel
from facecore.pose.hypothesis import Hypothesis, Trial
from facecore.pose.manual import Manual
from facecore.pose.meshsift import meshsift
from facecore.pose.nose_template import nose_template
from facecore.pose.protocol import Initialiser
from facecore.pose.search import Search
from facecore.pose.sizes import likeliest_unit
from facecore.pose.template import template_of
from facecore.pose.verdict import BY_HAND, Pose, Status, Verdict, judge, upright_pose
from facecore.pose.voting import QUICK, THOROUGH, Voting
from facecore.registry import Registry
from facecore.scan import Scan
from facecore.units import ARBITRARY, MM_PER_UNIT, check_unit

DEFAULT_INITIALISER = "voting"
INITIALISERS = Registry[Initialiser](
    "pose initialiser",
    "facecore.initialisers",
    {"voting": QUICK, "nose-template": nose_template, "meshsift": meshsift, "manual": Manual()},
)
FEWEST_TOUCHING = 20  # samples of the template with scan points on them


@dataclass(frozen=True, eq=False)
class Alignment:
    pose: Pose
    hypotheses: tuple[Hypothesis, ...]  # the answer first, then its rivals
    trial: Trial  # the call of the initialiser that gave the answer, with its clues


def align(
    scan: Scan,
    *,
    unit: str | None = None,
    init: str | Initialiser = DEFAULT_INITIALISER,
    model: ShapeModel | None = None,
) -> Alignment:
    """Find the face in a scan. Without a `unit`, the face's size decides it, unless the scan is sizeless."""
    check_unit(unit)
    unit = unit or (ARBITRARY if scan.sizeless else None)
    initialiser, template = (
        INITIALISERS[init] if isinstance(init, str) else init,
        template_of(model or builtin_face()),
    )
    search = Search(scan, unit, template)
    if isinstance(initialiser, Manual):
        return _by_hand(initialiser, search)
    if isinstance(initialiser, Voting):
        search.run(initialiser, THOROUGH)
        return _alignment(judge(search.found), search)

    # Other initialisers know nothing of scale: they get one try, at the size that voting finds.
    mm_per_unit = MM_PER_UNIT.get(unit or "") or align(scan, unit=unit, model=model).pose.mm_per_unit
    search.once(initialiser, mm_per_unit or likeliest_unit(scan))
    return _alignment(judge(search.found), search)


def _by_hand(manual: Manual, search: Search) -> Alignment:
    """A person's word stands, so the status is `ok`; the confidence is still that of the surface alone."""
    if (rough := manual.rough_pose(search.template.model)) is not None:
        search.at_scales(manual, [scale_of(rough)])
        search.settle(manual)
    elif manual.points:
        search.run(manual, manual)
    if search.found and not manual.vouched:
        verdict = judge(search.found)
    elif not search.found:
        verdict = Verdict(
            Status.FAILED, 0.0, "nothing given: there is no pose, and too few landmarks, to start from"
        )
    elif search.found[0].fit.contact.inlying.sum() < FEWEST_TOUCHING:
        verdict = Verdict(Status.FAILED, 0.0, "not a face: the given pose puts the face beside the scan")
    else:
        verdict = replace(judge(search.found), status=Status.OK, reason=BY_HAND)
    return _alignment(verdict, search)


def _alignment(verdict: Verdict, search: Search) -> Alignment:
    pose = Pose(verdict, unit=search.unit)
    if verdict.status is not Status.FAILED:
        pose = upright_pose(verdict, search.found[0], search.unit, search.template.model)
    return Alignment(pose, tuple(search.found), search.trial)
