"""Reconstruction from files to files."""

from facecore.project.reconstructions import frames, photographs, views
from facecore.project.reconstructions.request import Reconstructor, Request
from facecore.registry import Registry

RECONSTRUCTORS = Registry[Reconstructor](
    "way to reconstruct", "facecore.reconstructors", {**photographs.RUNS, **frames.RUNS, **views.RUNS}
)

__all__ = ["RECONSTRUCTORS", "Request"]
