"""The result of an upgrade check: what all of a project's cases showed, with each thing once.

A role that three playbooks use on two systems is checked six times. A fault in it is one change,
which names those six cases.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.errors import ExitStatus
from harness.runner.result import CellResult, exit_status
from harness.trace.changes import Change
from harness.trace.events import Origin
from harness.workflows.forced import Checked, Coverage, Deprecation
from harness.workflows.forced.checks import merged
from harness.workflows.project.extent import Dependency, is_below
from harness.workflows.project.plan import MADE_UP_HOST, Subject

# A file as reports name it, and a line's number.
Line = tuple[str | None, int | None]


@dataclass(frozen=True, eq=False)
class Check:
    subject: Subject
    checked: Checked

    @property
    def name(self) -> str:
        return self.subject.name

    @property
    def sides(self) -> tuple[CellResult, CellResult]:
        return self.checked.comparison.before, self.checked.comparison.after

    @property
    def results(self) -> tuple[CellResult, ...]:
        """The ordinary runs and then the forced ones, each with the old release first."""
        return (*self.sides, *(run.result for run in self.checked.forced))

    @property
    def problem(self) -> str | None:
        """Why the case could not be compared, or not in full."""
        if exit_status(self.sides) in (ExitStatus.BAD_INPUT, ExitStatus.BROKEN):
            return next((side.problem for side in self.sides if side.problem), "it did not run")
        return self.checked.problem

    @property
    def is_broken(self) -> bool:
        """Whether a run of it timed out, or ended for a reason that is not the project's."""
        return exit_status(self.sides) == ExitStatus.BROKEN or bool(self.checked.problem)


@dataclass(frozen=True, eq=False, kw_only=True)
class UpgradeResult:
    # What the user asked to have checked.
    names: tuple[str, ...]
    # The folder from which files are named.
    cwd: Path
    # The two releases.
    labels: tuple[str, str]
    checks: tuple[Check, ...]
    # By file and line.
    changes: tuple[Change, ...]
    deprecations: tuple[Deprecation, ...]
    missing: tuple[Dependency, ...]
    coverage: Coverage
    patch: str = ""
    # Where the patch applies.
    patch_folder: Path
    fails_on_deprecations: bool = False
    is_interrupted: bool = False
    # The names of the cases that an interruption kept from being checked.
    left: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        return not self.is_interrupted and not any(check.is_broken for check in self.checks)

    @property
    def problems(self) -> list[str]:
        return [f"{check.name}: {check.problem}" for check in self.checks if check.problem]

    @property
    def has_real_hosts(self) -> bool:
        return any(host != MADE_UP_HOST for change in self.changes for host in change.hosts)

    @property
    def new_changes(self) -> list[Change]:
        return [change for change in self.changes if not change.known]

    @property
    def new_deprecations(self) -> list[Deprecation]:
        return [deprecation for deprecation in self.deprecations if not deprecation.known]

    @property
    def known(self) -> int:
        """How many findings the baseline has."""
        found = len(self.changes) + len(self.deprecations)
        return found - len(self.new_changes) - len(self.new_deprecations)

    @property
    def exit_status(self) -> ExitStatus:
        if self.is_interrupted:
            return ExitStatus.INTERRUPTED
        if not self.complete:
            return ExitStatus.BROKEN
        if any(change.kind != "passes" for change in self.new_changes):
            return ExitStatus.FAILED
        if self.fails_on_deprecations and self.new_deprecations:
            return ExitStatus.FAILED
        is_unusable = any(check.problem and not check.subject.is_optional for check in self.checks)
        if is_unusable or (self.coverage.tasks and not self.coverage.reached):
            return ExitStatus.BAD_INPUT
        return ExitStatus.PASSED


def changes_in(checks: Sequence[Check], scratch: Path) -> tuple[Change, ...]:
    groups: dict[Hashable, list[Change]] = {}
    for check in checks:
        # One line may hold several faults, and each case shows them in the same order.
        seen: Counter[Hashable] = Counter()
        for change in check.checked.changes:
            change = _in_users_files(change, scratch)
            code = _code(check.sides[1], change.file, change.line)
            key = _identity(change)
            if change.place:
                seen[key] += 1
            sighting = replace(change, cases=(check.name,), code=code)
            groups.setdefault((key, max(seen[key], 1)), []).append(sighting)
    # What an ordinary run showed says more than what was forced.
    nearest_first = (sorted(group, key=_distance) for group in groups.values())
    return tuple(sorted(map(merged, nearest_first), key=position))


def deprecations_in(checks: Sequence[Check], scratch: Path) -> tuple[Deprecation, ...]:
    """One that has a line is not said again without it."""
    found: dict[Deprecation, None] = {}
    for check in checks:
        for use in check.checked.deprecations:
            if is_below(use.file, scratch):
                found[replace(use, file=None, line=None)] = None
            else:
                found[replace(use, code=_code(check.sides[1], use.file, use.line))] = None
    placed = {use.message for use in found if use.file}
    kept = (use for use in found if use.file or use.message not in placed)
    return tuple(sorted(kept, key=position))


def _identity(change: Change) -> Hashable:
    """Equal for one change as different cases show it."""
    if change.line is None:
        return change.file, change.kind, change.task, change.variable, change.detail
    if change.is_silent:
        return change.file, change.line, change.kind, change.variable
    return change.file, change.line, change.kind, change.name, bool(change.clauses)


def _distance(change: Change) -> tuple[bool, int]:
    return change.forced, len(change.prerequisites)


def _in_users_files(change: Change, scratch: Path) -> Change:
    """A cause in a made-up play or inventory is nothing to edit, so its task takes its place."""
    links = tuple(link for link in change.links if not is_below(link.file, scratch))
    if not is_below(change.file, scratch):
        return replace(change, links=links)
    change = replace(change, file=None, line=None, excerpt=None, links=links[1:])
    return replace(change, file=links[0].file, line=links[0].line) if links else change


def _code(result: CellResult, file: str | None, line: int | None) -> str:
    if file is None or line is None:
        return ""
    place = result.trace.sources.of_line(Origin(str(result.cell.case.cwd / file), line, None))
    if place is None or place.excerpt is None:
        return ""
    return (place.excerpt.before + place.excerpt.marked + place.excerpt.after).strip()


def position(found: Change | Deprecation) -> tuple[str, int]:
    return found.file or "", found.line or 0
