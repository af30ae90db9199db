"""What a value is or must be: its kinds, its keys, its items, and whether it may be absent.

    users = list_of(mapping(name=TEXT, uid=INTEGER.optional))

A shape answers two questions, and they are not opposites. `fits` says that a value is what the use
is meant for. `refuses` says that the use raises an error. `5 | upper` is neither: it is a poor fit
that Jinja puts up with. A claim rests on `refuses`; a guess, which a trial will test, on `fits`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from harness.shapes.kinds import DATA, LAZY, LISTS, NUMBERS, NUMERIC, SCALARS, UNLISTED

Key = str | int


class Described(Protocol):
    """A value as a trace describes it. A scalar has `text`, and a container has `members`."""

    @property
    def kind(self) -> str: ...
    @property
    def text(self) -> str | None: ...
    @property
    def members(self) -> "Mapping[Key, Described] | None": ...


@dataclass(frozen=True)
class Shape:
    # The kinds that are meant, the usual one first. With none, any value will do.
    kinds: tuple[str, ...] = ()
    # Other kinds that raise no error.
    tolerated: frozenset[str] = frozenset()
    # The members that it has. It may have others.
    keys: Mapping[Key, "Shape"] = field(default_factory=dict, hash=False)
    # What each item of a list is.
    items: "Shape | None" = None
    may_be_absent: bool = False
    # Values that suit better than any of the kind would, such as an option's choices.
    examples: tuple[object, ...] = field(default=(), hash=False)

    @property
    def kind(self) -> str | None:
        """The usual kind."""
        return self.kinds[0] if self.kinds else None

    @property
    def key(self) -> Key | None:
        """The first key that it must have."""
        return next((key for key, member in self.keys.items() if not member.may_be_absent), None)

    @property
    def item_kind(self) -> str | None:
        return self.items.kind if self.items else None

    @property
    def item_key(self) -> Key | None:
        """The first key that each item must have."""
        return self.items.key if self.items else None

    @property
    def is_number(self) -> bool:
        return self.kind in NUMBERS

    @property
    def optional(self) -> "Shape":
        return replace(self, may_be_absent=True)

    @property
    def lenient(self) -> "Shape":
        """The same meaning, for a use that takes anything without an error."""
        return replace(self, tolerated=DATA)

    def tolerating(self, *kinds: str) -> "Shape":
        return replace(self, tolerated=self.tolerated.union(kinds))

    def having(self, key: Key | None, member: "Shape | None" = None) -> "Shape":
        if key is None:
            return self
        return replace(self, keys={**self.keys, key: member or ANY})

    def at(self, *path: Key) -> "Shape":
        """The shape of a member, which is `ANY` where nothing is known of it."""
        shape = self
        for step in path:
            items = shape.items if isinstance(step, int) else None
            shape = shape.keys.get(step) or items or ANY
        return shape

    def refuses_kind(self, kind: str) -> bool:
        if not self.kinds or kind not in DATA:
            return False
        return kind not in self.kinds and kind not in self.tolerated

    def refuses(self, value: Described) -> bool:
        """Whether a value of that kind is sure to raise an error. Members are not looked at."""
        return self.refuses_kind(value.kind)

    def fits(self, value: Described | None) -> bool:
        """Whether the value is of a kind that is meant, and so are its members."""
        if value is None or value.kind == "undefined":
            return self.may_be_absent
        if self.kinds and value.kind not in self.kinds:
            return False
        members = value.members or {}
        if self.items and value.kind in LISTS and not all(map(self.items.fits, members.values())):
            return False
        return all(member.fits(members.get(key)) for key, member in self.keys.items())


ANY = Shape()
TEXT = Shape(("str",), frozenset({"bytes"}))
BYTES = Shape(("bytes",))
BOOL = Shape(("bool",))
INTEGER = Shape(("int",), frozenset({"bool"}))
NUMBER = Shape(("int", "float"), NUMERIC)
NUMBER_OR_TEXT = Shape(("str", "int", "float"), NUMERIC)
SCALAR = Shape(("str", "int"), SCALARS)
MAPPING = Shape(("dict",))
LIST = Shape(("list",), LISTS)
# Whatever gives the items of a list, and not a text's characters or a dict's keys.
MEMBERS = Shape(("list",), LISTS | UNLISTED)
ITERABLE = Shape(("list",), LISTS | UNLISTED | {"str", "dict", "bytes"})
SIZED = Shape(("list", "str", "dict"), ITERABLE.tolerated - LAZY)
JSON_TEXT = replace(TEXT, examples=("{}",))
# What JSON can hold. Text is what the rest should have been.
SERIALIZABLE = Shape(("str",), NUMERIC | LISTS | {"dict", "NoneType"})


def of_kinds(*kinds: str) -> Shape:
    return Shape(kinds)


def list_of(items: Shape) -> Shape:
    return replace(LIST, items=items)


def mapping(**keys: Shape) -> Shape:
    return replace(MAPPING, keys=dict(keys.items()))


def records_with(key: Key | None) -> Shape:
    """A list of mappings that have this key, or with no key any list."""
    return LIST if key is None else list_of(MAPPING.having(key))


def of_name(name: str | None) -> Shape | None:
    """The plain shape for a type's name, under which an int and a float are both numbers."""
    return _PLAIN.get(name or "")


_PLAIN = {
    **dict.fromkeys(("str", "path"), TEXT),
    **dict.fromkeys(NUMBERS, NUMBER),
    **dict.fromkeys(LISTS, LIST),
    "dict": MAPPING,
    "bool": BOOL,
}
PAIRS = list_of(of_kinds("tuple"))
# What `dict2items` gives.
ENTRIES = list_of(mapping(key=SCALAR, value=ANY))
