"""Trials that also reach the code which an ordinary run leaves out."""

from collections.abc import Sequence

from harness.environments import Target
from harness.workflows.forced.expressions import ForcedRun, evaluate
from harness.workflows.trials import Trials, Variant


class ForcedTrials(Trials):
    def evaluate(self, variant: Variant, targets: Sequence[Target]) -> list[ForcedRun]:
        """One forced run on each release."""
        return evaluate(self._runner, variant.of(self._cell.case), targets, self._progress)
