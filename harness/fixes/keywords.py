"""Rewrites a task's `loop` and `register`, where those give a value the wrong shape."""

import json
import re
from collections.abc import Iterator

from jinja2 import nodes

from harness.fixes.fix import Fix
from harness.fixes.sites import WrittenTemplate, scalars_in
from harness.shapes.shape import Shape
from harness.source import jinja, playbook, yaml
from harness.source.edits import Edit
from harness.source.scalars import Scalar, Splice
from harness.trace.events import TaskRun
from harness.trace.lineage import Use
from harness.trace.model import Trace
from harness.trace.values import Step

_NAME = re.compile(r"[A-Za-z_][\w.]*(\s*\|.*)?")


def item_key(trace: Trace, task: TaskRun) -> Step | None:
    """A member that the task's body takes from its loop item."""
    for scalar in _scalars(trace, task):
        for node in jinja.nodes_in(scalar.value):
            path = jinja.path_of(node) or ()
            if len(path) == 2 and None not in path and path[0] == (task.loop_var or "item"):
                return path[1]
    return None


def of_loop(trace: Trace, task: TaskRun, item: Shape | None) -> Iterator[Fix]:
    """Other loop keywords, for a loop that was refused or whose items were not what `item` asks."""
    entry = _loop_entry(trace, task)
    if entry is None or task.origin is None:
        return
    key, node = entry
    file = task.origin.file

    def keyword(name: str, words: str, cost: float) -> Fix:
        return Fix((Edit(file, key.start_mark.index, key.end_mark.index, name),), words, cost)

    if isinstance(node, yaml.ScalarNode) and _NAME.fullmatch(node.value):
        edit = Edit(file, node.start_mark.index, node.end_mark.index, f'"{{{{ {node.value} }}}}"')
        yield Fix((edit,), "put braces around the loop's variable", -0.5)
    first = task.attempts[0].item if task.attempts else None
    if key.value == "with_dict":
        yield keyword("loop", "go through the list with `loop`", 1.5)
    elif key.value == "with_items" and item and item.kind == "list":
        yield keyword("loop", "use `loop`, which does not flatten its items", 0)
    elif key.value == "loop" and first and first.kind == "list":
        yield keyword("with_items", "use `with_items`, which flattens its items", 0.5)


def of_conditions(trace: Trace, task: TaskRun) -> Iterator[Fix]:
    """YAML reads a condition in a list as a dict, if it has `: ` in it."""
    for key, node in yaml.walk(trace.sources.node_at(task.origin)):
        if key is None or task.origin is None or key.value not in (*playbook.CONDITIONS, "that"):
            continue
        file = trace.sources.file(task.origin.file)
        for _, item in yaml.entries(node):
            if isinstance(item, yaml.MappingNode) and len(item.value) == 1:
                start, end = item.start_mark.index, item.value[0][1].end_mark.index
                edit = Edit(
                    file.path, start, end, json.dumps(file.text[start:end], ensure_ascii=False)
                )
                yield Fix((edit,), "put the condition in quotes")


def of_result(site: WrittenTemplate, node: nodes.Expr, use: Use, key: Step) -> Iterator[Fix]:
    """For a registered result that lacks a member, since its task looped or was skipped."""
    if use.setter is None or use.path or use.value is None:
        return
    setter = use.setter[0]
    results = use.value.at("results")
    if results and results.at(0, key):
        yield from _over_results(site, use.name, setter)
        if len(results.members or ()) == 1:
            yield Fix(site.edits(site.around(node, "", ".results[0]")), "take its result", 2)
    elif setter.status == "skipped":
        yield from _registered_apart(site, use.name, setter)


def _over_results(site: WrittenTemplate, name: str, setter: TaskRun) -> Iterator[Fix]:
    """A task that loops as the setter did can loop over its results, each of which has the item."""
    trace, task = site.trace, site.task
    entry = _loop_entry(trace, task)
    is_same_loop = task.loop and setter.loop and task.loop.same_as(setter.loop)
    if entry is None or task.origin is None or not is_same_loop:
        return
    item, loop = task.loop_var or "item", entry[1]
    if not isinstance(loop, yaml.ScalarNode) or task.loop_with not in (None, "items", "list"):
        return
    start, end = loop.start_mark.index, loop.end_mark.index
    edits = [Edit(task.origin.file, start, end, f'"{{{{ {name}.results }}}}"')]
    renamed = {name: item, item: f"{item}.{setter.loop_var or 'item'}"}
    conditions = {render.text for render in task.renders if render.purpose == "condition"}
    for scalar in _scalars(trace, task):
        template = jinja.parse(scalar.value)
        is_code = jinja.has_tags(scalar.value) or scalar.value in conditions
        if template and is_code and scalar.start != start:
            named = (found for found in template.tree.find_all(nodes.Name) if found.name in renamed)
            edits += scalar.edits(
                Splice(*template.span(found), renamed[found.name]) for found in named
            )
    yield Fix(tuple(edits), f"loop over `{name}.results`, which has one result for each item")


def _registered_apart(site: WrittenTemplate, name: str, skipped: TaskRun) -> Iterator[Fix]:
    """A skipped task registers too, and so overwrites the result of the branch that ran."""
    earlier = site.trace.tasks_by_host[skipped.host]
    earlier = earlier[: earlier.index(skipped)]
    place = site.trace.sources.in_task(skipped, "register")
    has_twin = any(name in task.register and task.status != "skipped" for task in earlier)
    if not has_twin or place is None or place.text != name or site.template is None:
        return
    other = f"{name}_2"
    either = f"({name} if {other} is skipped else {other})"
    named = (found for found in site.template.tree.find_all(nodes.Name) if found.name == name)
    edits = site.edits([Splice(*site.template.span(found), either) for found in named])
    if edits:
        words = "register the two branches apart, and use the one that ran"
        yield Fix((Edit(place.file, *place.span, other), *edits), words, is_choice=True)


def _loop_entry(trace: Trace, task: TaskRun) -> tuple[yaml.Node, yaml.Node] | None:
    mapping = trace.sources.node_at(task.origin)
    for key, node in yaml.entries(mapping) if mapping else ():
        if key and playbook.is_loop(str(key.value)) and key.value != "loop_control":
            return key, node
    return None


def _scalars(trace: Trace, task: TaskRun) -> Iterator[Scalar]:
    if task.origin:
        yield from scalars_in(
            trace.sources.file(task.origin.file), trace.sources.node_at(task.origin)
        )
