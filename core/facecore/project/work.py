"""What people have said about one scan, and how that is written as facts."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TypeAlias

from facecore.annotation.agreement import consensus
from facecore.landmarks import Point, Source, position_of
from facecore.pose.verdict import Pose
from facecore.project.poses import pose_from_json, pose_to_json
from facecore.project.store import Key

POINT, UNIT, ASSIGNMENT, POSE, LABEL = "point", "unit", "assignment", "pose", "label"
Clicks: TypeAlias = Mapping[str, tuple[float, float] | None]  # in pixels; None for a missing point


@dataclass(frozen=True)
class Work:
    unit: str | None = None
    points: dict[str, dict[str, Point]] = field(default_factory=dict)  # by author, then by name
    contents: dict[tuple[str, str], str] = field(default_factory=dict)  # of the file when each was set
    assigned: set[str] = field(default_factory=set)  # annotators who are to repeat this scan, blind
    correction: str | None = None  # of the pose, as `pose_fact` writes it
    labels: dict[str, str] = field(default_factory=dict)  # by column: the person, the split and any others
    clicks: Clicks = field(default_factory=dict)  # on a photograph; `Marks` stores them

    @classmethod
    def of(cls, facts: Mapping[Key, str]) -> "Work":
        shared = {key.kind: value for key, value in facts.items() if key.kind in (UNIT, POSE)}
        work = cls(json.loads(shared.get(UNIT, "null")), correction=shared.get(POSE))
        for key, value in facts.items():
            if key.kind == ASSIGNMENT:
                work.assigned.add(key.author)
            elif key.kind == LABEL:
                work.labels[key.name] = json.loads(value)
            elif key.kind == POINT:
                stored = json.loads(value)
                work.contents[key.author, key.name] = stored.pop("content")
                position, source = stored.pop("position"), Source(stored.pop("source"))
                point = Point(position and position_of(position), source, **stored)
                work.points.setdefault(key.author, {})[key.name] = point
        return work

    def facts(self, scan: str) -> dict[Key, str]:
        """The inverse of `of`."""
        shared = {UNIT: self.unit and json.dumps(self.unit), POSE: self.correction}
        facts = {Key(scan, kind, "", ""): value for kind, value in shared.items() if value}
        facts |= {Key(scan, ASSIGNMENT, author, ""): "true" for author in self.assigned}
        facts |= {Key(scan, LABEL, "", column): json.dumps(text) for column, text in self.labels.items()}
        return facts | {
            Key(scan, POINT, author, name): point_fact(self.points[author][name], content)
            for (author, name), content in self.contents.items()
        }

    def analyses_like(self, other: "Work") -> bool:
        """Whether the two differ in their labels at most, which no analysis reads."""
        return vars(self) | {"labels": other.labels} == vars(other)

    def pose(self, content: str) -> Pose | None:
        """The pose that a person set or marked, unless the file has changed since."""
        current = self.correction and json.loads(self.correction)["content"] == content
        return pose_from_json(self.correction) if self.correction and current else None

    def by(self, author: str | None) -> dict[str, Point]:
        """One author's points, or for None the consensus of all."""
        if author is not None:
            return self.points.get(author, {})
        return consensus(list(self.points.values()))

    def outdated(self, content: str, author: str | None = None) -> set[str]:
        """The points that were set when the file held something else."""
        return {
            name for (by, name), then in self.contents.items() if then != content and author in (by, None)
        }

    def current(self, content: str, author: str | None = None) -> dict[str, Point]:
        """The confirmed points that were set on the file as it is now."""
        if author is None:
            return consensus([self.current(content, by) for by in self.points])
        outdated = self.outdated(content, author)
        return {name: p for name, p in self.by(author).items() if p.confirmed and name not in outdated}


def point_fact(point: Point, content: str) -> str:
    return json.dumps(asdict(point) | {"content": content})


def pose_fact(pose: Pose, content: str) -> str:
    return json.dumps(json.loads(pose_to_json(pose)) | {"content": content})
