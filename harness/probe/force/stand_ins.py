"""Gives a value to what an expression read and forcing left undefined or empty.

The item of an empty loop has no value, and a made-up result has few. So an expression that fails
for want of one is tried with a value that suits the filter which takes it, and then with one of
each common type in turn, until one fits. The values come from `harness/shapes/samples.py`.
"""

from __future__ import annotations

import copy
import re
from typing import Any, Tuple

from .. import settings
from ..observe import renders
from ..patching import templating_engine
from ..shapes import children, kind_of, unwrap

# A variable's name, and the keys below it.
Path = Tuple[Any, ...]
_OF_HOSTS = ("hosts", "a host")
# The kind of a stand-in that suits one filter or test is this, with that name.
_SUITING = "a value for "
_EMPTY: dict[str, object] = {"NoneType": None, "list": [], "dict": {}}
# What the templates that failed have read, the innermost first.
_reads: list[tuple[Path, Any]] = []
_texts: list[str] = []


def install() -> None:
    renders.end_listeners.append(_note_reads)


def _note_reads(render: renders.Render, result: Any) -> None:
    if "error" in render.event or kind_of(result) == "undefined":
        _texts.append(render.event["text"])
        for read in reversed(list(render.reads._reads.values())):
            owner = ("hostvars", read.host) if read.host else ()
            if read.name:
                _reads.append(((*owner, read.name, *read.path), read.value))


class StandIns:
    """The values given so far for one expression."""

    def __init__(self, host: str, given: dict[Path, str] | None = None) -> None:
        self.kinds: dict[Path, str] = dict(given or {})
        self._host = host
        self._has_filled_blanks = False
        # Those whose type is being varied.
        self._newest: list[Path] = []

    def over(self, variables: dict[str, Any]) -> dict[str, Any]:
        """The variables for the next try."""
        _reads.clear()
        _texts.clear()
        values = {**settings.stand_in_values, "a host": self._host, "hosts": [self._host]}
        for path, kind in self.kinds.items():
            value = (
                values[kind]
                if kind in values
                else settings.operand_stand_ins[kind[len(_SUITING) :]]
            )
            variables = _with(variables, path, copy.deepcopy(value))
        return variables

    def adapt(self, error: str, *, is_undefined: bool) -> bool:
        """Change one value, after a try that failed. False if nothing is left to try."""
        new = [(path, value) for path, value in _reads if path not in self.kinds]
        wanted = [path for path, value in new if kind_of(value) == "undefined"]
        if is_undefined and wanted:
            path = next((path for path in wanted if str(path[-1]) in error), wanted[0])
            return self._give([path], _likeliest_kind(path))
        blank = [path for path, value in new if kind_of(value) == "str" and not value]
        if blank and not self._has_filled_blanks:
            self._has_filled_blanks = True
            return self._give(blank, "digits")
        if self._newest:
            kinds, kind = [*_OF_HOSTS, *settings.stand_in_values], self.kinds[self._newest[0]]
            following = kinds[kinds.index(kind) + 1 if kind in kinds else len(_OF_HOSTS) :]
            return bool(following) and self._give(self._newest, following[0])
        empty = [path for path, value in new if _is_empty(value)]
        return bool(empty) and self._give(empty[:1], "a text")

    def with_a_bool(self) -> list[StandIns]:
        """For each value, these stand-ins with a bool in its place."""
        return [StandIns(self._host, {**self.kinds, path: "a bool"}) for path in self.kinds]

    def _give(self, paths: list[Path], kind: str) -> bool:
        for path in paths:
            self.kinds = {old: was for old, was in self.kinds.items() if path[: len(old)] != old}
            self.kinds[path] = kind
        self._newest = paths
        return True


class _OfHosts(dict):  # type: ignore[type-arg]
    """`hostvars`, or one host's part of it, with a stand-in. Up to 2.18.

    Ansible would render all of a plain dict at once, and never end if a value reads `hostvars`.
    """

    # It leaves alone whatever has this attribute.
    __UNSAFE__ = False

    def __init__(self, members: dict[Any, Any], others: Any) -> None:
        super().__init__(members)
        self._others = others

    def __missing__(self, name: Any) -> Any:
        return self._others[name]


def _likeliest_kind(path: Path) -> str:
    if path[0] == "groups":
        return "hosts"
    if path[0] != "hostvars" and any(read[0] == "hostvars" for read, _ in _reads):
        return "a host"
    taken_by = rf"\b{re.escape(str(path[-1]))}['\"\]]*\s*(?:\||\sis\s)\s*(?:\w+\.)*(\w+)"
    for name in re.findall(taken_by, "\n".join(_texts)):
        if name in settings.operand_stand_ins:
            return f"{_SUITING}{name}"
    return "a text"


def _is_empty(value: Any) -> bool:
    kind = kind_of(value)
    return kind in _EMPTY and value == _EMPTY[kind]


def _with(container: Any, path: Path, value: Any) -> Any:
    """A copy that has the value at this path. What cannot hold a member becomes a container."""
    if not path:
        return value
    step, rest = path[0], path[1:]
    kind = type(container).__name__
    if kind in ("HostVars", "HostVarsVars", "_OfHosts") and not templating_engine():
        own = {name: container[name] for name in container if kind != "HostVarsVars"}
        inner = container[step] if rest and step in container else None
        return _OfHosts({**own, step: _with(inner, rest, value)}, container)
    if kind == "HostVars":
        members = {name: container[name] for name in container}
    else:
        members = {key: unwrap(member) for key, member in children(container)}
    if isinstance(step, int) and kind_of(container) != "dict":
        items = list(members.values())
        items += [value] * min(abs(step) + 1 - len(items), 100)
        index = min(step, len(items) - 1)
        items[index] = _with(items[index], rest, value)
        return items
    return {**members, step: _with(members.get(step), rest, value)}
