"""`--verify`: searches for repairs, confirms them on real modules if asked, and gives a patch."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.errors import HarnessError, own_fault
from harness.fixes.harm import Alignment
from harness.runner.result import CellResult
from harness.workflows.run import Progress, Runner
from harness.workflows.trials import Trials, Variant, patch_of, secrets_of
from harness.workflows.verify.search import MOST_MINUTES, MOST_TRIALS, Repairs, RepairSearch
from harness.workflows.verify.trial import FixTrials, State, cell_for_trials
from harness.workflows.verify.verdicts import with_repairs


def patch_for(runner: Runner, results: Sequence[CellResult], progress: Progress | None) -> str:
    # A failure that a case file expects is no fault.
    results = [
        result for result in results if result.outcome != "error" and not _is_expected(result)
    ]
    if not any(result.trace.failures or result.findings for result in results):
        return ""
    try:
        return _search(runner, results, progress)
    except HarnessError:
        raise
    except Exception as error:
        raise HarnessError(own_fault(error, "in the search for a repair")) from error


def _is_expected(result: CellResult) -> bool:
    return result.outcome == "fail" and result.is_success


def _search(runner: Runner, results: Sequence[CellResult], progress: Progress | None) -> str:
    is_real = any(result.cell.case.modules == "run" for result in results)
    with tempfile.TemporaryDirectory(prefix="ansible-harness-") as folder:
        cells = [
            cell_for_trials(result, Path(folder, f"{index}.json"))
            for index, result in enumerate(results)
        ]
        trials = FixTrials(runner, cells, progress)
        trials.is_provisional = is_real
        start = trials.start(results)
        search = RepairSearch(trials)
        done = search.repair(start.results)
    if search.is_spent and progress:
        progress.say(
            f"The search reached its limit of {MOST_TRIALS} edits or {MOST_MINUTES} minutes."
        )
    set_aside = search.set_aside
    if is_real and done.steps and not _holds_for_real(runner, results, start, done.state, progress):
        reason = "the play then fails with real modules"
        set_aside += (
            replace(step.winner, ruling="undecided", reason=reason) for step in done.steps
        )
        done = Repairs(start)
    state = done.state
    # A repaired run gets further, and so may know secrets that the first did not.
    runs = [*results, *state.results]
    secrets = [run.trace.secrets for run in runs]
    for index, result in enumerate(results):
        result.findings = with_repairs(result, index, done.steps, set_aside, secrets)
    return patch_of(state.files, secrets_of(runs))


def _holds_for_real(
    runner: Runner,
    results: Sequence[CellResult],
    start: State,
    state: State,
    progress: Progress | None,
) -> bool:
    """Runs the winner with real modules. Only failures that it was not meant to cure may remain."""
    variant = Variant(state.files, state.extra_vars)
    cells = [result.cell for result in results]
    reruns = Trials(runner, cells[0], progress).run_in(variant, cells)
    for before, searched, real in zip(start.results, state.results, reruns, strict=True):
        twins = Alignment(before.trace, real.trace).twins
        uncured = {task.host for task in searched.trace.failures}
        old = {twins[task] for task in before.trace.failures if task.host in uncured}
        if real.outcome != "pass" and not (real.trace.failures and old >= set(real.trace.failures)):
            return False
    return True
