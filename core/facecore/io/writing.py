"""Writing a scan by its extension, with its own numbers."""

from dataclasses import replace
from pathlib import Path

from facecore.errors import BadFileError
from facecore.io.atomic import replacing
from facecore.io.ply import write_ply
from facecore.io.textured import MM_PER_FILE_UNIT, write_textured
from facecore.scan import Scan

WRITTEN_SUFFIXES = (".ply", ".obj", ".stl", ".glb")
_STL_HEADER_BYTES = 80


def write_scan(path: Path, scan: Scan, comment: str = "") -> None:
    """Whole or not at all. Only PLY is exact, and only OBJ and GLB keep a texture. A GLB has no comment."""
    kind = path.suffix.lower()
    if kind not in WRITTEN_SUFFIXES:
        raise BadFileError(path, f"a scan's name must end in {', '.join(WRITTEN_SUFFIXES)}")
    if kind == ".stl" and scan.is_cloud:
        raise BadFileError(path, "STL holds only triangles, and the scan has only points: write it as PLY")
    if kind == ".ply":
        write_ply(path, scan, comment)
    elif scan.texture and kind in MM_PER_FILE_UNIT:
        write_textured(
            path, replace(scan, vertices=scan.vertices * MM_PER_FILE_UNIT[kind]), comment
        )  # it divides
    else:
        with replacing(path) as scratch:
            scratch.write_bytes(_exported(kind, scan, comment))


def _exported(kind: str, scan: Scan, comment: str) -> bytes:
    import trimesh

    mesh = trimesh.Trimesh(scan.vertices, scan.triangles, vertex_colors=scan.colours, process=False)
    if kind == ".stl":
        return (
            comment.encode().ljust(_STL_HEADER_BYTES)[:_STL_HEADER_BYTES]
            + trimesh.exchange.stl.export_stl(mesh)[_STL_HEADER_BYTES:]
        )
    shape = trimesh.PointCloud(scan.vertices, scan.colours) if scan.is_cloud else mesh
    if kind == ".glb":
        return bytes(trimesh.exchange.gltf.export_glb(trimesh.Scene(shape)))
    text = trimesh.exchange.obj.export_obj(shape, include_normals=False, digits=12, header=comment or None)
    return str(text).encode()
