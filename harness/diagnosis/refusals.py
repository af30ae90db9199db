"""Says which of a failed operation's operands, or of their members, it could not take.

    {{ users | map(attribute='home') | map('basename') }}     # `users.1.home` is None

The answer comes from the operands' kinds and the tables in `shapes/signatures.py`, never from the
error's wording. It is empty if the kinds do not account for the failure, and it has two mismatches
if either side of an operator could be the wrong one.
"""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.operands import Met, Site, attribute_of, lookup_name, words_of
from harness.shapes.kinds import (
    DATA,
    LAZY,
    LISTS,
    NUMERIC,
    SCALARS,
    UNCALLED,
    UNLISTED,
    article,
    either,
)
from harness.shapes.shape import (
    ANY,
    INTEGER,
    ITERABLE,
    LIST,
    MAPPING,
    MEMBERS,
    NUMBER,
    SCALAR,
    SERIALIZABLE,
    TEXT,
    Key,
    Shape,
    of_kinds,
)
from harness.shapes.signatures import ARITHMETIC, ORDERINGS, is_filter_for, signature
from harness.shapes.texts import apparent_kind
from harness.source.plugin_names import short_name
from harness.trace.operation_records import Operand
from harness.trace.operations import giver_of
from harness.trace.quotations import quotes_class
from harness.trace.values import Value, ValuePath

_CLASSES = {
    cls.__name__: cls
    for cls in (dict, str, list, tuple, set, bytes, int, float, datetime.date, datetime.datetime)
}
_INDEXABLE = Shape(("list", "dict", "str"), LISTS)
_SLICE_BOUND = Shape(("int",), frozenset({"NoneType"}))
_SELECTIONS = ("select", "reject", "selectattr", "rejectattr")
_MOST_MEMBERS = 500


def refused_at(site: Site) -> list[Mismatch]:
    operands = [operand for operand in site.operation.operands if not operand.keyword]
    if not operands:
        return []
    found = list(_of_uncalled(site)) or _Attempt(site, operands).refused()
    # A generator shows no members, so those of the list behind it serve.
    while not found and operands[0].value.kind in LAZY:
        giver = giver_of(site.task, operands[0])
        if giver is None or signature(giver.kind, giver.short_name).does != "sifts":
            break
        operands = [giver.operands[0], *operands[1:]]
        found = _Attempt(site, operands).refused()
    return found or list(_of_unknown_need(site))


def _of_uncalled(site: Site) -> Iterator[Mismatch]:
    """A loop or a filter was given `mapping.items`, and not what that returns."""
    met = site.operands[0]
    if site.operation.kind in ("iteration", "filter") and met.value.kind in UNCALLED:
        advice = "call it with `()`, or write `['...']` for a key of that name"
        yield Mismatch.at(site, met, ITERABLE, "it is never called", advice=advice)


def _of_unknown_need(site: Site) -> Iterator[Mismatch]:
    """Where no table says what is refused, the one variable whose class Python complains of."""
    operation, raised = site.operation, site.operation.raised
    if not raised or raised.cause not in ("TypeError", "AttributeError"):
        return
    takes = signature(operation.kind, operation.short_name).takes
    if operation.kind not in ("filter", "call", "test"):
        return
    given = [
        (met, takes[position] if position < len(takes) else ANY)
        for position, met in enumerate(site.operands)
        if met.use and quotes_class(raised.message, met.value)
    ]
    if len(given) != 1:
        return
    met, wanted = given[0]
    if met.value.kind not in ("str", *wanted.kinds):
        yield Mismatch.at(site, met, wanted, f"{site.name} cannot take that")


