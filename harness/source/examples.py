"""The uses of a plugin that its `EXAMPLES` show, with the values that they give it.

    - set_fact: {ports: [80, 443]}
    - debug: {msg: "{{ ports | acme.web.urls(scheme='http') }}"}

is a call of `acme.web.urls` with `[80, 443]` and `scheme="http"`. Nothing is evaluated: a value
that is computed stays a template, and the variables that it reads come with it.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from jinja2 import nodes

from harness.errors import InputError
from harness.source import jinja, playbook, yaml
from harness.source.calls import CallKind, PluginCall
from harness.source.plugin_names import short_name
from harness.source.plugins import Plugin

_LOOKUP_FUNCTIONS = ("lookup", "query", "q")
_ALWAYS_DEFINED = (
    *_LOOKUP_FUNCTIONS,
    *("range", "dict", "now", "omit", "inventory_hostname", "hostvars", "groups", "playbook_dir"),
)
_BLOCKS = ("pre_tasks", "tasks", "post_tasks", "block", "rescue", "always")
_NOT_LITERAL: Any = object()

Variables = dict[str, Any]


@dataclass(frozen=True)
class Example:
    call: PluginCall
    # The indexes and keywords of the values that need a variable which no example sets.
    unknown: tuple[int | str, ...] = ()


def calls_in_examples(plugin: Plugin) -> list[Example]:
    """The distinct calls of a filter, test or lookup, in the order written."""
    if plugin.kind == "action":
        return []
    found: dict[str, Example] = {}
    for task, variables in _tasks(plugin.examples):
        for values in _uses(plugin, task, variables):
            try:
                example = _example(plugin.kind, plugin.name, values, variables)
                found.setdefault(example.call.playbook(), example)
            except InputError:
                continue
    return list(found.values())


def arguments_in_examples(plugin: Plugin) -> list[dict[str, Any]]:
    """The arguments of each task that uses an action, with the examples' variables put in."""
    return [
        {name: _with_variables(value, variables) for name, value in arguments.items()}
        for task, variables in _tasks(plugin.examples)
        for key, arguments in task.items()
        if short_name(str(key)) == short_name(plugin.name) and isinstance(arguments, dict)
    ]


def _tasks(text: str) -> Iterator[tuple[dict[Any, Any], Variables]]:
    """Each task, with the variables that are set by then."""
    facts: Variables = {}
    for part in _parts(textwrap.dedent(text)):
        yield from _tasks_in(part, facts, {})


def _parts(text: str) -> Iterator[Any]:
    """What the text holds. Examples are often no valid YAML as a whole, while most tasks are."""
    whole = yaml.load_or_none(text)
    if isinstance(whole, list | dict):
        yield whole
        return
    for piece in re.split(r"^(?=[^\s#])", text, flags=re.MULTILINE):
        loaded = yaml.load_or_none(piece)
        if isinstance(loaded, list | dict):
            yield loaded
        else:
            yield [{"msg": tag.text} for tag in jinja.segments(piece) if tag.kind == "output"]


def _tasks_in(
    part: Any, facts: Variables, outer: Variables
) -> Iterator[tuple[dict[Any, Any], Variables]]:
    if isinstance(part, dict) and not {"name", "vars", *_BLOCKS} & set(part):
        # Filters' docs often show a file of variables in place of tasks.
        for name, value in part.items():
            yield {"msg": value}, dict(facts)
            facts[name] = value
        return
    for task in part if isinstance(part, list) else [part]:
        if not isinstance(task, dict):
            continue
        variables = {**outer, **_mapping(task.get("vars"))}
        blocks = [task[key] for key in _BLOCKS if isinstance(task.get(key), list)]
        for block in blocks:
            yield from _tasks_in(block, facts, variables)
        known = {**facts, **variables}
        items = _with_variables(task.get("loop") or task.get("with_items"), known)
        if isinstance(items, list) and items:
            known[_mapping(task.get("loop_control")).get("loop_var", "item")] = items[0]
        yield {key: value for key, value in task.items() if key not in _BLOCKS}, known
        for key, arguments in task.items():
            if short_name(str(key)) == "set_fact":
                facts.update(_mapping(arguments))


