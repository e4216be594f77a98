"""Reading and writing files. A file that cannot be used raises `BadFileError`, with the cause."""

from facecore.io.ply import write_ply as write_scan
from facecore.io.scans import SCAN_SUFFIXES, find_scans, read_scan
from facecore.io.tables import Row, read_table, write_table

__all__ = ["SCAN_SUFFIXES", "Row", "find_scans", "read_scan", "read_table", "write_scan", "write_table"]
