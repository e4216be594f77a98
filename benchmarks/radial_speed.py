"""Radial curves beside fdasrsf and Open3D, in CPU time on one core: python benchmarks/radial_speed.py

The elastic distance is between 50-point curves, with rotation off and every re-parametrisation allowed.
Describing starts from vertices and triangles, and ends with flagged curves. Open3D gets its normals from
the mesh, finds ISS key points with its default radii, and has FPFH look at most 100 neighbours.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import open3d as o3d
from fdasrsf.curve_functions import elastic_distance_curve
from scipy.interpolate import make_interp_spline

from facecore import Scan
from facecore.features.radial.elastic import elastic_distances
from facecore.methods import Subject
from facecore.methods.radial.method import Radial
from facecore.model.files import builtin_face
from facecore.pose.align import align
from facecore.pose.verdict import Pose
from facecore.simulate.people import Person
from facecore.simulate.scanner import Scanner

POINTS, PEOPLE, PEER_PAIRS, FPFH_MM = 50, 16, 300, 12.0
RUN, MODEL = Radial(), builtin_face()


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def scanned(person: int, pitch_mm: float = 1.3) -> Scan:
    rng = np.random.default_rng(person)
    return Scanner(pitch_mm).scan(Person.draw(MODEL, rng).head(), rng)[0]


def describe(scan: Scan, pose: Pose | None = None) -> np.ndarray:
    subject = Subject(scan, pose or align(scan, unit="mm").pose, MODEL)
    return RUN.inspect(RUN.preprocess(subject)).curves.points


def open3d_describe(scan: Scan) -> None:
    points = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(scan.vertices.copy()))
    if scan.is_cloud:
        points.estimate_normals()
    else:
        mesh = o3d.geometry.TriangleMesh(points.points, o3d.utility.Vector3iVector(scan.triangles.copy()))
        points.normals = mesh.compute_vertex_normals().vertex_normals
    o3d.geometry.keypoint.compute_iss_keypoints(points)
    o3d.pipelines.registration.compute_fpfh_feature(
        points, o3d.geometry.KDTreeSearchParamHybrid(FPFH_MM, 100)
    )


def resampled(curve: np.ndarray) -> np.ndarray:
    curve = curve[np.isfinite(curve[:, 0])]
    return make_interp_spline(np.linspace(0, 1, len(curve)), curve)(np.linspace(0, 1, POINTS))


def compare_elastic(name: str, first: np.ndarray, second: np.ndarray) -> None:
    ours = seconds(partial(elastic_distances, first, second)) / len(first)
    start = time.process_time()
    pairs = zip(first[:PEER_PAIRS], second[:PEER_PAIRS])
    peer = [elastic_distance_curve(a.T.copy(), b.T.copy(), rotation=False)[0] for a, b in pairs]
    theirs = (time.process_time() - start) / len(peer)
    gap = np.median(np.abs(elastic_distances(first, second)[: len(peer)] / peer - 1))
    times = f"{1e6 * ours:.0f} µs a pair, fdasrsf {1e6 * theirs:.0f} µs, ratio {theirs / ours:.0f}"
    print(f"elastic distance, {name}: {times}; the values differ by {gap:.2%} in the median")


def main() -> None:
    faces = np.array([[resampled(curve) for curve in describe(scanned(n))] for n in range(PEOPLE)])
    compare_elastic("faces", np.concatenate(faces[:-1]), np.concatenate(faces[1:]))
    knots = np.random.default_rng(0).normal([1, 0, 0], 0.6, (7, 2, 600, 3)).cumsum(axis=0)
    wavy = make_interp_spline(np.linspace(0, 1, 7), knots)(np.linspace(0, 1, POINTS))
    compare_elastic("random splines", *np.moveaxis(wavy, 0, 2))

    coarse, fine = scanned(0), scanned(0, 1.3 / np.sqrt(10))
    ours = {}
    for name, scan in {"mesh": coarse, "cloud": Scan(coarse.vertices), "fine mesh": fine}.items():
        ours[name] = seconds(partial(describe, scan, align(scan, unit="mm").pose))
        posing, theirs = seconds(partial(describe, scan)), seconds(partial(open3d_describe, scan), 1)
        print(
            f"describing a {name} of {len(scan.vertices)} vertices: {1e3 * ours[name]:.0f} ms, with its pose"
            f" {1e3 * posing:.0f} ms; Open3D {1e3 * theirs:.0f} ms,"
            f" ratios {theirs / ours[name]:.1f} and {theirs / posing:.1f}"
        )
    growth = len(fine.vertices) / len(coarse.vertices)
    print(f"{growth:.1f} times the vertices take {ours['fine mesh'] / ours['mesh']:.1f} times as long")

    ready = RUN.preprocess(Subject(fine, align(fine, unit="mm").pose, MODEL))
    for count in 40, 360:
        took = seconds(partial(replace(RUN, curves=count).inspect, ready))
        print(f"cutting and flagging {count} curves again: {1e3 * took:.1f} ms")


if __name__ == "__main__":
    main()
