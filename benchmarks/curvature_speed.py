"""Principal curvatures beside libigl's, for time and error: python benchmarks/curvature_speed.py

Both get one core, and start from vertices and triangles: our time includes the normals and the search
for neighbours. Both fit the vertices within the same ball. With `useKring=False`, libigl's `radius`
counts mean edge lengths, so we take that multiple of the mesh's mean edge length in mm. libigl
weighs the ball evenly and we fade towards its rim: that is part of each method.
"""

import os

os.environ["IGL_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import time
from collections.abc import Callable, Iterator
from functools import partial

import igl
import numpy as np
import trimesh

from facecore.geometry.cloud import Cloud
from facecore.geometry.curvature import principal_curvatures
from facecore.geometry.normals import vertex_normals

EDGES, NOISE_MM, REPEATS = 5, 0.1, 3
Method = Callable[[np.ndarray, np.ndarray], np.ndarray]


def ours(vertices: np.ndarray, triangles: np.ndarray, radius: float) -> np.ndarray:
    found = principal_curvatures(Cloud(vertices, vertex_normals(vertices, triangles)), radius)
    return np.column_stack([found.maximum, found.minimum])


def libigl(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    return np.column_stack(igl.principal_curvature(vertices, triangles, EDGES, False)[2:4])


def surfaces() -> Iterator[tuple[str, trimesh.Trimesh, np.ndarray]]:
    """Meshes with edges of about 1 mm, and their true curvatures, the larger first."""
    sphere = trimesh.creation.icosphere(5, 30)
    yield "sphere", sphere, np.full((len(sphere.vertices), 2), 1 / 30)

    torus = trimesh.creation.torus(40, 15, major_sections=240, minor_sections=90)
    from_axis = np.hypot(*torus.vertices[:, :2].T)
    yield "torus", torus, np.column_stack(np.broadcast_arrays(1 / 15, (from_axis - 40) / (15 * from_axis)))

    x, y = np.mgrid[-50:51, -50:51].reshape(2, -1).astype(float)
    corners = np.arange(101**2).reshape(101, 101)[:-1, :-1].reshape(-1, 1)
    grid = (corners + np.array([0, 101, 102, 0, 102, 1])).reshape(-1, 3)
    cylinder = np.column_stack([25 * np.sin(x / 25), y, 25 * np.cos(x / 25)])
    yield "cylinder", trimesh.Trimesh(cylinder, grid, process=False), np.tile([1 / 25, 0], (len(x), 1))

    stretch = 1 + (x**2 + y**2) / 50**2
    mean, gaussian = x * y / 50**3 / stretch**1.5, -1 / (50 * stretch) ** 2
    truth = mean[:, None] + np.sqrt(mean**2 - gaussian)[:, None] * [1, -1]
    yield "saddle", trimesh.Trimesh(np.column_stack([x, y, x * y / 50]), grid, process=False), truth


def measure(
    method: Method, vertices: np.ndarray, triangles: np.ndarray, truth: np.ndarray
) -> tuple[float, float]:
    """The best time in ms, and the RMS error over all vertices, borders included, as a share of the truth."""
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        found = method(vertices, triangles)
        seconds.append(time.perf_counter() - start)
    return 1e3 * min(seconds), float(np.linalg.norm(np.sort(found) - np.sort(truth)) / np.linalg.norm(truth))


def main() -> None:
    rng = np.random.default_rng(0)
    print("surface   noise  vertices   ours ms  libigl ms  ratio  our error  libigl's error")
    for name, mesh, truth in surfaces():
        for noise in (0.0, NOISE_MM):
            vertices = np.array(mesh.vertices) + rng.normal(0, noise, mesh.vertices.shape)
            edge = np.linalg.norm(
                vertices[mesh.faces] - vertices[np.roll(mesh.faces, 1, axis=1)], axis=2
            ).mean()
            methods = partial(ours, radius=EDGES * edge), libigl
            (our_ms, our_error), (its_ms, its_error) = (
                measure(method, vertices, np.array(mesh.faces), truth) for method in methods
            )
            times = f"{our_ms:9.1f} {its_ms:10.1f} {its_ms / our_ms:6.1f}"
            print(f"{name:9} {noise:5.1f} {len(vertices):9} {times} {our_error:10.2%} {its_error:15.2%}")


if __name__ == "__main__":
    main()
