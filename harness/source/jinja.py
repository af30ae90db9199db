"""Jinja templates as Jinja's own lexer and parser read them, with the offsets that those omit.

Nothing is evaluated. Offsets count characters in the text that was given.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import jinja2
from jinja2 import lexer, nodes
from jinja2.parser import Parser

from harness.source import plugin_names

_ENVIRONMENT = jinja2.Environment(
    keep_trailing_newline=True, extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"]
)
_OPENED_BY: dict[str, Literal["output", "statement", "comment"]] = {
    lexer.TOKEN_VARIABLE_BEGIN: "output",
    lexer.TOKEN_BLOCK_BEGIN: "statement",
    lexer.TOKEN_COMMENT_BEGIN: "comment",
}
_RAW_TAGS = {lexer.TOKEN_RAW_BEGIN: "raw", lexer.TOKEN_RAW_END: "endraw"}
_CLOSING = (lexer.TOKEN_VARIABLE_END, lexer.TOKEN_BLOCK_END, lexer.TOKEN_COMMENT_END)
# Each of these parses one whole expression, beginning at the current token.
_PARSING_STEPS = (
    *("tuple", "condexpr", "or", "and", "not", "compare"),
    *("math1", "concat", "math2", "pow", "unary", "primary"),
)
_TAKE_A_FILTER = (
    *(nodes.Name, nodes.Getattr, nodes.Getitem, nodes.Filter, nodes.Call),
    *(nodes.Const, nodes.List, nodes.Dict),
)

# A variable's name and the members below it. None stands for one that is worked out at run time.
Path = tuple[str | int | None, ...]


class Span(NamedTuple):
    start: int
    end: int


class Token(NamedTuple):
    """`kind` is Jinja's name for it, such as `name`, `string` or `operator`."""

    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Segment(NamedTuple):
    """Plain text, or one tag with its braces. `tokens` are those inside, without white space."""

    kind: Literal["text", "output", "statement", "comment"]
    text: str
    start: int
    tokens: tuple[Token, ...] = ()

    @property
    def keyword(self) -> str:
        """A statement's first word, such as `for` or `endif`."""
        return self.tokens[0].text if self.kind == "statement" and self.tokens else ""


@dataclass(frozen=True, eq=False)
class Template:
    """A parsed template, or a bare expression such as a condition. Trees are shared: only read."""

    text: str
    tree: nodes.Template
    _spans: dict[int, Span]

    def span(self, node: nodes.Expr) -> Span:
        """Where an expression stands, without any brackets around it."""
        return self._spans[id(node)]

    def source(self, node: nodes.Expr) -> str:
        return self.text[slice(*self.span(node))]

    @property
    def outputs(self) -> list[nodes.Expr]:
        """The expression of each `{{ }}`, or the bare expression."""
        parts = (part for output in self.tree.find_all(nodes.Output) for part in output.nodes)
        return [part for part in parts if not isinstance(part, nodes.TemplateData)]


def trimmed(text: str, start: int = 0, end: int | None = None) -> Span:
    """The span of the text, or of a part of it, without the white space at its ends."""
    part = text[start:end]
    return Span(start + len(part) - len(part.lstrip()), start + len(part.rstrip()))


def has_tags(text: str) -> bool:
    """Whether Ansible would take the text for a template."""
    return "{{" in text or "{%" in text


@functools.lru_cache(maxsize=4096)
def segments(text: str) -> tuple[Segment, ...]:
    """The whole text, cut into plain text and tags. From a tag that is broken on, it is text."""
    found: list[Segment] = []
    position = 0
    for kind, opening, inside, closing in _tags(text):
        # The token of `-%}` takes in the white space after it.
        end = closing.start + len(closing.text.rstrip())
        if position < opening.start:
            found.append(Segment("text", text[position : opening.start], position))
        found.append(Segment(kind, text[opening.start : end], opening.start, inside))
        position = end
    if position < len(text):
        found.append(Segment("text", text[position:], position))
    return tuple(found)


