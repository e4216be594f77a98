"""Open3D's global registration and ICP, set up for faces."""

import numpy as np
import open3d as o3d

from facecore.model.files import builtin_face
from facecore.model.shape import Region

registration = o3d.pipelines.registration
POSE_VOXEL_MM, MATCH_VOXEL_MM = 6.0, 2.5


def cloud(vertices: np.ndarray, triangles: np.ndarray, voxel: float) -> o3d.geometry.PointCloud:
    """Normals come from the mesh, which gives Open3D their right side for free."""
    mesh = o3d.geometry.TriangleMesh(
        o3d.utility.Vector3dVector(vertices.copy()), o3d.utility.Vector3iVector(triangles.copy())
    ).compute_vertex_normals()
    points = o3d.geometry.PointCloud(mesh.vertices)
    points.normals = mesh.vertex_normals
    return points.voxel_down_sample(voxel).normalize_normals()


def features(points: o3d.geometry.PointCloud) -> registration.Feature:
    return registration.compute_fpfh_feature(
        points, o3d.geometry.KDTreeSearchParamHybrid(5 * POSE_VOXEL_MM, 100)
    )


def icp(source: o3d.geometry.PointCloud, target: o3d.geometry.PointCloud, start: np.ndarray, reach: float):
    return registration.registration_icp(
        source, target, reach, start, registration.TransformationEstimationPointToPlane()
    )


class Poser:
    """FPFH, RANSAC and ICP against the built-in face, whose features are worked out once."""

    def __init__(self) -> None:
        model = builtin_face()
        face = model.triangles[(model.region[model.triangles] >= Region.EYE).all(axis=1)]
        used, triangles = np.unique(face, return_inverse=True)
        self._template = cloud(model.mean[used], triangles.reshape(-1, 3).astype(np.int32), POSE_VOXEL_MM)
        self._features = features(self._template)

    def __call__(self, vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
        scan, reach = cloud(vertices, triangles, POSE_VOXEL_MM), 1.5 * POSE_VOXEL_MM
        checks = [
            registration.CorrespondenceCheckerBasedOnEdgeLength(0.9),
            registration.CorrespondenceCheckerBasedOnDistance(reach),
        ]
        rough = registration.registration_ransac_based_on_feature_matching(
            scan, self._template, features(scan), self._features, True, reach, checkers=checks
        )
        return icp(scan, self._template, rough.transformation, POSE_VOXEL_MM).transformation
