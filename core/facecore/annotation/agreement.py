"""How far annotators disagree, and their consensus."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from facecore.arrays import Array
from facecore.landmarks import Landmarks, Point, Source, position_of
from facecore.pose.verdict import Pose


@dataclass(frozen=True, eq=False)
class Disagreement:
    scan: str
    landmark: str
    authors: tuple[str, str]
    offset: Array  # from the first author's point to the second's, in mm in the upright frame

    @property
    def mm(self) -> float:
        return float(np.linalg.norm(self.offset))


@dataclass(frozen=True)
class Agreement:
    cases: tuple[Disagreement, ...]  # the worst first
    dependent: int  # pairs left out because one point may have followed the other, or a proposal
    unsized: int  # pairs left out because the scan's size or pose is not known


def independent(first: Point, second: Point) -> bool:
    """Both were placed by their authors' own clicks, the later one blind."""
    return first.source is second.source is Source.PLACED and max(first, second, key=lambda p: p.time).blind


def agreement(
    scans: Iterable[tuple[str, Pose | None, Mapping[str, Landmarks]]], *, everything: bool = False
) -> Agreement:
    """From each scan's name, pose, and points by author. With `everything`, dependent pairs count too."""
    cases, dependent, unsized = [], 0, 0
    for scan, pose, by_author in scans:
        for one, other in combinations(sorted(by_author), 2):
            for name, first in by_author[one].items():
                second = by_author[other].get(name, Point(None))
                if not (first.position and second.position and first.confirmed and second.confirmed):
                    continue
                if not (everything or independent(first, second)):
                    dependent += 1
                elif pose is None or pose.matrix is None or not pose.size_known:
                    unsized += 1
                else:
                    offset = pose.matrix[:3, :3] @ np.subtract(second.position, first.position)
                    cases.append(Disagreement(scan, name, (one, other), offset))
    return Agreement(tuple(sorted(cases, key=lambda case: -case.mm)), dependent, unsized)


def consensus(sets: Sequence[Landmarks]) -> dict[str, Point]:
    """The mean of each point's confirmed positions; missing if most authors say so."""
    merged = {}
    for name in dict.fromkeys(name for landmarks in sets for name in landmarks):
        points = [landmarks[name] for landmarks in sets if name in landmarks and landmarks[name].confirmed]
        if not points:
            continue
        places = [point.position for point in points if point.position]
        sources = {point.source for point in points}
        merged[name] = Point(
            position=position_of(np.mean(places, axis=0)) if 2 * len(places) >= len(points) else None,
            source=next(
                kind for kind in (Source.ACCEPTED, Source.IMPORTED, Source.PLACED) if kind in sources
            ),
            author=" + ".join(sorted({point.author for point in points})),
            time=max(point.time for point in points),
            seen=any(point.seen for point in points),
        )
    return merged
