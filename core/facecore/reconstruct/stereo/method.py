"""The whole method, from pictures and cameras to a cloud that can be thresholded and meshed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from facecore.arrays import Array
from facecore.errors import BadFileError, FaceError
from facecore.geometry.meshing import mesh_through
from facecore.geometry.tensor_voting import surface_saliency
from facecore.io.progress import Progress, unwatched
from facecore.io.views import Camera, View, read_view
from facecore.reconstruct.stereo.matching import Pair, match
from facecore.reconstruct.stereo.merging import NO_MATCH, Merged, merge, subject_of
from facecore.reconstruct.stereo.pairs import choose_pairs
from facecore.reconstruct.stereo.rectifying import Frame, Rig
from facecore.scan import Scan

LONGEST_SIDE = 2400  # pixels; larger pictures are reduced as they are read
GLANCE_PIXELS = 192  # across a picture, in the first look for the subject
MOST_PIXELS = 600_000  # of a rectified picture
SPACING_PIXELS = 2.5  # between the cloud's points
VOTING_SCALE = 3.0  # in spacings
LEAST_AGREEMENT, FAIR_AGREEMENT = 0.05, 0.15  # of the best pair
STRANGER_SHARE = 0.25  # of the best pair's agreement, below which a pair has failed
THRESHOLD = 0.08  # of surface saliency


@dataclass(frozen=True, eq=False)
class Stereo:
    cameras: Mapping[Path, Camera]  # by picture; some may be in no pair
    pairs: tuple[Pair, ...]
    merged: Merged
    saliency: Array  # for each merged point; 1 is typical of the surface

    def kept(self, threshold: float = THRESHOLD) -> Array:
        """Whether each merged point is taken to be on the surface."""
        return self.saliency >= threshold

    def mesh(self, threshold: float = THRESHOLD) -> Scan:
        """Through the kept points, in the cameras' frame and unit."""
        kept, merged = self.kept(threshold), self.merged
        if not kept.any():
            raise FaceError(f"no point has a surface saliency of {threshold:g} or more")
        return mesh_through(merged.cloud[kept], merged.weights[kept], merged.colours[kept], merged.spacing)


def reconstruct(cameras: Mapping[Path, Camera], progress: Progress = unwatched) -> Stereo:
    """From the camera of each picture. Only the pictures of the chosen pairs are read.

    A picture that cannot be read, or that does not fit its camera, raises `BadFileError`.
    """

    @cache
    def view(path: Path) -> View:
        return read_view(path, cameras[path]).reduced(LONGEST_SIDE / max(cameras[path].size))

    paths = list(cameras)
    views = [(view(paths[left]), view(paths[right])) for left, right in choose_pairs([*cameras.values()])]
    rigs = [Rig.of(left.camera, right.camera) for left, right in views]

    def matched(stage: str, frames: Sequence[Frame]) -> tuple[Pair, ...]:
        pairs: list[Pair] = []
        for (left, right), frame in zip(views, frames):
            progress(stage, len(pairs), len(frames))
            pairs.append(match(left, right, frame))
        return tuple(pairs)

    glances = matched("Finding the subject", [Frame.whole(rig, GLANCE_PIXELS) for rig in rigs])
    subject = subject_of(merge(glances, SPACING_PIXELS), [rig.left for rig in rigs])
    pairs = matched("Matching", [Frame.around(rig, subject, MOST_PIXELS) for rig in rigs])
    if max(pair.agreement for pair in pairs) < FAIR_AGREEMENT:  # noise and blur matter less at half the size
        halves = [replace(pair.frame, focal=pair.frame.focal / 2) for pair in pairs]
        pairs = matched("Matching at half the size", halves)
    _check_agreement(pairs)
    progress("Merging and voting", 0, 0)
    merged = merge(pairs, SPACING_PIXELS)
    return Stereo(
        cameras, pairs, merged, surface_saliency(merged.cloud.points, VOTING_SCALE * merged.spacing)
    )


def _check_agreement(pairs: Sequence[Pair]) -> None:
    """Refuse the picture that most plainly matches none of its partners, though other pictures do."""
    best = max(pair.agreement for pair in pairs)
    if best < LEAST_AGREEMENT:
        raise FaceError(NO_MATCH)
    sound = {path for pair in pairs if pair.agreement > STRANGER_SHARE * best for path in pair.paths}
    strangers = Counter(path for pair in pairs for path in pair.paths if path not in sound)
    for stranger, _ in strangers.most_common(1):
        partners = [
            path.name for pair in pairs if stranger in pair.paths for path in pair.paths if path != stranger
        ]
        cause = "its camera in images.txt is wrong, or the subject moved or is blurred"
        raise BadFileError(stranger, f"does not match {' or '.join(partners)}: {cause}")
