"""The changes between two forced runs, without what only forcing caused.

Forcing evaluates a task in variables that no real run might give it. So a difference is dropped
if the value was undefined on both sides, if an unmet condition keeps that value away, or if it
only follows from an earlier failure of the new release.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import msgspec

from harness.diagnosis import operands
from harness.fixes import releases
from harness.secrets import MASK
from harness.shapes.texts import apparent_kind
from harness.trace import lineage, volatility
from harness.trace.causes import causes_in, differing, first_cause
from harness.trace.changes import Change, ChangeKind, LooseClause
from harness.trace.differences import differences
from harness.trace.errors import cause_in, without_origins
from harness.trace.events import Evaluation, Origin, Prerequisite, Render, TaskRun, VariableRead
from harness.trace.sources import Place
from harness.trace.values import Value
from harness.workflows.compare.groups import with_special_method
from harness.workflows.compare.sides import Sides
from harness.workflows.compare.values import Execution, value_changes
from harness.workflows.forced.conditions import loose_clauses
from harness.workflows.forced.expressions import Expression
from harness.workflows.forced.prerequisites import (
    Switches,
    came_the_same_way,
    is_for_another_release,
    is_kept_away,
)
from harness.workflows.forced.usage import UsedKinds

_PARSED_OR_NOT = ({"str", "list"}, {"str", "dict"})
_HEADER = "#jinja2:"


def forced_changes(sides: Sides, pairs: Mapping[Expression, Expression | None]) -> Iterator[Change]:
    """One for each expression and host that shows it, in the order of the run."""
    walk = _ForcedWalk(sides)
    both = ((old, new) for old, new in pairs.items() if new)
    for (before, after), group in itertools.groupby(
        both, lambda pair: (pair[0].task, pair[1].task)
    ):
        changes = [change for old, new in group for change in walk.changes(old, new)]
        walk.note_what_was_set(before, after, changes)
        yield from changes


class _ForcedWalk:
    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self._usage = UsedKinds(sides.before.trace)
        self._switches = Switches(sides.after.trace)
        # Variables that the new release could not set. What reads them shows nothing more.
        self._unset: set[str] = set()
        # Those that neither could, as from a made-up result. A real run would have them.
        self._unknown: set[str] = set()

    def note_what_was_set(self, before: TaskRun, after: TaskRun, changes: list[Change]) -> None:
        reads = [read for render in after.renders for read in render.reads]
        if not self._reads_unset(reads):
            self._unset -= {*_facts_of(after), *after.register}
        self._unset |= _facts_of(before) - _facts_of(after)
        self._unknown = self._unknown.union(after.set_fact_names) - _facts_of(after)
        # A task whose condition gives no bool is still forced to its end.
        if any(change.breaks and not change.clauses for change in changes):
            self._unset.update(after.register, after.set_fact_names)

    def changes(self, old: Expression, new: Expression) -> Iterator[Change]:
        if is_for_another_release(new.plain):
            return
        if old.plain.made_up_items != new.plain.made_up_items:
            return
        if new.plain.is_condition:
            clauses, needs = loose_clauses(self._usage, old, new)
            if clauses:
                yield self._forced(self._not_a_bool(new, clauses), new, needs)
            unparsed = list(self._unparsed(old, new))
            yield from unparsed
            if clauses or unparsed:
                return
        for was, now in ((old, new), *zip(old.clauses, new.clauses, strict=False)):
            if failed := self._failed(was, now):
                yield self._forced(self._failure(was, now, failed), new, failed.needs)
                return
        if old.best.fault or new.best.fault or old.best.stand_ins != new.best.stand_ins:
            return
        if came_the_same_way(old.plain, new.plain) and not self._reads_unset(new.reads):
            for silent in self._silent(old, new):
                yield self._forced(silent, new, new.plain.needs)

    def _unparsed(self, old: Expression, new: Expression) -> Iterator[Change]:
        """A condition on a list that is now a text may have the same truth only by chance."""
        if old.best.fault or new.best.fault not in (None, "not a bool"):
            return
        if self._reads_unset(new.reads):
            return
        for before, after in differing(old.uses_in(old.best), new.uses_in(new.best)):
            was, now = before.value, after.value
            if was and now and was.members is not None and apparent_kind(now) == was.kind:
                use = self._sides.links("use", new.place)
                for cause in causes_in([(before, after)], most=1):
                    change = self._sides.of_value(new.task, cause, use)
                    yield self._forced(change, new, new.plain.needs)

    def _forced(self, change: Change, new: Expression, needs: Iterable[Prerequisite]) -> Change:
        change = with_special_method(self._sides, change)
        scrub, place = self._sides.scrub_code, new.place
        if place and (self._sides.file_name(place.file), place.line) == (change.file, change.line):
            change = replace(change, place=place)
        needs = (need._replace(text=scrub(need.text)) for need in self._switches.among(needs))
        return replace(change, forced=True, prerequisites=tuple(needs))

    def _not_a_bool(self, new: Expression, clauses: list[LooseClause]) -> Change:
        scrub = self._sides.scrub_code
        scrubbed = tuple(
            LooseClause(
                scrub(clause.text), clause.kind, clause.as_a_bool and scrub(clause.as_a_bool)
            )
            for clause in clauses
        )
        change = self._sides.change(new.task, "fails", "condition", new.place)
        return replace(change, clauses=scrubbed, to_type=clauses[0].kind)

    def _failed(self, old: Expression, new: Expression) -> Evaluation | None:
        """The new release's try that shows a failure of its own."""
        if new.plain.fault not in ("error", "undefined") or is_for_another_release(new.plain):
            return None
        if self._reads_unset(new.reads):
            return None
        undefined = {read.name for read in new.reads if read.value.kind == "undefined"}
        if new.plain.fault == "undefined" and undefined & self._unknown:
            return None
        if old.plain.fault is None and _fails_on_real_values(old, new):
            return new.plain
        if new.best.fault != "error":
            return None
        has_same_stand_ins = new.best.stand_ins and old.best.stand_ins == new.best.stand_ins
        if old.best.fault is None and has_same_stand_ins:
            return new.best
        # Before it reads anything, so no value is to blame.
        is_unread = bool(new.renders) and not any(render.reads for render in new.renders)
        got_further = (
            old.best.fault is None
            or any(render.reads for render in old.renders)
            or (old.missing_plugin and not new.missing_plugin)
        )
        return new.best if is_unread and got_further else None

    def _reads_unset(self, reads: Iterable[VariableRead]) -> bool:
        return any(read.name in self._unset for read in reads)

    def _failure(self, old: Expression, new: Expression, failed: Evaluation) -> Change:
        sides = self._sides
        place = _cause_of(new, failed) or new.place
        change = replace(
            sides.change(new.task, "fails", "task", place),
            detail=sides.error(without_origins(cause_in(failed.error or ""))),
            fix=releases.for_failure(failed, place),
            links=() if place == new.place else sides.links("use", new.place),
        )
        if new.missing_plugin:
            return replace(change, subject="plugin", name=sides.scrub_code(new.missing_plugin))
        cause = first_cause(differing(old.uses, new.uses))
        if cause is None or cause.after.place is None:
            return change
        change = sides.with_values(change, cause.difference.before, cause.difference.after)
        to_cause = sides.links("cause", cause.after.place, cause.after.label)
        fix = change.fix or sides.caused_by(change, cause).fix
        return replace(change, variable=to_cause[0].name, fix=fix, links=(*change.links, *to_cause))

    def _silent(self, old: Expression, new: Expression) -> list[Change]:
        """A task's arguments, facts and file are compared together, once its action has run."""
        sides, evaluation = self._sides, new.best
        if evaluation.path == ("action",):
            return self._of_action(old, new)
        kind: ChangeKind
        if evaluation.is_condition:
            kind, truth = "value", str(evaluation.truth).lower()
            differs = old.best.truth != evaluation.truth
        else:
            kind, truth = "items", ""
            is_loop = evaluation.attempt is None
            # What differs only inside an item shows where the task uses that.
            found = differences(old.best.value, evaluation.value) if is_loop else ()
            differs = any(not difference.path for difference in found)
        if not differs or evaluation.stand_ins or _varies(new) or _has_masked_keys(old, new):
            return []
        if is_kept_away(new.plain, [*old.reads, *new.reads]):
            return []
        if cause := first_cause(differing(old.uses, new.uses)):
            effect = sides.links("truth" if truth else "items", new.place, truth)
            return [sides.of_value(new.task, cause, effect)]
        change = sides.change(new.task, kind, "keyword", new.place)
        return [replace(change, name=str(evaluation.path[0]), detail=truth)]

    def _of_action(self, old: Expression, new: Expression) -> list[Change]:
        was, now = (
            Execution(side.trace, side.task, side.plain.attempt or 0) for side in (old, new)
        )
        if _lacks_an_argument(was) or _lacks_an_argument(now) or _has_masked_keys(old, new):
            return []
        if self._reads_unset(_reads_for_action(now)):
            return []
        changes = list(value_changes(self._sides, was, now))
        if new.plain.needs:
            changes = [change for change in changes if not change.is_harmless]
        if changes and is_kept_away(new.plain, [*_reads_for_action(was), *_reads_for_action(now)]):
            # Whether a text is read as a list or dict does not turn on the values inside it.
            return [c for c in changes if {c.from_type, c.to_type} in _PARSED_OR_NOT]
        return changes


