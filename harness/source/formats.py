"""Reads the harness's own YAML formats into their structs, so that every refusal has its line.

Where the format wants text it takes a scalar as written: `ansible: 2.10` is not 2.1.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NoReturn, TypeVar

import msgspec
import yaml
from msgspec import inspect as types

from harness.errors import InputError, suggestion
from harness.source.yaml import MERGE_TAG, at, child, entries, refusing_bad_yaml

T = TypeVar("T")

MOST_BYTES = 1_000_000
MOST_VALUES = 200_000
MOST_DEPTH = 100
_NULL = "tag:yaml.org,2002:null"
_MAPPINGS = (types.StructType, types.DictType)
_TAGS: dict[type, tuple[str, ...]] = {
    types.BoolType: (":bool",),
    types.FloatType: (":int", ":float"),
}
_NAMES: dict[type, str] = {
    types.StructType: "a mapping",
    types.DictType: "a mapping",
    types.ListType: "a list",
    types.StrType: "text",
    types.BoolType: "true or false",
    types.FloatType: "a number",
}


def listed(one_or_more: T | list[T]) -> list[T]:
    return one_or_more if isinstance(one_or_more, list) else [one_or_more]


def checked_by(check: Callable[[str], object]) -> msgspec.Meta:
    """Annotates a text that `check` may refuse, by raising `InputError`."""
    return msgspec.Meta(extra={"check": check})


# Annotates a mapping that is kept as text, with its tags and quoting, for Ansible to read.
KEPT_AS_TEXT = msgspec.Meta(extra={"as_text": True})


class Document:
    """One file's nodes. Messages call it `name`, and say that it is a `noun` file."""

    def __init__(self, path: Path, name: str, noun: str, *, tabs: bool = False) -> None:
        """`tabs` chooses libyaml, which takes tabs between words but crashes on deep nesting."""
        self.name, self._noun = name, noun
        try:
            with path.open("rb") as stream:
                self._content = stream.read(MOST_BYTES + 1)
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}.") from None
        if len(self._content) > MOST_BYTES:
            raise InputError(f"{name}: a {noun} file may have at most {MOST_BYTES:,} bytes.")
        loader = yaml.CSafeLoader if tabs else yaml.SafeLoader
        try:
            with refusing_bad_yaml(name, self._content):
                self._root: yaml.Node | None = yaml.compose(self._content, Loader=loader)
        except RecursionError:
            raise InputError(f"{name}: values may nest at most {MOST_DEPTH} deep.") from None

    @property
    def is_empty(self) -> bool:
        return self._root is None

    def read(self, keys: type[T], version: int) -> T:
        """The file as a struct, if its `format` is this version."""
        if not isinstance(self._root, yaml.MappingNode):
            cause = f"a {self._noun} file is a mapping with `format: {version}` in it."
            raise InputError(f"{self.name}:1: {cause}")
        self._check_size(self._root)
        stated = child(self._root, "format")
        if stated and str(stated[1].value).isdecimal() and float(stated[1].value) > version:
            self._refuse(
                stated[1],
                f"this file has format {stated[1].value}, and this ansible-harness reads "
                f"format {version}. Upgrade ansible-harness.",
            )
        self._version, what = version, f"the {self._noun} file"
        with refusing_bad_yaml(self.name, self._content):
            struct: T = self._value(self._root, types.type_info(keys), what)
        return struct

    def at(self, *path: str | int) -> str:
        """`FILE:LINE` of the path, or of as much of it as is written."""
        assert self._root
        node = self._root
        line = node.start_mark.line
        for step in path:
            if entry := child(node, step):
                node, line = entry[1], (entry[0] or entry[1]).start_mark.line
        return f"{self.name}:{line + 1}"

    def refusal(self, cause: str, *path: str | int) -> InputError:
        return InputError(f"{self.at(*path)}: {cause}")

    def has(self, *path: str | int) -> bool:
        """Whether the path is written, even with nothing after it."""
        return at(self._root, *path) is not None

    def _check_size(self, root: yaml.Node) -> None:
        """Counts an alias each time it is used, which also finds one that contains itself."""
        pending: list[tuple[yaml.Node, int]] = [(root, 0)]
        for _ in range(MOST_VALUES):
            if not pending:
                return
            node, depth = pending.pop()
            if depth > MOST_DEPTH:
                self._refuse(node, f"values may nest at most {MOST_DEPTH} deep.")
            pending += [(member, depth + 1) for _, member in entries(node)]
        self._refuse(root, f"a {self._noun} file may hold at most {MOST_VALUES:,} values.")

    def _value(self, node: yaml.Node, wanted: types.Type, what: str) -> Any:
        if isinstance(wanted, types.AnyType):
            return self._plain(node)
        choices = wanted.types if isinstance(wanted, types.UnionType) else (wanted,)
        choice = next((choice for choice in choices if self._fits(node, choice)), None)
        if choice is None:
            self._refuse(node, f"{what} must be {_mismatch(node, wanted)}")
        if isinstance(choice, types.Metadata):
            return self._annotated(node, choice, what)
        return self._convert(node, choice, what)

    def _annotated(self, node: yaml.Node, wanted: types.Metadata, what: str) -> Any:
        extra = wanted.extra or {}
        if "as_text" in extra and isinstance(node, yaml.MappingNode):
            return yaml.serialize(node, allow_unicode=True, width=MOST_BYTES)
        value = self._value(node, wanted.type, what)
        if "check" in extra:
            try:
                extra["check"](value)
            except InputError as error:
                self._refuse(node, f"{error}.")
        return value

    def _fits(self, node: yaml.Node, kind: types.Type) -> bool:
        if isinstance(kind, types.Metadata):
            return self._fits(node, kind.type)
        if isinstance(kind, types.UnionType):
            return any(self._fits(node, choice) for choice in kind.types)
        if isinstance(node, yaml.MappingNode):
            return isinstance(kind, _MAPPINGS)
        if isinstance(node, yaml.SequenceNode):
            return isinstance(kind, types.ListType)
        if isinstance(kind, types.LiteralType):
            return node.value in map(str, kind.values)
        if isinstance(kind, types.StrType):
            return bool(node.tag != _NULL)
        return bool(node.tag.endswith(_TAGS.get(type(kind), ())))

    def _convert(self, node: yaml.Node, kind: types.Type, what: str) -> Any:
        match kind:
            case types.StructType():
                return self._struct(node, kind, what)
            case types.ListType():
                return [self._value(item, kind.item_type, f"each of {what}") for item in node.value]
            case types.DictType():
                return {
                    self._value(key, kind.key_type, f"a name in {what}"): self._value(
                        value, kind.value_type, f"`{name}`"
                    )
                    for name, (key, value) in self._members(node).items()
                }
            case types.LiteralType():
                return next(value for value in kind.values if str(value) == node.value)
            case types.StrType():
                if "\0" in node.value:
                    self._refuse(node, f"{what} holds a NUL character.")
                return self._within(node, node.value, msgspec.Meta(pattern=kind.pattern), what)
            case types.FloatType():
                limits = msgspec.Meta(gt=kind.gt, le=kind.le)
                return self._within(node, float(self._plain(node)), limits, what)
        return self._plain(node)

    def _within(self, node: yaml.Node, value: Any, limits: msgspec.Meta, what: str) -> Any:
        try:
            return msgspec.convert(value, Annotated[type(value), limits])
        except msgspec.ValidationError as error:
            self._refuse(node, f"{what} is not allowed. {error}.")

    def _struct(self, node: yaml.Node, kind: types.StructType, what: str) -> Any:
        fields = {field.name: field for field in kind.fields}
        given = {}
        for name, (key, value) in self._members(node).items():
            if name not in fields:
                self._refuse(key, f"unknown key `{name}`. {suggestion(name, fields)}")
            # A key with nothing after it is as good as absent.
            if value.tag != _NULL:
                given[name] = self._value(value, fields[name].type, f"`{name}`")
        for name, field in fields.items():
            if field.required and name not in given:
                needed = f"format: {self._version}" if name == "format" else name
                self._refuse(node, f"{what} needs `{needed}`.")
        return kind.cls(**given)

    def _members(self, node: yaml.Node) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        if not isinstance(node, yaml.MappingNode):
            self._refuse(node, "only mappings can be merged with `<<`.")
        for key, value in node.value:
            if key.tag == MERGE_TAG:
                for other in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    merged = self._members(other) | merged
            elif not isinstance(key, yaml.ScalarNode):
                self._refuse(key, "a key must be text. A value that starts with {{ needs quotes.")
            elif key.value in own:
                self._refuse(key, f"`{key.value}` is given twice.")
            else:
                own[key.value] = key, value
        return merged | own

    def _plain(self, node: yaml.Node) -> Any:
        try:
            return yaml.constructor.SafeConstructor().construct_document(node)
        except (ValueError, KeyError, AttributeError) as error:
            self._refuse(node, f"YAML cannot read this value ({error}). Quote it if it is text.")

    def _refuse(self, node: yaml.Node, cause: str) -> NoReturn:
        raise InputError(f"{self.name}:{node.start_mark.line + 1}: {cause}") from None


def _mismatch(node: yaml.Node, wanted: types.Type) -> str:
    """The end of a sentence that says what a value must be, and is not."""
    names = dict.fromkeys(_names(wanted))
    either = " or ".join(names)
    if isinstance(node, yaml.ScalarNode) and node.tag.endswith(":str"):
        return f"{either}, not the text {node.value[:40]!r}."
    # `a: b` and `{{ a }}` are mappings to YAML.
    if "text" in names and isinstance(node, yaml.MappingNode):
        return f"{either}. Put it in quotes."
    return f"{either}."


def _names(kind: types.Type) -> list[str]:
    if isinstance(kind, types.Metadata):
        return _names(kind.type)
    if isinstance(kind, types.UnionType):
        return [name for choice in kind.types for name in _names(choice)]
    if isinstance(kind, types.LiteralType):
        return [f"`{value}`" for value in kind.values]
    return [_NAMES[type(kind)]] if type(kind) in _NAMES else []
