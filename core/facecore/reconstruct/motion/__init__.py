"""Structure from motion: a deforming 3D shape and its pose, from points tracked through a video."""

from facecore.reconstruct.motion.facing import average_points
from facecore.reconstruct.motion.recovery import Motion, follow, recover_motion
from facecore.reconstruct.motion.scene import Scene

__all__ = ["Motion", "Scene", "average_points", "follow", "recover_motion"]
