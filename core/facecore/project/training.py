"""Training a model on scans with confirmed landmarks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from facecore.arrays import Array, NamedArrays
from facecore.errors import BadFileError, FaceError
from facecore.methods import METHODS
from facecore.methods.protocol import traits_of
from facecore.model.face import fit_face
from facecore.model.files import TRAINING, TRAINING_VERSION, Model, builtin_face, shape_section, write_model
from facecore.model.shape import ShapeModel
from facecore.project.analysis import Analysis
from facecore.project.batch import Batch
from facecore.project.entry import Entry
from facecore.project.examples import Annotated, annotated, example_of, has_points
from facecore.scan import Scan
from facecore.training import joined
from facecore.training.consensus import Consensus, mean_by_name
from facecore.training.learners import FEWEST_SCANS
from facecore.training.protocol import Learner

MOST_SCANS = 1500  # memory grows with the scans, and the last step with their cube
MOST_TO_CALIBRATE = 100


@dataclass(frozen=True, eq=False)
class Training:
    model: Model
    remarks: list[str]  # what was trained on how many scans, and what was left out and why

    def save(self, path: Path) -> None:
        write_model(path, self.model)


@dataclass(eq=False)
class _Studies:
    """What is kept of one scan."""

    face: NamedArrays
    sections: dict[str, NamedArrays] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)


def train(entries: Sequence[Entry], batch: Batch, learners: Sequence[Learner] | None = None) -> Training:
    """Train the face and, by default, the sections of every registered method.

    The batch's observer hears of each unusable scan and each suspect point. They are left out.
    """
    batch = replace(batch, settings=replace(batch.settings, model=builtin_face(), init=None))
    learners = every_learner() if learners is None else learners
    if (marked := sum(map(has_points, entries))) > MOST_SCANS:
        raise FaceError(f"training takes at most {MOST_SCANS:,} scans, not {marked:,}: choose some of them")
    looked_at = batch.successes("Checking the landmarks", annotated, entries)
    scans = _vetted({entry: found for entry, found in looked_at.items() if found}, batch)
    _check_count(len(scans), len(entries))
    face = joined.with_landmarks(builtin_face(), mean_by_name([scan.on_mean for scan in scans.values()]))

    def study(analysis: Analysis) -> _Studies:
        return _study(replace(analysis, appearance=True), scans[analysis.entry], face, learners)

    studies = batch.successes("Registering the scans", study, list(scans))
    _check_count(len(studies), len(entries))
    batch.observer.progress("Learning the face", 0, 0)
    trained, quality = joined.join(face, [found.face for found in studies.values()])
    trained = _calibrated(trained, {entry: (scans[entry], studies[entry]) for entry in studies}, batch)
    contents = np.array([scans[entry].content for entry in studies])
    sections = {TRAINING: {"version": np.array(TRAINING_VERSION), "contents": contents, **vars(quality)}}
    points = len(mean_by_name([scan.upright for scan in scans.values()]))
    remarks = [f"The face, for poses, landmarks and fused: {len(studies)} scans, {points} landmarks"]
    if bare := sum(found is None for found in looked_at.values()):
        remarks.append(f"Passed over, for want of confirmed landmarks: {bare} of {len(entries)} scans")
    for learner in learners:
        batch.observer.progress(f"Learning the section {learner.section}", 0, 0)
        remarks += _learn(learner, studies, trained, sections)
    return Training(Model.of({"shape": shape_section(trained), **sections}, Path("the new model")), remarks)


def every_learner() -> list[Learner]:
    every = map(traits_of, METHODS.loadable())
    return list({one.section: one for t in every for one in (*t.learners, *t.optional_learners)}.values())


def _check_count(usable: int, given: int) -> None:
    if usable < FEWEST_SCANS:
        raise FaceError(
            f"training needs at least {FEWEST_SCANS} usable scans with confirmed landmarks, "
            f"and found {usable} among {given}"
        )


def _vetted(scans: Mapping[Entry, Annotated], batch: Batch) -> dict[Entry, Annotated]:
    consensus, vetted = Consensus.of([scan.on_mean for scan in scans.values()], builtin_face()), {}
    for entry, scan in scans.items():
        flags = consensus.strays(scan.on_mean)
        hopeless = 2 * len(flags) > len(scan.upright)
        if flags:
            causes = "; ".join(f"{name}: {cause}" for name, cause in flags.items())
            outcome = "most of its points are suspect, so it is left out" if hopeless else "points left out"
            batch.observer.bad_file(BadFileError(entry.path, f"{outcome} ({causes})"))
        if not hopeless:
            vetted[entry] = scan.without(flags)
    return vetted


def _study(analysis: Analysis, scan: Annotated, face: ShapeModel, learners: Sequence[Learner]) -> _Studies:
    example, fit = example_of(analysis, scan, face)
    offsets, points = joined.at_rest(fit, example.registered), fit.points.astype(np.float32)
    studies = _Studies({"name": np.array(example.name), "offsets": offsets, "points": points})
    for learner in learners:
        try:
            studies.sections[learner.section] = learner.study(example)
        except FaceError as error:
            studies.refusals[learner.section] = str(error)
    return studies


def _calibrated(
    face: ShapeModel, scans: Mapping[Entry, tuple[Annotated, _Studies]], batch: Batch
) -> ShapeModel:
    def misses(analysis: Analysis) -> dict[str, Array]:
        scan, studies = scans[analysis.entry]
        fit = fit_face(
            Scan(studies.face["points"]), face, size=scan.pose.size, size_known=scan.pose.size_known
        )
        return joined.misses(fit, scan.upright)

    chosen = list(scans)[:: (len(scans) - 1) // MOST_TO_CALIBRATE + 1]
    missed = batch.successes("Calibrating the landmarks", misses, chosen)
    return joined.with_shifts(face, mean_by_name(list(missed.values())))


def _learn(
    learner: Learner,
    studies: Mapping[Entry, _Studies],
    face: ShapeModel,
    sections: dict[str, dict[str, Array]],
) -> list[str]:
    """Add the learner's section if it can be had, and say how that went."""
    name, refused = learner.section, defaultdict(list)
    own = [found.sections.pop(name) for found in studies.values() if name in found.sections]
    for entry, found in studies.items():
        if name in found.refusals:
            refused[found.refusals[name]].append(entry.name)
    if not own:
        return [f"{name}: not trained ({next(iter(refused))})"]
    try:
        sections[name] = {**learner.learn(own, face), "version": np.array(learner.version)}
    except Exception as error:  # one section's failure must not cost the others
        return [f"{name}: not trained ({error if isinstance(error, FaceError) else repr(error)})"]
    left_out = [
        f"{name}: left out {', '.join(names) if len(names) <= 3 else f'{len(names)} scans'} ({cause})"
        for cause, names in refused.items()
    ]
    return [f"{name}: {len(own)} scans", *left_out]
