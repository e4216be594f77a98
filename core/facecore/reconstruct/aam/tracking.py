"""Following the face through a clip, from the frames that have points."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from facecore.arrays import Array
from facecore.errors import BadFileError
from facecore.io.clips import Frames
from facecore.io.progress import Progress, unwatched
from facecore.reconstruct.aam.examples import marks_from
from facecore.reconstruct.aam.fitting import Fit, fit_frame, judge, search
from facecore.reconstruct.aam.model import AppearanceModel, pyramid, train
from facecore.reconstruct.aam.shapes import Placement, as_complex, as_pairs
from facecore.reconstruct.aam.warping import grey
from facecore.reconstruct.motion import Motion, follow, recover_motion

SURE, LOST = 0.3, 0.6  # shares of the contrast left unexplained; beyond the first, other starts are tried


@dataclass(frozen=True, eq=False)
class Tracking:
    model: AppearanceModel
    points: Array  # (frames, points, 2) pixels; NaN in a lost frame. Given points stay as they were.
    unexplained: Array  # (frames,) the share of the contrast that the model misses; NaN if unreadable
    given: Array  # (frames,) which had points
    unreadable: Mapping[int, BadFileError]  # these frames are lost too
    motion: Motion | None = None  # every frame's 3D shape and pose, from `track_in_3d`

    @property
    def lost(self) -> Array:
        return np.asarray(np.isnan(self.points).any(axis=(1, 2)))


def track(frames: Frames, given: Mapping[int, Array], progress: Progress = unwatched) -> Tracking:
    """`given` holds (points, 2) pixels by frame, NaN where missing. After a correction, call it again."""
    return _Tracker(train(frames, given, progress), frames, given, None).run(progress)


def track_in_3d(
    frames: Frames, given: Mapping[int, Array], average: Array | None = None, progress: Progress = unwatched
) -> Tracking:
    """As `track`, held to the 3D bases of the given frames. `average` is from `motion.average_points`."""
    model = train(frames, given, progress)
    motion = recover_motion(np.array(list(model.examples.values())), average, progress)
    return _Tracker(model, frames, given, motion).run(progress)


def residual_picture(model: AppearanceModel, frame: Array, points: Array) -> Array:
    """On the mean shape, NaN outside it: the frame's contrast at these points less the model's."""
    return model.levels[-1].mesh.picture(_as_given(model, grey(frame), as_complex(points)).residuals)


def _as_given(model: AppearanceModel, frame: Array, points: Array) -> Fit:
    level = model.levels[-1]
    return judge(level, pyramid(frame, model.shapes.place(points), level.mesh)[-1], points)


class _Tracker:
    def __init__(
        self, model: AppearanceModel, frames: Frames, given: Mapping[int, Array], motion: Motion | None
    ) -> None:
        self._model, self._frames, self._motion = model, frames, motion
        self._points = np.full((len(frames), len(model.shapes.mean)), np.nan, complex)
        self._marks = marks_from(given)
        for index, points in self._marks.items():
            self._points[index] = as_complex(model.examples[index]) if index in model.examples else points
        self._complete = np.isfinite(self._points).all(axis=1)
        self._anchors = np.flatnonzero(self._complete)
        self._unexplained = np.full(len(frames), np.nan)
        self._unreadable: dict[int, BadFileError] = {}

    def run(self, progress: Progress) -> Tracking:
        """Forwards from the first given frame; then backwards, into what is before it or still in doubt."""
        count, first = len(self._frames), int(self._anchors[0])
        for index in range(first, count):
            progress("Tracking", index - first, count)
            self._visit(index, index - 1)
        for index in reversed(range(count - 1)):
            progress("Tracking", count - min(index, first), count)
            if index < first or (self._unexplained[index] > SURE and self._unexplained[index + 1] < LOST):
                self._visit(index, index + 1)
        points, given = as_pairs(self._points), np.isin(np.arange(count), list(self._marks))
        points[np.isnan(self._points)] = np.nan
        motion = self._motion and follow(self._motion, points, progress)
        return Tracking(self._model, points, self._unexplained, given, self._unreadable, motion)

    def _visit(self, index: int, neighbour: int) -> None:
        try:
            frame = grey(self._frames[index])
        except BadFileError as error:
            self._unreadable[index] = BadFileError(error.path, error.cause)
            return
        if self._complete[index]:
            self._unexplained[index] = _as_given(self._model, frame, self._points[index]).unexplained
            return
        for start in self._starts(frame, index, neighbour):
            fit = fit_frame(self._model, frame, start, self._motion)
            if not fit.unexplained >= self._unexplained[index]:
                self._unexplained[index] = fit.unexplained
                if fit.unexplained < LOST:
                    marks = self._marks.get(index, fit.points)
                    self._points[index] = np.where(np.isfinite(marks), marks, fit.points)
            if self._unexplained[index] < SURE:
                return

    def _starts(self, frame: Array, index: int, neighbour: int) -> Iterator[Placement]:
        """From the neighbour and then, on a first visit, from between the given frames and from a search."""
        first_visit, place = np.isnan(self._unexplained[index]), self._model.shapes.place
        if np.isfinite(self._points[neighbour]).all():
            yield place(self._points[neighbour])
        if first_visit:
            position = np.interp(index, self._anchors, np.arange(len(self._anchors)))
            before, after = self._points[self._anchors[[int(position), int(np.ceil(position))]]]
            between = place(before + position % 1 * (after - before))
            yield between
            if self._unexplained[index] >= LOST:
                yield from search(self._model, frame, abs(between.turn))
