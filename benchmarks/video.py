"""Errors and speed of `motion`, `aam` and `aam-3d` on a photo set: python benchmarks/video.py SET"""

import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from threadpoolctl import threadpool_limits

from facecore.geometry.transforms import procrustes, transform
from facecore.io.clips import find_clips, open_clip
from facecore.project.batch import Batch
from facecore.project.reconstructions import RECONSTRUCTORS, Request
from facecore.reconstruct.aam import track, track_in_3d
from facecore.reconstruct.motion import recover_motion

EVERY = 5


def seconds(work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def shape_error(found: np.ndarray, true: np.ndarray) -> float:
    """After a similarity for each frame. A mirrored shape counts as wrong."""
    moved = [transform(procrustes(mine, theirs, scale=True), mine) for mine, theirs in zip(found, true)]
    return np.linalg.norm(moved - true, axis=2).mean()


def accuracy(videos: Path, scratch: Path) -> None:
    clips = {name: open_clip(path) for name, path in find_clips(videos)}
    for name, clip in clips.items():
        withheld = {f"{stem}.pts" for index, stem in enumerate(clip.stems) if index % EVERY}
        shutil.copytree(clip.path, scratch / "sparse" / name, ignore=lambda *_, names=withheld: names)
    frames = sum(len(clip.frames) for clip in clips.values())
    for method, source in ("motion", videos), ("aam", scratch / "sparse"), ("aam-3d", scratch / "sparse"):
        out = scratch / method
        rate = frames / seconds(partial(RECONSTRUCTORS[method], Request([source], out, Batch())))
        errors = []
        for name, clip in clips.items():
            if method == "aam":
                true, indices = clip.tracks(), np.arange(len(clip.frames))
                both = open_clip(out / name).tracks(), CubicSpline(indices[::EVERY], true[::EVERY])(indices)
                errors.append([np.linalg.norm(f - true, axis=2)[indices % EVERY > 0].mean() for f in both])
            else:
                true = np.load(videos / f"{name}_truth.npy")
                both = np.load(out / f"{name}.npy"), np.broadcast_to(true.mean(axis=0), true.shape)
                errors.append([shape_error(found, true) for found in both])
        ours, peer = np.mean(errors, axis=0)
        unit, other = ("pixels", "a spline") if method == "aam" else ("mm", "the best rigid shape")
        print(
            f"{method}: {ours:.2f} {unit} ({other}: {peer:.2f}), {rate:.0f} frames a second, files to files"
        )


def growth(videos: Path) -> None:
    clip, rng = open_clip(find_clips(videos)[0][1]), np.random.default_rng(0)
    frames, tracks = list(clip.frames), clip.tracks()
    # More points lie between the given ones, and every copy has noise of its own.
    between = tracks + rng.uniform(0, 0.5, (10, 1, tracks.shape[1], 1)) * (
        np.roll(tracks, 1, axis=1) - tracks
    )
    inputs = (frames, tracks), (frames * 10, np.tile(tracks, (10, 1, 1))), (frames, np.hstack(between))
    inputs = [(frames, tracks + rng.normal(0, 0.5, tracks.shape)) for frames, tracks in inputs]
    methods = {
        "motion": lambda _, tracks: recover_motion(tracks),
        "aam": lambda frames, tracks: track(frames, dict(list(enumerate(tracks))[::EVERY])),
        "aam-3d": lambda frames, tracks: track_in_3d(frames, dict(list(enumerate(tracks))[::EVERY])),
    }
    for name, method in methods.items():
        plain, longer, denser = (seconds(partial(method, *each)) for each in inputs)
        print(f"{name}: 10× the frames takes {longer / plain:.1f}×, 10× the points {denser / plain:.1f}×")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        accuracy(Path(sys.argv[1], "video"), Path(folder))
        growth(Path(sys.argv[1], "video"))
