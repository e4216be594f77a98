from .api import SkippedScanWarning, align, evaluate, landmark, rank, train
from .errors import BadFileError, FaceError
from .io import read_scan
from .methods import METHODS
from .pose.align import INITIALISERS
from .scan import Scan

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
