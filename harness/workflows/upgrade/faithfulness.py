"""Whether fixes keep what the old release did, also for values that today's run did not have.

The old code runs on the old release, and the patched code on the new one, with one other value for
each variable behind the edits. A forced run evaluates each expression apart, so one pair of runs
varies every variable at once.
"""

from collections.abc import Mapping
from dataclasses import replace

from harness.case import Case
from harness.environments import Target
from harness.fixes import Fix
from harness.fixes.files import edited_files
from harness.fixes.other_values import OtherValue, at_once, other_values
from harness.fixes.sites import edited_sites
from harness.runner.result import Cell
from harness.runner.visits import keeping_nothing
from harness.trace.repeats import visits_of
from harness.workflows import forced
from harness.workflows.forced import Expression, ForcedRun
from harness.workflows.forced.expressions import forced_case
from harness.workflows.run import Runner
from harness.workflows.trials import Variant
from harness.workflows.upgrade.results import Check, Line

_MOST_OTHER_VALUES = 6


def unfaithful_in(
    check: Check,
    fixes: Mapping[Line, Fix],
    patch: Fix,
    differing: set[Line],
    runner: Runner,
    releases: tuple[Target, Target],
) -> dict[Line, str]:
    """For each line whose fix is not, the values that show it. `patch` holds all of the fixes."""
    trace = check.results[-1].trace
    values = {line: other_values(trace, fix.edits, patch.edits) for line, fix in fixes.items()}
    texts = {
        line: {site.render.text for site in edited_sites(trace, fix.edits)}
        for line, fix in fixes.items()
    }
    found: dict[Line, str] = {}
    for turn in range(_MOST_OTHER_VALUES):
        now = {
            line: {origin: own[turn] for origin, own in origins.items() if turn < len(own)}
            for line, origins in values.items()
            if line not in found
        }
        now = {line: own for line, own in now.items() if own}
        if not now:
            break
        varied = {origin: value for own in now.values() for origin, value in own.items()}
        case = _narrowed(check, {text for line in now for text in texts[line]})
        altered = _altered_with(at_once(list(varied.values())), patch, case, runner, releases)
        # A line that is left unpatched differs whatever its values are.
        altered = [expression for expression in altered if expression.line not in differing]
        rendered = {render.text for expression in altered for render in expression.renders}
        for line, own in now.items():
            if texts[line] & rendered:
                found[line] = at_once([varied[origin] for origin in own]).words
    return found


def _narrowed(check: Check, texts: set[str]) -> Case:
    """A case that borrows does so for each task that neither renders these nor may feed them."""
    case = check.subject.case
    if case.lent_visits is None:
        return case
    tasks = [task for run in check.checked.forced for task in run.trace.tasks]
    needed: set[str | None] = set()
    names: set[str] = set()
    for task in reversed(tasks):
        is_feeding = not names.isdisjoint((*task.set_fact_names, *task.register))
        if is_feeding or (not task.is_borrowed and any(r.text in texts for r in task.renders)):
            needed.add(task.visit)
            names.update(variable.name for variable in task.variables)
    lent = visits_of(task for task in tasks if task.visit not in needed)
    return replace(keeping_nothing(case), lent_visits=lent)


def _altered_with(
    value: OtherValue, patch: Fix, case: Case, runner: Runner, releases: tuple[Target, Target]
) -> list[Expression]:
    """What the old code gave with this value, and the patched code no longer does."""
    cells = []
    for edits, target in zip(((), patch.edits), releases, strict=True):
        files = edited_files((*edits, *value.edits), case.cwd, case.overlay)
        variant = Variant(files, value.extra_vars, value.env, value.stubs)
        cells.append(Cell(forced_case(variant.of(case)), target))
    before, after = map(ForcedRun, runner.run(cells, diagnosed=False))
    if before.is_broken:
        # The old code does not work with this value either.
        return []
    if after.is_broken:
        return [found for own in before.by_task.values() for found in own.values()]
    return list(forced.altered(before, after))
