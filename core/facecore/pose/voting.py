"""The `voting` initialiser. It never commits to one nose: many poses are proposed, and the fit chooses."""

from dataclasses import dataclass

import numpy as np

from facecore.geometry.pair_features import PairTable
from facecore.geometry.sampling import spaced_out
from facecore.memo import built_once
from facecore.pose.hypothesis import distinct
from facecore.pose.protocol import Clue, Probe, Proposal
from facecore.pose.template import Template

TABLE_SPACING_MM, TABLE_RADIUS_MM = 6.5, 160.0
FEWEST_POINTS = 30


@dataclass(frozen=True)
class Voting:
    voters: int = 50
    partners: int = 300
    starts: int = 12

    def __call__(self, probe: Probe, template: Template) -> Proposal:
        if len(probe.cloud) < FEWEST_POINTS:
            return Proposal([])
        voters = probe.cloud.at_most(self.voters)
        poses, votes = pair_table(template).vote(voters, probe.cloud.at_most(self.partners))
        order = np.argsort(-votes, kind="stable")
        chosen = order[distinct(poses[order], 12, self.starts)]
        noses, tried = np.linalg.inv(poses)[:, :3, 3], np.isin(np.arange(len(votes)), chosen)
        clues = (
            Clue("Voters", voters.points, votes, "votes"),
            Clue("Nose tips voted for", noses, votes, "votes", kept=tried),
        )
        return Proposal(poses[chosen], clues, commits=False)


QUICK, THOROUGH = Voting(), Voting(250, 600, 50)


@built_once
def pair_table(template: Template) -> PairTable:
    head = template.target.cloud
    near = head[np.linalg.norm(head.points - [0, 0, -20], axis=1) < TABLE_RADIUS_MM]
    return PairTable.of(near[spaced_out(near.points, TABLE_SPACING_MM)])
