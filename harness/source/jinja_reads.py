"""The variables that a template reads, and what must hold for it to need each of them.

    {{ proxy.port if proxy is defined else fallback | default(80) }}

This asks about `proxy`, requires `proxy.port` if `proxy is defined` holds, and can do without
`fallback`. Where it is not certain that an undefined value raises an error, a read is `passed on`.
"""

import functools
from collections.abc import Iterator
from typing import Literal, NamedTuple

from jinja2 import nodes

from harness.source import jinja
from harness.source.jinja_scopes import bindings

Demand = Literal["required", "optional", "passed on"]

_FALLING_BACK = ("default", "d")
_ASKING = ("defined", "undefined")
# Up to 2.18 these are false for an undefined value, and raise nothing.
_TESTS_OF_TYPE = frozenset(
    {"none", "string", "mapping", "number", "integer", "float", "boolean", "true", "false"}
    | {"sameas", "sequence", "iterable", "callable"}
)
_NAMES_OF_JINJA = frozenset(
    {"loop", "range", "dict", "lipsum", "cycler", "joiner", "namespace", "caller", "varargs"}
    | {"kwargs", "self", "super", "lookup", "query", "q", "now", "undef"}
)


class Branch(NamedTuple):
    """An expression, and whether it is true on the way to a read."""

    text: str
    truth: bool


class Mention(NamedTuple):
    # The variable's name, and its members as far as they are written out.
    path: tuple[str | int, ...]
    demand: Demand
    branches: tuple[Branch, ...]
    offset: int
    # The members that are written out after one that is worked out, as in `users[name].home`.
    further: tuple[str | int, ...] = ()
    # Whether the template makes the name for itself.
    is_local: bool = False
    # Whether a loop takes each of its items apart, as in `for key, value in pairs`.
    is_unpacked: bool = False

    @property
    def name(self) -> str:
        return str(self.path[0])


@functools.lru_cache(maxsize=8192)
def mentions_in(text: str) -> list[Mention]:
    """In the order of the text, without the names that the template makes for itself."""
    return [mention for mention in every_mention_in(text) if not mention.is_local]


@functools.lru_cache(maxsize=8192)
def every_mention_in(text: str) -> list[Mention]:
    template = jinja.parse(text)
    if template is None:
        return []
    own = own_names(text)
    found = _Reader(template).of(template.tree, "required", ())
    return [m._replace(is_local=m.name in own) for m in found if m.name not in _NAMES_OF_JINJA]


@functools.lru_cache(maxsize=8192)
def own_names(text: str) -> frozenset[str]:
    template = jinja.parse(text)
    if template is None or "{%" not in text:
        return frozenset()
    names = {binding.name for binding in bindings(template)}
    for node in jinja.walk(template.tree):
        match node:
            case nodes.Macro(name=name) | nodes.Import(target=name):
                names.add(name)
            case nodes.FromImport():
                names.update(name if isinstance(name, str) else name[1] for name in node.names)
    return frozenset(names)


Branches = tuple[Branch, ...]


