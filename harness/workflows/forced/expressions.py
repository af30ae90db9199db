"""A forced run, as the expressions that it evaluated.

An expression is one template or condition of one task, for one loop item. `("when", 1)` of the
task on line 7 is the same expression in any two runs that `trace/pairing.py` pairs that task in,
whether they differ in the release or in an edit.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from harness.case import Case
from harness.environments import Target
from harness.errors import HarnessError
from harness.paths import real_shown_path
from harness.runner.result import Cell, CellResult
from harness.trace import errors, lineage, volatility
from harness.trace.differences import differences
from harness.trace.events import Evaluation, Render, TaskRun, VariableRead
from harness.trace.lineage import Use
from harness.trace.model import Trace
from harness.trace.pairing import attempt_pairs, task_pairs
from harness.trace.sources import Place
from harness.trace.values import Value, ValuePath
from harness.workflows.compare.values import Execution
from harness.workflows.compare.written_files import written_by
from harness.workflows.run import Progress, Runner


class ForcingFailed(HarnessError):
    """A forced run broke or timed out, so it says nothing of the case."""


@dataclass(eq=False)
class Expression:
    """A template, a condition or a clause of one, with each try that one release made of it."""

    result: CellResult = field(repr=False)
    task: TaskRun = field(repr=False)
    # In the variables as they were.
    plain: Evaluation
    # With stand-ins, if it failed without.
    best: Evaluation
    # By what each supposes of the variable that a condition tests.
    supposed: dict[str, Evaluation] = field(default_factory=dict)
    clauses: "list[Expression]" = field(default_factory=list)

    @property
    def trace(self) -> Trace:
        return self.result.trace

    @property
    def renders(self) -> list[Render]:
        return self.task.renders[slice(*self.best.renders)]

    @property
    def reads(self) -> list[VariableRead]:
        """What it read in the variables as they were."""
        renders = self.task.renders[slice(*self.plain.renders)]
        return [read for render in renders for read in render.reads]

    @property
    def uses(self) -> list[Use]:
        """As `reads`, with the way that each value came."""
        return self.uses_in(self.plain)

    def uses_in(self, tried: Evaluation) -> list[Use]:
        return lineage.uses_of(self.trace, self.task, self.task.renders[slice(*tried.renders)])

    @property
    def lacks_a_value(self) -> bool:
        """Whether it read something undefined, other than to ask whether that is defined."""
        renders = range(*self.best.renders)
        asked = {
            operand.reference.path
            for operation in self.task.operations
            if operation.render in renders and operation.name in ("defined", "undefined")
            for operand in operation.operands
            if operand.reference
        }
        reads = (read for render in self.renders for read in render.reads)
        return any(r.value.kind == "undefined" and (r.name, *r.path) not in asked for r in reads)

    @property
    def missing_plugin(self) -> str | None:
        """The filter or test for want of which it failed. Some releases name its collection."""
        missing = errors.MISSING_PLUGIN.search(self.best.error or "")
        return missing[1] if missing else None

    @property
    def is_chancy(self) -> bool:
        return any(volatility.is_chancy(render.text) for render in self.renders)

    @property
    def value(self) -> Value | None:
        """What it gave. For an action, that is the file that it rendered or the facts it made."""
        if self.best.path != ("action",):
            return self.best.value
        attempt = self.best.attempt or 0
        for written in written_by(self.task, attempt).values():
            return Value("str", text=written.text)
        return Execution(self.trace, self.task, attempt).facts

    @property
    def place(self) -> Place | None:
        sources, (keyword, *path) = self.trace.sources, self.plain.path
        origin = self.plain.origin
        if self.plain.is_condition and origin and origin.line:
            return sources.of_text(origin)
        if keyword == "action":
            return sources.of_line(self.task.origin)
        return sources.in_task(self.task, None if keyword == "args" else str(keyword), tuple(path))

    @property
    def line(self) -> tuple[str | None, int | None]:
        """The file, as reports name it, and the line at which it begins."""
        file, line = self.result.place_of(self.best.origin or self.task.origin)
        return file and real_shown_path(file, self.result.cell.case.cwd), line


# Those of one task, by their attempt and path.
_Expressions = dict[tuple[int | None, ValuePath], Expression]


class ForcedRun:
    def __init__(self, result: CellResult) -> None:
        self.result = result
        self.trace = result.trace
        self._by_task: dict[TaskRun, _Expressions] = {}

    @property
    def is_broken(self) -> bool:
        return self.result.outcome == "error" and not self.result.is_bad_input

    @property
    def by_task(self) -> dict[TaskRun, _Expressions]:
        return {task: self.of(task) for task in self.trace.tasks}

    def of(self, task: TaskRun) -> _Expressions:
        """Found when they are asked for, since a trial looks at few of its tasks."""
        if task not in self._by_task:
            self._by_task[task] = self._expressions_of(task)
        return self._by_task[task]

    def _expressions_of(self, task: TaskRun) -> _Expressions:
        found: _Expressions = {}
        for evaluation in () if task.is_borrowed else task.evaluations:
            first = Expression(self.result, task, evaluation, evaluation)
            expression = found.setdefault((evaluation.attempt, _path_of(evaluation)), first)
            if evaluation.clause is not None:
                if evaluation.clause == len(expression.clauses):
                    expression.clauses.append(first)
                expression = expression.clauses[evaluation.clause]
            if evaluation.supposes:
                expression.supposed[evaluation.supposes[0]] = evaluation
            else:
                expression.best = evaluation
        return found


def _path_of(evaluation: Evaluation) -> ValuePath:
    """Releases have different names for a template that gives all of a task's arguments."""
    if evaluation.path == ("args", "_variable_params"):
        return "args", "_raw_params"
    return evaluation.path


