"""Questions about a scan's exact surface: what a ray hits, what is nearest, and what a plane cuts."""

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array
from facecore.geometry.normals import unit_vectors
from facecore.geometry.voxels import Voxels
from facecore.memo import lazy
from facecore.scan import Scan

PIECES_PER_BLOCK = 64
PATCH_POINTS = 12  # a cloud's surface is the plane through this many neighbours


class Surface:
    """Triangles, or a cloud's points, sorted into blocks so that a question touches only a few."""

    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        pieces = np.arange(len(scan.vertices))[:, None] if scan.is_cloud else scan.triangles
        anchors = scan.vertices[pieces[:, 0]]
        extent = np.ptp(np.percentile(anchors[:: len(anchors) // 2000 + 1], [2, 98], axis=0), axis=0).max()
        blocks = Voxels(anchors, float(extent * np.sqrt(PIECES_PER_BLOCK / len(pieces))) or 1.0)
        order = np.argsort(blocks.of_point, kind="stable")
        self._order, self._pieces, self._centres = order, pieces[order], blocks.means
        self._counts = blocks.counts.astype(int)
        self._starts = np.cumsum(self._counts) - self._counts
        centres = blocks.means[blocks.of_point[order]]
        reach = [np.linalg.norm(scan.vertices[corner] - centres, axis=1) for corner in self._pieces.T]
        self._radii = np.maximum.reduceat(np.max(reach, axis=0), self._starts)

    @lazy
    def spacing(self) -> float:
        """The usual distance between neighbouring points, in the scan's unit."""
        probes = self.scan.vertices[:: len(self.scan.vertices) // 500 + 1]
        nearest = np.sort(np.asarray(self._tree.query(probes, [min(PATCH_POINTS, self._tree.n)])[0]).ravel())
        return float(nearest[len(nearest) // 2] * np.sqrt(np.pi / PATCH_POINTS))

    def closest(self, points: Array) -> Array:
        """The nearest place on the surface to each of (n, 3) points."""
        return np.array([self._closest(point) for point in points]).reshape(-1, 3)

    def near(self, centre: Array, radius: float) -> Array:
        """Indices of all the triangles, or a cloud's points, within a radius, and of some more."""
        return np.asarray(
            self._order[self._members(np.linalg.norm(self._centres - centre, axis=1) <= self._radii + radius)]
        )

    def hit(self, origin: Array, direction: Array) -> Array | None:
        """Where a ray first meets the surface."""
        direction = unit_vectors(direction)
        margin = 1.5 * self.spacing if self.scan.is_cloud else 0.0
        beside = np.linalg.norm(np.cross(self._centres - origin, direction), axis=1)
        corners = self._corners(beside <= self._radii + margin) - origin
        depths = (
            self._depths_in_cloud(corners[:, 0], origin, direction, margin)
            if self.scan.is_cloud
            else _depths(corners, direction)
        )
        return origin + depths.min() * direction if len(depths) else None

    def cut(self, centre: Array, normal: Array, radius: float) -> Array:
        """Segments (n, 2, 3) in which a plane cuts the surface near `centre`; of a cloud, mere points."""
        margin = self.spacing / 2 if self.scan.is_cloud else 0.0
        offsets = self._centres - centre
        near = np.linalg.norm(offsets, axis=1) <= self._radii + radius
        corners = self._corners(near & (np.abs(offsets @ normal) <= self._radii + margin))
        heights = (corners - centre) @ normal
        if self.scan.is_cloud:
            return np.repeat(corners[np.abs(heights[:, 0]) <= margin], 2, axis=1)
        ends, end_heights = np.roll(corners, 1, axis=1), np.roll(heights, 1, axis=1)
        crossed = (heights > 0) != (end_heights > 0)
        share = heights[crossed] / (heights - end_heights)[crossed]
        return np.asarray(corners[crossed] + share[:, None] * (ends - corners)[crossed]).reshape(-1, 2, 3)

    @lazy
    def _tree(self) -> KDTree:
        return KDTree(self.scan.vertices, balanced_tree=False, compact_nodes=False)

    def _members(self, blocks: Array) -> Array:
        counts = self._counts[blocks]
        return np.asarray(
            np.arange(counts.sum()) + np.repeat(self._starts[blocks] - np.cumsum(counts) + counts, counts)
        )

    def _corners(self, blocks: Array) -> Array:
        return np.asarray(self.scan.vertices[self._pieces[self._members(blocks)]])

    def _closest(self, point: Array) -> Array:
        if self.scan.is_cloud:
            nearest, centre, normal = self._patch(point)
            foot = point - normal * ((point - centre) @ normal)
            return foot if np.linalg.norm(foot - nearest) < 1.5 * self.spacing else nearest
        import trimesh  # slow to import, and most commands never need it

        distances = np.linalg.norm(self._centres - point, axis=1)
        corners = self._corners(distances - self._radii <= np.min(distances + self._radii)) - point
        # trimesh's tolerances are absolute, so it gets triangles of a fair size whatever the unit.
        scale = 100 / (np.median(self._radii) or 1.0)
        with np.errstate(all="ignore"):  # a triangle with no area gives NaN; its corners stand in for it
            feet = trimesh.triangles.closest_point(corners * scale, np.zeros((len(corners), 3))) / scale
        feet = np.vstack([feet, corners.reshape(-1, 3)])
        return np.asarray(point + feet[np.nanargmin(np.linalg.norm(feet, axis=1))])

    def _patch(self, point: Array) -> tuple[Array, Array, Array]:
        """The cloud's nearest point, and the centre and normal of the plane there."""
        near = self.scan.vertices[self._tree.query(point, range(1, min(PATCH_POINTS, self._tree.n) + 1))[1]]
        return near[0], near.mean(axis=0), np.linalg.svd(near - near.mean(axis=0))[2][2]

    def _depths_in_cloud(self, offsets: Array, origin: Array, direction: Array, margin: float) -> Array:
        depths, beside = offsets @ direction, np.linalg.norm(np.cross(offsets, direction), axis=1)
        touched = (depths > 0) & (beside <= margin)
        if not touched.any():
            return np.empty(0)
        front = touched & (depths < depths[touched].min() + 4 * margin)
        depth = depths[front][beside[front].argmin()]
        _, centre, normal = self._patch(origin + depth * direction)
        slope = normal @ direction
        return np.array([(centre - origin) @ normal / slope if abs(slope) > 0.2 else depth])


def _depths(corners: Array, direction: Array) -> Array:
    """How far a ray from the origin runs to each triangle that it meets."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    across, back = np.cross(direction, second), np.cross(first, corners[:, 0])
    with np.errstate(all="ignore"):
        scale = 1 / np.einsum("ij,ij->i", first, across)
        u, v = -np.einsum("ij,ij->i", corners[:, 0], across) * scale, back @ direction * scale
        depths = np.einsum("ij,ij->i", second, back) * scale
        return np.asarray(depths[(u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9) & (depths > 0)])
