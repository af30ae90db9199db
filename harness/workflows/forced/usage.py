"""Says which variables a project itself takes for a text or a list, wherever it does so."""

import functools
from collections.abc import Iterator

from jinja2 import nodes

from harness.source import jinja
from harness.trace.events import TaskRun
from harness.trace.model import Trace

# The arguments of common modules that never take a bool.
_TEXT_ARGUMENTS = frozenset(
    {"name", "path", "src", "dest", "url", "repo", "content", "key", "pkg", "_raw_params"}
    | {"owner", "group", "user", "password", "version", "cmd"}
)
_MESSAGES = ("debug", "fail", "assert")
# Fewer than `source/usage.py` has, since `flag | lower` and its kin are usual for a bool too.
_KIND_BY_FILTER = {
    **dict.fromkeys(("basename", "dirname", "split", "regex_replace", "b64decode"), "str"),
    **dict.fromkeys(("join", "map", "select", "selectattr", "unique", "flatten", "sort"), "list"),
    "dict2items": "dict",
    "length": "str or list",
}
# Ansible's common return values, for a result that could not be made up.
_KIND_BY_KEY = {
    **dict.fromkeys(("stdout", "stderr"), "str"),
    **dict.fromkeys(("stdout_lines", "stderr_lines", "results"), "list"),
    "rc": "int",
}

# The dotted name of an expression, if it has one, and what it is used as.
_NamedKind = tuple[str | None, str]


class UsedKinds:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    @functools.cached_property
    def _kinds(self) -> dict[tuple[object, str], str]:
        kinds: dict[tuple[object, str], str] = {}
        for task in self._trace.tasks:
            # What `set_fact` reads of a variable that it replaces says nothing of the new value.
            replaced = task.set_fact_names
            for name, kind in _uses(task):
                if name and name.partition(".")[0] not in replaced:
                    kinds.setdefault(_key(task, name), kind)
        return kinds

    def kind_of(self, task: TaskRun, name: str) -> str | None:
        owner, _, key = name.rpartition(".")
        if owner and key in _KIND_BY_KEY:
            return _KIND_BY_KEY[key]
        if name in map(_dotted, _put_into_text(task)):
            return "str"
        return self._kinds.get(_key(task, name))


def _key(task: TaskRun, name: str) -> tuple[object, str]:
    """Each loop has its own `item`."""
    is_item = name.partition(".")[0] in (task.loop_var, "item")
    return (task.origin if is_item else None), name


def _uses(task: TaskRun) -> Iterator[_NamedKind]:
    if task.loop and task.loop.is_template and task.loop_with != "first_found":
        yield from ((_dotted(node), "list") for node in _outputs(task.loop.text))
    if task.short_action != "set_fact":
        for name, value in (task.raw_args.members or {}).items():
            if name in _TEXT_ARGUMENTS and value.is_template:
                yield from ((_dotted(node), "str") for node in _outputs(value.text))
    for text in dict.fromkeys(render.text for render in task.renders):
        yield from _uses_in(text)


@functools.lru_cache(maxsize=16_384)
def _uses_in(text: str) -> list[_NamedKind]:
    found: list[_NamedKind] = []
    for node in jinja.nodes_in(text):
        if isinstance(node, nodes.For):
            found.append((_dotted(node.iter), "list"))
        elif isinstance(node, nodes.Filter) and jinja.short_name(node) in _KIND_BY_FILTER:
            found.append((_dotted(node.node or node), _KIND_BY_FILTER[jinja.short_name(node)]))
        elif isinstance(node, nodes.Getattr):
            found.append((_dotted(node.node), "str" if hasattr(str, node.attr) else "dict"))
    return found


def _put_into_text(task: TaskRun) -> Iterator[nodes.Expr]:
    """A task that only runs if a variable is true has no use for the word `True`."""
    for leaf in task.raw_args.leaves() if task.short_action not in _MESSAGES else ():
        if leaf.is_template and len(jinja.segments((leaf.text or "").strip())) > 1:
            yield from _outputs(leaf.text)


def _outputs(text: str | None) -> list[nodes.Expr]:
    template = jinja.parse(text or "")
    return template.outputs if template else []


def _dotted(node: nodes.Node) -> str | None:
    path = jinja.path_of(node, through_default=True)
    if path is None or None in path:
        return None
    return ".".join(map(str, path))
