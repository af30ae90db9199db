"""The ways in which a template can turn a value into what is needed, and still mean the same.

Each is offered only if the value bears it out: `| int` for text that is a number, `| first` for a
list of one. That keeps out edits that would only silence an error.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.fixes.sites import member
from harness.shapes.kinds import EMPTY, UNLISTED
from harness.shapes.shape import BOOL, JSON_TEXT, PAIRS, Shape
from harness.shapes.texts import apparent_kind, is_numeral
from harness.source import yaml
from harness.trace.values import NUMBERS, Value

# The members in which modules and Ansible's own variables keep their plain value.
_MAIN_MEMBERS = ("stdout", "content", "string", "full", "user_input", "value", "path", "name")
_LONGEST_PARSED = 100_000
_PRINTED_OBJECT = re.compile(r"\s*([\[{(<]|\w+\()")


class Conversion(NamedTuple):
    before: str
    after: str
    words: str
    cost: float = 0
    is_choice: bool = False


def conversions(value: Value, need: Shape) -> Iterator[Conversion]:
    if is_absent(value):
        yield from _defaults(value, need)
        if value.kind != "str" or need.kind != "bool":
            return
    if value.kind in UNLISTED and need.kind != "dict":
        yield _filter("list", "make a list of it")
    if need.kind in ("list", "dict") and value.kind == "str":
        yield from _parsed(value, need)
    yield from _converter(need)(value, need)
    yield from _from_within(value, need)


def is_absent(value: Value) -> bool:
    return value.kind in ("undefined", "NoneType") or (value.kind == "str" and value.text == "")


def empty_for(need: Shape) -> str | None:
    """What may stand in for an absent value. Nothing can if a member of it is needed."""
    if need == PAIRS:
        return EMPTY["dict"]
    if need.key is not None or need == JSON_TEXT:
        return None
    return {**EMPTY, "bool": "false"}.get(need.kind or "")


def is_one_item(text: str | None) -> bool:
    """Whether text can be a list's only item, and is not the remains of a container."""
    return bool(text) and not _PRINTED_OBJECT.match(text or "")


def _filter(name: str, words: str, cost: float = 0, *, is_choice: bool = False) -> Conversion:
    return Conversion("", f" | {name}", words, cost, is_choice)


def _defaults(value: Value, need: Shape) -> Iterator[Conversion]:
    empty = empty_for(need)
    if value.kind == "NoneType" and need.kind == "bool":
        yield Conversion("", " is not none", "test it for None")
    if empty is None:
        return
    if value.kind != "undefined":
        words = f"let `{empty}` stand in when it is empty or None"
        yield _filter(f"default({empty}, true)", words, 2, is_choice=True)
    elif need.kind in ("list", "dict", "bool"):
        words = f"let `{empty}` stand in when it is not defined"
        yield _filter(f"default({empty})", words, 5, is_choice=True)


def _parsed(value: Value, need: Shape) -> Iterator[Conversion]:
    text = value.text or ""
    if apparent_kind(value) in ("list", "dict") or value.is_secret:
        name = "from_json" if _is_json(text) else "from_yaml"
        yield _filter(name, "parse the text")
        # This one also suits a release on which the value is no text.
        yield _filter("from_yaml", "parse the text", 2.5)
    elif len(text) < _LONGEST_PARSED and isinstance(yaml.load_or_none(text), list | dict):
        yield _filter("from_yaml", "parse the text", -0.25)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _to_list(value: Value, need: Shape) -> Iterator[Conversion]:
    wrapped = Conversion("[", "]", "make it a list of one", 1)
    text = value.text or ""
    if value.kind == "str" and is_one_item(text):
        if "\n" in text.strip():
            yield Conversion("", ".splitlines()", "split the text into its lines")
            return
        if "," in text:
            separator = ", " if text.count(", ") == text.count(",") else ","
            yield Conversion("", f".split('{separator}')", "split the text at its commas")
        elif " " in text.strip():
            yield Conversion("", ".split()", "split the text into its words", 1, is_choice=True)
        is_several = bool(re.search("[, ]", text.strip()))
        wrapped = wrapped._replace(cost=1 + 2 * is_several, is_choice=is_several)
        # This form also suits a host on which the value is a list already.
        yield wrapped._replace(after="] | flatten(1)")
    elif value.kind in NUMBERS:
        yield wrapped._replace(after="] | flatten(1)")
    elif value.kind in ("tuple", "set"):
        yield _filter("list", "make a list of it")
    elif value.kind == "list" and (first := value.at(0)):
        if first.kind == "list":
            yield _filter("flatten(1)", "flatten its lists into one")
        elif apparent_kind(first) == "dict":
            yield _filter("map('from_yaml') | list", "parse each item")
    elif value.kind == "dict":
        yield from _dict_to_list(value, need)


def _dict_to_list(value: Value, need: Shape) -> Iterator[Conversion]:
    """What is asked of the items says which list was meant."""
    members = list((value.members or {}).values())
    key = need.item_key
    if key in ("key", "value") and not value.at(key):
        yield _filter("dict2items", "go through its keys and values")
    elif key is not None and value.at(key):
        yield Conversion("[", "] | flatten(1)", "make it a list of one", 1)
    elif key is not None and members and all(held.at(key) for held in members):
        yield Conversion("", ".values() | list", "go through its values")
    elif key is None and not value.at("changed"):
        yield _filter("list", "go through its keys", 3, is_choice=True)
        yield Conversion("", ".values() | list", "go through its values", 3.5, is_choice=True)
        yield _filter("dict2items", "go through its keys and values", 3.5, is_choice=True)
        yield Conversion("[", "]", "make it a list of one", 4, is_choice=True)


