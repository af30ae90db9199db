"""Finds the text of one variable on a line of an INI inventory."""

import ast
import bisect
import itertools
import re
import warnings
from typing import Literal, NamedTuple

from harness.trace.values import ValuePath

_WORD = re.compile(r"""(?:[^\s'"\\#]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|#.*""")
_SECTION = re.compile(r"\s*\[[^:\]\s]+(?::(\w+))?\]\s*(?:#.*)?\s*$")


class Span(NamedTuple):
    start: int
    end: int
    syntax: Literal["ini-host", "ini-vars"]
    is_nested: bool
    shell_quote: str


class IniFile:
    def __init__(self, text: str) -> None:
        # Ansible counts lines as `splitlines` does, which also breaks at a form feed.
        self._lines = text.splitlines(keepends=True)
        self._offsets = [0, *itertools.accumulate(map(len, self._lines))]
        headers = ((index, _SECTION.match(line)) for index, line in enumerate(self._lines))
        self._sections = [(index, header.group(1)) for index, header in headers if header]

    def find(self, number: int, name: str, path: ValuePath) -> Span | None:
        """The value's offsets in the file, and which kind of line it is on."""
        if not 0 < number <= len(self._lines):
            return None
        line = self._lines[number - 1].rstrip()
        section = bisect.bisect_left(self._sections, number - 1, key=lambda section: section[0])
        in_vars = section > 0 and self._sections[section - 1][1] == "vars"
        if in_vars:
            start, end = len(line) - len(line.partition("=")[2].lstrip()), len(line)
        else:
            words = [word for word in _WORD.finditer(line) if word.group().startswith(name + "=")]
            if not words:
                return None
            start, end = words[-1].start() + len(name) + 1, words[-1].end()
        # The shell's quotes come off a host line before Python reads what is inside.
        quote = line[start] if not in_vars and line[start : start + 1] in ("'", '"') else ""
        inner = _member_span(line[start + len(quote) : end - len(quote)], path) if path else None
        if inner:
            start, end = (start + len(quote) + offset for offset in inner)
        offset = self._offsets[number - 1]
        syntax: Literal["ini-host", "ini-vars"] = "ini-vars" if in_vars else "ini-host"
        return Span(offset + start, offset + end, syntax, bool(inner), quote)


def _member_span(literal: str, path: ValuePath) -> tuple[int, int] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(literal, mode="eval").body
        for step in path:
            if isinstance(node, ast.Dict):
                members = zip(node.keys, node.values, strict=True)
                node = {str(ast.literal_eval(key)): value for key, value in members if key}[
                    str(step)
                ]
            elif isinstance(node, ast.List | ast.Tuple) and isinstance(step, int):
                node = node.elts[step]
            else:
                return None
    except (SyntaxError, ValueError, LookupError):
        return None
    # `ast` counts bytes.
    start, end = (
        len(literal.encode()[:at].decode()) for at in (node.col_offset, node.end_col_offset)
    )
    return start, end
