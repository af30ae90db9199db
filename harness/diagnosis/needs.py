"""Says which of an operation's operands, or of their members, did not fit what it needs."""

import datetime
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.diagnosis.literals import apparent_kind
from harness.diagnosis.signatures import (
    ANY,
    ARITHMETIC,
    CALLS,
    DATA,
    FILTERS,
    ITERABLE,
    JSON,
    LIST,
    LISTS,
    LOOKUPS,
    MAPPING,
    MEMBERS,
    NUMBER,
    NUMERIC,
    ORDERINGS,
    SCALAR,
    SCALARS,
    TEXT,
    UNLISTED,
    Need,
)
from harness.source.plugin_names import short_name
from harness.trace.operation_records import Operand, Operation
from harness.trace.values import Value, ValuePath

_NAMES_AN_ATTRIBUTE = ("selectattr", "rejectattr", "groupby", "subelements", "rekey_on_member")
_CLASSES = {
    cls.__name__: cls
    for cls in (dict, str, list, tuple, set, bytes, int, float, datetime.date, datetime.datetime)
}
_MOST_MEMBERS = 500


class Misfit(NamedTuple):
    """An operand, or its member at `path`, that was none of the kinds that are `meant`."""

    position: int
    meant: tuple[str, ...]
    path: ValuePath = ()
    # The key that it was asked for. If the value is a dict, it lacked that key.
    key: str | int | None = None


def misfits(operation: Operation) -> list[Misfit]:
    """Why an operation failed. There are several if either of two operands could be the wrong one.

    Empty if the operands' kinds do not account for the failure.
    """
    name, kind = operation.short_name, operation.kind
    values = [operand.value for operand in operation.operands if not operand.keyword]
    if not values:
        return []
    if kind in ("attribute", "index") or (kind == "call" and name.startswith(".")):
        found = list(_of_access(operation, values))
    elif kind in ("operator", "comparison") or name in (*ORDERINGS, "in", "format"):
        found = list(_of_operator(name.removesuffix("=") if kind == "operator" else name, values))
    elif kind == "iteration":
        found = list(_of_iteration(operation, values[0]))
    elif kind == "return":
        found = list(_refused((LIST,), values))
    elif kind == "lookup":
        found = list(_refused((ANY, *LOOKUPS.get(lookup_name(operation), ())), values))
    elif kind == "call":
        found = list(_refused(CALLS.get(name, ()), values))
    else:
        found = list(_refused(FILTERS.get(name, ()), values))
    return found or list(_of_members(operation, name, values))[:1]


def is_known(operation: Operation) -> bool:
    return operation.short_name in (FILTERS if operation.kind == "filter" else CALLS)


def lookup_name(operation: Operation) -> str:
    return short_name(operation.operands[0].value.text or "")


def _refused(needs: Sequence[Need], values: Sequence[Value]) -> Iterator[Misfit]:
    for position, (need, value) in enumerate(zip(needs, values, strict=False)):
        if need.refuses(value):
            yield Misfit(position, need.meant)
            return


def _of_access(operation: Operation, values: list[Value]) -> Iterator[Misfit]:
    owner, name = values[0], operation.name
    if operation.kind != "index":
        attribute = name.lstrip(".")
        having = tuple(
            k for k in ("dict", "str", "list", "date") if hasattr(_CLASSES[k], attribute)
        )
        if operation.kind == "attribute" and operation.is_in_template:
            yield from _of_key(owner, attribute)
        elif owner.kind in _CLASSES.keys() | SCALARS and not _has(owner, attribute):
            yield Misfit(0, having)
        else:
            yield from _refused(CALLS.get(name, ()), values)
    elif name == "[:]":
        bound = Need(("int",), frozenset({"NoneType"}))
        yield from _refused((Need(("list", "str"), LISTS), bound, bound), values)
    elif name == "[]=":
        yield from _refused((Need(("dict", "list")),), values)
    elif len(values) == 2:
        key = values[1]
        has_records = any(member.at(key.text or "") for _, member in _members(owner))
        if owner.kind in LISTS and _looks_like_a_number(key) and not has_records:
            yield Misfit(1, ("int",))
        elif SCALAR.refuses(key) or key.kind == "NoneType":
            yield Misfit(1, ("int",) if owner.kind in LISTS else ("str",))
        elif owner.kind == "dict" and key.kind not in ("str", "int") and not owner.keys:
            yield Misfit(0, ("dict",), key=key.text)
        elif key.text is not None:
            is_index = key.kind == "int" and not key.is_secret
            yield from _of_key(owner, int(key.text, 0) if is_index else key.text)


