"""`stereo`: a surface from pictures with known cameras (section 3.4 of the reconstruction survey)."""

from facecore.reconstruct.stereo.matching import Pair
from facecore.reconstruct.stereo.method import THRESHOLD, Stereo, reconstruct
from facecore.reconstruct.stereo.pairs import choose_pairs

__all__ = ["THRESHOLD", "Pair", "Stereo", "choose_pairs", "reconstruct"]
