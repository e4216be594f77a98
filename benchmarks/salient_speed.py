"""Salient points beside their peers, on one core: python benchmarks/salient_speed.py SET

Describing starts from vertices and triangles, for us and for Open3D. Open3D's ISS runs with its own
default radii. Its FPFH takes 100 neighbours at most, within five times the spacing of the points.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import open3d as o3d
from open3d_peer import cloud, registration

from facecore import Scan
from facecore.features.point_flags import PointThresholds, flag_points
from facecore.features.salient import SalientFeatures, salient_features
from facecore.features.salient_surface import PreparedSurface
from facecore.features.scale_space import SPACING_MM
from facecore.io import read_scan
from facecore.methods.salient import SalientMatching
from facecore.model.files import builtin_face
from facecore.simulate.people import Person
from facecore.simulate.scanner import Scanner

SCANS, PEER_SCANS, GALLERY = 26, 6, 650
RUN = SalientMatching(ratio=0.7)


def milliseconds(work: Callable[[], object], repeats: int = 2) -> float:
    """The least processor time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1e3 * min(times)


def features(scan: Scan) -> SalientFeatures:
    return salient_features(PreparedSurface.of(scan))


def describe(scan: Scan) -> object:
    return RUN.description(features(scan))


def iss_and_fpfh(scan: Scan, thinned: bool) -> object:
    edges = scan.vertices[scan.triangles[::50, 0]] - scan.vertices[scan.triangles[::50, 1]]
    spacing = SPACING_MM if thinned else float(np.median(np.linalg.norm(edges, axis=1)))
    points = cloud(scan.vertices, scan.triangles, spacing if thinned else spacing / 10)
    search = o3d.geometry.KDTreeSearchParamHybrid(5 * spacing, 100)
    return o3d.geometry.keypoint.compute_iss_keypoints(points), registration.compute_fpfh_feature(
        points, search
    )


def describing(scans: list[Scan]) -> None:
    ours = np.mean([milliseconds(partial(describe, scan)) for scan in scans])
    for thinned, title in (False, "the scan"), (True, f"the scan thinned to {SPACING_MM} mm"):
        theirs = np.mean([milliseconds(partial(iss_and_fpfh, scan, thinned), 1) for scan in scans])
        print(f"describing: {ours:.0f} ms; ISS + FPFH of {title}: {theirs:.0f} ms; ratio {ours / theirs:.2f}")


def growth() -> None:
    head = Person.draw(builtin_face(), np.random.default_rng(0)).head(None)
    scans = [Scanner(pitch).scan(head, np.random.default_rng(0))[0] for pitch in (1.3, 1.3 / np.sqrt(10))]
    small, large = (milliseconds(partial(describe, scan)) for scan in scans)
    more = len(scans[1].vertices) / len(scans[0].vertices)
    print(f"{more:.1f} times the vertices: {large / small:.1f} times as long")


def matching(found: list[SalientFeatures]) -> None:
    query, *others = map(RUN.description, found)
    # Copies, so that the gallery fills as much memory as one of different scans.
    entries = [
        {name: array.copy() for name, array in others[i % len(others)].items()} for i in range(GALLERY)
    ]
    stacked = {field: np.vstack([entry[field] for entry in entries]) for field in RUN.fields}
    ours = milliseconds(partial(RUN.prepare(entries, adapt=False).distances, query), 3)
    bare = milliseconds(lambda: [rows @ query[field].T for field, rows in stacked.items()], 3)
    print(
        f"matching {GALLERY} scans: {ours:.0f} ms; the bare product: {bare:.0f} ms; ratio {ours / bare:.2f}"
    )


def main(folder: Path) -> None:
    scans = [read_scan(path) for path in sorted((folder / "gallery").iterdir())[:SCANS]]
    found = [features(scan) for scan in scans]
    describing(scans[:PEER_SCANS])
    growth()
    matching(found)
    again = milliseconds(partial(flag_points, found[0].points, PointThresholds(border_mm=8)))
    print(f"flagging {len(found[0].points)} points again: {again:.2f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
