"""Landmark files: one module for each family of formats, behind one table."""

from facecore.io.landmarks.files import (
    LANDMARK_FORMATS,
    LANDMARK_SUFFIXES,
    LandmarkFormat,
    landmark_format,
    read_landmarks,
    write_landmarks,
)
from facecore.io.landmarks.space import Space, scan_space
from facecore.io.landmarks.specimen import Specimen

__all__ = [
    "LANDMARK_FORMATS",
    "LANDMARK_SUFFIXES",
    "LandmarkFormat",
    "Space",
    "Specimen",
    "landmark_format",
    "read_landmarks",
    "scan_space",
    "write_landmarks",
]
