"""Values of a shape: a plain one to stand in for a missing value, and the awkward ones to test on.

    sample(list_of(mapping(port=INTEGER)))   # [{"port": 1}]
    samples(TEXT)                            # ["stand-in", "False", "0", "", "3.10", ...]

The awkward values are those on which a careless edit changes what a play does: `| bool` and a bare
condition disagree about "False" and "0", `default(x, true)` swallows "" and 0, and `| float` makes
3.1 of "3.10".
"""

import copy
import datetime

from harness.shapes.shape import ANY, BOOL, INTEGER, JSON_TEXT, LIST, MAPPING, TEXT, Shape
from harness.shapes.signatures import FILTERS, TESTS

STAND_IN = "stand-in"

# The plain value of each kind comes first.
_OF_KIND: dict[str, tuple[object, ...]] = {
    "str": (STAND_IN, "False", "0", "", "3.10", "true", "010", "a b", "a,b"),
    "int": (1, 0, -1, 8080),
    "float": (1.5, 0.0, 3.1),
    "bool": (True, False),
    "NoneType": (None,),
    "bytes": (b"x", b""),
    "date": (datetime.date(2000, 1, 1),),
    "datetime": (datetime.datetime(2000, 1, 1, 12),),
    "tuple": ((STAND_IN, STAND_IN),),
}
# For a value of which nothing is known.
_COMMON_KINDS = ("str", "list", "dict", "int", "bool")


def sample(shape: Shape) -> object:
    """One plain value that fits. It has every key, and a list has one item."""
    if shape.examples:
        return copy.deepcopy(shape.examples[0])
    kind = shape.kind or "str"
    if kind == "dict":
        return {key: sample(member) for key, member in shape.keys.items()}
    if kind == "list":
        return [sample(shape.items or ANY)]
    return _OF_KIND.get(kind, _OF_KIND["str"])[0]


def samples(shape: Shape) -> list[object]:
    """Values that all fit and all differ: the plain one, then the awkward ones of each kind."""
    found = [sample(shape), *shape.examples]
    for kind in shape.kinds or _COMMON_KINDS:
        found += _of_kind(shape, kind)
    # 0 equals False, and they are not the same sample.
    return list({repr(value): value for value in found}.values())


def stand_ins() -> dict[str, object]:
    """By name, what a forced run tries in turn in place of a missing value."""
    return {
        "a text": sample(TEXT),
        "digits": "1",
        "words": "1 " * 12,
        "JSON": sample(JSON_TEXT),
        "a list": sample(LIST),
        "a dict": sample(MAPPING),
        "a number": sample(INTEGER),
        "a bool": sample(BOOL),
    }


def operand_stand_ins() -> dict[str, object]:
    """For each filter and test that a plain text does not suit, a value that does."""
    rows = {**TESTS, **FILTERS}
    found = {name: sample(row.takes[0]) for name, row in rows.items() if row.takes}
    return {name: value for name, value in found.items() if value != sample(TEXT)}


def stand_in(name: str, host: str) -> object:
    """The value for a name that a forced run's trace has."""
    values = {**stand_ins(), "a host": host, "hosts": [host]}
    return values[name] if name in values else operand_stand_ins()[name.rpartition(" ")[2]]


def _of_kind(shape: Shape, kind: str) -> list[object]:
    if kind == "list":
        items = samples(shape.items or Shape(("str",)))
        return [items[:1], [], items[:2], *([item] for item in items[1:])]
    if kind == "dict":
        whole = {key: sample(member) for key, member in shape.keys.items()}
        least = {key: whole[key] for key in whole if not shape.keys[key].may_be_absent}
        return [whole or {"key": STAND_IN}, least]
    return list(_OF_KIND.get(kind, ()))
