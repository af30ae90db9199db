"""Cuts a template into pieces, each of which evaluates one expression that lies in a branch.

    {% set port = base + 1 %}             {% set port = base + 1 %}
    {% if tls %}                    ->
    listen {{ host }}:{{ port }}          {{ port }}.
    {% endif %}

A piece keeps the loops around its expression and the statements that make the names it reads, and
leaves out each `if` on the way. Every tag stays on its line, so an error names the right one.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import NamedTuple

import jinja2

from .clauses import clauses_of
from .evaluations import Needs

_ENVIRONMENT = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
_BLOCKS = frozenset({"if", "for", "macro", "call", "filter", "with", "block", "autoescape"})
_BINDING = frozenset({"set", "macro", "import", "from", "do"})
_MUTATING = frozenset({"append", "extend", "update", "insert", "pop", "remove", "setdefault"})
_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_BARE = str.maketrans("(),=", "    ")
_MOST_PIECES = 1000
_LEAST_CHARACTERS = 15_000


class Piece(NamedTuple):
    text: str
    line: int
    # The branches and loops that it lies in.
    needs: Needs
    # The condition, if that is what it evaluates. It then puts out text only if that holds.
    test: str = ""


class Inclusion(NamedTuple):
    """An `include` of a file that is named outright, with the context for that file's pieces."""

    name: str
    before: str
    after: str
    needs: Needs


class _Tag:
    """A `{{ }}` or a statement. One that opens a block has its sections, the first its own."""

    def __init__(
        self, order: int, line: int, is_output: bool, tokens: list[tuple[str, str]]
    ) -> None:
        self.order = order
        self.line = line
        self.tokens = tokens
        words = [text for kind, text in tokens if kind != "whitespace"]
        self.keyword = "" if is_output or not words else words[0]
        self.names = {text for kind, text in tokens if kind == "name"}
        self.sections: list[tuple[_Tag, list[_Tag]]] = []
        self.end: _Tag | None = None
        # The names to which it, or a tag of its block, may give a value.
        self.bound: set[str] = set()

    @property
    def inside(self) -> str:
        return "".join(text for _, text in self.tokens)

    @property
    def text(self) -> str:
        return f"{{%{self.inside}%}}" if self.keyword else f"{{{{{self.inside}}}}}"

    def after(self, word: str, until: tuple[str, ...] = ()) -> str:
        """What follows this word, as far as one of some others. Brackets hide words."""
        depth, found, text = 0, False, ""
        for kind, token in self.tokens:
            is_word = depth == 0 and kind != "string"
            if found and is_word and token in until:
                break
            text += token * found
            found = found or (is_word and token == word)
            depth += _BRACKETS.get(token, 0) if kind == "operator" else 0
        return text.strip()

    def whole(self) -> list[_Tag]:
        """With all the tags of its block."""
        inner = [
            tag
            for head, body in self.sections
            for tag in (head, *(part for child in body for part in child.whole()))
        ]
        return [*inner, self.end] if self.end else [self]


@functools.lru_cache(maxsize=512)
def pieces_of(text: str, *, is_included: bool = False) -> list[Piece | Inclusion]:
    """Nothing for a template that does not parse. All of an included one lies in a branch."""
    try:
        _ENVIRONMENT.parse(text)
        tags = _nested(_tags(text))
    except (jinja2.TemplateSyntaxError, RecursionError):
        return []
    found = _Cutter(is_included).of_body(tags, (), (), ())
    return _affordable(list(dict.fromkeys(found))[:_MOST_PIECES], len(text))


def _affordable(parts: list[Piece | Inclusion], length: int) -> list[Piece | Inclusion]:
    """The shortest. Where each piece needs most of a long template, all would cost its square."""
    budget, dropped = _LEAST_CHARACTERS + length, set()
    for piece in sorted((part for part in parts if isinstance(part, Piece)), key=_characters):
        budget -= _characters(piece)
        if budget < 0:
            dropped.add(piece)
    return [part for part in parts if part not in dropped]


def _characters(piece: Piece) -> int:
    return sum(map(len, piece.text.split()))


def _tags(text: str) -> Iterator[_Tag]:
    line = 0
    tokens: list[tuple[str, str]] | None = None
    for order, (number, kind, token) in enumerate(_ENVIRONMENT.lex(text)):
        if kind in ("variable_begin", "block_begin"):
            line, tokens = number + token.count("\n"), []
        elif kind in ("variable_end", "block_end") and tokens is not None:
            yield _Tag(order, line, kind == "variable_end", tokens)
            tokens = None
        elif tokens is not None:
            tokens.append((kind, token))


def _nested(tags: Iterator[_Tag]) -> list[_Tag]:
    top: list[_Tag] = []
    open_blocks: list[_Tag] = []
    for tag in tags:
        if tag.keyword.startswith("end"):
            open_blocks.pop().end = tag
        elif tag.keyword in ("elif", "else"):
            open_blocks[-1].sections.append((tag, []))
        else:
            (open_blocks[-1].sections[-1][1] if open_blocks else top).append(tag)
            if tag.keyword in _BLOCKS or (tag.keyword == "set" and not tag.after("=")):
                tag.sections.append((tag, []))
                open_blocks.append(tag)
    return top


