"""The search for a face: from the cheap and likely to the costly and unlikely, until one is convincing."""

from collections.abc import Iterable

import numpy as np

from facecore.geometry.transforms import scaling
from facecore.pose.clutter import sites
from facecore.pose.hypothesis import Hypothesis, Trial, best_first, examine, near_head, settled
from facecore.pose.protocol import Initialiser, Probe
from facecore.pose.sizes import likely_units, other_scales, unit_of
from facecore.pose.template import Template
from facecore.pose.verdict import Status, Verdict, judge
from facecore.scan import Scan
from facecore.units import MM_PER_UNIT

CONVINCING = 0.8  # the confidence that ends a round at once
KEPT = 8  # distinct hypotheses; a long search would otherwise hold hundreds of fits


class Search:
    def __init__(self, scan: Scan, unit: str | None, template: Template) -> None:
        self._scan, self.unit, self.template = scan, unit, template
        self.found: list[Hypothesis] = []  # the best first
        self.trial = Trial(1.0)  # the one that found the best
        self._last: Probe | None = None

    def run(self, quick: Initialiser, thorough: Initialiser) -> None:
        unit = self.unit
        standard = [MM_PER_UNIT[unit]] if unit in MM_PER_UNIT else likely_units(self._scan)
        likeliest = standard[:1]
        if (
            self.at_scales(quick, likeliest).confidence <= CONVINCING
            and self.at_scales(thorough, likeliest).status is not Status.OK
        ):
            self._look_further(quick, thorough, standard)
        self.settle(thorough)

    def once(self, initialiser: Initialiser, mm_per_unit: float) -> None:
        """One try, whose answer stands even if a rival scores better."""
        self.trial = examine(self._probe(mm_per_unit), initialiser, self.template)
        self.found = list(self.trial.hypotheses)
        self.found[:1] = [settled(best, self.template) for best in self.found[:1]]

    def at_scales(self, initialiser: Initialiser, scales: Iterable[float]) -> Verdict:
        return self._try(initialiser, map(self._probe, scales))

    def settle(self, initialiser: Initialiser) -> None:
        """Try the best face again at its own size, since a fit leans towards the size that was tried."""
        for _ in range(3):
            if judge(self.found).status is Status.FAILED or not self._off_size(best := self.found[0]):
                break
            cloud = self._probe(best.average_mm_per_unit).cloud
            head = near_head(cloud, best.matrix @ scaling(1 / best.average_mm_per_unit))
            self._try(initialiser, [Probe(self._scan, best.average_mm_per_unit, head)])
            if self.found[0] is best:
                break
        if self.found:
            self.found = best_first([settled(self.found[0], self.template), *self.found[1:]])

    def _look_further(self, quick: Initialiser, thorough: Initialiser, standard: list[float]) -> None:
        parts = (
            Probe(self._scan, scale, part) for scale in standard for part in sites(self._probe(scale).cloud)
        )
        others = other_scales(self._scan, self.unit)
        if self.at_scales(quick, others).status is Status.OK or self._try(quick, parts).status is Status.OK:
            return
        if judge(self.found).status is Status.FAILED or self.found[0].mm_per_unit not in standard[:1]:
            self.at_scales(thorough, standard[1:] + others)

    def _try(self, initialiser: Initialiser, probes: Iterable[Probe]) -> Verdict:
        for probe in probes:
            trial = examine(probe, initialiser, self.template)
            found = best_first([*self.found, *trial.hypotheses])
            self.found = [one for i, one in enumerate(found) if not any(map(one.repeats, found[:i]))][:KEPT]
            if self.found and self.found[0] in trial.hypotheses:
                self.trial = trial
            if judge(self.found).confidence > CONVINCING:
                break
        return judge(self.found)

    def _probe(self, mm_per_unit: float) -> Probe:
        if self._last is None or self._last.mm_per_unit != mm_per_unit:
            self._last = Probe(self._scan, mm_per_unit)
        return self._last

    def _off_size(self, best: Hypothesis) -> bool:
        size_known = (self.unit or unit_of(best.average_mm_per_unit)) in MM_PER_UNIT
        return bool(abs(np.log(best.fit.estimate.size)) > (0.12 if size_known else 0.02))