@functools.lru_cache(maxsize=16_384)
def parse(text: str) -> Template | None:
    """Parse a template, or an expression if the text has no tags. None if Jinja refuses it."""
    try:
        if has_tags(text):
            tokens = list(_lex(text))
        else:
            tokens = [each._replace(start=each.start - 3) for each in _lex("{{ " + text + " }}")]
        parser = _SpanParser(tokens)
        tree = parser.parse()
        spans = parser.spans(tree)
    except (jinja2.TemplateSyntaxError, RecursionError):
        return None
    return Template(text, tree, spans)


def syntax_error(text: str) -> int | None:
    """The line of the text at which Jinja refuses it, if it does."""
    try:
        _ENVIRONMENT.parse(text if has_tags(text) else "{{ " + text + " }}")
    except jinja2.TemplateSyntaxError as error:
        return error.lineno
    except RecursionError:
        return None
    return None


def walk(node: nodes.Node) -> Iterator[nodes.Node]:
    """The node and all below it, each before its own parts."""
    yield node
    yield from node.find_all(nodes.Node)


def nodes_in(text: str) -> list[nodes.Node]:
    """Every node of a template. Of a part that does not parse alone, those of its `{{ }}`."""
    if template := parse(text):
        return list(walk(template.tree))
    outputs = (parse(each.text) for each in segments(text) if each.kind == "output")
    return [node for output in outputs if output for node in walk(output.tree)]


def mentions(text: str, name: str) -> list[Token]:
    """The tokens of a template or expression that spell the name, bare or in quotes."""
    if has_tags(text):
        tokens = [token for segment in segments(text) for token in segment.tokens]
    else:
        tag = segments("{{ " + text + " }}")[0]
        tokens = [token._replace(start=token.start - 3) for token in tag.tokens]
    return [token for token in tokens if token.text.strip("'\"") == name]


def short_name(node: nodes.Filter | nodes.Test) -> str:
    """A filter's or test's name without its collection."""
    return plugin_names.short_name(node.name)


def path_of(node: nodes.Node | None, *, through_default: bool = False) -> Path | None:
    """The name and members of an expression such as `user.groups[0]`. None if it is no such."""
    match node:
        case nodes.Name(ctx="load"):
            return (node.name,)
        case nodes.Filter(name="default" | "d") if through_default:
            return path_of(node.node, through_default=True)
        case nodes.Getattr() | nodes.Getitem():
            owner = path_of(node.node, through_default=through_default)
            return owner and (*owner, _step_of(node))
    return None


def _step_of(node: nodes.Getattr | nodes.Getitem) -> str | int | None:
    if isinstance(node, nodes.Getattr):
        return node.attr
    if isinstance(node.arg, nodes.Const) and isinstance(node.arg.value, str | int):
        return node.arg.value
    return None


def takes_a_filter(node: nodes.Node | None) -> bool:
    """Whether a filter or test that is written after the expression applies to all of it."""
    return isinstance(node, _TAKE_A_FILTER)


def plugins_in(text: str) -> set[str]:
    """The short names of the filters, tests and lookups that a template calls."""
    names = set()
    for node in nodes_in(text):
        match node:
            case nodes.Filter() | nodes.Test():
                names.add(short_name(node))
            case nodes.Call(node=nodes.Name(name="lookup" | "query" | "q"), args=[first, *_]):
                names.add(plugin_names.short_name(str(getattr(first, "value", ""))))
    return names


def filters_in(text: str) -> list[str]:
    """The filters and tests that a template calls, by the names that it gives them."""
    return [node.name for node in nodes_in(text) if isinstance(node, nodes.Filter | nodes.Test)]


def calls_a_lookup(text: str) -> bool:
    return any(mentions(text, name) for name in ("lookup", "query", "q") if f"{name}(" in text)


def _lex(text: str) -> Iterator[Token]:
    # Jinja would shorten each CRLF, and so move all that follows.
    text = text.replace("\r\n", " \n").replace("\r", "\n")
    position = 0
    for _, kind, written in _ENVIRONMENT.lex(text):
        # Only white space that a `-` strips is left out between tokens.
        position = text.index(written, position)
        yield Token(kind, written, position)
        position += len(written)