def _has(owner: Value, attribute: str) -> bool:
    """Of Ansible's subclass of a plain type, only what the plain types have is known."""
    is_plain = attribute.startswith(("iter", "has_key")) or any(
        hasattr(cls, attribute) for cls in _CLASSES.values()
    )
    return not is_plain or hasattr(_CLASSES.get(owner.kind), attribute)


def _of_key(owner: Value, key: str | int, path: ValuePath = ()) -> Iterator[Misfit]:
    if owner.kind == "dict":
        is_numbered = any(str(each).isdecimal() for each in owner.members or ())
        if owner.at(key) is None:
            is_index = isinstance(key, int) and not is_numbered
            yield Misfit(0, ("list",) if is_index else ("dict",), path, key)
    elif isinstance(key, int):
        if Need(("list", "dict", "str"), LISTS).refuses(owner):
            yield Misfit(0, ("list",), path, key)
    elif MAPPING.refuses(owner):
        yield Misfit(0, ("dict",), path, key)


def _of_operator(name: str, values: list[Value]) -> Iterator[Misfit]:
    if name in ("in", "not in") and len(values) == 2:
        sought, among = values
        if ITERABLE.refuses(among):
            yield Misfit(1, ("list", "str", "dict") if sought.kind == "str" else ("list", "dict"))
        elif among.kind == "str" and TEXT.refuses(sought):
            yield from (Misfit(1, ("list",)), Misfit(0, ("str",)))
        elif among.kind == "dict" and SCALAR.refuses(sought):
            yield Misfit(0, ("str",))
    elif (
        name in ("%", "format") and values[0].kind == "str" and not _looks_like_a_number(values[0])
    ):
        if "%d" in (values[0].text or "") and values[-1].kind not in LISTS:
            yield from _refused((ANY, NUMBER), values)
    elif name in ARITHMETIC:
        is_repeat = name == "*" and any(value.kind == "int" for value in values)
        for position, value in enumerate(values):
            if NUMBER.refuses(value) and not (is_repeat and value.kind in ("str", "list")):
                yield Misfit(position, NUMBER.meant)
    elif name == "+" or not ORDERINGS.isdisjoint(name.split()):
        yield from _of_pair(values[:2])


def _of_pair(values: list[Value]) -> Iterator[Misfit]:
    """Each operand needs the other's kind, if the operator can take two of that."""
    kinds = {value.kind for value in values}
    if len(values) < 2 or kinds <= NUMERIC or not kinds <= DATA:
        return
    if kinds <= {"dict", "NoneType"}:
        yield from (Misfit(position, ("list", "str", "int")) for position in (0, 1))
    for position, (value, other) in enumerate((values, values[::-1])):
        if value.kind != other.kind and other.kind in ("str", "list", "int", "float", "datetime"):
            yield Misfit(position, NUMBER.meant if other.kind in NUMERIC else (other.kind,))
        elif value.kind in UNLISTED:
            yield Misfit(position, ("list",))


def _of_iteration(operation: Operation, source: Value) -> Iterator[Misfit]:
    is_unpacking = operation.raised and operation.raised.cause == "ValueError"
    if (MEMBERS if is_unpacking else ITERABLE).refuses(source):
        yield Misfit(0, ("list",))


