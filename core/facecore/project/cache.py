"""Results that can be worked out again. A cache that is damaged, full or read-only costs only time."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from facecore.arrays import NamedArrays
from facecore.errors import BadFileError
from facecore.io.sections import read_sections, write_sections
from facecore.project.folders import cache_folder

CAP_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Cache:
    """A file for each result, named by the scan's content and by all else that the result depends on."""

    folder: Path = field(default_factory=lambda: cache_folder() / "results")
    cap_bytes: int = CAP_BYTES

    def get(self, content: str, recipe: object, compute: Callable[[], NamedArrays]) -> NamedArrays:
        key = hashlib.sha256(repr((code_version(), recipe)).encode()).hexdigest()[:32]
        path = self.folder / f"{content}-{key}.npz"
        with suppress(BadFileError, KeyError):
            stored = read_sections(path)
            with suppress(OSError):
                os.utime(path)
            # Checksums guard each array, but a damaged directory can lose one unseen.
            return {name: stored["result"][name] for name in stored["index"]["names"].tolist()}
        result = compute()
        with suppress(BadFileError, OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # faces are personal data
            write_sections(path, {"index": {"names": np.array(list(result), str)}, "result": result})
        return result

    def usage(self) -> tuple[int, int]:
        """The number of results, and their bytes."""
        files = self._files()
        return len(files), sum(status.st_size for status in files.values())

    def trim(self) -> None:
        """Drop the results that were used longest ago, down to the cap."""
        kept = 0
        for path, status in sorted(self._files().items(), key=lambda file: -file[1].st_mtime):
            kept += status.st_size
            if kept > self.cap_bytes:
                with suppress(OSError):
                    path.unlink()

    def clear(self, content: str = "") -> None:
        """Delete everything, or all that came from one scan's content."""
        for path in self.folder.glob(f"{content}*.npz"):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise BadFileError(path, f"cannot be deleted ({error.strerror})") from error

    def _files(self) -> dict[Path, os.stat_result]:
        files = {}
        for path in self.folder.glob("*.npz"):
            with suppress(OSError):  # another process may be trimming too
                files[path] = path.stat()
        return files


@cache
def code_version() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
