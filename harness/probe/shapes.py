"""Describes a value without running any of its code.

Reading `HostVarsVars` or a lazy container through its own methods would render templates and run
lookups again, and 2.19's markers raise on almost anything. So this file dispatches on `type()` and
uses the built-in types' unbound methods. Whatever it does not know stays opaque.

A shape is `[kind, class, content]`, or just the text for a plain str. The content is a scalar's
text, a list of shapes, a list of key and value pairs, or null where it was not looked at.
"""

from __future__ import annotations

import datetime
import functools
from collections.abc import Iterable
from typing import Any, Callable

from . import stream

MOST_NODES = 100_000
MOST_DEPTH = 48
MOST_CHARACTERS = 1 << 22

_KINDS_BY_CLASS_NAME = {
    "AnsibleVaultEncryptedUnicode": "vault",
    "EncryptedString": "vault",
    "Undefined": "undefined",
    "HostVars": "dict",
    "HostVarsVars": "dict",
}
_BUILT_IN = (
    *(bool, str, int, float, bytes, dict, list, tuple, set, frozenset),
    *(datetime.datetime, datetime.date, datetime.time),
)
_TEXT: dict[str, Callable[[Any], str]] = {
    "str": str.__str__,
    "bool": repr,
    "NoneType": repr,
    "range": repr,
    "int": lambda number: (int.__repr__ if int.bit_length(number) < 9000 else hex)(number),
    "float": float.__repr__,
    "bytes": lambda data: bytes.decode(data, "latin-1"),
    "datetime": datetime.datetime.isoformat,
    "date": datetime.date.isoformat,
    "time": datetime.time.isoformat,
}
_MEMBERS: dict[str, Callable[[Any], Iterable[Any]]] = {
    "list": list.__iter__,
    "tuple": tuple.__iter__,
    "set": set.__iter__,
    "frozenset": frozenset.__iter__,
}
CONTAINERS = frozenset({"dict", *_MEMBERS})


@functools.lru_cache(maxsize=None)
def kind_of_class(cls: type) -> str:
    for base in cls.__mro__:
        if base.__name__ in _KINDS_BY_CLASS_NAME:
            return _KINDS_BY_CLASS_NAME[base.__name__]
    return next((known for known in _BUILT_IN if issubclass(cls, known)), cls).__name__


def kind_of(value: object) -> str:
    """The plain kind: `str` for every subclass of str, and so on."""
    return kind_of_class(type(value))  # type: ignore[arg-type]


def has_tags(text: str) -> bool:
    """Whether Ansible would take the text for a template."""
    return "{{" in text or "{%" in text


def unwrap(value: Any) -> Any:
    """From 2.19 a lazy container boxes each member that nothing has read yet."""
    return value.value if type(value).__name__ == "_LazyValue" else value


def children(value: Any) -> Iterable[tuple[Any, Any]]:
    """A container's keys or indexes with its members as stored. Nothing for other values."""
    kind = kind_of(value)
    if kind in _MEMBERS:
        return enumerate(_MEMBERS[kind](value))
    if type(value).__name__ == "HostVarsVars":
        value = value._vars
    return dict.items(value) if issubclass(type(value), dict) else ()


def shape(value: object, depth: int = MOST_DEPTH) -> Any:
    nodes_left = MOST_NODES

    def describe(value: Any, depth: int) -> Any:
        nonlocal nodes_left
        nodes_left -= 1
        cls: Any = type(value)
        if cls is str and len(value) <= MOST_CHARACTERS:
            return value
        kind = kind_of_class(cls)
        if kind == "_LazyValue":
            return describe(value.value, depth)
        content: Any = None
        if kind in _TEXT:
            text = _TEXT[kind](value)
            content = text if len(text) <= MOST_CHARACTERS else None
        elif kind in CONTAINERS and depth > 0 and nodes_left > 0 and cls.__name__ != "HostVars":
            if kind == "dict":
                content = [
                    [
                        str.__str__(key) if isinstance(key, str) else describe(key, 1),
                        describe(member, depth - 1),
                    ]
                    for key, member in list(children(value))
                ]
            else:
                content = [describe(member, depth - 1) for member in list(_MEMBERS[kind](value))]
        return [kind, cls.__name__, content]

    return describe(value, depth)


def snapshot(value: object, depth: int = MOST_DEPTH) -> str:
    """Record the value as it is now, and return its key in the trace."""
    return stream.share("value", shape(value, depth))
