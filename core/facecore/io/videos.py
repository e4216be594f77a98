"""Any frame of a video file, with only a few in memory."""

import os
import threading
from bisect import bisect_left
from itertools import pairwise
from pathlib import Path

import cv2

from facecore.arrays import Array, frozen
from facecore.errors import BadFileError
from facecore.io.progress import Progress, unwatched

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".gif")
KEPT_BYTES, KEPT_FRAMES = 100_000_000, 30
MAX_PIXELS = 40_000_000  # 8K has 33 million
NEAR = 50  # frames that are quicker to decode than to seek past
_UNDECODABLE = "is not a video that can be decoded, or is cut off or damaged"

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # we name a bad file ourselves


def first_frame(path: Path) -> Array:
    """As RGB pixels, without decoding the rest."""
    found, pixels = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG).read()
    if not found:
        raise BadFileError(path, _UNDECODABLE)
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)


class Video:
    """Frames as RGB pixels, counted from 0. Threads may share it.

    A header's count of frames is a guess, and so is seeking where the frame rate varies, as a phone's does.
    So the video is decoded once, to note each frame's time, and after a seek the time says where we are.
    """

    def __init__(self, path: Path, progress: Progress = unwatched) -> None:
        self.path, self._lock = path, threading.Lock()
        self._kept: dict[int, Array] = {}
        self._times: list[float] = []
        self._rewind()
        self.rate = self._capture.get(cv2.CAP_PROP_FPS)
        pixels = self._capture.get(cv2.CAP_PROP_FRAME_WIDTH) * self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        if pixels > MAX_PIXELS:
            raise BadFileError(
                path, f"has frames of over {MAX_PIXELS // 10**6} megapixels, which is the limit"
            )
        self._room = int(min(KEPT_BYTES / max(3 * pixels, 1) + 1, KEPT_FRAMES))
        promised = int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT))
        while self._capture.grab():
            self._times.append(self._capture.get(cv2.CAP_PROP_POS_MSEC))
            progress("Opening the video", len(self), max(promised, len(self)))
        if not self._times:
            raise BadFileError(path, _UNDECODABLE)
        self._seekable = all(earlier < later for earlier, later in pairwise(self._times))
        self._rewind()

    def __len__(self) -> int:
        return len(self._times)

    def __getitem__(self, index: int) -> Array:
        index = range(len(self))[index]
        with self._lock:
            if index not in self._kept:
                # Whoever steps back will want the frames before this one next.
                stepping_back = index + 1 in self._kept and index < self._at
                self._decode(max(index - self._room + 1, 0) if stepping_back else index, index)
            return self._kept[index]

    def _decode(self, first: int, last: int) -> None:
        if first <= self._at or (self._seekable and first > self._at + NEAR):
            self._seek_before(first)
        while self._at < last:
            self._at += 1
            found, pixels = self._capture.read() if self._at >= first else (self._capture.grab(), None)
            if not found:
                raise BadFileError(self.path, f"frame {self._at + 1} cannot be decoded")
            if pixels is not None:
                self._keep(self._at, pixels)

    def _keep(self, index: int, pixels: Array) -> None:
        self._kept.pop(index, None)
        self._kept[index] = frozen(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))
        if len(self._kept) > self._room:
            del self._kept[next(iter(self._kept))]

    def _seek_before(self, index: int) -> None:
        margin = 2
        while self._seekable and margin < index:
            self._capture.set(cv2.CAP_PROP_POS_MSEC, self._times[index - margin])
            if self._capture.grab():
                time = self._capture.get(cv2.CAP_PROP_POS_MSEC)
                self._at = bisect_left(self._times, time)
                if self._at < index and self._times[self._at] == time:
                    return
            margin *= 8
        self._rewind()

    def _rewind(self) -> None:
        self._capture = cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)
        self._at = -1  # the frame last decoded
