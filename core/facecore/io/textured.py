"""Writing a mesh with its picture, as PLY, OBJ or GLB."""

import re
from io import BytesIO
from pathlib import Path

import numpy as np

from facecore.errors import BadFileError
from facecore.io.atomic import replacing
from facecore.io.ply import comment_lines
from facecore.scan import Scan

MM_PER_FILE_UNIT = {".ply": 1.0, ".obj": 1.0, ".glb": 1000.0}  # glTF is in metres


def write_textured(path: Path, scan: Scan, comment: str = "") -> None:
    """`scan` is in mm, and has a texture. A GLB holds the picture; PLY and OBJ get files beside them."""
    kind = path.suffix.lower()
    if kind not in MM_PER_FILE_UNIT:
        raise BadFileError(path, f"a textured mesh's name must end in {', '.join(MM_PER_FILE_UNIT)}")
    for name, content in _files(path.name, kind, scan, comment).items():
        with replacing(path.with_name(name)) as scratch:
            scratch.write_bytes(content)


def _files(name: str, kind: str, scan: Scan, comment: str) -> dict[str, bytes]:
    """By name, with the mesh last: it never refers to a file that is not yet there."""
    import trimesh
    from PIL import Image

    assert scan.texture
    # These formats have one place in the picture for each vertex, so vertices on a seam are doubled.
    corners = np.column_stack([scan.triangles.ravel(), scan.texture.uv.reshape(-1, 2)])
    distinct, triangles = np.unique(corners, axis=0, return_inverse=True)
    vertices, uv = distinct[:, 0].astype(int), distinct[:, 1:]
    # Readers end a file's name at a space, and a photograph must never share the picture's name.
    stem, picture = re.sub(r"\s", "_", name) + ".texture", BytesIO()
    Image.fromarray(scan.texture.image).save(picture, "PNG", compress_level=3)
    material = trimesh.visual.material.PBRMaterial(
        "skin", baseColorTexture=Image.open(picture), metallicFactor=0.0, roughnessFactor=0.9
    )
    visual = trimesh.visual.TextureVisuals(uv, material)
    places = scan.vertices[vertices] / MM_PER_FILE_UNIT[kind]
    mesh = trimesh.Trimesh(places, triangles.reshape(-1, 3), visual=visual, process=False)
    if kind == ".glb":
        return {name: trimesh.exchange.gltf.export_glb(mesh, include_normals=True)}
    if kind == ".obj":
        text = trimesh.exchange.obj.export_obj(
            mesh, write_texture=False, mtl_name=f"{stem}.mtl", header=comment or None
        )
        library = f"newmtl skin\nKd 1 1 1\nKs 0 0 0\nmap_Kd {stem}.png\n"
        return {f"{stem}.png": picture.getvalue(), f"{stem}.mtl": library.encode(), name: text.encode()}
    if scan.colours is not None:
        mesh.vertex_attributes.update(zip(("red", "green", "blue"), scan.colours[vertices].T))
    named = re.sub(
        rb"comment .*",
        lambda _: "\n".join(comment_lines(scan, f"TextureFile {stem}.png", comment)).encode(),
        trimesh.exchange.ply.export_ply(mesh),
        count=1,
    )
    return {f"{stem}.png": picture.getvalue(), name: named}
