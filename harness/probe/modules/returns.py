"""Builds a result from a module's `RETURN`: each key that it promises, with an empty value.

`returned` is prose. A key counts as promised only if all of that prose is understood and holds.
"""

from __future__ import annotations

import re
from typing import Any

from ..shapes import kind_of

_TYPES: dict[str, type] = {
    **dict.fromkeys(("str", "string", "path"), str),
    **dict.fromkeys(("int", "integer"), int),
    **dict.fromkeys(("bool", "boolean"), bool),
    **dict.fromkeys(("dict", "dictionary", "complex"), dict),
    "float": float,
    "list": list,
}
# Ansible gives these a meaning of its own, so an empty one would mislead it.
_RESERVED = frozenset(
    {"changed", "failed", "skipped", "unreachable", "exception", "invocation", "diff"}
    | {"warnings", "deprecations", "stdout_lines", "stderr_lines"}
)
_MARKUP = re.compile(r"\b[A-Z]{1,2}\(([^)]*)\)")
_SUCCESS = re.compile(r"(?:on |when |if )?success(?:ful)?")
_SETTING = re.compile(r"(?:when |if )?(\w+)(?: ?==? ?| is )(\w+)")
_GIVEN = ("defined", "set", "given", "specified", "provided", "used", "passed")
_TRUTHS = {"yes": "true", "no": "false"}


class Arguments:
    """A call's arguments under their main names, with the documented defaults."""

    def __init__(self, options: dict[str, Any], given: dict[str, Any], *, check_mode: bool) -> None:
        self.check_mode = check_mode
        self.values = {name: value for name, value in given.items() if value is not None}
        self._options = dict(_entries(options))
        for name, option in self._options.items():
            for alias in _listed(option.get("aliases")):
                if alias in self.values:
                    self.values.setdefault(name, self.values[alias])
            if option.get("default") is not None:
                self.values.setdefault(name, option["default"])

    def satisfy(self, clause: str) -> bool | None:
        """Whether `state=touch` or `when state is present` holds, or None if that is not known."""
        setting = _SETTING.fullmatch(clause)
        if not setting or setting[1] not in self.values:
            return None
        wanted, actual = _word(setting[2]), _word(self.values[setting[1]])
        if wanted == actual or wanted in _GIVEN:
            return True
        # In `when state is changed` the last word is no value.
        choices = _listed(self._options.get(setting[1], {}).get("choices"))
        if wanted in ("true", "false", *choices):
            return False
        return None


def promised(returns: Any, args: Arguments) -> dict[str, Any]:
    """A key that is named like a text argument reports that argument."""
    result: dict[str, Any] = {}
    for name, entry in _entries(returns):
        kind = _type_of(entry)
        if kind is None or not _is_returned(entry, args):
            continue
        if kind is dict:
            result[name] = promised(entry.get("contains"), args)
        elif kind is str and kind_of(args.values.get(name)) == "str":
            result[name] = str.__str__(args.values[name])
        else:
            result[name] = kind()
    return result


def optional(returns: dict[str, Any], args: Arguments) -> list[str]:
    """The keys that a real result may have or lack."""
    entries = _entries(returns)
    return [name for name, entry in entries if _is_returned(entry, args) is None]


def documented(returns: Any) -> list[str]:
    """Every key, and those of its own mapping after a dot."""
    found = []
    for name, entry in _entries(returns):
        found += [name, *(f"{name}.{key}" for key, _ in _entries(entry.get("contains")))]
    return found


def _entries(section: Any) -> list[tuple[str, dict[str, Any]]]:
    """Leaves out placeholders for a name, such as `getent_<database>`."""
    if not isinstance(section, dict):
        return []
    return [
        (name, entry)
        for name, entry in section.items()
        if isinstance(entry, dict) and name.isidentifier() and name not in _RESERVED
    ]


def _type_of(entry: dict[str, Any]) -> type | None:
    if entry.get("type") == "complex" and isinstance(entry.get("sample"), list):
        return list
    return _TYPES.get(str(entry.get("type")))


def _is_returned(entry: dict[str, Any], args: Arguments) -> bool | None:
    """Whether a successful call has the key, or None if that cannot be told."""
    prose = _MARKUP.sub(r"\1", str(entry.get("returned", "")))
    prose = re.sub(r"['\"`]", "", prose).lower().strip(". \n")
    if prose == "always":
        return True
    if prose in ("failure", "on failure"):
        return False
    # Modules leave early in check mode, and few say what they then leave out.
    if args.check_mode:
        return None
    if _SUCCESS.fullmatch(prose):
        return True
    answers = [args.satisfy(clause) for clause in re.split(r",? or |, ", prose)]
    if None in answers:
        return None
    return any(answers)


def _listed(value: Any) -> list[str]:
    if not isinstance(value, (list, dict)):
        return []
    return [str(member) for member in value]


def _word(value: Any) -> str:
    word = str(value).lower()
    return _TRUTHS.get(word, word)
