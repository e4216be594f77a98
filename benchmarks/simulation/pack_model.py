"""Pack ICT-FaceKit's FaceXModel folder into the model.npz that the other scripts read.

python pack_model.py FaceXModel model.npz
"""

import json
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

KEPT = np.r_[:14062, 21451:24591]  # no gums, teeth, tongue or lashes
PARTS = {9409: 0, 11248: 1, 14062: 2, 14832: 3, 15632: 4, 16402: 3, 17202: 4}  # by last vertex + 1
LANDMARKS = {  # model-labelled vertices; a pair is the subject's right, then left
    "exocanthion": (1507, 3721), "endocanthion": (1528, 3742), "sellion": (1358,), "pronasale": (4841,),
    "alare": (4758, 5223), "subnasale": (1147,), "cheilion": (5708, 6213), "pogonion": (964,),
    "metopion": (976,), "glabella": (1398,), "superciliare": (1914, 4114), "temple": (488, 2729),
    "cheek": (1212, 3430), "jaw": (1719, 3924), "labiale_superius": (0,), "labiale_inferius": (5518,),
    "sublabiale": (10,), "gnathion": (966,),
}  # fmt: skip


def rows(path: Path, kind: str) -> list[list[str]]:
    return [line.split()[1:] for line in path.read_text().splitlines() if line.startswith(f"{kind} ")]


def millimetres(path: Path) -> np.ndarray:
    return np.array(rows(path, "v"), float)[KEPT] * 10


def main(folder: Path, out: Path) -> None:
    neutral, facts = (
        folder / "generic_neutral_mesh.obj",
        json.loads((folder / "vertex_indices.json").read_text()),
    )
    mean = millimetres(neutral)
    polygons = [[int(corner.split("/")[0]) - 1 for corner in row] for row in rows(neutral, "f")]
    triangles = np.array([(p[0], a, b) for p in polygons for a, b in pairwise(p[1:])])

    def modes(names: list[str]) -> np.ndarray:
        return np.array([millimetres(folder / f"{name}.obj") - mean for name in names], np.float16)

    np.savez_compressed(
        out,
        mean=mean.astype(np.float32),
        triangles=np.searchsorted(KEPT, triangles[np.isin(triangles, KEPT).all(1)]).astype(np.int32),
        part=np.repeat(list(PARTS.values()), np.diff([0, *PARTS])).astype(np.uint8),
        identity=modes([f"identity{i:03d}" for i in range(100)]),
        expression=modes(facts["expressions"]),
        expression_names=facts["expressions"],
        landmarks68=facts["idx_to_landmark_verts"],
        landmark_names=[
            n + side for n, at in LANDMARKS.items() for side in (["_r", "_l"] if at[1:] else [""])
        ],
        landmarks26=np.concatenate(list(LANDMARKS.values())),
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