class _Cutter:
    """`earlier` are the statements that have run before a tag, and `around` its open loops."""

    def __init__(self, is_included: bool) -> None:
        self._is_included = is_included

    def of_body(
        self, body: list[_Tag], earlier: tuple[_Tag, ...], around: tuple[_Tag, ...], needs: Needs
    ) -> Iterator[Piece | Inclusion]:
        for tag in body:
            tag.bound = _bound_by(tag)
            yield from self._of_tag(tag, earlier, around, needs)
            if tag.bound:
                earlier = (*earlier, tag)

    def _of_tag(
        self, tag: _Tag, earlier: tuple[_Tag, ...], around: tuple[_Tag, ...], needs: Needs
    ) -> Iterator[Piece | Inclusion]:
        cut = functools.partial(self._of_expression, earlier, around)
        if tag.keyword == "if":
            for head, body in tag.sections:
                test = head.after(head.keyword)
                if test:
                    yield from cut(head, test, needs, "{%% if %s %%}.{%% endif %%}")
                own = (*needs, ("true", test)) if test else needs
                yield from self.of_body(body, earlier, around, own)
                needs = (*needs, ("false", test))
        elif tag.keyword == "for":
            items, test = tag.after("in", until=("if", "recursive")), tag.after("if")
            yield from cut(tag, items, needs, "{%% for _ in %s %%}{%% endfor %%}.")
            own = (*needs, ("item", items), *[("true", test)] * bool(test))
            yield from self.of_body(tag.sections[0][1], earlier, (*around, tag), own)
            for _, body in tag.sections[1:]:
                yield from self.of_body(body, earlier, around, (*needs, ("false", items)))
        elif tag.keyword == "with":
            yield from self.of_body(tag.sections[0][1], earlier, (*around, tag), needs)
        elif tag.keyword == "include":
            yield from _inclusion(tag, earlier, around, needs)
        elif tag.sections:
            # A macro's parameters have values only where it is called.
            if tag.keyword not in ("macro", "call"):
                yield from self.of_body(tag.sections[0][1], earlier, around, needs)
        elif tag.keyword == "set":
            yield from cut(tag, tag.after("="), needs, "{%% set _ = %s %%}.")
        elif not tag.keyword:
            yield from cut(tag, tag.inside.strip(), needs, "{{ %s }}.")

    def _of_expression(
        self,
        earlier: tuple[_Tag, ...],
        around: tuple[_Tag, ...],
        tag: _Tag,
        expression: str,
        needs: Needs,
        form: str,
    ) -> Iterator[Piece]:
        """The whole of it if it lies in a branch, and each operand of its `if`, `and` and `or`."""
        is_test = tag.keyword in ("if", "elif")
        parts = [(expression, needs)] if needs or is_test or self._is_included else []
        for clause in clauses_of(expression):
            behind = ((str(truth).lower(), text) for text, truth in clause.behind)
            parts.append((clause.text, (*needs, *behind)))
        before, after = _context(tag.names, earlier, around) if parts else ([], "")
        for part, own in parts:
            # An operand of `or` may be undefined, or of any type, where the whole may not.
            text = (form if part is expression or is_test else "{%% set _ = %s %%}.") % part
            placed = _on_their_lines([*((one.line, one.text) for one in before), (tag.line, text)])
            yield Piece(placed + after, tag.line, own, part if is_test else "")


def _bound_by(tag: _Tag) -> set[str]:
    """The names to which a statement may give a value, or whose value it may change."""
    names: set[str] = set()
    for part in tag.whole():
        if part.keyword == "set" and part.after("="):
            names |= set(part.after("set", until=("=", ".")).replace(",", " ").split())
        if part.names & _MUTATING or (part.keyword in _BINDING and not part.after("=")):
            names |= part.names
    return names


def _context(
    names: set[str], earlier: tuple[_Tag, ...], around: tuple[_Tag, ...]
) -> tuple[list[_Tag], str]:
    """The tags to put before an expression that has these names, and the text to put after it."""
    needed, kept = set(names), []
    for tag in sorted((*earlier, *around), key=lambda tag: tag.order, reverse=True):
        if tag in around:
            # A loop that gives none of its names would only keep it from being evaluated.
            if needed & {"loop", *tag.after(tag.keyword, until=("in",)).translate(_BARE).split()}:
                kept.append([tag])
                needed |= tag.names
        elif needed & tag.bound:
            kept.append([part for part in tag.whole() if part.keyword or part.names & _MUTATING])
            needed.update(*(part.names for part in kept[-1]))
    before = [tag for tags in reversed(kept) for tag in tags]
    closing = (tag.end for tag in reversed(around) if tag in before)
    return before, "".join(end.text for end in closing if end)


def _on_their_lines(tags: list[tuple[int, str]]) -> str:
    """Line ends stand in a comment, so that they put nothing out."""
    text, line = "", 1
    for number, tag in tags:
        if number > line:
            text += "{#" + "\n" * (number - line) + "#}"
        text += tag
        line = max(line, number) + tag.count("\n")
    return text


def _inclusion(
    tag: _Tag, earlier: tuple[_Tag, ...], around: tuple[_Tag, ...], needs: Needs
) -> Iterator[Inclusion]:
    words = [(kind, text) for kind, text in tag.tokens if kind != "whitespace"]
    if words[1][0] == "string" and all(kind == "name" for kind, _ in words[2:]):
        every = {name for known in (*earlier, *around) for name in known.names | known.bound}
        before, after = _context(every, earlier, around)
        one_line = "".join(part.text for part in before).replace("\n", " ")
        yield Inclusion(words[1][1][1:-1], one_line, after, needs)