def _tags(
    text: str,
) -> Iterator[tuple[Literal["output", "statement", "comment"], Token, tuple[Token, ...], Token]]:
    tag: list[Token] = []
    try:
        for token in _lex(text):
            if token.kind in _OPENED_BY:
                tag = [token]
            elif token.kind in _CLOSING:
                yield _OPENED_BY[tag[0].kind], tag[0], tuple(tag[1:]), token
            elif token.kind in _RAW_TAGS:
                # Jinja gives each of these as a single token.
                word = _RAW_TAGS[token.kind]
                keyword = Token(lexer.TOKEN_NAME, word, token.start + token.text.index(word))
                yield "statement", token, (keyword,), token
            elif token.kind != lexer.TOKEN_WHITESPACE:
                tag.append(token)
    except jinja2.TemplateSyntaxError:
        return


class _SpanParser(Parser):
    """Notes which tokens each expression takes.

    Jinja's tokens carry only a line number, so each is given its index in place of that.
    """

    def __init__(self, tokens: list[Token]) -> None:
        super().__init__(_ENVIRONMENT, "")
        self._tokens = [token for token in tokens if token.kind not in lexer.ignored_tokens]
        raw = ((index, token.kind, _unescaped(token)) for index, token in enumerate(self._tokens))
        self.stream = lexer.TokenStream(_ENVIRONMENT.lexer.wrap(raw), None, None)
        # By a node's id: the indexes of its first and last token, and of its first bracket.
        self._extents: dict[int, tuple[int, int]] = {}
        self._outer_starts: dict[int, int] = {}
        for step in _PARSING_STEPS:
            setattr(self, f"parse_{step}", self._noting(getattr(self, f"parse_{step}")))

    def _noting(self, parse_step: Callable[..., nodes.Expr]) -> Callable[..., nodes.Expr]:
        def parse_and_note(*args: Any, **kwargs: Any) -> nodes.Expr:
            first = self.stream.current.lineno
            node = parse_step(*args, **kwargs)
            self._extents.setdefault(id(node), (first, self.stream.current.lineno - 1))
            self._outer_starts[id(node)] = first
            return node

        return parse_and_note

    def spans(self, tree: nodes.Template) -> dict[int, Span]:
        """Each expression's span, by its id."""
        for parent in walk(tree):
            for child in parent.iter_child_nodes():
                if isinstance(child, nodes.Expr) and id(child) not in self._extents:
                    self._extents[id(child)] = self._first_token(child), self._end(child, parent)
        return {
            key: Span(self._tokens[first].start, self._tokens[last].end)
            for key, (first, last) in self._extents.items()
        }

    def _first_token(self, node: nodes.Node) -> int:
        if id(node) in self._outer_starts:
            return self._outer_starts[id(node)]
        return min([node.lineno, *map(self._first_token, node.iter_child_nodes())])

    def _end(self, child: nodes.Expr, parent: nodes.Node) -> int:
        """The last token of a link in a chain, such as `a | f` in `a | f | g`.

        Jinja builds those in a loop, so no parsing step returns them.
        """
        match parent:
            case nodes.Filter() if child is parent.node:
                return parent.lineno - 2
            case nodes.Test() | nodes.Call() | nodes.Getattr() | nodes.Getitem() if (
                child is parent.node
            ):
                return parent.lineno - 1
            case nodes.BinExpr(right=following) | nodes.CondExpr(test=following):
                return self._first_token(following) - 2
            case nodes.Test() | nodes.Not():
                return self._extents[id(parent)][1]
        # Plain text, a name that a statement assigns to, or a slice.
        ends = (self._extents.get(id(part), (0, 0))[1] for part in walk(child))
        return max(child.lineno, *ends)


def _unescaped(token: Token) -> str:
    """Ansible keeps the backslashes in a string, where Jinja alone would refuse `'C:\\users'`."""
    return token.text.replace("\\", "\\\\") if token.kind == lexer.TOKEN_STRING else token.text
