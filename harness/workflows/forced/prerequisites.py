"""What stands between the ordinary run and a forced evaluation.

Forcing goes past conditions, so it meets values that the playbook keeps away from a task:

    - debug: {msg: "{{ label | length }}"}
      when: label is not none

A failure here is forcing's own doing. That takes an unmet condition about the very value that was
read, and a value that such a condition is there to keep away.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator

from jinja2 import nodes

from harness.shapes.texts import appearance
from harness.source import jinja
from harness.trace.events import Evaluation, Prerequisite, TaskRun, VariableRead
from harness.trace.model import Trace
from harness.trace.values import Value, ValuePath

_TYPE_TESTS = frozenset(
    {"boolean", "string", "number", "integer", "float", "mapping", "sequence", "iterable"}
    | {"sameas", "type_debug"}
)
# These are unmet for as long as the tasks that lead here are left out, and no variable decides it.
_OF_THE_WAY = ("included", "rendered", "notified", "rescued", "set", "reached", "fixed")


def guards_of(evaluation: Evaluation) -> list[str]:
    """The unmet conditions that are about a value which this condition names too."""
    own = list(_paths_in(evaluation.text))
    return [
        condition
        for condition in _conditions(evaluation)
        if any(_overlap(path, guarded) for path in own for guarded in _paths_in(condition))
    ]


def is_kept_away(evaluation: Evaluation, reads: Iterable[VariableRead]) -> bool:
    """Whether an unmet condition would have kept one of these values from the evaluation."""
    reads = list(reads)
    for condition in _conditions(evaluation):
        for guarded in _paths_in(condition):
            for read in reads:
                path = _plain((read.name, *read.path))
                if read.partial or not _overlap(path, guarded):
                    continue
                below = guarded[len(path) :]
                if tests_a_type(condition) or _is_blank(read.value.at(*below)):
                    return True
    return False


def tests_a_type(condition: str) -> bool:
    named = (
        node for node in jinja.nodes_in(condition) if isinstance(node, nodes.Test | nodes.Filter)
    )
    return any(jinja.short_name(node) in _TYPE_TESTS for node in named)


def is_for_another_release(evaluation: Evaluation) -> bool:
    paths = (path for condition in _conditions(evaluation) for path in _paths_in(condition))
    return any(path[0] == "ansible_version" for path in paths)


def came_the_same_way(old: Evaluation, new: Evaluation) -> bool:
    """False if only one had a loop item, or the variables of the include that leads to it."""

    def detours(evaluation: Evaluation) -> list[Prerequisite]:
        return [need for need in evaluation.needs if need.kind in ("item", "made up", "included")]

    return detours(old) == detours(new)


class Switches:
    """Tells the prerequisites that a user can bring about from those that tasks do."""

    def __init__(self, trace: Trace) -> None:
        # The registered results, and the facts that are set from those.
        self._results: set[str] = set()
        for task in trace.tasks:
            self._results.update(task.register)
            if task.set_fact_names and self._reads_a_result(task):
                self._results.update(task.set_fact_names)

    def among(self, needs: Iterable[Prerequisite]) -> tuple[Prerequisite, ...]:
        """Those of the user's. If there are none, the last of the others."""
        needs = tuple(dict.fromkeys(needs))
        return tuple(filter(self._is_switch, needs)) or needs[-1:]

    def _reads_a_result(self, task: TaskRun) -> bool:
        return any(read.name in self._results for render in task.renders for read in render.reads)

    def _is_switch(self, need: Prerequisite) -> bool:
        if need.kind in _OF_THE_WAY:
            return False
        names = {path[0] for path in _paths_in(need.text)}
        return not names or not names <= self._results


def _conditions(evaluation: Evaluation) -> list[str]:
    return [need.text for need in evaluation.needs if need.kind in ("true", "false")]


@functools.lru_cache(maxsize=8192)
def _paths_in(text: str) -> list[ValuePath]:
    """Each variable that an expression names, with its members as far as they are spelled out."""
    template = jinja.parse(text)
    return list(_paths_below(template.tree)) if template else []


def _paths_below(node: nodes.Node) -> Iterator[ValuePath]:
    parts: list[nodes.Node] = list(node.iter_child_nodes())
    match node:
        case nodes.Call(args=[nodes.Const(value="vars"), nodes.Const(value=str(name)), *_]):
            yield (name,)
        case nodes.Call(node=nodes.Getattr(node=owner)):
            # A method is no member.
            parts = [owner, *node.args]
    if path := jinja.path_of(node):
        yield _plain(path)
        parts = [part.arg for part in jinja.walk(node) if isinstance(part, nodes.Getitem)]
    for part in parts:
        yield from _paths_below(part)


def _plain(path: tuple[str | int | None, ...]) -> ValuePath:
    """The one spelling of a value that has several, up to the first step that is computed."""
    match path:
        case ("vars", str(), *_):
            path = path[1:]
        case ("hostvars", _, str(), *_):
            path = path[2:]
    if path[0] == "ansible_facts" and path[1:] and path[1] is not None:
        path = (f"ansible_{path[1]}", *path[2:])
    known = itertools.takewhile(lambda step: step is not None, path)
    return tuple(step for step in known if step is not None)


def _overlap(one: ValuePath, other: ValuePath) -> bool:
    return one[: len(other)] == other[: len(one)]


def _is_blank(value: Value | None) -> bool:
    """What stands for "not set": no value, an empty one, zero, or a word for false."""
    if value is None or value.kind in ("undefined", "NoneType"):
        return True
    if value.members is not None:
        return not value.members
    return (value.text or "").strip() in ("", "0", "False", "None") or (
        appearance(value) == ("bool", False)
    )
