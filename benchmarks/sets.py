"""Reading a simulated set: `queries/`, `gallery/`, `labels.csv` and `truth.json`."""

import json
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from facecore.geometry.transforms import transform, translation, turning

NOSE_TIP_INDEX = 5


def truths(folder: Path) -> dict[Path, dict]:
    listed = json.loads((folder / "truth.json").read_text())
    return {folder / t["folder"] / name: t for name, t in sorted(listed.items()) if t["folder"] != "train"}


def true_pose(truth: dict) -> np.ndarray:
    return turning(truth["rotation"]) @ translation(-np.array(truth["landmarks"][NOSE_TIP_INDEX]))


def pose_is_right(matrix: np.ndarray | None, truth: dict) -> bool:
    """Within 10 degrees of upright, with the nose tip within 10 mm of the origin."""
    if matrix is None:
        return False
    error = Rotation.from_matrix(matrix[:3, :3] @ np.transpose(truth["rotation"])).magnitude()
    nose = transform(matrix, np.array(truth["landmarks"][NOSE_TIP_INDEX]))
    return bool(np.degrees(error) < 10 and np.linalg.norm(nose) < 10)
