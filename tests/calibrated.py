"""Pictures of a simulated head, with their cameras in a COLMAP text model."""

from functools import cache

import numpy as np
from PIL import Image
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from facecore import Scan
from facecore.geometry.normals import vertex_normals
from facecore.geometry.raster import Window, rasterise
from facecore.geometry.sampling import surface_points
from facecore.model.files import builtin_face
from facecore.simulate.people import Person

CENTRE, DISTANCE, FIELD = np.array([0.0, 10, -60]), 600.0, 260.0
GRAIN = np.random.default_rng(0).normal(size=(64, 64, 64))


@cache
def head():
    return Person.draw(builtin_face(), np.random.default_rng(0)).head()


def with_wall(scan, z=-450.0):
    x, y = np.meshgrid(*[np.linspace(-900, 900, 60)] * 2)
    first = (np.arange(59)[:, None] * 60 + np.arange(59)).reshape(-1, 1) + len(scan.vertices)
    wall = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, z)])
    triangles = (first + np.array([0, 1, 61, 0, 61, 60])).reshape(-1, 3)
    return Scan(np.vstack([scan.vertices, wall]), np.vstack([scan.triangles, triangles]))


def orbiting(yaw, pitch=0, roll=0):
    """The rotation and the centre of a camera that looks at the head."""
    turn = Rotation.from_euler("yxz", [yaw, pitch, roll], degrees=True).as_matrix()
    rotation = np.diag([1.0, -1, -1]) @ turn
    return rotation, CENTRE - DISTANCE * rotation[2]


def grainy(points, *_):
    return np.outer(
        1 + 0.08 * map_coordinates(GRAIN, points.T / 3, order=1, mode="grid-wrap"), [210, 160, 130]
    )


def picture(scan, rotation, centre, size, k1=0.0, paint=grainy):
    x, y, z = rotation @ (scan.vertices - centre).T
    bend = 1 + k1 * np.minimum((x * x + y * y) / (z * z), 0.25)
    screen = np.column_stack([x / z * bend, -y / z * bend, 1 / z])
    ahead = scan.triangles[(z[scan.triangles] > 50).all(axis=1)]
    raster = rasterise(screen, ahead, Window((0, 0), FIELD / DISTANCE, size))
    seen = raster.triangle >= 0
    corners = ahead[raster.triangle[seen]]
    weights = raster.weights[seen] / z[corners] / raster.depth[seen][:, None]
    points, normals = (
        np.einsum("nc,nck->nk", weights, values[corners])
        for values in (scan.vertices, vertex_normals(scan.vertices, scan.triangles))
    )
    pixels = np.full((size, size, 3), 60.0)
    pixels[seen] = paint(points, raster.triangle[seen], weights) * (0.6 + 0.4 * np.abs(normals[:, 2:]))
    return pixels.clip(0, 255).round().astype(np.uint8)


def write_model(folder, poses, *, scan=None, size=240, k1=0.0, world=None, paint=grainy):
    """`world` is the similarity that takes the upright head to the model's frame."""
    world = np.eye(4) if world is None else world
    scale = np.linalg.norm(world[0, :3])
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for number, (rotation, centre) in enumerate(poses, 1):
        pixels = picture(scan or head(), rotation, centre, size, k1, paint)
        Image.fromarray(pixels).save(folder / f"view {number}.png")
        turned = rotation @ world[:3, :3].T / scale
        shift = -turned @ (world[:3, :3] @ centre + world[:3, 3])
        pose = " ".join(map(str, [*Rotation.from_matrix(turned).as_quat(scalar_first=True), *shift]))
        lines.append(f"{number} {pose} 7 view {number}.png\n\n")
    (folder / "images.txt").write_text("".join(lines))
    lens = f"{size} {size} {size * DISTANCE / FIELD} {size / 2} {size / 2} {k1}"
    (folder / "cameras.txt").write_text(f"7 SIMPLE_RADIAL {lens}\n")
    return folder


def face_errors(points):
    """In mm, from those of some upright points that lie in front of the face to the true head."""
    face = points[(np.linalg.norm(points[:, :2] - [0, 10], axis=1) < 55) & (points[:, 2] > -80)]
    return _samples().query(face)[0]


@cache
def _samples():
    near = np.linalg.norm(head().vertices[head().triangles[:, 0]] - [0, 10, -30], axis=1) < 90
    return KDTree(surface_points(Scan(head().vertices, head().triangles[near]), 0.35))
