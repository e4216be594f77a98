"""Following the face through a clip that people mark and correct."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial import Delaunay

from facecore.arrays import Array
from facecore.errors import BadFileError, FaceError
from facecore.io.clips import Clip
from facecore.io.progress import Progress, unwatched
from facecore.memo import lazy
from facecore.model.shape import ShapeModel
from facecore.project.reconstructions.frames import (
    frame_table,
    shapes_file,
    table_file,
    write_frame_table,
    write_shapes,
    write_tracks,
)
from facecore.reconstruct.aam import Tracking, track, track_in_3d
from facecore.reconstruct.motion import Motion, average_points, recover_motion


@dataclass(frozen=True, eq=False)
class Followed:
    clip: Clip
    tracking: Tracking | None  # `motion` has none
    motion: Motion | None  # nor `aam` this
    why_flat: str = ""  # where depth was asked for, and could not be had

    @lazy
    def table(self) -> dict[str, Array]:
        return frame_table(self.clip, self.tracking, self.motion)

    @lazy
    def triangles(self) -> Array:
        """A net over the points, for showing them as a surface."""
        if self.tracking:
            return self.tracking.model.triangles
        assert self.motion
        front = self.motion.scene.bases[0, :, :2]
        known = np.flatnonzero(np.isfinite(front[:, 0]))
        return np.asarray(known[Delaunay(front[known]).simplices])

    def outputs(self, stem: Path) -> tuple[Path, Path, Path]:
        """Where `write` puts the tracked points, the shapes and the table."""
        return stem, shapes_file(stem), table_file(stem)

    def write(self, stem: Path) -> None:
        """The files of the command, for all that there is."""
        tracks, shapes, table = self.outputs(stem)
        if self.tracking:
            write_tracks(tracks, self.clip, self.tracking)
        if self.motion:
            write_shapes(shapes, self.motion)
        write_frame_table(table, self.table)


def follow_face(clip: Clip, method: str, model: ShapeModel, progress: Progress = unwatched) -> Followed:
    """By `motion`, `aam` or `aam-3d`. Until enough frames are marked for depth, the last gives `aam`."""
    average, why_flat = average_points(model, clip.names), ""
    if method == "motion":
        return Followed(clip, None, recover_motion(clip.tracks(), average, progress))
    if method == "aam-3d":
        try:
            tracking = track_in_3d(clip.frames, clip.given, average, progress)
            return Followed(clip, tracking, tracking.motion)
        except BadFileError:
            raise
        except FaceError as error:
            why_flat = str(error)
    return Followed(clip, track(clip.frames, clip.given, progress), None, why_flat)