def _facts_of(task: TaskRun) -> set[str]:
    """Those that later tasks get, so none that it set for a made-up item of its own loop."""
    made_up = set(map(id, task.made_up_attempts))
    real = [attempt for attempt in task.attempts if id(attempt) not in made_up]
    return set(msgspec.structs.replace(task, attempts=real).stored_facts)


def _fails_on_real_values(old: Expression, new: Expression) -> bool:
    """Whether a run that gets here could have the values on which the new release failed."""
    if new.plain.fault == "undefined":
        # What both releases found undefined, a branch that is taken may well define.
        if new.plain.needs and old.lacks_a_value:
            return False
        if not came_the_same_way(old.plain, new.plain):
            return False
        # The old release fails for it too, unless it skips the task.
        if new.plain.path == ("delegate_to",) and not _is_skipped(old):
            return False
    refused = _refused_value(new.task.renders[slice(*new.plain.renders)], new.plain)
    if refused and refused.kind != "undefined":
        # No value makes a range or a generator fit to be stored.
        return True
    return not is_kept_away(new.plain, [*old.reads, *new.reads])


def _is_skipped(expression: Expression) -> bool:
    """Whether a condition of its task is false, in the variables as they are."""
    attempt = expression.plain.attempt
    own = (e for e in expression.task.evaluations if e.attempt == attempt and e.path[0] == "when")
    whole = (e for e in own if e.clause is None and not e.stand_ins and not e.supposes)
    return any(evaluation.truth is False for evaluation in whole)


