"""Tries the fixes of confirmed faults, each in the run that confirmed it, and makes the patch.

The trial is that of `--verify`, so an edit that loses information or invents a value is a choice
for the user, and never a part of the patch.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.diagnosis.finding import Finding
from harness.diagnosis.operands import Site
from harness.errors import HarnessError
from harness.fixes.files import edited_files
from harness.fixes.fix import GUESSED, Fix
from harness.fixes.proposals import propose
from harness.fixes.words import as_choice, spelled_out
from harness.runner.result import CellResult
from harness.trace.events import TaskRun
from harness.trace.failure import first_failure
from harness.trace.model import Trace
from harness.workflows.check.bearing import cost_of_a_run
from harness.workflows.run import Progress, Runner
from harness.workflows.trials import patch_of, secrets_of
from harness.workflows.verify.trial import FixTrials

_MOST_FOR_ONE_FAULT = 3
_MOST_TASKS_IN_ALL = 3000


class Confirmation(NamedTuple):
    """The ordinary run that shows a fault, and the task that fails in it."""

    result: CellResult
    task: TaskRun


class Patcher:
    def __init__(self, runner: Runner, progress: Progress | None) -> None:
        self._runner, self._progress = runner, progress
        self._tasks_left = _MOST_TASKS_IN_ALL
        self._cures: list[tuple[Fix, CellResult]] = []

    def tried(self, finding: Finding, shown: Confirmation) -> Finding:
        """The finding with the first fix that cures it, or else with the choices that would."""
        trials = FixTrials(self._runner, [shown.result.cell], self._progress)
        trials.needs_an_end = False
        trace, cwd = shown.result.trace, shown.result.cell.case.cwd
        choices = []
        # Advice that cannot be tried stays untried, and must not cost the report.
        with contextlib.suppress(HarnessError, OSError):
            for fix in self._affordable(_fixes_for(finding, shown), shown):
                tried = trials.tried(trials.start([shown.result]), fix, 0, shown.task)
                if tried.ruling != "refuted" and _still_fails(shown, tried.state.results[0]):
                    continue
                if tried.ruling == "cures":
                    self._cures.append((fix, shown.result))
                    words = spelled_out(fix, trace, [trace.secrets])
                    return replace(finding, fix=words, fix_proven=True, choices=())
                if tried.ruling == "choice":
                    choices.append(as_choice(fix, trace, cwd, [trace.secrets], tried.reason))
        return replace(finding, fix="", choices=tuple(choices)) if choices else finding

    def _affordable(self, fixes: Sequence[Fix], shown: Confirmation) -> Iterator[Fix]:
        left_out = shown.result.cell.case.left_out
        for fix in fixes[:_MOST_FOR_ONE_FAULT]:
            self._tasks_left -= cost_of_a_run(len(shown.result.trace.tasks), len(left_out))
            if self._tasks_left >= 0:
                yield fix

    def patch(self, cwd: Path, folder: Path) -> str:
        edits = dict.fromkeys(edit for fix, _ in self._cures for edit in fix.edits)
        runs = [result for _, result in self._cures]
        return patch_of(edited_files(edits, cwd), secrets_of(runs), folder) if edits else ""


def _still_fails(shown: Confirmation, after: CellResult) -> bool:
    """On the same line, for whatever reason. A trial looks only at each host's last failure."""
    own, line = (shown.task.origin, shown.task.host), _failing_line(shown.result.trace, shown.task)
    twins = (task for task in after.trace.tasks if task.failed and (task.origin, task.host) == own)
    return any(not line or _failing_line(after.trace, task) in (line, None) for task in twins)


def _failing_line(trace: Trace, task: TaskRun) -> tuple[str, int | None] | None:
    operation = first_failure(trace, task).operation
    place = Site(trace, task, operation).place if operation else None
    return (place.file, place.line) if place else None


def _fixes_for(finding: Finding, shown: Confirmation) -> list[Fix]:
    """The finding's own, and for a wrong type those that change the use."""
    failure = first_failure(shown.result.trace, shown.task)
    if not finding.remedies and finding.expected_type is None:
        return []
    fixes = propose(failure, [replace(finding, host=shown.task.host)])
    return [
        fix
        for fix in fixes
        if fix.cost < GUESSED and (fix.findings or not finding.remedies)
        if fix.edits and all(edit.file == finding.file for edit in fix.edits)
        if not _moves_a_left_out_task(fix, shown.result)
    ]


def _moves_a_left_out_task(fix: Fix, result: CellResult) -> bool:
    """The run knows those by their lines, so the trial would leave out others."""
    files = {file for file, _ in result.cell.case.left_out}
    for edit in (edit for edit in fix.edits if edit.file in files):
        old = result.trace.sources.file(edit.file).text[edit.start : edit.end]
        if old.count("\n") != edit.replacement.count("\n"):
            return True
    return False
