"""What `trace` shows: for each host and task, values with their type at each step."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from harness.diagnosis.finding import Step
from harness.diagnosis.steps import step, steps_of, steps_to
from harness.paths import file_name
from harness.trace import lineage
from harness.trace.events import Attempt, TaskRun, Variable
from harness.trace.lineage import Use
from harness.trace.model import Trace
from harness.trace.values import Value, ValuePath, dotted


@dataclass(frozen=True)
class Journey:
    """One variable, argument or result in one task. `item` counts loop items from 0."""

    task: TaskRun
    item: int | None
    subject: str
    steps: tuple[Step, ...]

    @property
    def is_changed(self) -> bool:
        """A step has a note only where something happened to the type."""
        return any(each.note for each in self.steps)


def changed_journeys(trace: Trace) -> Iterator[Journey]:
    """The values whose type changed on their way into a task, or that a plugin crashed on."""
    shown: set[tuple[str, tuple[Step, ...]]] = set()
    for task in trace.tasks:
        arguments = [
            use for use in _arguments(trace, task) if use.stored and use.stored.members is None
        ]
        covered = {hop.label for use in arguments for hop in use.chain[1:]}
        read = [use for use in _variables_read(trace, task) if use.label not in covered]
        for journey in (*map(_of_variable, read), *map(_of_argument, arguments)):
            # Loop items, and later tasks that read the same variable, mostly go the same way.
            if journey.is_changed and (task.host, journey.steps) not in shown:
                shown.add((task.host, journey.steps))
                yield journey


def all_journeys(trace: Trace) -> Iterator[Journey]:
    """Every variable that was recorded, every argument and every result, with nested paths."""
    for task in trace.tasks:
        for variable in task.variables:
            yield _with_members(_use_of(trace, task, variable, ()))
        for use in _arguments(trace, task):
            if not use.path or (use.stored and use.stored.is_template):
                yield _with_members(use)
        for index, attempt in enumerate(task.attempts):
            outcome = [*_local_steps(attempt), *_member_steps("result", (), attempt.result)]
            yield Journey(task, index if task.loop_var else None, "result", tuple(outcome))


def journeys_of(trace: Trace, name: str) -> Iterator[Journey]:
    """One variable or path, such as `tls.certs.0`, in each task that it reaches or changes in."""
    shown: dict[str, tuple[Step, ...]] = {}
    for task in trace.tasks:
        carriers = [
            use
            for use in _arguments(trace, task)
            if use.stored and use.stored.is_template and _carries(use, name)
        ]
        is_read = any(_overlaps(use.label, name) for use in _variables_read(trace, task))
        named = [(v, path) for v in task.variables if (path := _path_in(v, name)) is not None]
        for variable, path in named:
            if variable.host == task.host and task.variable(variable.name):
                continue
            journey = _with_members(_use_of(trace, task, variable, path))
            if is_read or carriers or shown.get(task.host) != journey.steps:
                shown[task.host] = journey.steps
                yield journey
        own = [use for use in _arguments(trace, task) if use.label == name]
        for use in carriers:
            yield _of_argument(use, upstream=not named)
        yield from (
            _with_members(use) for use in own if use.label not in {c.label for c in carriers}
        )
        yield from _facts_named(task, name, {use.name for use in own})


def _arguments(trace: Trace, task: TaskRun) -> Iterator[Use]:
    for index, attempt in enumerate(task.attempts):
        if attempt.status != "skipped":
            for path, _ in task.raw_args.walk():
                if path:
                    yield lineage.argument(trace, task, index, *path)


def _variables_read(trace: Trace, task: TaskRun) -> Iterator[Use]:
    for render in task.renders:
        if render.purpose != "keyword":
            yield from lineage.uses_in(trace, task, render)


def _use_of(trace: Trace, task: TaskRun, variable: Variable, path: ValuePath) -> Use:
    return Use(trace, task, 0 if task.attempts else None, variable.name, path, variable.host)


def _path_in(variable: Variable, name: str) -> ValuePath | None:
    """Names may hold dots themselves, so the path is sought among those that exist."""
    name = re.sub(r"""\[['"]?(.*?)['"]?\]""", r".\1", name)
    if not _overlaps(variable.name, name):
        return None
    for path, value in variable.value.walk():
        label = dotted(variable.name, *path)
        if label == name:
            return path
        if value.is_template and name.startswith(label + "."):
            rest = name[len(label) + 1 :].split(".")
            return (*path, *(int(part) if part.isdigit() else part for part in rest))
    return None


def _overlaps(label: str, name: str) -> bool:
    return (label + ".").startswith(name + ".") or (name + ".").startswith(label + ".")


def _carries(argument: Use, name: str) -> bool:
    for use in lineage.dependencies([argument])[1:]:
        whole_host = use.value is not None and use.value.cls == "HostVarsVars"
        if _overlaps(use.label, name) or (
            whole_host and use.value and use.value.at(name.partition(".")[0])
        ):
            return True
    return False


def _of_variable(use: Use) -> Journey:
    return Journey(use.task, use.attempt if use.is_loop_item else None, use.label, steps_to(use))


def _of_argument(use: Use, *, upstream: bool = True) -> Journey:
    assert use.attempt is not None
    steps = (
        *(steps_to(use) if upstream else steps_of(use)),
        *_onward(use, use.task.attempts[use.attempt]),
    )
    return Journey(use.task, use.attempt if use.task.loop_var else None, use.label, steps)


def _with_members(use: Use) -> Journey:
    journey = _of_argument(use) if use.is_argument else _of_variable(use)
    stage = "plugin" if use.is_argument else "evaluated" if use.production else "task_vars"
    members = list(_member_steps(stage, (use.name, *use.path), use.value))[1:]
    return Journey(journey.task, journey.item, journey.subject, (*journey.steps, *members))


def _member_steps(stage: str, prefix: ValuePath, value: Value | None) -> Iterator[Step]:
    for path, member in value.walk() if value else ():
        if prefix or path:
            yield step(stage, dotted(*prefix, *path), member)


def _onward(use: Use, attempt: Attempt) -> Iterator[Step]:
    """From the plugin's entry to its modules and the facts that it sets."""
    path, given = (use.name, *use.path), use.seen
    if given is None or attempt.plugin_args is None:
        return
    yield step("plugin", use.label, given)
    if crash := attempt.crash:
        where = f"{crash.exception} at {file_name(crash.origin.file)}:{crash.origin.line}"
        line = use.trace.sources.file(crash.origin.file).line(crash.origin.line or 0)
        for name, local in crash.locals.items():
            if name == use.name or (
                local.kind not in ("bool", "NoneType") and local.same_as(given)
            ):
                yield step("local", name, local, where if re.search(rf"\b{name}\b", line) else "")
    later = [("module", call.args.at(*path)) for call in attempt.calls]
    coercions = (each for call in attempt.calls if call.spec for each in call.spec.coercions)
    later += [("argument spec", each.after) for each in coercions if each.path == path]
    later.append(("facts", attempt.result and attempt.result.at("ansible_facts", *path)))
    for stage, value in later:
        if value:
            note = "" if value.kind == given.kind else f"{given.kind} became {value.kind}"
            yield step(stage, use.label, value, note)


def _local_steps(attempt: Attempt) -> Iterator[Step]:
    for name, local in attempt.crash.locals.items() if attempt.crash else ():
        yield from _member_steps("local", (name,), local)
    for call in attempt.calls:
        yield from _member_steps("module", (call.module,), call.args)


def _facts_named(task: TaskRun, name: str, already_shown: set[str]) -> Iterator[Journey]:
    """Where the task itself sets the variable, as a fact or by `register`."""
    top = name.partition(".")[0]
    for index, attempt in enumerate(task.attempts if top not in already_shown else ()):
        is_registered = top in task.register
        value = (
            attempt.result
            if is_registered
            else attempt.result and attempt.result.at("ansible_facts", top)
        )
        steps = tuple(
            each
            for each in _member_steps("result" if is_registered else "facts", (top,), value)
            if _overlaps(each.subject, name)
        )
        if steps:
            yield Journey(task, index if task.loop_var else None, name, steps)