def _lacks_an_argument(execution: Execution) -> bool:
    own = (e for e in execution.task.evaluations if e.attempt == execution.index)
    return any(evaluation.fault for evaluation in own if evaluation.path[0] == "args")


def _reads_for_action(execution: Execution) -> list[VariableRead]:
    renders = (r for r in execution.task.renders if r.attempt == execution.index)
    return [read for r in renders if r.purpose in ("argument", "plugin") for read in r.reads]


def _has_masked_keys(*sides: Expression) -> bool:
    """The two runs may not mask the same keys, and then equal mappings seem to differ."""
    values = (tried.value for side in sides for tried in side.task.evaluations if tried.value)
    return any(MASK in str(path) for value in values for path, _ in value.walk())


def _varies(new: Expression) -> bool:
    return new.is_chancy or any(map(volatility.varies, lineage.dependencies(new.uses)))


def _refused_value(renders: Iterable[Render], failed: Evaluation) -> Value | None:
    """What one of these templates gave, and Ansible then refused to store."""
    for render in renders:
        gave = render.result or render.expression
        if gave and f"Type '{gave.cls}'" in (failed.error or ""):
            return gave
    return None


def _cause_of(new: Expression, failed: Evaluation) -> Place | None:
    """The innermost template that failed, if that is a variable's or a file."""
    task, sources = new.task, new.trace.sources
    for index in reversed(range(*failed.renders)):
        render = task.renders[index]
        if not render.error and not _refused_value([render], failed):
            continue
        origin = render.origin
        if origin is None or origin == failed.origin:
            continue
        if origin.column and origin.line and sources.file(origin.file).index.by_value:
            return sources.of_text(origin)
        for operation in task.operations:
            if operation.render == index and operation.raised:
                return operands.Site(new.trace, task, operation).place
        is_header = render.text.startswith(_HEADER) and not render.reads
        return sources.of_line(Origin(origin.file, 1 if is_header else None, None))
    return None
