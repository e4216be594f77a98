"""CPU seconds to read a large scan, beside peers: python benchmarks/reading_speed.py [SUFFIX...]

The scan is a wavy grid of half a million triangles. VTK's formats are left out, since VTK itself reads them.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import open3d
import trimesh
from PIL import Image

from facecore.io import read_scan

SIDE = 500


def write_files(folder: Path) -> None:
    y, x = np.mgrid[:SIDE, :SIDE] * 0.4 + np.random.default_rng(0).normal(0, 0.01, (2, SIDE, SIDE))
    points = np.column_stack([x.ravel(), y.ravel(), (np.sin(x / 9) * np.cos(y / 7) * 20).ravel()])
    corners = np.arange(SIDE**2).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
    triangles = np.add(corners, [0, 1, SIDE + 1, 0, SIDE + 1, SIDE]).reshape(-1, 3)
    mesh = trimesh.Trimesh(points, triangles, process=False)
    for name in "binary.ply", "binary.stl", "binary.glb", "plain.obj", "text.off":
        mesh.export(folder / name)
    mesh.export(folder / "text.ply", encoding="ascii")
    mesh.export(folder / "text.stl", file_type="stl_ascii")
    np.savetxt(folder / "text.xyz", points, "%.6f")
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    for name, options in {
        "binary": {},
        "text": {"write_ascii": True},
        "packed": {"compressed": True},
    }.items():
        open3d.io.write_point_cloud(folder / f"{name}.pcd", cloud, **options)
    picture = Image.new("RGB", (8, 8))
    mesh.visual = trimesh.visual.TextureVisuals(points[:, :2] / 200, image=picture)
    mesh.export(folder / "textured.obj", include_normals=True)


def load_in_trimesh(path: Path) -> None:
    """Like us, it welds only an STL's vertices."""
    trimesh.load(path, process=path.suffix == ".stl")


def seconds(read, path: Path) -> float:
    """The better of two tries, since the first may load a library."""
    times = []
    for _ in range(2):
        start = time.process_time()
        read(path)
        times.append(time.process_time() - start)
    return min(times)


def main(suffixes: list[str]) -> None:
    print(f"{'File':<14}{'Ours':>8}{'trimesh':>9}{'Open3D':>8}  Ours over the faster peer")
    with TemporaryDirectory() as folder:
        write_files(Path(folder))
        for path in sorted(Path(folder).iterdir(), key=lambda path: (path.suffix, path.name)):
            if path.suffix in (".mtl", ".png") or (suffixes and path.suffix not in suffixes):
                continue
            is_cloud = path.suffix in (".xyz", ".pcd")
            ours = seconds(read_scan, path)
            first = np.nan if path.suffix == ".pcd" else seconds(load_in_trimesh, path)
            second = seconds(open3d.io.read_point_cloud if is_cloud else open3d.io.read_triangle_mesh, path)
            print(f"{path.name:<14}{ours:8.3f}{first:9.3f}{second:8.3f}  {ours / np.fmin(first, second):.2f}")


if __name__ == "__main__":
    main(sys.argv[1:])
