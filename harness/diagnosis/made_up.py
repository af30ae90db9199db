"""Finds the made-up module result that a value, a missing variable or a condition rests on."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from harness.secrets import MASK
from harness.trace import lineage
from harness.trace.events import ModuleCall, TaskRun
from harness.trace.lineage import Use, uses_of
from harness.trace.model import Trace

INCLUDES = ("include", "include_role", "include_tasks", "include_vars")


class Behind(NamedTuple):
    task: TaskRun
    call: ModuleCall


class Absent(NamedTuple):
    """A variable that a host lacks. The host is None if the run does not show which."""

    host: str | None
    name: str
    # Below `ansible_facts`, a fact goes without its `ansible_` prefix.
    is_in_facts: bool = False

    def matches(self, pattern: str) -> bool:
        is_prefixed = self.is_in_facts and fnmatchcase("ansible_" + self.name, pattern)
        return is_prefixed or fnmatchcase(self.name, pattern)


def absent_variable(use: Use) -> Absent | None:
    """The variable that this use asked for in vain, by its name or through a mapping of all."""
    if use.value is None or use.value.kind != "undefined":
        return None
    host = use.host or use.task.host
    match use.name, use.path:
        case name, ():
            return Absent(host, name)
        case "ansible_facts", (name,):
            return Absent(host, str(name), is_in_facts=True)
        case "hostvars", (other, name):
            return Absent(str(other), str(name))
    return None


def made_up_source(uses: Iterable[Use]) -> Behind | None:
    """The first stubbed call that any of these values comes from."""
    return next(filter(None, map(_source_of, lineage.dependencies(uses))), None)


def _source_of(use: Use) -> Behind | None:
    if (absent := absent_variable(use)) and (found := _fact_setter(use.trace, use.task, absent)):
        return found
    setter = setter_of(use)
    if setter is None:
        if (use.name, use.path) == ("ansible_facts", ()):
            return _fact_gatherer(use)
        return None
    if found := stubbed(setter):
        return found
    if setter.status == "skipped":
        return gate(use.trace, setter)
    if use.value and any(MASK in (leaf.text or "") for leaf in use.value.leaves()):
        return next((Behind(setter, c) for c in setter.calls if c.source == "replay"), None)
    return None


def setter_of(use: Use) -> TaskRun | None:
    """`failed_when` and `until` read the result of their own task."""
    if use.setter:
        return use.setter[0]
    return use.task if use.name in use.task.register else None


def is_looped_result(use: Use) -> bool:
    """Whether this is what a task with a loop registered, whose keys no module decides."""
    setter = setter_of(use)
    return bool(setter and use.name in setter.register and not use.path and setter.loop)


def stubbed(task: TaskRun) -> Behind | None:
    """The task's last call whose result has values that a real one need not have."""
    for call in reversed(task.calls):
        if call.source == "stub" and call.unknowns.values:
            return Behind(task, call)
    return None


def gate(trace: Trace, task: TaskRun) -> Behind | None:
    """The stub that decided whether, or for which items, a task ran."""
    deciding = (render for render in task.renders if render.purpose in ("condition", "loop"))
    return made_up_source(uses_of(trace, task, deciding))


def earlier(trace: Trace, task: TaskRun, host: str) -> list[TaskRun]:
    """The host's tasks before this one, the latest first."""
    end = trace.position(task)
    own = trace.tasks_by_host.get(host, [])
    return [other for other in reversed(own) if trace.position(other) < end]


def might_have_set(trace: Trace, task: TaskRun, absent: Absent) -> Behind | None:
    """A real run might have defined the variable: as a fact, or in a task that a stub left out."""
    before = earlier(trace, task, absent.host or task.host)
    left_out = (_left_out(trace, other, absent.name) for other in before)
    return _fact_setter(trace, task, absent) or next(filter(None, left_out), None)


def _fact_setter(trace: Trace, task: TaskRun, absent: Absent) -> Behind | None:
    for other in reversed(trace.tasks[: trace.position(task)]):
        for call in other.calls:
            reaches_host = absent.host in (None, other.host) or call.unknowns.for_other_hosts
            if call.source != "stub" or not reaches_host:
                continue
            if any(map(absent.matches, call.unknowns.facts)):
                return Behind(other, call)
    return None


def _left_out(trace: Trace, task: TaskRun, name: str) -> Behind | None:
    """What an include would have brought in, had it run or chosen another file, is not seen."""
    if task.short_action in INCLUDES:
        return made_up_source(uses_of(trace, task, task.renders))
    if task.status == "skipped" and task.raw_args.at(name):
        return gate(trace, task)
    return None


def _fact_gatherer(use: Use) -> Behind | None:
    for other in earlier(use.trace, use.task, use.host or use.task.host):
        for call in other.calls:
            has_facts = call.result.at("ansible_facts") or "*" in call.unknowns.facts
            if call.source == "stub" and has_facts:
                return Behind(other, call)
    return None
