"""Questions about a scan's exact surface: what a ray hits, what is nearest, and what a plane cuts."""

import numpy as np
from scipy.spatial import KDTree

from facecore.arrays import Array, inlined, kernel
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
        centres = blocks.means.repeat(self._counts, axis=0)
        offsets = (scan.vertices.take(corner, axis=0) - centres for corner in self._pieces.T)
        squares = [np.einsum("ij,ij->i", each, each) for each in offsets]
        self._radii = np.sqrt(np.maximum.reduceat(np.max(squares, axis=0), self._starts))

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
        if self.scan.is_cloud:
            depth = self._depth_in_cloud(origin, direction)
        else:
            blocks = self._centres, self._radii, self._starts, self._counts
            depth = _first_hit(np.array(origin, float), direction, self.scan.vertices, self._pieces, *blocks)
        return origin + depth * direction if depth < np.inf else None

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

    def _depth_in_cloud(self, origin: Array, direction: Array) -> float:
        margin = 1.5 * self.spacing
        near = np.linalg.norm(np.cross(self._centres - origin, direction), axis=1) <= self._radii + margin
        offsets = self._corners(near)[:, 0] - origin
        depths, beside = offsets @ direction, np.linalg.norm(np.cross(offsets, direction), axis=1)
        touched = (depths > 0) & (beside <= margin)
        if not touched.any():
            return np.inf
        front = touched & (depths < depths[touched].min() + 4 * margin)
        depth = depths[front][beside[front].argmin()]
        _, centre, normal = self._patch(origin + depth * direction)
        slope = normal @ direction
        return float((centre - origin) @ normal / slope if abs(slope) > 0.2 else depth)


_Vector = tuple[float, float, float]


@kernel
def _first_hit(
    origin: Array,
    direction: Array,
    vertices: Array,
    triangles: Array,
    centres: Array,
    radii: Array,
    starts: Array,
    counts: Array,
) -> float:
    """How far a ray runs to the nearest triangle, by the test of Möller and Trumbore."""
    ray, nearest = (direction[0], direction[1], direction[2]), np.inf
    for block in range(len(centres)):
        aside = _cross(_from(origin, centres[block]), ray)
        if _dot(aside, aside) > radii[block] ** 2:
            continue
        for t in range(starts[block], starts[block] + counts[block]):
            corner = vertices[triangles[t, 0]]
            first, second = _from(corner, vertices[triangles[t, 1]]), _from(corner, vertices[triangles[t, 2]])
            eye = _from(corner, origin)
            across, back = _cross(ray, second), _cross(eye, first)
            scale = 1 / _dot(first, across)
            u, v, depth = _dot(eye, across) * scale, _dot(ray, back) * scale, _dot(second, back) * scale
            if u >= -1e-9 and v >= -1e-9 and u + v <= 1 + 1e-9 and 0 < depth < nearest:
                nearest = depth
    return nearest


@inlined
def _from(start: Array, end: Array) -> _Vector:
    return end[0] - start[0], end[1] - start[1], end[2] - start[2]


@inlined
def _cross(a: _Vector, b: _Vector) -> _Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def _dot(a: _Vector, b: _Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
