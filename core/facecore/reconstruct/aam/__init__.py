"""Active appearance models: points in every frame of a video, from the points of a few."""

from facecore.reconstruct.aam.model import AppearanceModel
from facecore.reconstruct.aam.tracking import LOST, Tracking, residual_picture, track, track_in_3d

__all__ = ["LOST", "AppearanceModel", "Tracking", "residual_picture", "track", "track_in_3d"]
