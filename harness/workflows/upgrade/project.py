"""The upgrade check of a whole project: each of its cases on two releases, and then the patch.

What has been found is whole after every case, so an interruption loses only the cases in hand.
"""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.case import Case, StrPath
from harness.environments import Target
from harness.errors import InputError
from harness.outputs import Output
from harness.runner.result import Cell
from harness.trace.changes import Change
from harness.trace.model import Trace
from harness.workflows import forced
from harness.workflows.forced.checks import check_beside
from harness.workflows.project import extent
from harness.workflows.project.agenda import Agenda
from harness.workflows.project.plan import Plan, Subject
from harness.workflows.run import Progress, Runner, check_before_running
from harness.workflows.trials import Stopped
from harness.workflows.upgrade import results
from harness.workflows.upgrade.patching import with_patch
from harness.workflows.upgrade.proof import Prover
from harness.workflows.upgrade.results import Check, UpgradeResult


@dataclass(frozen=True)
class Headway:
    """How far the check has come when one more case is done."""

    done: int
    # This may still change, since each case shows which others are needed.
    left: int
    seconds: float
    # Those that no earlier case has shown.
    changes: tuple[Change, ...]


def upgrade(
    runner: Runner,
    paths: Sequence[StrPath],
    base: Case,
    old: Target,
    new: Target,
    *,
    outputs: Sequence[Output] = (),
    progress: Progress | None = None,
    on_headway: Callable[[Headway], None] | None = None,
) -> UpgradeResult:
    """`base` holds the inventory and options."""
    if base.modules == "run":
        raise InputError(
            "`upgrade` runs no module. For real results, record them once with "
            "`run --modules run --record FILE`, and give --replay FILE here."
        )
    if old == new:
        raise InputError(f"Both releases are {old.label}, so nothing can change.")
    with tempfile.TemporaryDirectory(prefix="ansible-harness-upgrade-") as folder:
        scratch = Path(folder).resolve()
        project = _UpgradedProject(paths, base, (old, new), scratch)
        cells = [Cell(subject.case, old) for subject in project.agenda.waiting]
        check_before_running(cells or [Cell(replace(base, action="ping"), old)], outputs)
        try:
            for headway in project.check_all(runner, progress):
                if on_headway:
                    on_headway(headway)
            prover = Prover(runner, project.checks, (old, new), progress)
            return with_patch(project.result(), prover, scratch)
        except KeyboardInterrupt:
            raise Stopped(replace(project.result(), is_interrupted=True)) from None


class _UpgradedProject:
    def __init__(
        self, paths: Sequence[StrPath], base: Case, releases: tuple[Target, Target], scratch: Path
    ) -> None:
        self._base, self._releases, self._scratch = base, releases, scratch
        self._plan = Plan(paths, replace(base, fail_on=None, visits={}), scratch)
        self._start = time.monotonic()
        self._told: set[tuple[str, int]] = set()
        self.checks: list[Check] = []
        self.agenda: Agenda[forced.Checked] = Agenda(self._plan)

    def check_all(self, runner: Runner, progress: Progress | None) -> Iterator[Headway]:
        # By the playbook. Its further systems are only started once this one has ended.
        on_first_system: dict[object, forced.Checked] = {}
        largest = next((subject.case.playbook for subject in self.agenda.waiting), None)

        def check(subject: Subject) -> forced.Checked:
            if progress:
                progress.say(f"checking {subject.name}")
            case, (old, new) = subject.case, self._releases
            first = on_first_system.get(case.playbook)
            if first is None and case.lent_visits and self._has_made_up_hosts(case):
                first = on_first_system[largest]
            if first:
                checked = check_beside(runner, case, old, new, progress, first)
            else:
                checked = forced.check(runner, case, old, new, progress)
            on_first_system.setdefault(case.playbook, checked)
            return checked

        for subject, checked in self.agenda.checked(runner, check, _forced_traces, cells_at_once=2):
            self.checks.append(Check(subject, checked))
            found = results.changes_in(self.checks[-1:], self._scratch)
            new = tuple(change for change in found if results.position(change) not in self._told)
            self._told.update(map(results.position, new))
            left = self.agenda.expected
            yield Headway(len(self.checks), left, time.monotonic() - self._start, new)

    def _has_made_up_hosts(self, case: Case) -> bool:
        """A run on the user's own inventory may show what no other playbook's does."""
        made_up = [extent.is_below(str(source), self._scratch) for source in case.inventory]
        return bool(made_up) and all(made_up)

    def result(self) -> UpgradeResult:
        checks, cwd, scratch = self.checks, self._base.cwd, self._scratch
        left = self.agenda.left
        is_cut_short = left or any(check.is_broken for check in checks)
        parts = (check.checked.coverage for check in checks)
        old, new = self._releases
        return UpgradeResult(
            names=self._plan.names,
            cwd=cwd,
            labels=(old.label, new.label),
            checks=tuple(checks),
            changes=results.changes_in(checks, scratch),
            deprecations=results.deprecations_in(checks, scratch),
            missing=extent.missing_in(result for check in checks for result in check.results),
            coverage=extent.coverage_in(parts, self._plan, is_cut_short=bool(is_cut_short)),
            fails_on_deprecations=self._base.fail_on is not None,
            patch_folder=self._plan.patch_folder,
            left=tuple(left),
        )


def _forced_traces(checked: forced.Checked) -> list[Trace]:
    return [run.trace for run in checked.forced]
