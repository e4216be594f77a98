"""Simulated people: ICT-FaceKit identities plus personal relief that no linear model holds."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import trimesh
from scipy import sparse

MODEL = Path(os.environ.get("ICT_MODEL", Path(__file__).with_name("model.npz")))  # pack_model.py makes it
FACE, HEAD, SOCKET, SCLERA, IRIS = range(5)
NARROW_FACE = 6706  # the first vertices of the model: brow to chin, without ears or neck

EXPRESSIONS = {
    "neutral": {},
    "smile": {"mouthSmile": 0.9, "cheekSquint": 0.5, "jawOpen": 0.1},
    "talk": {"jawOpen": 0.4, "mouthFunnel": 0.3},
    "surprise": {"jawOpen": 0.7, "browInnerUp": 0.8, "browOuterUp": 0.8, "eyeWide": 0.7},
    "disgust": {"noseSneer": 0.8, "browDown": 0.8, "mouthUpperUp": 0.5, "eyeSquint": 0.5},
    "puff": {"cheekPuff": 0.7, "mouthPucker": 0.5},
    "eyes_shut": {"eyeBlink": 1.0},
}


@cache
def model() -> dict[str, np.ndarray]:
    arrays = dict(np.load(MODEL))
    for key in ("mean", "identity", "expression"):
        arrays[key] = arrays[key].astype(np.float32)
    return arrays


@cache
def subdivision() -> tuple[sparse.csr_matrix, np.ndarray]:
    """One Loop step as a matrix, and its triangles. Old vertices keep their index."""
    faces, n = model()["triangles"], len(model()["mean"])
    sides = np.sort(faces[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2), axis=1)
    edges, edge_of, uses = np.unique(sides, axis=0, return_inverse=True, return_counts=True)
    m = len(edges)
    ends = sparse.csr_matrix((np.ones(2 * m), (np.arange(m).repeat(2), edges.ravel())), (m, n))
    inner = (uses == 2)[edge_of].astype(float)
    facing = sparse.csr_matrix((inner, (edge_of, faces[:, [2, 0, 1]].ravel())), (m, n))
    odd = sparse.diags(np.where(uses == 2, 3 / 8, 1 / 2)) @ ends + facing / 8
    ring = ends.T @ ends
    valence = ring.diagonal()
    pull = np.full(n, 3 / 8)
    pull[edges[uses != 2]] = 0
    even = sparse.diags(1 - 2 * pull) + sparse.diags(pull / valence) @ ring
    a, b, c = faces.T
    ab, bc, ca = (edge_of.reshape(-1, 3) + n).T
    fine = np.concatenate([np.c_[a, ab, ca], np.c_[b, bc, ab], np.c_[c, ca, bc], np.c_[ab, bc, ca]])
    return sparse.vstack([even, odd]).tocsr(), fine


@cache
def fine_mean() -> np.ndarray:
    return subdivision()[0] @ model()["mean"]


@cache
def fine_parts() -> np.ndarray:
    return np.rint(subdivision()[0] @ model()["part"].astype(float)).astype(int)


def waves(rng: np.random.Generator, points: np.ndarray, wavelength: float) -> np.ndarray:
    """A smooth random field of unit variance."""
    k = rng.normal(size=(3, 24)) * 2 * np.pi / wavelength / np.sqrt(3)
    return np.cos(points @ k + rng.uniform(0, 2 * np.pi, 24)).sum(1) / np.sqrt(12)


def expression_weights(name: str, strength: float = 1.0) -> np.ndarray:
    units = [unit.removesuffix("_L").removesuffix("_R") for unit in model()["expression_names"]]
    return strength * np.array([EXPRESSIONS[name].get(unit, 0.0) for unit in units])


@dataclass(frozen=True)
class Person:
    """One head in millimetres: x to the subject's left, y up, z out of the face."""

    neutral: np.ndarray

    @classmethod
    def draw(cls, rng: np.random.Generator, spread: float) -> "Person":
        m = model()
        shape = m["mean"] + np.tensordot(rng.normal(0, spread, 100), m["identity"], 1)
        normals = trimesh.Trimesh(shape, m["triangles"], process=False).vertex_normals
        relief = 0.35 * waves(rng, m["mean"], 45) + 0.12 * waves(rng, m["mean"], 16)
        return cls(shape + (relief * (m["part"] <= HEAD))[:, None] * normals)

    def surface(self, expression: np.ndarray | None = None) -> np.ndarray:
        """Vertices for the triangles of `subdivision()`."""
        moved = 0 if expression is None else np.tensordot(expression, model()["expression"], 1)
        return subdivision()[0] @ (self.neutral + moved)
