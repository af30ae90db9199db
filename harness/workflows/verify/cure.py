"""Judges a trial: is the failure gone, is nothing else harmed, and is no check weakened?"""

from dataclasses import dataclass, field

from harness.fixes import Fix, checks, harm
from harness.runner.result import CellResult
from harness.shapes.texts import apparent_kind
from harness.trace import lineage
from harness.trace.events import TaskRun
from harness.trace.failure import Failure, first_failure
from harness.trace.operation_nodes import node_of
from harness.trace.operations import failing_operation, failing_plugin_operation
from harness.trace.sameness import same_reason


@dataclass
class Cure:
    """What an edit did to one cell. With an `objection`, the rest says nothing."""

    objection: str | None = None
    # Failed tasks of the edited run: those that failed so before, and those that it got on to.
    unchanged: dict[TaskRun, TaskRun] = field(default_factory=dict)
    further: list[TaskRun] = field(default_factory=list)
    # How many tasks that passed now have other values.
    changes: int = 0


def judge(before: CellResult, after: CellResult, fix: Fix, failed: TaskRun | None) -> Cure:
    """Compares a cell with itself after an edit.

    `failed` is the task that the fix is for, in whichever cell it failed.
    """
    names = (fix.variable, *(finding.variable for finding in fix.findings))
    repaired = {name.partition(".")[0] for name in names if name}
    if objection := _broken(before, after) or _weakened(before, after):
        return Cure(objection)
    alignment = harm.Alignment(before.trace, after.trace)
    cure = Cure()
    if objection := _sort_failures(alignment, cure):
        return Cure(objection)
    failures = [first_failure(before.trace, task) for task in before.trace.failures]
    for failure in failures:
        twin = alignment.twins[failure.task]
        if objection := _evaded(failure, twin):
            return Cure(objection)
    if objection := harm.nonsense(alignment):
        return Cure(objection)
    if failed and harm.spoils_sound_runs(alignment, failed, repaired):
        return Cure(f"it changes what task `{failed.name}` does where it passed")
    uses = [use for failure in failures for use in failure.dependencies]
    behind = {use.setter[0] for use in uses if use.setter}
    allowed = harm.computed_from_edit(alignment, repaired | {use.name for use in uses}, behind)
    for task in alignment.changed:
        twin = alignment.twins[task]
        if task not in allowed:
            return Cure(f"it changes task `{task.name}`, which passed")
        was_checked = task.short_action == "assert" and task.status != "skipped"
        if was_checked and (twin is None or twin.status == "skipped"):
            return Cure(f"it skips the check `{task.name}`")
    cure.changes = len(alignment.changed)
    return cure


def _broken(before: CellResult, after: CellResult) -> str | None:
    trace = after.trace
    is_unexplained = after.outcome == "error" or (after.outcome == "fail" and not trace.failures)
    has_stopped = is_unexplained or trace.fatal or trace.refusals or trace.unfinished
    if has_stopped and (before.outcome, before.problem) != (after.outcome, after.problem):
        return "Ansible then stops"
    return None


def _weakened(before: CellResult, after: CellResult) -> str | None:
    for path in map(str, after.trace.overlay):
        old, new = before.trace.sources.file(path), after.trace.sources.file(path)
        if old.text != new.text and (how := checks.weakened(old, new)):
            return how
    return None


def _sort_failures(alignment: harm.Alignment, cure: Cure) -> str | None:
    """Puts each failure of the edited run into the cure, unless it is a step back."""
    before, after = alignment.before, alignment.after
    failed_before = {task.host: task for task in before.failures}
    originals = {twin: task for task, twin in alignment.twins.items() if twin}
    for task in after.failures:
        was, original = failed_before.get(task.host), originals.get(task)
        if original and original is not was and original.failed:
            # A run that keeps going had this failure too, before its last one.
            continue
        if original is None and (was or before.failures or before.fatal):
            cure.further.append(task)
        elif was is None or original is not was:
            return f"task `{task.name}` then fails"
        else:
            old, new = first_failure(before, was), first_failure(after, task)
            if _is_further(old, new):
                cure.further.append(task)
            elif same_reason(old, new):
                cure.unchanged[was] = task
            else:
                return f"task `{task.name}` then fails in another way"
    return None


def _is_further(old: Failure, new: Failure) -> bool:
    """Whether a task now fails on a later item, or in code that the edit has left alone."""
    if (new.index or 0) > (old.index or 0) and old.index is not None:
        return True
    was, now = _culprit(old), _culprit(new)
    if now is None or (was is not None and was in now) or now in _evaluated(old):
        return False
    for path in map(str, new.trace.overlay):
        before, after = (failure.trace.sources.file(path).text for failure in (old, new))
        if after.count(now) > before.count(now):
            return False
    return old.index is not None or new.index is None


def _evaluated(failure: Failure) -> set[str]:
    """The expressions of the failed task that had given a value."""
    task = failure.task
    sound = (
        operation
        for operation in task.operations
        if operation.result and operation.result.kind != "undefined"
    )
    return {found[0].source(found[1]) for operation in sound if (found := node_of(task, operation))}


def _culprit(failure: Failure) -> str | None:
    """The code that failed."""
    for render in failure.broken[:1]:
        operation = failing_operation(failure.task, render)
        located = operation and node_of(failure.task, operation)
        return located[0].source(located[1]) if located else render.text
    operation = failing_plugin_operation(failure.task, failure.index)
    if operation and operation.file:
        return failure.trace.sources.file(operation.file).line(operation.line)
    return failure.assertion


def _evaded(failure: Failure, twin: TaskRun | None) -> str | None:
    """A task that failed must now run, unless it was its condition or its loop that was wrong."""
    task = failure.task
    if twin is not None and (twin.failed or (twin.status != "skipped" and twin.attempts)):
        return None
    if task.short_action == "fail" or (failure.broken and failure.broken[0].purpose == "condition"):
        return None
    if failure.index is None and (task.loop is None or failure.given):
        # Nothing to loop over is right only if the loop was given nothing.
        given = (use.value for use in failure.given if use.value and not use.is_loop)
        if not any(value.members or (value.kind == "str" and value.text) for value in given):
            return None
        if failure.broken or not (task.loop and (task.loop.members or task.loop.text)):
            return None
    read = (
        use
        for condition in failure.conditions
        for use in lineage.uses_in(failure.trace, task, condition)
    )
    if any(use.value and apparent_kind(use.value) for use in lineage.dependencies(read)):
        # Text such as "false" had let it run.
        return None
    return f"task `{task.name}` then does not run"
