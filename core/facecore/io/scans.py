"""Finding scan files, and reading each by its extension."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from facecore.errors import FaceError
from facecore.io.bosphorus import read_bnt
from facecore.io.causes import check_file, naming
from facecore.io.folders import by_relative_path, walk
from facecore.io.frgc import read_abs
from facecore.io.glb import read_glb
from facecore.io.obj import read_obj
from facecore.io.off import read_off
from facecore.io.pcd import read_pcd
from facecore.io.ply import read_ply
from facecore.io.stl import read_stl
from facecore.io.vrml import read_vrml
from facecore.io.vtk_files import holds_surface, read_vtk, read_vtp
from facecore.io.xyz import is_point_list, read_xyz
from facecore.io.zipped import holds_one_mesh, read_zipped
from facecore.scan import Scan

# A reader takes the path and whether to load textures. It raises FaceError with the bare cause.
READERS: dict[str, Callable[[Path, bool], Scan]] = {
    ".abs": read_abs,
    ".abs.gz": read_abs,
    ".asc": read_xyz,
    ".bnt": read_bnt,
    ".glb": read_glb,
    ".obj": read_obj,
    ".off": read_off,
    ".pcd": read_pcd,
    ".ply": read_ply,
    ".stl": read_stl,
    ".txt": read_xyz,
    ".vtk": read_vtk,
    ".vtp": read_vtp,
    ".wrl": read_vrml,
    ".xyz": read_xyz,
    ".zip": read_zipped,
}
SCAN_SUFFIXES = tuple(READERS)
# Other things bear these extensions too, so only a look inside tells.
_LOOKS = {".asc": is_point_list, ".txt": is_point_list, ".vtk": holds_surface, ".zip": holds_one_mesh}
_UNSUPPORTED = {".drc": "Draco", ".gltf": "text glTF", ".usdz": "USDZ", ".usdc": "USD", ".usda": "USD"}
_MAY_BE_SIDECARS = {".asc", ".txt", ".zip", *_UNSUPPORTED}


def read_scan(path: str | Path, *, appearance: bool = True) -> Scan:
    """The scan in a file, in the file's own frame and unit.

    Without `appearance`, no texture is loaded; geometry and vertex colours are the same.
    """
    path = Path(path)
    check_readable(path)
    with naming(path), np.errstate(all="ignore"):  # non-finite values are dropped or named, not warned about
        return READERS[split_suffix(path.name)[1]](path, appearance)


def check_readable(path: Path) -> os.stat_result:
    """Refuse what cannot be a scan file, without reading it."""
    with naming(path):
        if path.is_dir():
            list(path.iterdir())  # if it cannot be opened, that is the better cause
        status = check_file(path)
        if kind := _UNSUPPORTED.get(path.suffix.lower()):
            raise FaceError(f"is {kind}, which is not supported: export it as OBJ, PLY or uncompressed GLB")
        if split_suffix(path.name)[1] not in READERS:
            raise FaceError(f"unknown extension '{path.suffix}': scans end in {', '.join(READERS)}")
        if status.st_size == 0:
            raise FaceError("is empty")
    return status


def split_suffix(name: str) -> tuple[str, str]:
    """A name's stem, and its extension in lower case. `.abs.gz` is one extension."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 (the name may have folders, and keeps them)
    if name.lower().endswith(double := ".abs.gz"):
        return name[: -len(double)], double
    return stem, suffix.lower()


def is_scan(path: Path) -> bool:
    """Whether a file is meant as a scan, though it may be damaged or in a format that we must refuse."""
    suffix = split_suffix(path.name)[1]
    if suffix not in _LOOKS:
        return suffix in READERS or suffix in _UNSUPPORTED
    try:
        with naming(path), np.errstate(all="ignore"):
            return path.is_file() and _LOOKS[suffix](path)
    except FaceError:
        return suffix not in _MAY_BE_SIDECARS


def find_scans(path: Path) -> dict[str, Path]:
    """A file by its name, or all the scans below a folder by their relative paths, sorted."""
    with naming(path):
        if not stat.S_ISDIR(path.stat().st_mode):
            return {path.name: path}
    closed: list[Path] = []  # they may hold scans, so let `read_scan` say why they are closed
    found = [scan for _, files in walk(path, closed.append) for scan in _scans_among(files)]
    return by_relative_path(found + closed, path)


def _scans_among(paths: list[Path]) -> Iterator[Path]:
    files = {path: split_suffix(path.name) for path in paths}
    sure = {stem for stem, suffix in files.values() if suffix in READERS and suffix not in _MAY_BE_SIDECARS}
    for file, (stem, suffix) in files.items():
        if not (suffix in _MAY_BE_SIDECARS and stem in sure) and is_scan(file):
            yield file
