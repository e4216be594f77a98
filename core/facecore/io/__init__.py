"""Reading and writing files. A file that cannot be used raises `BadFileError`, with the cause.

Every command imports this, so a library that is slow to import (Pillow, SciPy, trimesh, numba, VTK) is
imported by the function that uses it.
"""

from facecore.io.landmarks import (
    LANDMARK_FORMATS,
    LANDMARK_SUFFIXES,
    LandmarkFormat,
    Space,
    Specimen,
    landmark_format,
    read_landmarks,
    scan_space,
    write_landmarks,
)
from facecore.io.scans import SCAN_SUFFIXES, find_scans, is_scan, read_scan, split_suffix
from facecore.io.tables import Row, read_table, write_table
from facecore.io.writing import write_scan

__all__ = [
    "LANDMARK_FORMATS",
    "LANDMARK_SUFFIXES",
    "SCAN_SUFFIXES",
    "LandmarkFormat",
    "Row",
    "Space",
    "Specimen",
    "find_scans",
    "is_scan",
    "landmark_format",
    "read_landmarks",
    "read_scan",
    "read_table",
    "scan_space",
    "split_suffix",
    "write_landmarks",
    "write_scan",
    "write_table",
]
