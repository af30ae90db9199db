"""Works out a condition from the values of its variables, where that takes no Ansible.

It only guides the search for a trigger, and real Ansible has the last word. So it knows the few
forms in which people write switches, such as `x | bool`, `x is defined` and `x == 'y'`, and any
other value is `UNKNOWN`. A subclass says what the variables hold.
"""

import enum
import functools
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

from jinja2 import nodes

from harness.diagnosis.latent.waypoint import Waypoint
from harness.shapes.texts import TRUE_WORDS
from harness.source import jinja
from harness.trace.values import ValuePath

# `RESULT` is the whole result of a task that has run.
_Marker = enum.Enum("_Marker", "ABSENT UNKNOWN RESULT")
ABSENT, UNKNOWN, RESULT = _Marker

_RESULT_TESTS = {
    **dict.fromkeys(("changed", "change"), ("changed", True)),
    **dict.fromkeys(("skipped", "skip"), ("skipped", True)),
    **dict.fromkeys(("failed", "failure"), ("failed", True)),
    **dict.fromkeys(("succeeded", "success", "successful"), ("failed", False)),
}
_TYPES: dict[str, type | tuple[type, ...]] = {
    "none": type(None),
    "string": str,
    "mapping": dict,
    "boolean": bool,
    "number": (int, float),
    "iterable": (str, list, dict),
    "sequence": (str, list, dict),
}
_FILTERS: dict[str, Callable[[Any], Any]] = {
    "bool": lambda value: is_true(value),
    "length": len,
    "count": len,
    "list": list,
    "dict2items": list,
    "string": str,
    "int": int,
    "lower": lambda value: str(value).lower(),
    "trim": lambda value: str(value).strip(),
    "truthy": bool,
    "falsy": operator.not_,
    "true": lambda value: value is True,
    "false": lambda value: value is False,
}
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
    "in": lambda item, holder: item in holder,
    "notin": lambda item, holder: item not in holder,
}


def is_true(value: object) -> bool:
    return str(value).lower() in (*TRUE_WORDS, "1")


@functools.lru_cache(maxsize=4096)
def outputs_of(text: str) -> list[nodes.Expr]:
    template = jinja.parse(text)
    return template.outputs if template else []


@functools.lru_cache(maxsize=8192)
def source_of(node: nodes.Node, text: str) -> str:
    template = jinja.parse(text.strip())
    assert template is not None
    assert isinstance(node, nodes.Expr)
    return " ".join(template.source(node).split())


class WouldFail(Exception):
    """Ansible would raise an error on the way, so a run with these values does not get further."""


class Context(NamedTuple):
    """Where an expression stands."""

    stop: Waypoint
    text: str
    own_names: frozenset[str] = frozenset()
    # How many tasks and variables were asked on the way here.
    depth: int = 0


class Evaluator(ABC):
    @abstractmethod
    def _read(self, path: ValuePath, context: Context) -> Any: ...

    @abstractmethod
    def _of_clause(self, node: nodes.Node, context: Context) -> bool | None:
        """The truth of an expression that has no `and`, `or` or `not` at its top."""

    @abstractmethod
    def _is_surely_defined(self, name: str, context: Context) -> bool:
        """For a variable whose value is not known."""

    def _truth(self, node: nodes.Node, context: Context) -> bool | None:
        """None if that cannot be told."""
        if isinstance(node, nodes.Not):
            truth = self._truth(node.node, context)
            return None if truth is None else not truth
        if isinstance(node, nodes.And | nodes.Or):
            decisive = isinstance(node, nodes.Or)
            left = self._truth(node.left, context)
            if left is decisive:
                return left
            right = self._truth(node.right, context)
            return right if right is decisive or left is not None else None
        return self._of_clause(node, context)

    def _defined(self, node: nodes.Node, context: Context) -> Any:
        value = self._value(node, context)
        if value is ABSENT:
            raise WouldFail
        return value

    def _value(self, node: nodes.Node, context: Context) -> Any:
        path = jinja.path_of(node)
        if path and None not in path:
            return self._read(tuple(step for step in path if step is not None), context)
        match node:
            case nodes.Const():
                return node.value
            case nodes.Not() | nodes.And() | nodes.Or():
                truth = self._truth(node, context)
                return UNKNOWN if truth is None else truth
            case nodes.CondExpr(expr2=nodes.Expr() as otherwise):
                truth = self._truth(node.test, context)
                if truth is not None:
                    return self._value(node.expr1 if truth else otherwise, context)
                return UNKNOWN
            case nodes.List() | nodes.Tuple():
                return self._applied(lambda *items: list(items), node.items, context)
            case nodes.Dict(items=[]):
                return {}
            case nodes.Compare(ops=[nodes.Operand(op=symbol, expr=other)]):
                return self._applied(_COMPARISONS[symbol], [node.expr, other], context)
            case nodes.Call(node=nodes.Getattr(attr="items" | "keys" | "values", node=owner)):
                return self._applied(list, [owner], context)
            case nodes.Call(node=nodes.Getattr(attr="find", node=owner), args=[part]):
                return self._applied(str.find, [owner, part], context)
            case nodes.Neg():
                return self._applied(operator.neg, [node.node], context)
            case nodes.Filter(node=nodes.Expr() as operand) | nodes.Test(node=operand):
                return self._of_filter(jinja.short_name(node), operand, node.args, context)
        is_plain_call = isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name)
        for child in node.iter_child_nodes(exclude=("node",) if is_plain_call else ()):
            self._value(child, context)
        return UNKNOWN

    def _of_filter(
        self, name: str, operand: nodes.Node, arguments: list[nodes.Expr], context: Context
    ) -> Any:
        if name in _RESULT_TESTS and (path := jinja.path_of(operand)):
            key, wanted = _RESULT_TESTS[name]
            self._defined(operand, context)
            found = self._read((str(path[0]), key), context) if len(path) == 1 else UNKNOWN
            return found if found is UNKNOWN else (found is True) == wanted
        if name in _FILTERS and not arguments:
            return self._applied(_FILTERS[name], [operand], context)
        if name == "ternary" and len(arguments) == 2:
            return self._value(nodes.CondExpr(operand, *arguments), context)
        value = self._value(operand, context)
        if name in ("defined", "undefined"):
            is_known = value is not UNKNOWN or (
                isinstance(operand, nodes.Name) and self._is_surely_defined(operand.name, context)
            )
            return (value is ABSENT) == (name == "undefined") if is_known else UNKNOWN
        if name in ("default", "d"):
            is_blank = len(arguments) > 1 and value is not UNKNOWN and not value
            if value is ABSENT or is_blank:
                return self._value(arguments[0], context) if arguments else ""
            return value
        if name in _TYPES and value is not UNKNOWN:
            return isinstance({} if value is RESULT else value, _TYPES[name])
        if value is ABSENT:
            raise WouldFail
        for argument in arguments:
            self._value(argument, context)
        return UNKNOWN

    def _applied(self, function: Callable[..., Any], parts: list[Any], context: Context) -> Any:
        values = [self._defined(part, context) for part in parts]
        if any(value is UNKNOWN or value is RESULT for value in values):
            return UNKNOWN
        try:
            return function(*values)
        except (TypeError, ValueError):
            return UNKNOWN