class _Reader:
    def __init__(self, template: jinja.Template) -> None:
        self._template = template

    def of(self, node: nodes.Node | None, demand: Demand, way: Branches) -> Iterator[Mention]:
        match node:
            case None:
                return
            case nodes.Name() | nodes.Getattr() | nodes.Getitem():
                yield from self._of_path(node, demand, way)
            case nodes.If():
                yield from self._of_if(node, demand, way)
            case nodes.For():
                yield from self._of_for(node, demand, way)
            case nodes.CondExpr():
                yield from self._of_choice(node.test, [node.expr1, node.expr2], demand, way)
            case nodes.And() | nodes.Or():
                yield from self.of(node.left, _needed(demand), way)
                went_on = self._branch(node.left, isinstance(node, nodes.And))
                yield from self.of(node.right, demand, (*way, went_on))
            case nodes.Filter() | nodes.Test():
                yield from self._of_filter(node, demand, way)
            case nodes.Call(node=nodes.Getattr(node=owner)):
                yield from self.of(owner, _needed(demand), way)
                yield from self._of_all([*node.args, *node.kwargs], _needed(demand), way)
            case nodes.Call(node=nodes.Name(name="lookup" | "query" | "q")) if _is_strict(node):
                yield from self._of_all([*node.args], _needed(demand), way)
                yield from self._of_all([*node.kwargs], "passed on", way)
            case nodes.Call(node=nodes.Name(name=name)) if name != "range":
                # A lookup may skip an undefined term, and a macro may test its parameter.
                yield from self._of_all([*node.args, *node.kwargs], "passed on", way)
            case nodes.Assign(node=value) if jinja.path_of(value):
                yield from self.of(value, "passed on", way)
            case nodes.Macro() | nodes.CallBlock():
                yield from self._of_all(node.body, "passed on", way)
            case nodes.List() | nodes.Dict() | nodes.Pair() | nodes.Tuple():
                yield from self._of_all(list(node.iter_child_nodes()), demand, way)
            case _:
                yield from self._of_all(list(node.iter_child_nodes()), _needed(demand), way)

    def _of_all(self, parts: list[nodes.Node], demand: Demand, way: Branches) -> Iterator[Mention]:
        for part in parts:
            yield from self.of(part, demand, way)

    def _branch(self, test: nodes.Node, truth: bool) -> Branch:
        assert isinstance(test, nodes.Expr)
        return Branch(self._template.source(test), truth)

    def _of_path(self, node: nodes.Expr, demand: Demand, way: Branches) -> Iterator[Mention]:
        path = jinja.path_of(node)
        if path:
            steps = tuple(step for step in path if step is not None)
            gap = path.index(None) if None in path else len(path)
            yield Mention(steps[:gap], demand, way, self._template.span(node).start, steps[gap:])
        while isinstance(node, nodes.Getattr | nodes.Getitem):
            if isinstance(node, nodes.Getitem):
                yield from self.of(node.arg, demand if demand == "required" else "passed on", way)
            node = node.node
        if not isinstance(node, nodes.Name):
            yield from self.of(node, demand, way)

    def _of_if(self, node: nodes.If, demand: Demand, way: Branches) -> Iterator[Mention]:
        for arm in (node, *node.elif_):
            yield from self.of(arm.test, demand, way)
            yield from self._of_all(arm.body, demand, (*way, self._branch(arm.test, True)))
            way = (*way, self._branch(arm.test, False))
        yield from self._of_all(node.else_, demand, way)

    def _of_for(self, node: nodes.For, demand: Demand, way: Branches) -> Iterator[Mention]:
        is_unpacked = isinstance(node.target, nodes.Tuple) and jinja.path_of(node.iter) is not None
        for mention in self.of(node.iter, demand, way):
            yield mention._replace(is_unpacked=is_unpacked)
        inside = (*way, self._branch(node.iter, True))
        if node.test:
            yield from self.of(node.test, demand, inside)
            inside = (*inside, self._branch(node.test, True))
        yield from self._of_all(node.body, demand, inside)
        yield from self._of_all(node.else_, demand, (*way, self._branch(node.iter, False)))

    def _of_choice(
        self, test: nodes.Node, arms: list[nodes.Expr | None], demand: Demand, way: Branches
    ) -> Iterator[Mention]:
        yield from self.of(test, _needed(demand), way)
        for arm, truth in zip(arms, (True, False), strict=False):
            yield from self.of(arm, demand, (*way, self._branch(test, truth)))

    def _of_filter(
        self, node: nodes.Filter | nodes.Test, demand: Demand, way: Branches
    ) -> Iterator[Mention]:
        name, operand = jinja.short_name(node), node.node
        arguments: list[nodes.Node] = [*node.args, *node.kwargs]
        if operand is None:
            return
        if name in _ASKING:
            yield from self.of(operand, "optional", way)
        elif name in _FALLING_BACK:
            yield from self.of(operand, "optional", way)
            lacking = Branch(f"({self._template.source(operand)}) is defined", False)
            yield from self._of_all(arguments, demand, (*way, lacking))
        elif name == "ternary":
            yield from self._of_choice(operand, [*node.args], demand, way)
        elif name in ("mandatory", "type_debug") or (
            isinstance(node, nodes.Test) and name in _TESTS_OF_TYPE
        ):
            yield from self.of(operand, "passed on", way)
        else:
            # It may pick the defined ones out of a list that is written on the spot.
            is_list = isinstance(operand, nodes.List | nodes.Tuple)
            own = "passed on" if is_list else _needed(demand)
            yield from self.of(operand, own, way)
            yield from self._of_all(arguments, _needed(demand), way)


def _is_strict(call: nodes.Call) -> bool:
    """Whether a lookup fails on an undefined term."""
    name = str(getattr(call.args[0], "value", "first_found")) if call.args else ""
    return not name.endswith("first_found") and all(word.key != "errors" for word in call.kwargs)


def _needed(demand: Demand) -> Demand:
    """For an operand of what stands before a `default`. Releases differ in whether that raises."""
    return "passed on" if demand == "optional" else demand
