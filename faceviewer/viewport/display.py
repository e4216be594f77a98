"""A scan as the view draws it. Jobs build it, so the window only has to hand it to OpenGL."""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.clay import whole_view
from facecore.geometry.cloud import Cloud, thin
from facecore.geometry.curvature import mean_curvature
from facecore.geometry.normals import vertex_normals
from facecore.geometry.surface import Surface
from facecore.geometry.transforms import scale_of, scaling, transform, translation
from facecore.geometry.voxels import Voxels
from facecore.memo import lazy
from facecore.pose.verdict import Pose, Status, Verdict
from facecore.scan import Scan
from faceviewer.viewport.camera import FAR_MM, Camera
from faceviewer.viewport.fields import CURVATURE

if TYPE_CHECKING:
    from pyvista import ImageData, PolyData

STAND_IN_CELLS = 60_000  # triangles, or a cloud's points
SPACING = "spacing"  # the field of a cloud's mesh that says how many mm lie between its points
LARGEST_TEXTURE = 4096
CURVATURE_SCALE_MM = 7.0


class Shading(StrEnum):
    TEXTURE = "Texture"
    PLAIN = "Plain"
    CURVATURE = "Curvature"


class Display:
    """The world of the view is the upright frame in mm or, with no pose, the file's frame at head size."""

    def __init__(self, scan: Scan, pose: Pose, surface: Surface) -> None:
        from pyvista.plotting import Texture  # takes a second, which a job can spare and the window cannot

        self.surface, self.posed = surface, pose.matrix is not None
        self.to_world = _centring(scan) if pose.matrix is None else pose.matrix
        self.to_file = np.linalg.inv(self.to_world)
        self.home = Camera().zoomed(1 / pose.size) if self.posed else Camera((0, 0, 0))
        self._scan = scan = scan.moved(self.to_world)
        self.spacing = surface.spacing * scale_of(self.to_world) if scan.is_cloud else 0.0
        self._normals = (
            self._cloud_normals() if scan.is_cloud else vertex_normals(scan.vertices, scan.triangles)
        )
        self.has_colour = scan.texture is not None or scan.colours is not None
        self.texture: ImageData | None = None
        if scan.texture:
            step = -(-max(scan.texture.image.shape) // LARGEST_TEXTURE)
            self.texture = Texture(np.ascontiguousarray(scan.texture.image[::step, ::step])).to_image()
        self.curvature: Array | None = None  # as colours
        self._build()
        self.hit(np.zeros(3), np.array([0.0, 0, 1]))  # the first ray compiles; let that be in the job

    def add_curvature(self) -> None:
        """Takes up to a second: call it in a job."""
        if self.curvature is None:
            values = mean_curvature(self._scan, CURVATURE_SCALE_MM)
            self.curvature = _bytes(CURVATURE.rgb(values))
            self._build()

    def painted(self, colours_at: Callable[[Cloud], Array]) -> "PolyData":
        """A light copy whose plain shading has the colours, from 0 to 1, that a function gives it."""
        mesh = self.stand_in.copy(deep=False)
        points = Cloud(np.array(mesh.points, float), np.array(mesh.point_data.active_normals, float))
        mesh.point_data.set_array(_bytes(colours_at(points)), Shading.PLAIN.value)
        return mesh

    def hit(self, origin: Array, direction: Array) -> Array | None:
        found = self.surface.hit(transform(self.to_file, origin), self.to_file[:3, :3] @ direction)
        return None if found is None else transform(self.to_world, found)

    def closest(self, place: Array) -> Array:
        return transform(self.to_world, self.surface.closest(transform(self.to_file, place[None]))[0])

    def visible(self, place: Array, towards_eye: Array) -> bool:
        """Whether no more than a few mm of the surface lie before a place."""
        found = self.hit(place + FAR_MM * towards_eye, -towards_eye)
        return found is None or bool((found - place) @ towards_eye < 4)

    def cut(self, centre: Array, normal: Array, radius: float) -> Array:
        scale = scale_of(self.to_file)
        segments = self.surface.cut(
            transform(self.to_file, centre), self.to_file[:3, :3] @ normal / scale, radius * scale
        )
        return transform(self.to_world, segments)

    def patch(self, centre: Array, radius: float) -> "PolyData":
        """The part of the full surface around a place."""
        near = self.surface.near(transform(self.to_file, centre), radius * scale_of(self.to_file))
        return self._polydata(near, compact=True)

    def _build(self) -> None:
        scan = self._scan
        count = len(scan.vertices if scan.is_cloud else scan.triangles)
        self.full = self.stand_in = self._polydata(np.arange(count))
        if count > 2 * STAND_IN_CELLS:
            self.stand_in = self._polydata(*self._lighter)
            if scan.is_cloud:
                self.stand_in.field_data[SPACING] = [self._merged_within]

    @property
    def _merged_within(self) -> float:
        scan = self._scan
        if scan.is_cloud:
            return float(self.spacing * np.sqrt(len(scan.vertices) / STAND_IN_CELLS)) or 1.0
        sides = np.diff(scan.vertices[scan.triangles[::50, :2]], axis=1)
        return float(np.sqrt(np.mean(sides**2) * 3 * len(scan.triangles) / STAND_IN_CELLS)) or 1.0

    @lazy
    def _lighter(self) -> tuple[Array, Array | None]:
        """The points or triangles that are left, with their corners, when nearby vertices are merged."""
        scan = self._scan
        cubes = Voxels(scan.vertices, self._merged_within)
        delegates = np.empty(len(cubes.counts), np.int32)
        delegates[cubes.of_point] = np.arange(len(scan.vertices))
        if scan.is_cloud:
            return delegates, None
        corners = delegates[cubes.of_point[scan.triangles]]
        kept = np.flatnonzero((corners != np.roll(corners, 1, axis=1)).all(axis=1))
        return kept, corners[kept]

    def _polydata(self, pieces: Array, corners: Array | None = None, *, compact: bool = False) -> "PolyData":
        """Of some of the triangles, or of a cloud's points."""
        from pyvista import PolyData

        scan = self._scan
        if scan.is_cloud:
            used, mesh = pieces, PolyData(_single(scan.vertices[pieces]))
            mesh.field_data[SPACING] = [self.spacing]
        else:
            triangles = scan.triangles[pieces] if corners is None else corners
            used = np.arange(len(scan.vertices))
            if scan.texture or compact:  # each corner has its own place in the picture
                used, triangles = triangles.ravel(), np.arange(triangles.size).reshape(-1, 3)
            mesh = PolyData.from_regular_faces(_single(scan.vertices[used]), triangles)
            if scan.texture and len(used):
                mesh.active_texture_coordinates = _single(scan.texture.uv[pieces].reshape(-1, 2))
        if len(used):
            mesh.point_data.active_normals = _single(self._normals[used])
            for name, values in (Shading.TEXTURE, scan.colours), (Shading.CURVATURE, self.curvature):
                if values is not None:
                    mesh.point_data.set_array(values[used], name.value)
        return mesh

    def _cloud_normals(self) -> Array:
        cloud = thin(self._scan, max(2.0, 1.5 * self.spacing))
        if not len(cloud):
            return np.tile([0.0, 0, 1], (len(self._scan.vertices), 1))
        return np.asarray(cloud.normals[KDTree(cloud.points).query(self._scan.vertices)[1]])


def display_of(mesh: Scan) -> Display:
    """Of a mesh that is in the view's world already. Call it in a job."""
    return Display(mesh, Pose(Verdict(Status.OK, 1.0), np.eye(4)), Surface(mesh))


def _bytes(colours: Array) -> Array:
    return (255 * colours).astype(np.uint8)


def _single(values: Array) -> Array:
    return values.astype(np.float32)


def _centring(scan: Scan) -> Array:
    middle = np.median(scan.vertices[:: len(scan.vertices) // 5000 + 1], axis=0)
    return scaling(250 / whole_view(scan, 1).width) @ translation(-middle)
