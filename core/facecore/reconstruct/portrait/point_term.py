"""The cost of the points: how far the model's anchors fall from where they were marked."""

from collections.abc import Sequence

import numpy as np

from facecore.arrays import Array
from facecore.reconstruct.portrait.camera import FLIP, Camera
from facecore.reconstruct.portrait.estimate import Estimate, Rows
from facecore.reconstruct.portrait.named_points import NamedPoints
from facecore.reconstruct.portrait.shot import Shot

HAND_MM, HAND_PIXELS = 0.5, 0.5  # the noise of marking a point, in two independent parts
OUTLINE_MM = 1.5  # more noise for a point that follows the outline, as its trail is coarse
OUTLYING = 9.0  # the squared misfit, in deviations, at which a point keeps half of its weight


class PointTerm:
    """A point may slip over the skin from its anchor, but slips alike in all photographs of a person."""

    def __init__(self, named: NamedPoints, shots: Sequence[Shot]) -> None:
        self._named = named
        self._used = [at for at, name in enumerate(named.names) if any(name in shot.points for shot in shots)]
        names = [named.names[at] for at in self._used]
        absent = np.full(2, np.nan)
        self._marked = np.array([[shot.points.get(name, absent) for name in names] for shot in shots])

    def cost(self, estimate: Estimate) -> float:
        squares, counts = self._whitened(estimate)[1:]
        return float(np.sum(OUTLYING * counts * np.log1p(squares / (OUTLYING * counts))))

    def rows(self, estimate: Estimate) -> Rows:
        rows, squares, counts = self._whitened(estimate)
        weights = (1 + squares / (OUTLYING * counts)).repeat(2 * len(self._marked)) ** -0.5
        return Rows(rows.columns, rows.jacobian * weights[:, None].astype(np.float32), rows.misfit * weights)

    def _whitened(self, estimate: Estimate) -> tuple[Rows, Array, Array]:
        """With each point's squared misfit, and the number of photographs that have it."""
        layout, (shots, points, _) = estimate.layout, self._marked.shape
        own = [np.r_[layout.expression(shot), layout.camera(shot)] for shot in range(shots)]
        columns = np.concatenate([layout.identity, *own])
        jacobian = np.zeros((points, shots, 2, len(columns)), np.float32)
        slips, noise = np.zeros((points, shots, 2, 3)), np.zeros((points, shots, 2))
        present, misfits = np.isfinite(self._marked[..., 0]), np.zeros((points, shots, 2))
        for shot in range(shots):
            camera = estimate.camera(shot)
            chosen, places = self._places(estimate, shot, camera)
            to_mm = present[shot, :, None, None] / camera.scale
            by_point, by_camera = camera.derivatives(places)
            slips[:, shot] = by_point @ camera.rotation * to_mm
            by_shape = slips[:, shot].astype(np.float32) @ self._named.modes[chosen]
            shared, first = layout.identities, layout.identities + shot * len(own[shot])
            jacobian[:, shot, :, :shared] = by_shape[..., :shared]
            jacobian[:, shot, :, first : first + len(own[shot])] = np.dstack(
                [by_shape[..., shared:], by_camera * to_mm]
            )
            misfits[:, shot] = np.nan_to_num(self._marked[shot] - camera.project(places)) / camera.scale
            moved = (chosen != self._used)[:, None]
            noise[:, shot] = HAND_MM**2 + (HAND_PIXELS / camera.scale) ** 2 + moved * OUTLINE_MM**2
        stacked = slips.reshape(points, -1, 3)
        covariance = stacked @ self._named.slip[self._used] @ stacked.transpose(0, 2, 1)
        whiten = np.linalg.inv(
            np.linalg.cholesky(covariance + noise.reshape(points, -1, 1) * np.eye(2 * shots))
        )
        misfits = whiten @ misfits.reshape(points, -1, 1)
        whitened = whiten.astype(np.float32) @ jacobian.reshape(points, 2 * shots, -1)
        rows = Rows(columns, whitened.reshape(-1, len(columns)), misfits.ravel())
        return rows, np.sum(misfits**2, axis=(1, 2)), present.sum(axis=0)

    def _places(self, estimate: Estimate, shot: int, camera: Camera) -> tuple[Array, Array]:
        """Which of the named places stands for each point, and where it is in the camera's frame.

        People mark the jaw line on the outline, but some programs mark fixed places even where they are
        hidden. Whichever lies nearer to the photograph's points is taken.
        """
        named, trails = self._named, self._named.trails[self._used]
        places = camera.turned(named.places_on(estimate.shape(shot)))
        up = camera.rotation[:2, 1] * FLIP
        outward = np.sign(named.places[self._used, :1]) * [-up[1], up[0]]
        reach = np.sum(
            (camera.project(places)[trails] - self._marked[shot, :, None]) * outward[:, None], axis=2
        )
        chosen = trails[:, 0]
        if np.nansum(np.abs(reach.max(axis=1))) <= np.nansum(np.abs(reach[:, 0])):
            chosen = trails[np.arange(len(trails)), reach.argmax(axis=1)]
        return chosen, places[chosen]
