"""Which of the given frames to learn from."""

from collections.abc import Iterator, Mapping

import numpy as np

from facecore.arrays import Array
from facecore.errors import FaceError
from facecore.reconstruct.aam.shapes import aligned, as_complex, completed

FEWEST_POINTS, MOST_EXAMPLES = 3, 60


def marks_from(given: Mapping[int, Array]) -> dict[int, Array]:
    """As complex points, without the frames that have none. Some trackers write zeros for those."""
    marks = {index: as_complex(np.asarray(points, float)) for index, points in sorted(given.items())}
    if len(counts := {len(points) for points in marks.values()}) > 1:
        raise FaceError(f"the frames have different numbers of points: {sorted(counts)}")
    return {i: p for i, p in marks.items() if np.isfinite(p).any() and not (p == p[0]).all()}


def examples_from(given: Mapping[int, Array]) -> dict[int, Array]:
    """Complex points by frame, with their gaps filled. A frame with half or fewer says too little."""
    marks = {
        index: points
        for index, points in marks_from(given).items()
        if np.isfinite(points).sum() >= max(FEWEST_POINTS, len(points) // 2 + 1)
    }
    if not marks:
        raise FaceError(
            f"no frame has most of its points, and {FEWEST_POINTS} or more: mark the face in a few"
        )
    indices, shapes = np.array(list(marks)), np.array(list(marks.values()))
    if len(absent := np.flatnonzero(np.isnan(shapes).all(axis=0))):
        raise FaceError(f"point {absent[0] + 1} is in no frame that has most of its points")
    # With each point's first frame among them, no point is left out.
    chosen = sorted({*most_varied(shapes, MOST_EXAMPLES), *np.isfinite(shapes).argmax(axis=0)})
    return dict(zip(indices[chosen].tolist(), completed(shapes[chosen])))


def most_varied(shapes: Array, count: int) -> Iterator[int]:
    """The most ordinary shape, and then each time the one least like those before it."""
    shapes = aligned(shapes)
    index = int(np.nanvar(shapes - np.nanmean(shapes, axis=0), axis=1).argmin())
    gaps = np.full(len(shapes), np.inf)
    for _ in range(min(count, len(shapes))):
        yield index
        gaps = np.minimum(gaps, np.nanvar(shapes - shapes[index], axis=1))
        gaps[index] = -1
        index = int(gaps.argmax())
