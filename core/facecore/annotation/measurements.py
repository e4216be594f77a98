"""The usual distances between landmarks."""

import numpy as np

from facecore.landmarks import Landmarks, positions
from facecore.pose.verdict import Pose

DISTANCES = {
    "Outer eye width": ("exocanthion_r", "exocanthion_l"),
    "Inner eye width": ("endocanthion_r", "endocanthion_l"),
    "Right eye length": ("exocanthion_r", "endocanthion_r"),
    "Left eye length": ("exocanthion_l", "endocanthion_l"),
    "Nose width": ("alare_r", "alare_l"),
    "Nose height": ("sellion", "subnasale"),
    "Nose length": ("sellion", "pronasale"),
    "Nose protrusion": ("subnasale", "pronasale"),
    "Mouth width": ("cheilion_r", "cheilion_l"),
    "Philtrum length": ("subnasale", "labiale_superius"),
    "Lip height": ("labiale_superius", "labiale_inferius"),
    "Face height": ("sellion", "gnathion"),
    "Lower face height": ("subnasale", "gnathion"),
}


def measure(landmarks: Landmarks, pose: Pose | None) -> tuple[dict[str, float], str]:
    """Straight distances between confirmed points (NaN without them), and their unit.

    Where the scan's size is a guess they are in the file's own unit, never in mm.
    """
    confirmed = {name: point for name, point in landmarks.items() if point.confirmed}
    scale, unit = (pose.mm_per_unit or 1, "mm") if pose and pose.size_known else (1, "file units")
    ends = {title: positions(confirmed, names) for title, names in DISTANCES.items()}
    return {title: scale * float(np.linalg.norm(a - b)) for title, (a, b) in ends.items()}, unit