def _to_pairs(value: Value, _need: Shape) -> Iterator[Conversion]:
    if value.kind == "dict":
        yield Conversion("", ".items()", "go through its keys and values")


def _to_dict(value: Value, need: Shape) -> Iterator[Conversion]:
    items = list((value.members or {}).values())
    if value.kind != "list" or any(item.kind != "dict" for item in items):
        return
    if not items and need.key is None:
        yield _filter("default({}, true)", "let `{}` stand in when it is empty", 2, is_choice=True)
    elif all(item.at("key") and item.at("value") for item in items):
        yield _filter("items2dict", "make a dict of its keys and values")
    elif len(items) > 1:
        keys = [key for item in items for key in item.members or ()]
        if len(keys) == len(set(keys)):
            yield _filter("combine", "merge its items into one dict", 1)


def _to_number(value: Value, _need: Shape) -> Iterator[Conversion]:
    if value.kind in ("str", "vault") and (is_numeral(value) or value.is_secret):
        name = "float" if "." in (value.text or "") else "int"
        yield _filter(name, "convert the text to a number")
    elif value.kind == "float" and (value.text or "").endswith(".0"):
        yield _filter("int", "make it a whole number")
    elif value.kind == "float":
        yield _filter("int", "round it down", 2, is_choice=True)


def _to_numbers(value: Value, _need: Shape) -> Iterator[Conversion]:
    items = list((value.members or {}).values())
    if all(item.kind in NUMBERS or is_numeral(item) for item in items):
        name = "float" if any("." in (item.text or "") for item in items) else "int"
        yield _filter(f"map('{name}') | list", "convert its items to numbers")


def _to_texts(_value: Value, _need: Shape) -> Iterator[Conversion]:
    yield _filter("map('string') | list", "convert its items to text")


def _to_text(value: Value, _need: Shape) -> Iterator[Conversion]:
    if value.kind == "bool":
        yield _filter("string | lower", "write it in lower case", 1.5, is_choice=True)
    if value.kind == "bytes":
        yield Conversion("", ".decode()", "decode it")
    elif value.members is None and value.kind not in (*UNLISTED, "str"):
        yield _filter("string", "convert it to text", 2 if value.kind == "bool" else 0)
    elif value.kind == "list" and all(item.members is None for item in _items(value)):
        for cost, separator in enumerate((",", " ", ", ", "\\n")):
            yield _filter(f"join('{separator}')", "join its items", 3 + cost / 4, is_choice=True)


def _to_json(value: Value, _need: Shape) -> Iterator[Conversion]:
    if value.kind != "str":
        yield _filter("to_json", "write it as JSON", 1)


def _to_bool(value: Value, _need: Shape) -> Iterator[Conversion]:
    if apparent_kind(value) == "bool" or value.text in ("0", "1"):
        is_padded = value.text != (value.text or "").strip()
        yield _filter("trim | bool" if is_padded else "bool", "read it as a bool")
    elif value.kind in NUMBERS:
        yield Conversion("", " != 0", "compare it with 0")
    elif value.kind in ("str", "list", "dict", "tuple"):
        yield Conversion("", " | length > 0", "test whether it is empty", 0.5)
    if value.text == "":
        yield _filter("bool", "read it as a switch", 0.75, is_choice=True)
    if apparent_kind(value) != "bool" and value.text != "0":
        yield Conversion("", " is truthy", "test whether it is truthy", 1)


def _from_within(value: Value, need: Shape) -> Iterator[Conversion]:
    """The value is one level too high: a list of one, or a result that holds what was meant."""
    items = _items(value)
    if need in (BOOL, JSON_TEXT) or need.item_kind not in (None, "dict"):
        return
    if value.kind == "list" and len(items) == 1:
        # Any other item that the list may come to have would be lost without a word.
        for found in _reaching(" | first", "take its only item", items[0], need, 0.5):
            yield found._replace(is_choice=True)
    if value.kind != "dict":
        return
    members = value.members or {}
    fitting = [key for key, held in members.items() if need.fits(held)]
    if need.kind == "str" or need.is_number or (need.key is None and need.item_key is None):
        main = ("results", "stdout_lines", "files") if need.kind == "list" else _MAIN_MEMBERS
        is_plain = len(fitting) == 1 and need.kind == "list"
        fitting = [key for key in main if key in members] or (fitting if is_plain else [])
    elif "stdout" in members and not fitting:
        fitting = ["stdout"]
    for rank, key in enumerate(fitting[:3]):
        for found in _reaching(member(key), f"take its `{key}`", members[key], need, 1 + rank / 2):
            yield found._replace(
                is_choice=found.is_choice or (len(fitting) > 1 and key != "stdout")
            )


def _reaching(
    after: str, words: str, held: Value, need: Shape, cost: float
) -> Iterator[Conversion]:
    if need.fits(held):
        yield Conversion("", after, words, cost)
    elif held.kind == "str" and not is_absent(held):
        for then in conversions(held, need):
            if then.after.startswith(" |") and not then.before:
                yield Conversion("", after + then.after, f"{words} and {then.words}", cost + 0.5)


def _items(value: Value) -> list[Value]:
    return list((value.members or {}).values())


def _converter(need: Shape) -> Callable[[Value, Shape], Iterator[Conversion]]:
    if need == JSON_TEXT:
        return _to_json
    if need.kind == "list":
        by_items = {"tuple": _to_pairs, "int": _to_numbers, "str": _to_texts}
        return by_items.get(need.item_kind or "", _to_list)
    return {"dict": _to_dict, "str": _to_text, "bool": _to_bool}.get(need.kind or "", _to_number)