def _uses(
    plugin: Plugin, task: dict[Any, Any], variables: Variables
) -> Iterator[dict[int | str, Any]]:
    """The values of each call in a task, by index or keyword."""
    name = short_name(plugin.name)
    for key, terms in task.items():
        loops_over = short_name(str(key).removeprefix("with_")) if "with_" in str(key) else None
        if plugin.kind == "lookup" and loops_over == name:
            terms = _with_variables(terms, variables)
            yield dict(enumerate(terms if isinstance(terms, list) else [terms]))
    for template in filter(None, map(jinja.parse, _templates(task))):
        for node in jinja.walk(template.tree):
            if (operands := _operands(node, plugin.kind, name)) is not None:
                yield {
                    place: _value(operand, template, variables)
                    for place, operand in operands.items()
                }


def _templates(value: Any, *, is_condition: bool = False) -> Iterator[str]:
    if isinstance(value, str) and (is_condition or jinja.has_tags(value)):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _templates(item, is_condition=is_condition)
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from _templates(member, is_condition=key in playbook.BARE_EXPRESSIONS)


def _operands(node: nodes.Node, kind: str, name: str) -> dict[int | str, nodes.Expr] | None:
    """None unless the node calls this plugin."""
    match node:
        case nodes.Filter() | nodes.Test() if type(node).__name__.lower() == kind and node.node:
            called, arguments = node.name, [node.node, *node.args]
        case nodes.Call(node=nodes.Name(name=function), args=[nodes.Const(), *arguments]) if (
            kind == "lookup" and function in _LOOKUP_FUNCTIONS
        ):
            called = str(node.args[0].as_const())
        case _:
            return None
    if short_name(called) != name or node.dyn_args or node.dyn_kwargs:
        return None
    operands: dict[int | str, nodes.Expr] = dict(enumerate(arguments))
    for keyword in node.kwargs:
        # These two are Ansible's own, and a call gives the whole list and every error anyway.
        if kind != "lookup" or keyword.key not in ("wantlist", "errors"):
            operands[str(keyword.key)] = keyword.value
    return operands


def _value(node: nodes.Expr, template: jinja.Template, variables: Variables) -> Any:
    value = _literal(node, variables)
    return "{{ " + template.source(node) + " }}" if value is _NOT_LITERAL else value


def _literal(node: nodes.Node, variables: Variables) -> Any:
    match node:
        case nodes.Const():
            return node.value
        case nodes.Neg(node=nodes.Const(value=int() | float() as number)):
            return -number
        case nodes.Name() if node.name in variables:
            others = {name: value for name, value in variables.items() if name != node.name}
            return _with_variables(variables[node.name], others)
        case nodes.List() | nodes.Tuple():
            items = [_literal(item, variables) for item in node.items]
            return _NOT_LITERAL if _NOT_LITERAL in items else items
        case nodes.Dict() if all(isinstance(pair.key, nodes.Const) for pair in node.items):
            members = {pair.key.as_const(): _literal(pair.value, variables) for pair in node.items}
            return _NOT_LITERAL if _NOT_LITERAL in members.values() else members
    return _NOT_LITERAL


def _with_variables(value: Any, variables: Variables) -> Any:
    """The data behind a text such as `{{ name }}` or `{{ [1] }}`, and any other value as it is."""
    if not isinstance(value, str) or not jinja.has_tags(value):
        return value
    template = jinja.parse(value.strip())
    if template is None or len(jinja.segments(value.strip())) > 1 or not template.outputs:
        return value
    data = _literal(template.outputs[0], variables)
    return value if data is _NOT_LITERAL else data


def _example(
    kind: CallKind, name: str, values: dict[int | str, Any], variables: Variables
) -> Example:
    needed: Variables = {}
    unknown = []
    for place, value in values.items():
        names = _names_behind(value, variables)
        if names <= set(variables):
            needed.update({name: variables[name] for name in sorted(names)})
        else:
            unknown.append(place)
    args = [value for place, value in values.items() if isinstance(place, int)]
    kwargs = {place: value for place, value in values.items() if isinstance(place, str)}
    return Example(PluginCall(kind, name, args, kwargs, needed), tuple(unknown))


def _names_behind(value: Any, variables: Variables) -> set[str]:
    """The variables that a value's templates read, and those that theirs read."""
    names: set[str] = set()
    waiting = [value]
    while waiting:
        for node in (node for text in _templates([waiting.pop()]) for node in jinja.nodes_in(text)):
            if isinstance(node, nodes.Name) and node.name not in (*names, *_ALWAYS_DEFINED):
                names.add(node.name)
                waiting.append(variables.get(node.name))
    return names


def _mapping(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}
