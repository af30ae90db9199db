"""Rewrites the name of a variable or of a member, where a value was asked for by the wrong one."""

import difflib
import re
from collections.abc import Iterator

from jinja2 import nodes

from harness.fixes.fix import Fix
from harness.fixes.sites import WrittenTemplate, member
from harness.shapes.shape import Shape
from harness.shapes.signatures import is_filter_for
from harness.source import jinja, yaml
from harness.source.scalars import Splice
from harness.trace.values import Value


def known(site: WrittenTemplate) -> set[str]:
    """The host's facts, and the keys in the files whose variables its tasks read."""
    trace = site.trace
    names = set(trace.facts.get(site.task.host, ()))
    variables = [
        variable for task in trace.tasks_by_host[site.task.host] for variable in task.variables
    ]
    origins = [layer.origin for variable in variables for layer in variable.layers] + [
        site.task.origin
    ]
    for file in {origin.file for origin in origins if origin}:
        entries = yaml.walk(trace.sources.file(file).root)
        names.update(key.value for key, _ in entries if isinstance(key, yaml.ScalarNode))
    return {name for name in names if name.isidentifier()}


def of_variable(site: WrittenTemplate, node: nodes.Expr, name: str) -> Iterator[Fix]:
    """For a variable that is not defined."""
    for near in _near(name, list(known(site) - {name})):
        yield site.rewritten(node, near, f"write `{near}`, which is defined", 1, is_choice=True)


def of_member(
    site: WrittenTemplate, node: nodes.Getattr | nodes.Getitem, owner: Value
) -> Iterator[Fix]:
    assert site.template is not None
    key = node.attr if isinstance(node, nodes.Getattr) else getattr(node.arg, "value", None)
    start, end = site.template.span(node.node).end, site.template.span(node).end
    if site.text[start] == ")":
        start += 1

    def taking(text: str, words: str, cost: float = 0, until: int = end) -> Fix:
        return Fix(site.edits([Splice(start, until, text)]), words, cost)

    if key == 0 and owner.kind in ("dict", "str"):
        yield site.reduced(node, node.node, "leave out the index", 1)
    if not isinstance(key, str):
        return
    keys = [str(step) for step in owner.members or ()]
    if key in keys:
        if hasattr(dict, key) and isinstance(node, nodes.Getattr):
            yield taking(member(key), f"ask for the key `{key}`, and not the dict's method")
        return
    if isinstance(node, nodes.Getattr) and is_filter_for(key, owner.kind):
        edits = site.edits(site.instead(node, f"{site.operand(node.node)} | {key}"))
        yield Fix(edits, f"write `{key}` as the filter that it is")
    for whole in keys:
        # `a.b-c` is a subtraction, and `a.b.c` two steps.
        if whole.startswith(key) and site.text.startswith(whole, end - len(key)):
            yield taking(member(whole), "put the key in brackets", 0, end - len(key) + len(whole))
    if owner.kind == "dict":
        for near in _near(key, keys):
            yield taking(member(near), f"write `{near}`, which it has", 1)
    items = list((owner.members or {}).values())
    is_in_text = (
        any(output is node for output in site.template.outputs)
        and len(jinja.segments(site.text)) > 1
    )
    if owner.kind == "list" and len(items) > 1 and all(item.at(key) for item in items):
        if is_in_text:
            return
        text = f"{site.operand(node.node)} | map(attribute='{key}') | list"
        edits = site.edits(site.instead(node, text))
        yield Fix(edits, f"take `{key}` from each item", 2, is_choice=True)
    elif owner.kind == "str" and isinstance(node, nodes.Getattr) and key in ("name", "stdout"):
        yield site.reduced(node, node.node, f"leave out `{key}`", 2.5)


def of_twin(
    site: WrittenTemplate,
    node: nodes.Expr,
    owner: nodes.Expr,
    value: Value,
    key: object,
    need: Shape,
) -> Iterator[Fix]:
    """A result often has the same thing in two forms, such as `stdout` and `stdout_lines`."""
    twins = (f"{key}_lines", str(key).removesuffix("_lines"), "json" if key == "content" else "")
    for twin in twins:
        held = value.at(twin)
        if held and need.fits(held):
            yield site.rewritten(node, site.source(owner) + member(twin), f"use `{twin}`", -0.5)
    if need.fits(value) and need.key is not None:
        yield site.reduced(node, owner, f"leave out `{key}`", 1)


def _near(name: str, names: list[str]) -> list[str]:
    """Names that differ by a slip of the pen. Another number in a name is no such slip."""
    if name.removeprefix("ansible_") in names:
        # Facts have no prefix inside `ansible_facts`.
        return [name.removeprefix("ansible_")]
    alike = [other for other in names if re.findall(r"\d+", other) == re.findall(r"\d+", name)]
    spellings = {other.lower().replace("-", "_"): other for other in sorted(alike)}
    return [
        spellings[close] for close in difflib.get_close_matches(name.lower(), spellings, 1, 0.88)
    ]
