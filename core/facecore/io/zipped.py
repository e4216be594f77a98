"""One mesh in a zip file, with its materials and pictures, as phone apps export it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo

from facecore.errors import FaceError
from facecore.io.archives import open_zip
from facecore.io.glb import read_glb
from facecore.io.obj import read_obj
from facecore.io.ply import read_ply
from facecore.io.stl import read_stl
from facecore.scan import Scan

_READERS: dict[str, Callable[[Path, bool], Scan]] = {
    ".obj": read_obj,
    ".ply": read_ply,
    ".stl": read_stl,
    ".glb": read_glb,
}
MAX_MESH_BYTES = 1_000_000_000  # only unpacking could show that a larger one has too many triangles
_APPEARANCE = (".mtl", ".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".tga")


def read_zipped(path: Path, appearance: bool) -> Scan:
    with open_zip(path) as archive, TemporaryDirectory() as folder:
        meshes = _members(archive, *_READERS)
        if not meshes:
            raise FaceError("holds no OBJ, PLY, STL or GLB file: export the scan as one of those")
        if len(meshes) > 1:
            raise FaceError(f"holds {len(meshes):,} scans, not one: unpack it, and open the folder")
        if meshes[0].file_size > MAX_MESH_BYTES:
            raise FaceError(
                f"holds a scan of over {MAX_MESH_BYTES / 1e9:g} GB, which is the limit: unpack it first"
            )
        mesh = Path(archive.extract(meshes[0], folder))
        for member in _members(archive, *_APPEARANCE) if appearance else ():
            with suppress(Exception):  # it costs only the texture
                archive.extract(member, folder)
        try:
            return _READERS[mesh.suffix.lower()](mesh, appearance)
        except FaceError as error:
            raise FaceError(f"{mesh.name} in it: {error}") from error


def holds_one_mesh(path: Path) -> bool:
    try:
        with open_zip(path) as archive:
            return len(_members(archive, *_READERS)) == 1
    except FaceError:  # a broken download of a scan should be reported, and its start still names a member
        with path.open("rb") as file:
            head = file.read(300).lower()
        return b".obj" in head or b".mtl" in head


def _members(archive: ZipFile, *suffixes: str) -> list[ZipInfo]:
    """Without the hidden twins that macOS adds."""
    named = ((member, PurePosixPath(member.filename)) for member in archive.infolist() if not member.is_dir())
    return [m for m, name in named if name.suffix.lower() in suffixes and not name.name.startswith(".")]