def _of_members(operation: Operation, name: str, values: list[Value]) -> Iterator[Misfit]:
    """The operands themselves fit, so look at the members that the operation goes through."""
    source = values[0]
    if name == "combine":
        for position, value in enumerate(values):
            if (value.kind not in LISTS and MAPPING.refuses(value)) or (
                value.kind in LISTS and any(MAPPING.refuses(m) for _, m in _members(value))
            ):
                yield Misfit(position, ("dict",))
    elif name == ".join" and source.kind != "str":
        yield from _refused((ANY, *[TEXT] * len(values)), values)
    elif name == ".join" and len(values) == 2:
        yield from _refused((ANY, ITERABLE), values)
        yield from (Misfit(1, ("str",), (s,)) for s, m in _members(values[1]) if TEXT.refuses(m))
    elif name in (".dumps", ".dump") and len(values) > 1:
        found = (path for path, member in values[1].walk() if JSON.refuses(member))
        yield from (Misfit(1, ("str",), path) for path in found)
    elif operation.kind == "filter":
        yield from _of_records(operation, name, source)


def _of_records(operation: Operation, name: str, source: Value) -> Iterator[Misfit]:
    """Filters such as `map`, `selectattr` and `sum`, which do one thing to each member."""
    keys, need = attribute_of(operation), _member_need(operation, name, source)
    members = _members(source)
    takes_values = name in ("subelements", "rekey_on_member")
    if source.kind == "dict" and takes_values and all(m.kind == "dict" for _, m in members):
        pass
    elif (keys or need.meant) and MEMBERS.refuses(source):
        yield Misfit(0, ("list",))
        return
    for step, member in members:
        path: ValuePath = (step,)
        for key in keys:
            yield from _of_key(member, key, path)
            member, path = member.at(key) or Value("undefined"), (*path, key)
        if need.refuses(member) and not member.is_template:
            yield Misfit(0, need.meant, path)


def attribute_of(operation: Operation) -> ValuePath:
    """The path that a filter asks each member for."""
    name = operation.short_name
    named = {operand.keyword: operand.value.text for operand in operation.operands}
    words = _words(operation.operands)
    text = named.get("attribute")
    if name in _NAMES_AN_ATTRIBUTE and words:
        text = words[0]
    if name == "items2dict":
        text = named.get("key_name", "key")
    if not text or operation.kind != "filter":
        return ()
    return tuple(int(key) if key.isdecimal() else key for key in text.split("."))


def _member_need(operation: Operation, name: str, source: Value) -> Need:
    words = _words(operation.operands)
    if name in ("selectattr", "rejectattr"):
        words = words[1:]
    if name in ("map", "select", "reject", "selectattr", "rejectattr") and words:
        applied = short_name(words[0])
        if applied in ORDERINGS and operation.operands[-1].value.kind in NUMERIC:
            return NUMBER
        return FILTERS.get(applied, (ANY,))[0]
    if name == "sum" and not any(operand.keyword == "start" for operand in operation.operands):
        return NUMBER
    if name in ("sort", "min", "max"):
        compared = (member.at(*attribute_of(operation)) for _, member in _members(source))
        texts = [value for value in compared if value and value.kind == "str"]
        return NUMBER if texts and all(map(_looks_like_a_number, texts)) else TEXT if texts else ANY
    return {"subelements": LIST, "path_join": TEXT}.get(name, ANY)


def _words(operands: list[Operand]) -> list[str]:
    return [each.value.text or "" for each in operands[1:] if not each.keyword]


def _members(value: Value) -> list[tuple[str | int, Value]]:
    """A lazy container may hold templates that it has not yet rendered, whose kind is unknown."""
    members = list((value.members or {}).items())[:_MOST_MEMBERS]
    return [(step, member) for step, member in members if not member.is_template]


def _looks_like_a_number(value: Value) -> bool:
    return apparent_kind(value) in ("int", "float")
