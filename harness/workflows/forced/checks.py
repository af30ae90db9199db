"""The check of one case on two releases: first as it is, and then forced.

The ordinary runs show what happens today, and the forced ones what would happen elsewhere in the
code. Both may show one fault, which then stands once. Nothing that the ordinary runs show is lost.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from harness.case import Case
from harness.diagnosis.finding import Choice
from harness.environments import Target
from harness.paths import real_shown_path
from harness.runner.result import Cell, CellResult
from harness.shapes.samples import STAND_IN
from harness.trace.changes import Change, LooseClause
from harness.trace.events import Origin, Prerequisite
from harness.workflows.compare import ComparedRuns, compare
from harness.workflows.compare.sides import Sides
from harness.workflows.forced.coverage import Coverage, coverage_of
from harness.workflows.forced.differences import forced_changes
from harness.workflows.forced.expressions import (
    ForcedRun,
    ForcingFailed,
    evaluate,
    expression_pairs,
)
from harness.workflows.forced.removals import removals_between, special_methods_between
from harness.workflows.run import Progress, Runner

# Ansible says this of some features in a plain warning.
_END_ANNOUNCED = re.compile(r"will be (?:disabled|removed)[\w ]* in ansible-core (\d+\.\d+)")
# It quotes a part of a template that forcing has cut out, since it knows no place for that.
_QUOTED_TEMPLATE = re.compile(r"""^While processing (['"]).*\1: """, re.DOTALL)


@dataclass(frozen=True)
class Deprecation:
    """`code`, `known`, `patched` and `choices` are as in a `Change`."""

    message: str
    removal: str | None
    file: str | None
    line: int | None
    code: str = ""
    known: bool = False
    patched: bool = False
    choices: tuple[Choice, ...] = ()
    kind: Literal["deprecation"] = "deprecation"


@dataclass(frozen=True, eq=False)
class Checked:
    # The ordinary runs. Their changes are among `changes`.
    comparison: ComparedRuns
    changes: tuple[Change, ...] = ()
    # Those that the new release gave.
    deprecations: tuple[Deprecation, ...] = ()
    coverage: Coverage = field(default_factory=Coverage)
    # The old release's and the new one's, unless an ordinary run could not start.
    forced: tuple[ForcedRun, ...] = ()
    # Why the forced runs broke, as by a timeout.
    problem: str | None = None


def check(
    runner: Runner,
    case: Case,
    old: Target,
    new: Target,
    progress: Progress | None = None,
) -> Checked:
    comparison = compare(runner, Cell(case, old), Cell(case, new), progress, past_failures=False)
    if "error" in (comparison.before.outcome, comparison.after.outcome):
        return Checked(comparison, comparison.changes)
    try:
        return _checked(comparison, *evaluate(runner, case, (old, new), progress))
    except ForcingFailed as error:
        return Checked(comparison, comparison.changes, problem=str(error))


def check_beside(
    runner: Runner,
    case: Case,
    old: Target,
    new: Target,
    progress: Progress | None,
    first: Checked,
) -> Checked:
    """As `check`, without ordinary runs where they would go through the same tasks as `first`'s.

    A change that is not in `first` still gets them, since they tell whether it bites today.
    """
    if not first.forced or case.allow:
        return check(runner, case, old, new, progress)
    try:
        before, after = evaluate(runner, case, (old, new), progress)
    except ForcingFailed:
        return check(runner, case, old, new, progress)
    has_loaded = not (before.trace.fatal or after.trace.fatal)
    if has_loaded and _unconditional(before) <= _unconditional(first.forced[0]):
        checked = _checked(replace(first.comparison, changes=()), before, after)
        if _lines(checked) <= _lines(first):
            return checked
    comparison = compare(runner, Cell(case, old), Cell(case, new), progress, past_failures=False)
    if "error" in (comparison.before.outcome, comparison.after.outcome):
        return Checked(comparison, comparison.changes)
    return _checked(comparison, before, after)


def _unconditional(run: ForcedRun) -> set[Origin | None]:
    """The tasks that an ordinary run would carry out, other than gathering facts."""
    tasks = (task for task in run.trace.tasks if task.short_action != "gather_facts")
    parts = ((task, part) for task in tasks for part in task.evaluations)
    return {task.origin for task, part in parts if part.path == ("action",) and not part.needs}


def _lines(checked: Checked) -> set[tuple[str | None, int | None, bool]]:
    return {(change.file, change.line, change.forced) for change in checked.changes}


def _checked(comparison: ComparedRuns, before: ForcedRun, after: ForcedRun) -> Checked:
    sides = Sides(before.result, after.result)
    pairs = expression_pairs(before, after)
    deprecations = (*deprecations_of(comparison.after), *deprecations_of(after.result))
    changes = (*removals_between(sides), *_together(comparison, forced_changes(sides, pairs)))
    told = {(change.file, change.line) for change in changes}
    untold = (
        replace(change, forced=True, prerequisites=(Prerequisite("reached"),))
        for change in special_methods_between(sides)
        if (change.file, change.line) not in told
    )
    return Checked(
        comparison,
        (*changes, *untold),
        tuple(dict.fromkeys(deprecations)),
        coverage_of(sides, comparison, pairs),
        (before, after),
    )


def deprecations_of(result: CellResult) -> Iterator[Deprecation]:
    for warning in result.warnings:
        announced = _END_ANNOUNCED.search(warning.message)
        is_of_forcing = repr(STAND_IN) in warning.message
        if (warning.kind == "deprecation" or announced) and not is_of_forcing:
            removal = warning.removal or (announced[1] if announced else None)
            file = warning.file and real_shown_path(warning.file, result.cell.case.cwd)
            message = _QUOTED_TEMPLATE.sub("", warning.message) if file else warning.message
            yield Deprecation(message, removal, file, warning.line)


def _together(comparison: ComparedRuns, forced: Iterable[Change]) -> tuple[Change, ...]:
    changes = list(comparison.changes)
    failed = {task.origin for task in comparison.after.trace.tasks if task.failed}
    for change in _once_each(forced):
        # One that has a place is joined already, and this is another fault on the same line.
        ordinary = [other for other in changes if not other.forced and not other.place]
        twin = next((other for other in ordinary if _is_at(other, change)), None)
        # The first fault of a task that failed is what it failed for.
        origin = change.task_run.origin if change.task_run else None
        is_first = change.breaks and not change.prerequisites and origin in failed
        if is_first:
            failed.remove(origin)
            vague = (other for other in ordinary if other.breaks and other.task == change.task)
            twin = twin or next(vague, None)
        if twin:
            changes[changes.index(twin)] = _joined(twin, change)
        elif is_first:
            changes.append(replace(change, forced=False))
        else:
            needs = change.prerequisites or (Prerequisite("reached"),)
            changes.append(replace(change, prerequisites=needs))
    return tuple(sorted(changes, key=lambda change: change.is_silent))


def _once_each(forced: Iterable[Change]) -> Iterator[Change]:
    """One change for each place: the one that is nearest to biting, with all of its hosts."""
    groups: dict[object, list[Change]] = {}
    for change in forced:
        if change.is_silent:
            within_line: object = change.variable and change.variable.partition("[")[0]
        else:
            within_line = change.place and change.place.start
        key = (change.file, change.line, change.is_silent, within_line)
        groups.setdefault(key, []).append(change)
    for group in groups.values():
        yield merged(sorted(group, key=lambda change: len(change.prerequisites)))


def merged(group: list[Change]) -> Change:
    """The first of several sightings of one change, with what the others add to it."""
    first = group[0]
    hosts = {host for change in group for host in change.hosts} - {first.host}
    links = {(link.file, link.line): link for change in group for link in change.links}
    clauses: dict[str, LooseClause] = {}
    for clause in (clause for change in group for clause in change.clauses):
        # One sighting in which it could be false shows that it is not always true.
        if clause.text not in clauses or clauses[clause.text].as_a_bool is None:
            clauses[clause.text] = clause
    return replace(
        first,
        other_hosts=tuple(sorted(hosts)),
        links=tuple(links.values()),
        clauses=tuple(clauses.values()),
        cases=tuple(dict.fromkeys(name for change in group for name in change.cases)),
    )


def _is_at(ordinary: Change, forced: Change) -> bool:
    if ordinary.is_silent != forced.is_silent:
        return False
    # A condition may stand in a variable, on a line where other tasks have other faults.
    if forced.clauses and ordinary.task != forced.task:
        return False
    places = [(ordinary.file, ordinary.line)]
    if not ordinary.is_silent:
        places += [(link.file, link.line) for link in ordinary.links]
    return (forced.file, forced.line) in places


def _joined(ordinary: Change, forced: Change) -> Change:
    """Forcing knows the whole fault, and that it is no accident of a made-up result."""
    if ordinary.is_silent:
        return merged([ordinary, forced])
    is_same_line = (ordinary.file, ordinary.line) == (forced.file, forced.line)
    is_explained = ordinary.finding and ordinary.finding.confidence != "suspected"
    if is_explained and not is_same_line and not forced.needs_decision:
        return ordinary
    return replace(
        forced,
        forced=False,
        prerequisites=(),
        host=ordinary.host,
        other_hosts=ordinary.other_hosts,
        variable=ordinary.variable if is_same_line else forced.variable,
        finding=ordinary.finding if is_explained else None,
        links=tuple(dict.fromkeys((*ordinary.links, *forced.links)))
        if is_same_line
        else forced.links,
    )
