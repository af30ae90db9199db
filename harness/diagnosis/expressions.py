"""Reads a template's syntax, to learn what it does with each variable. Nothing is evaluated."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from harness.trace.events import Render
from harness.trace.lineage import Use
from harness.trace.values import Step, Value

if TYPE_CHECKING:
    from jinja2 import nodes

_CONVERTING = frozenset(
    {"bool", "int", "float", "string", "from_json", "from_yaml", "to_json", "quote"}
)
_ITERATING = frozenset(
    {
        "join",
        "length",
        "count",
        "first",
        "last",
        "list",
        "map",
        "select",
        "reject",
        "sort",
        "unique",
    }
    | {"selectattr", "rejectattr", "difference", "union", "intersect"}
)


@dataclass(frozen=True)
class Reference:
    """A variable as written. A step that is worked out at run time is None."""

    name: str
    path: tuple[Step | None, ...] = ()

    def matches(self, use: Use) -> bool:
        written: tuple[Step | None, ...] = (self.name, *self.path)
        if self.name == "hostvars" and use.host is not None:
            written = written[2:]
        read = (use.name, *use.path)
        return len(written) == len(read) and all(
            step is None or step == other for step, other in zip(written, read, strict=True)
        )


@dataclass(frozen=True)
class Usage:
    """`truth`: taken as true or false. `equals`: compared with `other`, or sought among its
    members if `among`. `test`: given to the test named `other`. `converted`: made another type.
    """

    subject: Reference
    how: Literal["truth", "equals", "test", "iterated", "converted", "other"]
    other: Reference | Value | str | None = None
    among: bool = False


def usages(render: Render) -> tuple[Usage, ...]:
    if not _is_bare(render):
        return _usages(render.text, False)
    return (
        _usages("{{ " + render.text + " }}", render.purpose == "condition")
        if render.parent is None or render.reads
        else ()
    )


def references(text: str) -> list[Reference]:
    return [usage.subject for usage in _usages(text, False)]


def names_decided_by(render: Render, name: str) -> set[str]:
    """The variables that are read or not, depending on a test of `name`."""
    from jinja2 import nodes

    def names_in(node: nodes.Node) -> set[str]:
        below = {each.name for each in node.find_all(nodes.Name)}
        return below | {node.name} if isinstance(node, nodes.Name) else below

    tree = _parse("{{ " + render.text + " }}" if _is_bare(render) else render.text)
    decided: set[str] = set()
    for node in tree.find_all((nodes.If, nodes.CondExpr, nodes.And, nodes.Or)) if tree else ():
        # Each of these has its test as its first part.
        if name in names_in(next(node.iter_child_nodes())):
            decided |= names_in(node)
    return decided


def _is_bare(render: Render) -> bool:
    return "{{" not in render.text and "{%" not in render.text


def takes_a_filter(expression: str) -> bool:
    """Whether `| name` can follow the expression without brackets, and apply to all of it."""
    from jinja2 import nodes

    tree = _parse("{{ " + expression + " }}")
    top = next(tree.find_all(nodes.Output)).nodes[0] if tree else None
    return isinstance(top, nodes.Name | nodes.Getattr | nodes.Getitem | nodes.Filter | nodes.Call)


def _parse(text: str) -> "nodes.Template | None":
    import jinja2

    try:
        return jinja2.Environment().parse(text)
    except (jinja2.TemplateSyntaxError, RecursionError):
        return None


@functools.lru_cache(maxsize=4096)
def _usages(text: str, is_condition: bool) -> tuple[Usage, ...]:
    tree = _parse(text)
    return tuple(_walk(tree, "truth" if is_condition else "other")) if tree else ()


def _walk(
    node: "nodes.Node", how: Literal["truth", "iterated", "converted", "other"]
) -> Iterator[Usage]:
    from jinja2 import nodes

    if subject := _reference(node):
        yield Usage(subject, how)
        for index in (
            node.find_all(nodes.Getitem) if not isinstance(node, nodes.Getitem) else (node,)
        ):
            yield from _walk(index.arg, "other")
        return
    special: dict[int, Literal["truth", "iterated", "converted", "other"]] = {}
    match node:
        case nodes.Template() | nodes.Output():
            special = {id(child): how for child in node.iter_child_nodes()}
        case nodes.If(test=test) | nodes.CondExpr(test=test) | nodes.Not(node=test):
            special = {id(test): "truth"}
        case nodes.And(left=left, right=right) | nodes.Or(left=left, right=right):
            special = {id(left): "truth", id(right): how}
        case nodes.For(iter=members):
            special = {id(members): "iterated"}
        case nodes.Filter(node=operand, name=name):
            name = name.rpartition(".")[2]
            if name in ("selectattr", "rejectattr"):
                yield from _selection(node)
            if name in ("default", "d", "ternary"):
                special = {id(operand): "truth" if name == "ternary" else how}
            elif name in _CONVERTING | _ITERATING:
                special = {id(operand): "converted" if name in _CONVERTING else "iterated"}
        case nodes.Test(node=operand, name=name) if subject := _reference(operand):
            yield Usage(subject, "test", name.rpartition(".")[2])
        case nodes.Compare(expr=left, ops=[operand]) if operand.op in ("eq", "ne", "in", "notin"):
            yield from _comparison(left, operand.expr, among=operand.op.endswith("in"))
    for child in node.iter_child_nodes():
        yield from _walk(child, special.get(id(child), "other"))


def _selection(call: "nodes.Filter") -> Iterator[Usage]:
    """`users | selectattr('uid', 'eq', 1)` does to each member what a condition would."""
    members = _reference(call.node) if call.node else None
    given = [_constant(argument) or _reference(argument) for argument in call.args]
    if members is None or not given or not isinstance(given[0], Value):
        return
    subject = Reference(members.name, (*members.path, None, *(given[0].text or "").split(".")))
    test = given[1].text if len(given) == 3 and isinstance(given[1], Value) else None
    if len(given) == 1:
        yield Usage(subject, "truth")
    elif test in ("equalto", "eq", "==", "ne", "!=", "in") and given[2]:
        yield Usage(subject, "equals", given[2], among=test == "in")


def _comparison(left: "nodes.Node", right: "nodes.Node", *, among: bool) -> Iterator[Usage]:
    one, other = (_reference(side) or _constant(side) for side in (left, right))
    if isinstance(one, Reference) and other:
        yield Usage(one, "equals", other, among)
    elif isinstance(other, Reference) and one:
        yield Usage(other, "equals", one)


def _reference(node: "nodes.Node") -> Reference | None:
    from jinja2 import nodes

    if isinstance(node, nodes.Name):
        return Reference(node.name) if node.ctx == "load" else None
    if isinstance(node, nodes.Getattr | nodes.Getitem) and (owner := _reference(node.node)):
        if isinstance(node, nodes.Getattr):
            return Reference(owner.name, (*owner.path, node.attr))
        step = node.arg.value if isinstance(node.arg, nodes.Const) else None
        return Reference(owner.name, (*owner.path, step if isinstance(step, str | int) else None))
    return None


def _constant(node: "nodes.Node") -> Value | None:
    from jinja2 import nodes

    if isinstance(node, nodes.Const):
        return Value(type(node.value).__name__, text=str(node.value))
    if isinstance(node, nodes.List | nodes.Tuple):
        members = filter(None, map(_constant, node.items))
        return Value("list", members=dict(enumerate(members)))
    return None
