"""Finds the parts of rendered text that keep a release from evaluating it back into a container.

It works on the text that Ansible already rendered, so no template or lookup runs again, and it asks
the release's own evaluator, since each has its own rule. That text may hold decrypted secrets: the
evaluator is shown made-up samples only, and only paths and kinds leave this file.
"""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterator
from typing import Any

from ansible import template

MOST_PARTS = 200

# Skips quoted strings, to find reprs such as `<generator object f at 0x1>`, which are no Python.
_STRING_OR_OPAQUE = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|<(\w+)(?:[^<>]|<[^<>]*>)*>""", re.DOTALL
)
_KINDS_BY_NAME = {"inf": "float", "nan": "float", "AnsibleUndefined": "undefined"}


@functools.lru_cache(maxsize=None)
def evaluates(text: str) -> bool:
    if hasattr(template, "ansible_eval_concat"):
        result = template.ansible_eval_concat(iter([text]))
    else:
        result = template.safe_eval(text, include_exceptions=True)[0]
    return not isinstance(result, str)


def refused_parts(text: str) -> list[dict[str, Any]]:
    python = _STRING_OR_OPAQUE.sub(lambda m: f"{m.group(1)}()" if m.group(1) else m.group(), text)
    try:
        tree = ast.parse(python, mode="eval")
    except (SyntaxError, ValueError, MemoryError):
        return []
    return list(_refused(tree.body, ()))[:MOST_PARTS]


def _refused(node: Any, path: tuple[Any, ...]) -> Iterator[dict[str, Any]]:
    if isinstance(node, ast.Dict):
        for key, member in zip(node.keys, node.values):
            step = _step(key)
            for part in _refused(key, (*path, step)):
                yield {**part, "is_key": True}
            yield from _refused(member, (*path, step))
    elif isinstance(node, (ast.List, ast.Tuple)):
        for index, member in enumerate(node.elts):
            yield from _refused(member, (*path, index))
    else:
        kind, sample = _sample(node)
        if sample and not evaluates(f"[{sample}]"):
            yield {"path": path, "kind": kind}
        elif isinstance(node, ast.Set):
            for member in node.elts:
                yield from _refused(member, path)


def _sample(node: Any) -> tuple[str, str | None]:
    """The kind of value that the node stands for, and harmless text of the same syntax."""
    if isinstance(node, ast.UnaryOp):
        kind, sample = _sample(node.operand)
        return kind, "-" + (sample or "1")
    if isinstance(node, ast.Call):
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "object")
        return _KINDS_BY_NAME.get(name, name), "set()" if name == "set" else "unknown.call()"
    if isinstance(node, ast.Name):
        known = node.id in ("true", "false", "null", *_KINDS_BY_NAME)
        return _KINDS_BY_NAME.get(node.id, "name"), node.id if known else "unknown"
    if isinstance(node, ast.Set):
        return "set", "{1}"
    try:
        value = ast.literal_eval(node)
    except ValueError:
        return "expression", "unknown[0]"
    return type(value).__name__, "b''" if isinstance(value, bytes) else None


def _step(key: Any) -> str | int:
    if isinstance(key, ast.Call) and getattr(key.func, "attr", "") == "date":
        return "{:04}-{:02}-{:02}".format(*map(ast.literal_eval, key.args))
    try:
        value = ast.literal_eval(key)
    except ValueError:
        return f"<{_sample(key)[0]}>"
    return value if type(value) in (str, int) else repr(value)
