"""Recognition methods. Add one with `METHODS.register(name, method)`."""

from facecore.methods import coefficients, photo, radial, salient
from facecore.methods.fused import Fused
from facecore.methods.protocol import Gallery, Method, Subject
from facecore.methods.surface_matching import SurfaceMatching
from facecore.registry import Registry

DEFAULT_METHOD = "fused"
METHODS = Registry[Method](
    "method",
    "facecore.methods",
    {
        "fused": Fused(),
        "icp": SurfaceMatching(),
        **salient.RUNS,
        **radial.RUNS,
        **coefficients.RUNS,
        **photo.RUNS,
    },
)

__all__ = ["DEFAULT_METHOD", "METHODS", "Gallery", "Method", "Subject"]
