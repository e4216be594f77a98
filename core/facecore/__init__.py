"""3D face recognition without a window.

>>> import facecore
>>> for ranking in facecore.rank("queries", "gallery", top=5):  # doctest: +SKIP
...     print(ranking.query, ranking.matches[0].name)
"""

from facecore.api import SkippedScanWarning, align, evaluate, landmark, rank, train
from facecore.errors import BadFileError, FaceError
from facecore.io import read_scan
from facecore.methods import METHODS
from facecore.pose.align import INITIALISERS
from facecore.scan import Scan

__all__ = [
    "INITIALISERS",
    "METHODS",
    "BadFileError",
    "FaceError",
    "Scan",
    "SkippedScanWarning",
    "align",
    "evaluate",
    "landmark",
    "rank",
    "read_scan",
    "train",
]
