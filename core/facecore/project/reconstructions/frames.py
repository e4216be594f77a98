"""`motion`, `aam` and `aam-3d`, from clips to files."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from facecore.arrays import Array
from facecore.errors import BadFileError, FaceError
from facecore.io import write_table
from facecore.io.atomic import replacing
from facecore.io.clips import Clip, find_clips, holds_given_points, open_clip, points_folder
from facecore.io.photos import write_picture_points
from facecore.project.batch import Batch, Observer, progress_for
from facecore.project.entry import Entry
from facecore.project.marks import marks_on, with_marks
from facecore.project.reconstructions.request import Reconstructor, Request
from facecore.reconstruct.aam import Tracking, track, track_in_3d
from facecore.reconstruct.motion import Motion, average_points, recover_motion
from facecore.threads import one_blas_thread

Run = Callable[[Clip, Path, Batch], Path]  # given the result's path without an extension
NAMED_STRETCHES = 5


def shapes_file(stem: Path) -> Path:
    return stem.with_name(f"{stem.name}.npy")


def table_file(stem: Path) -> Path:
    return stem.with_name(f"{stem.name}-frames.csv")


def frame_table(clip: Clip, tracking: Tracking | None, motion: Motion | None) -> dict[str, Array]:
    """How each frame went, as columns."""
    columns = {"frame": np.array(clip.stems)}
    if tracking:
        columns["status"] = np.select([tracking.lost, tracking.given], ["lost", "given"], "tracked")
        columns["unexplained"] = tracking.unexplained
    elif motion:
        columns["status"] = np.where(np.isnan(motion.residuals), "lost", "given")
    if motion:
        scene = motion.scene
        columns |= {"residual_px": motion.residuals, **dict(zip(("yaw", "pitch", "roll"), scene.angles.T))}
        columns |= {"px_per_mm": scene.scales, "x": scene.shifts[:, 0], "y": scene.shifts[:, 1]}
    return columns


def write_frame_table(path: Path, table: Mapping[str, Array]) -> None:
    cells = [(column.round(4) if column.dtype == float else column).tolist() for column in table.values()]
    write_table(path, list(table), zip(*cells))


def write_shapes(path: Path, motion: Motion) -> Path:
    with replacing(path) as scratch:
        np.save(scratch, motion.scene.shapes)
    return path


def write_tracks(folder: Path, clip: Clip, tracking: Tracking) -> Path:
    """A `.pts` for each frame. Those of a lost frame are all `nan`."""
    check_not_marked(folder, clip)
    for stem, points in zip(clip.stems, tracking.points):
        write_picture_points(folder / f"{stem}.pts", points)
    return folder


def check_not_marked(folder: Path, clip: Clip) -> None:
    """Tracked points never go where given points are read from: this clip's, or any other's."""
    if folder.resolve() == points_folder(clip.path).resolve() or holds_given_points(folder):
        raise BadFileError(folder, "is where a clip's given points lie: write the tracked ones elsewhere")


def _motion(clip: Clip, stem: Path, batch: Batch) -> Path:
    average = average_points(batch.settings.model, clip.names)
    motion = recover_motion(clip.tracks(), average, progress_for(batch.observer))
    _report(clip, stem, frame_table(clip, None, motion), "too few points are given", batch.observer)
    return write_shapes(shapes_file(stem), motion)


def _aam(clip: Clip, stem: Path, batch: Batch) -> Path:
    check_not_marked(stem, clip)
    tracking = track(clip.frames, clip.given, progress_for(batch.observer))
    _report_tracking(clip, stem, tracking, batch.observer)
    return write_tracks(stem, clip, tracking)


def _aam_3d(clip: Clip, stem: Path, batch: Batch) -> Path:
    average = average_points(batch.settings.model, clip.names)
    tracking = track_in_3d(clip.frames, clip.given, average, progress_for(batch.observer))
    assert tracking.motion
    _report_tracking(clip, stem, tracking, batch.observer)
    return write_shapes(shapes_file(stem), tracking.motion)


def _report_tracking(clip: Clip, stem: Path, tracking: Tracking, observer: Observer) -> None:
    for error in tracking.unreadable.values():
        observer.bad_file(error)
    _report(clip, stem, frame_table(clip, tracking, tracking.motion), "the face is lost", observer)


def _report(clip: Clip, stem: Path, table: Mapping[str, Array], trouble: str, observer: Observer) -> None:
    write_frame_table(table_file(stem), table)
    if len(lost := np.flatnonzero(table["status"] == "lost")):
        runs = np.split(lost, np.flatnonzero(np.diff(lost) > 1) + 1)
        stretches = [" to ".join(dict.fromkeys(clip.stems[end] for end in run[[0, -1]])) for run in runs]
        named = ", ".join(stretches[:NAMED_STRETCHES]) + ", ..." * (len(runs) > NAMED_STRETCHES)
        message = f"{trouble} in {len(lost)} of {len(clip.stems)} frames, which are left empty: {named}"
        observer.no_face(Entry(stem.name, clip.path), message)


def _clips(request: Request) -> Iterator[tuple[str, Path]]:
    """Each clip once, by the name of its result. Earlier results below a path are not taken for clips."""
    taken, out, complain = dict[str, Path](), request.out.resolve(), request.batch.observer.bad_file
    for path in request.paths:
        found = find_clips(path)
        if not path.resolve().is_relative_to(out):
            found = [(name, clip) for name, clip in found if not clip.resolve().is_relative_to(out)]
        if not found:
            complain(BadFileError(path, "holds no video and no folder of frames"))
        for name, clip in found:
            if (other := taken.get(name.casefold())) is None:
                taken[name.casefold()] = clip
                yield name, clip
            elif other.resolve() != clip.resolve():
                complain(BadFileError(clip, f"its result would replace that of {other}: rename one of them"))


def _each_clip(run: Run, request: Request) -> list[Path]:
    written, observer = [], request.batch.observer
    for name, path in list(_clips(request)):
        try:
            clip = open_clip(path, progress_for(observer))
            if request.project:
                clip = with_marks(clip, marks_on(clip, request.project.store))
            if not clip.given:
                example = points_folder(path) / f"{clip.stems[0]}.pts"
                raise FaceError(f"no frame has points: those of the first would lie in {example}")
            with one_blas_thread():  # the matrices are small
                written.append(run(clip, request.out / name, request.batch))
        except BadFileError as error:
            observer.bad_file(error)
        except FaceError as error:
            observer.bad_file(BadFileError(path, str(error)))
        except (np.linalg.LinAlgError, MemoryError) as error:
            observer.bad_file(BadFileError(path, f"could not be processed ({error!r})"))
    return written


RUNS: dict[str, Reconstructor] = {
    "motion": partial(_each_clip, _motion),
    "aam": partial(_each_clip, _aam),
    "aam-3d": partial(_each_clip, _aam_3d),
}
