"""A file as pieces of its own source text, from which any selection of parts can be written."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from harness.search.minimize.parts import Part

# How secrets are written: as plain placeholders, with vault values encrypted again under a
# password that is no secret, or as they are. The last never leaves the private copy.
SecretsAs = Literal["plain", "vault", "real"]

_JINJA = re.compile(r"(\{\{.*?\}\}|\{%.*?%\})", re.DOTALL)
_WORDS = re.compile(r"\w(?:.*\w)?")
# A literal that is an expression's value, as opposed to a key or a plugin's name.
_JINJA_LITERAL = re.compile(r"""(\{\{[\s(]*|[~+]\s*|\b(?:default|d)\(\s*)(['"])(.+?)\2""")


@dataclass(frozen=True)
class Selection:
    """One candidate for the reproducer."""

    parts: frozenset[Part]
    replaced: frozenset[str] = frozenset()
    renamed: frozenset[str] = frozenset()
    secrets: SecretsAs = "plain"


@dataclass(eq=False, slots=True)
class Text:
    """A string that may be replaced. `spell` writes another string in the syntax of its place."""

    part: Part
    source: str
    value: str
    spell: Callable[[str], str]
    is_secret: bool


@dataclass(eq=False, slots=True)
class Secret:
    """A secret with no text to build on: a vault value, a number, a whole file."""

    part: Part
    source: "Piece"
    stand_in: "Piece"
    encrypted: str | None = None


class Choice(NamedTuple):
    part: Part
    kept: "Piece"
    removed: "Piece"


class Entry(NamedTuple):
    """`gap` separates an entry from the one before it, so the first one left loses its gap."""

    part: Part
    gap: str
    piece: "Piece"


class Listing(NamedTuple):
    entries: list[Entry]
    opening: str = ""
    closing: str = ""
    empty: str = ""


class Mark(NamedTuple):
    """Where a task begins, so that it is known again after its line has moved."""

    part: Part


Piece: TypeAlias = str | Text | Secret | Choice | Listing | Mark | list["Piece"]


@dataclass
class Writer:
    """Writes the files of one selection. Equal strings get equal placeholders in all of them."""

    selection: Selection
    # What was written as it stood, and the secrets met, in the order written.
    kept: list[Text] = field(default_factory=list)
    secrets: list[Text | Secret] = field(default_factory=list)
    # The line of each task in the file last written.
    lines: dict[Part, int] = field(default_factory=dict)
    _placeholders: dict[str, str] = field(default_factory=dict)

    def write(self, piece: Piece) -> str:
        chunks, line = [], 1
        self.lines = {}
        for chunk in self._chunks(piece):
            if isinstance(chunk, Mark):
                self.lines.setdefault(chunk.part, line)
            else:
                chunks.append(chunk)
                line += chunk.count("\n")
        return "".join(chunks)

    def _chunks(self, piece: Piece) -> Iterator[str | Mark]:
        there = self.selection.parts
        match piece:
            case str() | Mark():
                yield piece
            case list():
                for inner in piece:
                    yield from self._chunks(inner)
            case Choice():
                yield from self._chunks(piece.kept if piece.part in there else piece.removed)
            case Listing():
                entries = [entry for entry in piece.entries if entry.part in there]
                yield piece.opening if entries else piece.empty
                for index, entry in enumerate(entries):
                    yield entry.gap if index else ""
                    yield from self._chunks(entry.piece)
                yield piece.closing if entries else ""
            case Text():
                yield self._text(piece)
            case Secret():
                self.secrets.append(piece)
                ways: dict[str, Piece | None] = {"real": piece.source, "vault": piece.encrypted}
                yield from self._chunks(ways.get(self.selection.secrets) or piece.stand_in)

    def _text(self, text: Text) -> str:
        if text.is_secret:
            self.secrets.append(text)
            if self.selection.secrets == "real":
                return text.source
            value = _JINJA_LITERAL.sub(
                lambda found: found[1] + found[2] + self._name("secret", found[3]) + found[2],
                text.value,
            )
            return text.spell(self._blank(value, "secret"))
        if text.value in self.selection.replaced:
            return text.spell(self._blank(text.value, "text"))
        self.kept.append(text)
        return text.source

    def _blank(self, value: str, word: str) -> str:
        """A template keeps its expressions, and loses the text between them."""
        segments = _JINJA.split(value)
        if len(segments) == 1:
            return self._name(word, value)
        segments[::2] = (
            _WORDS.sub(lambda found: self._name(word, found[0]), text) for text in segments[::2]
        )
        return "".join(segments)

    def _name(self, word: str, text: str) -> str:
        return self._placeholders.setdefault(text, f"{word}{len(self._placeholders) + 1}")


def literal_text(value: str) -> str:
    """What a string says outside its templates."""
    return " ".join(_JINJA.split(value)[::2])


def has_literal(value: str) -> bool:
    return bool(_WORDS.search(literal_text(value)) or _JINJA_LITERAL.search(value))