def evaluate(
    runner: Runner,
    case: Case,
    targets: Iterable[Target],
    progress: Progress | None = None,
) -> list[ForcedRun]:
    """Has each release evaluate every expression of the case."""
    cells = [Cell(forced_case(case), target) for target in targets]
    runs = [ForcedRun(result) for result in runner.run(cells, progress, diagnosed=False)]
    for result in (run.result for run in runs if run.is_broken):
        raise ForcingFailed(f"Forcing failed on {result.cell.target.label}. {result.problem}")
    return runs


def forced_case(case: Case) -> Case:
    return replace(case.with_fixed_hashes(), force=True, modules="stub", replay=None)


def expression_pairs(before: ForcedRun, after: ForcedRun) -> dict[Expression, Expression | None]:
    """Each expression of the first run, in its order, with the same one of the second.

    A visit that the second run only repeated is left out, since it cannot differ.
    """
    found: dict[Expression, Expression | None] = {}
    is_one_release = before.result.cell.target == after.result.cell.target
    for pair in task_pairs(before.trace, after.trace):
        # What is borrowed was compared in the playbook that lent it.
        if pair.before is None or any(task.is_borrowed for task in pair.tasks):
            continue
        if pair.after is None:
            found |= dict.fromkeys(before.of(pair.before).values())
            continue
        if is_one_release and pair.after.is_taken_over and pair.before.visit == pair.after.visit:
            continue
        attempts, others = dict(_attempts(pair.before, pair.after)), after.of(pair.after)
        for (attempt, path), expression in before.of(pair.before).items():
            is_paired = attempt in attempts
            found[expression] = others.get((attempts[attempt], path)) if is_paired else None
    return found


def _attempts(before: TaskRun, after: TaskRun) -> Iterator[tuple[int | None, int | None]]:
    """None stands for what is evaluated before any item, such as the loop."""
    yield None, None
    paired = [pair for pair in attempt_pairs(before, after) if None not in pair]
    # A loop that breaks on one side has no item in common with the other, but still has a body.
    yield from paired or [(0, 0)]


def altered(before: ForcedRun, after: ForcedRun) -> dict[Expression, Expression | None]:
    """The expressions that gave a value before, and now give another or none."""
    pairs = expression_pairs(before, after)
    return {was: now for was, now in pairs.items() if _is_altered(was, now)}


def _is_altered(was: Expression, now: Expression | None) -> bool:
    if was.best.error:
        return False
    if now is None or now.best.stand_ins != was.best.stand_ins:
        # One that had stand-ins may get other ones, and then says nothing.
        return not was.best.stand_ins
    if now.best.error:
        return True
    if was.is_chancy or now.is_chancy:
        return was.is_chancy != now.is_chancy
    return any(differences(was.value, now.value))
