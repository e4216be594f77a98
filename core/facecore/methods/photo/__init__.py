"""Recognition from photographs, by the coefficients of a morphable model."""

from facecore.methods.photo.method import PhotoCoefficients
from facecore.methods.protocol import Method

RUNS: dict[str, Method] = {
    "photo-m": PhotoCoefficients("Mahalanobis distance"),
    "photo-a": PhotoCoefficients("angle"),
    "photo-w": PhotoCoefficients("within-person angle"),
}
