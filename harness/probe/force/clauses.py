"""Cuts a condition into the operands of its `and`, `or` and `if`, with Jinja's own lexer."""

from __future__ import annotations

import functools
from typing import NamedTuple

import jinja2

_ENVIRONMENT = jinja2.Environment()
_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_EITHER = frozenset({True, False})


class Clause(NamedTuple):
    text: str
    # With which truths its own value is the result of the whole condition.
    decides: frozenset[bool]
    # The clauses before it, each with the truth that it must have for this one to be evaluated.
    behind: tuple[tuple[str, bool], ...]


@functools.lru_cache(maxsize=8192)
def clauses_of(condition: str) -> list[Clause]:
    """Nothing for a condition that is a single clause, or that Jinja cannot read."""
    source = "{{ " + condition + " }}"
    try:
        _ENVIRONMENT.parse(source)
        tokens = [(kind, text) for _, kind, text in _ENVIRONMENT.lex(source)][1:-1]
    except (jinja2.TemplateSyntaxError, RecursionError):
        return []
    found = _clauses(tokens, _EITHER, ())
    return found if len(found) > 1 else []


def _clauses(
    tokens: list[tuple[str, str]], decides: frozenset[bool], behind: tuple[tuple[str, bool], ...]
) -> list[Clause]:
    tokens = _without_brackets(tokens)
    if _cut(tokens, ",", kind="operator"):
        return [Clause(_text(tokens), decides, behind)]
    choice = _cut(tokens, "if")
    if choice:
        test, otherwise = _cut(choice[1], "else") or (choice[1], [])
        found = _clauses(choice[0], decides, (*behind, (_text(test), True)))
        found += _clauses(test, frozenset(), behind)
        if otherwise:
            found += _clauses(otherwise, decides, (*behind, (_text(test), False)))
        return found
    for operator, goes_on_if in (("or", False), ("and", True)):
        operands = _cut(tokens, operator)
        if operands:
            left, right = operands
            first = _clauses(left, decides - {goes_on_if}, behind)
            return first + _clauses(right, decides, (*behind, (_text(left), goes_on_if)))
    return [Clause(_text(tokens), decides, behind)]


def _depths(tokens: list[tuple[str, str]]) -> list[int]:
    """How many brackets are open after each token."""
    depths = [0]
    for kind, text in tokens:
        depths.append(depths[-1] + (_BRACKETS.get(text, 0) if kind == "operator" else 0))
    return depths[1:]


def _cut(
    tokens: list[tuple[str, str]], word: str, kind: str = "name"
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]] | None:
    """What stands before and after the first such word outside any brackets."""
    for index, depth in enumerate(_depths(tokens)):
        if index and not depth and tokens[index] == (kind, word) and tokens[index - 1][1] != ".":
            return tokens[:index], tokens[index + 1 :]
    return None


def _without_brackets(tokens: list[tuple[str, str]]) -> list[tuple[str, str]]:
    written = [index for index, (kind, _) in enumerate(tokens) if kind != "whitespace"]
    tokens = tokens[written[0] : written[-1] + 1]
    is_enclosed = len(written) > 2 and tokens[0][1] == "(" and all(_depths(tokens)[:-1])
    if is_enclosed and not _cut(tokens[1:-1], ",", kind="operator"):
        return _without_brackets(tokens[1:-1])
    return tokens


def _text(tokens: list[tuple[str, str]]) -> str:
    return "".join(text for _, text in tokens).strip()
