"""Reading and writing files. A file that cannot be used raises `BadFileError`, with the cause."""

from facecore.io.landmarks import (
    LANDMARK_FORMATS,
    LandmarkFormat,
    Space,
    Specimen,
    landmark_format,
    read_landmarks,
    scan_space,
    write_landmarks,
)
from facecore.io.ply import write_ply as write_scan
from facecore.io.scans import SCAN_SUFFIXES, find_scans, read_scan
from facecore.io.tables import Row, read_table, write_table

__all__ = [
    "LANDMARK_FORMATS",
    "SCAN_SUFFIXES",
    "LandmarkFormat",
    "Row",
    "Space",
    "Specimen",
    "find_scans",
    "landmark_format",
    "read_landmarks",
    "read_scan",
    "read_table",
    "scan_space",
    "write_landmarks",
    "write_scan",
    "write_table",
]
