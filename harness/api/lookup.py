"""Finds values in a trace by the dotted names that people write."""

from collections.abc import Iterator

from harness.trace.events import TaskRun
from harness.trace.lineage import Use, argument, uses_in
from harness.trace.model import Trace
from harness.trace.values import Value, ValuePath


def path_in(value: Value | None, dotted: str) -> ValuePath | None:
    """The path that the name spells. A key may hold dots itself, and the longest one wins."""
    members = {str(step): step for step in (value and value.members) or {}}
    key = dotted
    while key and value:
        if key in members:
            if key == dotted:
                return (members[key],)
            if rest := path_in(value.at(members[key]), dotted[len(key) + 1 :]):
                return (members[key], *rest)
        key = key.rpartition(".")[0]
    return None


def value_in(value: Value | None, dotted: str) -> Value | None:
    path = path_in(value, dotted)
    return value.at(*path) if value and path else None


def fact(trace: Trace, host: str, dotted: str) -> Value | None:
    stored = trace.facts.get(host, {}).items()
    return value_in(Value("dict", members=dict(stored)), dotted)


def tasks_named(trace: Trace, host: str | None, name: str | None) -> list[TaskRun]:
    """A role's task also goes by its name alone."""
    return [
        task
        for task in trace.tasks
        if host in (None, task.host) and name in (None, task.name, task.name.partition(" : ")[2])
    ]


def argument_uses(trace: Trace, task: TaskRun, dotted: str) -> Iterator[Use]:
    for index, attempt in enumerate(task.attempts):
        if path := path_in(attempt.plugin_args or attempt.args, dotted):
            yield argument(trace, task, index, *path)


def variable_uses(trace: Trace, task: TaskRun, dotted: str) -> Iterator[Use]:
    """Each time a template read the name. Failing that, the variable as the task held it."""
    read = (use for render in task.renders for use in uses_in(trace, task, render))
    found = [use for whole in read if (use := _below(whole, dotted))]
    if not found:
        held = (Use(trace, task, None, known.name) for known in task.variables if not known.host)
        found = [use for whole in held if (use := _below(whole, dotted))]
    return iter(found)


def _below(use: Use, dotted: str) -> Use | None:
    if use.label == dotted:
        return use if use.value else None
    if not dotted.startswith(use.label + "."):
        return None
    path = path_in(use.value, dotted[len(use.label) + 1 :])
    return use.at(*path) if path else None