@dataclass(frozen=True)
class _Attempt:
    """An operation with its positional operands."""

    site: Site
    operands: list[Operand]

    @property
    def values(self) -> list[Value]:
        return [operand.value for operand in self.operands]

    def refused(self) -> list[Mismatch]:
        return list(self._of_operands()) or list(self._of_members())[:1]

    def _of_operands(self) -> Iterator[Mismatch]:
        operation = self.site.operation
        name, kind = operation.short_name, operation.kind
        if kind == "attribute" or (kind == "call" and name.startswith(".")):
            yield from self._of_attribute(name)
        elif kind == "index":
            yield from self._of_index(name)
        elif kind == "operator":
            yield from self._of_operator(name.removesuffix("="))
        elif kind == "comparison" or name in (*ORDERINGS, "in", "format"):
            yield from self._of_operator(name)
        elif kind == "iteration":
            is_unpacking = operation.raised and operation.raised.cause == "ValueError"
            yield from self._against([MEMBERS if is_unpacking else ITERABLE])
        elif kind == "return":
            yield from self._against([LIST])
        elif kind == "lookup":
            yield from self._against([ANY, *signature(kind, lookup_name(operation)).takes])
        else:
            yield from self._against(signature(kind, name).takes)

    def _against(self, shapes: Sequence[Shape]) -> Iterator[Mismatch]:
        """The first operand that its shape refuses."""
        for position, (shape, value) in enumerate(zip(shapes, self.values, strict=False)):
            if shape.refuses(value):
                yield self._mismatch(position, shape)
                return

    def _of_attribute(self, name: str) -> Iterator[Mismatch]:
        operation, owner, attribute = self.site.operation, self.values[0], name.lstrip(".")
        if operation.kind == "attribute" and operation.is_in_template:
            yield from self._of_key(owner, attribute)
        elif owner.kind in _CLASSES.keys() | SCALARS and not _has(owner, attribute):
            kinds = ("dict", "str", "list", "date")
            having = (kind for kind in kinds if hasattr(_CLASSES[kind], attribute))
            yield self._mismatch(0, of_kinds(*having))
        else:
            yield from self._against(signature("call", name).takes)

    def _of_index(self, name: str) -> Iterator[Mismatch]:
        if name == "[:]":
            yield from self._against([Shape(("list", "str"), LISTS), _SLICE_BOUND, _SLICE_BOUND])
        elif name == "[]=":
            yield from self._against([of_kinds("dict", "list")])
        elif len(self.values) == 2:
            yield from self._of_subscript(*self.values)

    def _of_subscript(self, owner: Value, key: Value) -> Iterator[Mismatch]:
        has_records = any(member.at(key.text or "") for _, member in _members(owner))
        if owner.kind in LISTS and _looks_like_a_number(key) and not has_records:
            yield self._mismatch(1, INTEGER)
        elif SCALAR.refuses(key) or key.kind == "NoneType":
            yield self._mismatch(1, INTEGER if owner.kind in LISTS else TEXT)
        elif owner.kind == "dict" and key.kind not in ("str", "int") and not owner.keys:
            yield self._mismatch(0, MAPPING.having(key.text))
        elif key.text is not None:
            is_index = key.kind == "int" and not key.is_secret
            yield from self._of_key(owner, int(key.text, 0) if is_index else key.text)

    def _of_key(self, owner: Value, key: Key, path: ValuePath = ()) -> Iterator[Mismatch]:
        if owner.kind == "dict":
            is_numbered = any(str(step).isdecimal() for step in owner.members or ())
            if owner.at(key) is None:
                is_index = isinstance(key, int) and not is_numbered
                yield self._mismatch(0, (LIST if is_index else MAPPING).having(key), path)
        elif isinstance(key, int):
            if _INDEXABLE.refuses(owner):
                yield self._mismatch(0, LIST.having(key), path)
        elif MAPPING.refuses(owner):
            yield self._mismatch(0, MAPPING.having(key), path)

    def _of_operator(self, name: str) -> Iterator[Mismatch]:
        values, first = self.values, self.values[0]
        if name in ("in", "not in") and len(values) == 2:
            yield from self._of_membership(*values)
        elif name in ("%", "format") and first.kind == "str" and not _looks_like_a_number(first):
            if "%d" in (first.text or "") and values[-1].kind not in LISTS:
                yield from self._against([ANY, NUMBER])
        elif name in ARITHMETIC:
            is_repeat = name == "*" and any(value.kind == "int" for value in values)
            for position, value in enumerate(values):
                if NUMBER.refuses(value) and not (is_repeat and value.kind in ("str", "list")):
                    yield self._mismatch(position, NUMBER)
        elif name == "+" or not ORDERINGS.isdisjoint(name.split()):
            yield from self._of_pair(values[:2])

    def _of_membership(self, sought: Value, among: Value) -> Iterator[Mismatch]:
        if ITERABLE.refuses(among):
            holders = ("list", "str", "dict") if sought.kind == "str" else ("list", "dict")
            yield self._mismatch(1, of_kinds(*holders))
        elif among.kind == "str" and TEXT.refuses(sought):
            yield self._mismatch(1, LIST)
            yield self._mismatch(0, TEXT)
        elif among.kind == "dict" and SCALAR.refuses(sought):
            yield self._mismatch(0, TEXT)

    def _of_pair(self, values: list[Value]) -> Iterator[Mismatch]:
        """Each operand needs the other's kind, if the operator can take two of that."""
        kinds = {value.kind for value in values}
        if len(values) < 2 or kinds <= NUMERIC or not kinds <= DATA:
            return
        if kinds <= {"dict", "NoneType"}:
            for position in (0, 1):
                yield self._mismatch(position, of_kinds("list", "str", "int"))
        for position, (value, other) in enumerate((values, values[::-1])):
            can_be_two = other.kind in ("str", "list", "int", "float", "datetime")
            if value.kind != other.kind and can_be_two:
                wanted = NUMBER if other.kind in NUMERIC else of_kinds(other.kind)
                yield self._mismatch(position, wanted)
            elif value.kind in UNLISTED:
                yield self._mismatch(position, LIST)

    def _of_members(self) -> Iterator[Mismatch]:
        """The operands themselves fit, so look at the members that the operation goes through."""
        name, values = self.site.operation.short_name, self.values
        if name == "combine":
            for position, value in enumerate(values):
                parts = [part for _, part in _members(value)] if value.kind in LISTS else [value]
                if any(map(MAPPING.refuses, parts)):
                    yield self._mismatch(position, MAPPING)
        elif name == ".join" and values[0].kind != "str":
            yield from self._against([ANY, *[TEXT] * len(values)])
        elif name == ".join" and len(values) == 2:
            yield from self._against([ANY, ITERABLE])
            for step, member in _members(values[1]):
                if TEXT.refuses(member):
                    yield self._mismatch(1, TEXT, (step,))
        elif name in (".dumps", ".dump") and len(values) > 1:
            for path, member in values[1].walk():
                if SERIALIZABLE.refuses(member):
                    yield self._mismatch(1, TEXT, path)
        elif self.site.operation.kind == "filter":
            yield from self._of_records(name, values[0])

    def _of_records(self, name: str, source: Value) -> Iterator[Mismatch]:
        """Filters such as `map`, `selectattr` and `sum`, which do one thing to each member."""
        keys, shape = attribute_of(self.site.operation), self._member_shape(name, source)
        members = _members(source)
        takes_values = name in ("subelements", "rekey_on_member") and source.kind == "dict"
        has_records = takes_values and all(member.kind == "dict" for _, member in members)
        if (keys or shape.kinds) and MEMBERS.refuses(source) and not has_records:
            yield self._mismatch(0, LIST)
            return
        for step, member in members:
            path: ValuePath = (step,)
            for key in keys:
                yield from self._of_key(member, key, path)
                member, path = member.at(key) or Value("undefined"), (*path, key)
            if shape.refuses(member) and not member.is_template:
                yield self._mismatch(0, shape, path)

    def _member_shape(self, name: str, source: Value) -> Shape:
        operation = self.site.operation
        words = words_of(operation)[name.endswith("attr") :]
        if name in ("map", *_SELECTIONS) and words:
            applied = short_name(words[0])
            if applied in ORDERINGS and operation.operands[-1].value.kind in NUMERIC:
                return NUMBER
            takes = signature("filter", applied).takes
            return takes[0] if takes else ANY
        if name == "sum" and not any(operand.keyword == "start" for operand in operation.operands):
            return NUMBER
        if name in ("sort", "min", "max"):
            compared = (member.at(*attribute_of(operation)) for _, member in _members(source))
            texts = [value for value in compared if value and value.kind == "str"]
            if texts:
                return NUMBER if all(map(_looks_like_a_number, texts)) else TEXT
        return {"subelements": LIST, "path_join": TEXT}.get(name, ANY)

    def _mismatch(self, operand: int, wanted: Shape, path: ValuePath = ()) -> Mismatch:
        site = self.site
        met = site.met(self.operands[operand]).at(*path)
        symptom, advice = self._symptom(operand, wanted, path), self._advice(met, wanted)
        return Mismatch.at(site, met, wanted, symptom, position=(operand, *path), advice=advice)

    def _symptom(self, operand: int, wanted: Shape, path: ValuePath) -> str:
        site, operation = self.site, self.site.operation
        who = "the task" if operation.is_in_template else "the plugin"
        if operation.kind == "return":
            return "a lookup must return a list"
        if not wanted.kinds:
            return f"{site.name} is a method of Python 2"
        if wanted.key is not None:
            asker = site.name if operation.kind == "filter" else who
            return f"{asker} asks for its `{wanted.key}`"
        if operation.kind == "call" and operation.name.startswith(".") and operand == 0:
            return f"{who} calls its {site.name}, which only {either(wanted.kinds)} has"
        if operation.kind in ("operator", "comparison") and len(self.values) == 2:
            other = self.values[1 - operand]
            return f"{site.name} cannot take that together with {article(other.kind)}"
        return f"{site.name} needs {either(wanted.kinds)}" + " there" * bool(path)

    def _advice(self, met: Met, wanted: Shape) -> str:
        operation = self.site.operation
        if not wanted.kinds:
            # No type has the method any more.
            return "use `.items()`, `.keys()`, `.values()` or `in`"
        is_dotted = operation.kind == "attribute" and operation.is_in_template
        if is_dotted and is_filter_for(wanted.key, met.value.kind):
            return f"write `| {wanted.key}` in place of `.{wanted.key}`, since that is a filter"
        return ""


def _has(owner: Value, attribute: str) -> bool:
    """Of Ansible's subclass of a plain type, only what the plain types have is known."""
    is_plain = attribute.startswith(("iter", "has_key")) or any(
        hasattr(cls, attribute) for cls in _CLASSES.values()
    )
    return not is_plain or hasattr(_CLASSES.get(owner.kind), attribute)


def _members(value: Value) -> list[tuple[Key, Value]]:
    """A lazy container may hold templates that it has not yet rendered, whose kind is unknown."""
    members = list((value.members or {}).items())[:_MOST_MEMBERS]
    return [(step, member) for step, member in members if not member.is_template]


def _looks_like_a_number(value: Value) -> bool:
    return apparent_kind(value) in ("int", "float")
