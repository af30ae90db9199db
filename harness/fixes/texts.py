"""Rewrites the braces and quotes of a whole template, where those are what went wrong."""

import re
from collections.abc import Iterator

from jinja2 import nodes

from harness.fixes.fix import Fix
from harness.fixes.sites import WrittenTemplate
from harness.source import jinja
from harness.source.scalars import Splice

_OUTPUT = re.compile(r"\{\{-?\s*(.*?)\s*-?\}\}", re.DOTALL)
_STRING_OR_OUTPUT = re.compile(r"""\{\{.*?\}\}|'[^']*'|"[^"]*\"""", re.DOTALL)
_TEST_AS_FILTER = re.compile(
    r"\s*\|\s*(changed|failed|failure|succeeded|success|skipped|match|search|version_compare"
    r"|version|issubset|issuperset|is_dir|is_file|is_link|exists|defined|undefined)\b"
)


def of_text(site: WrittenTemplate) -> Iterator[Fix]:
    """Edits that need no values, so they also suit a template that did not compile."""
    text, outputs = site.text, site.template.outputs if site.template else []
    tests = [
        Splice(*jinja.trimmed(text, *found.span()), _as_test(text, found))
        for found in _TEST_AS_FILTER.finditer(text)
    ]
    yield Fix(site.edits(tests), "write the test with `is`, since it is no filter")
    if site.render.purpose == "condition" and site.render.parent is None:
        if "{{" in text and "{%" not in text:
            yield _whole(site, _unbraced(text), "leave out the braces, which a condition has")
        elif outputs and isinstance(only := outputs[0], nodes.Const):
            yield _whole(site, str(only.value), "leave out the quotes around the condition")
    elif nested := _nested(text):
        yield Fix(site.edits(nested), "leave out the braces inside the expression")


def as_one_expression(site: WrittenTemplate) -> Iterator[Fix]:
    """For text that was meant as a value, such as `{{ a }} + {{ b }}` or `[{{ a }}, 2]`."""
    parts = jinja.segments(site.text)
    if not parts or any(part.kind == "statement" for part in parts):
        return
    between = "".join(part.text for part in parts if part.kind == "text")
    if re.search(r"[-+*/|\[{]", between):
        yield _whole(site, f"{{{{ {_unbraced(site.text.strip())} }}}}", "compute it in one `{{ }}`")


def writes_none(template: str) -> bool:
    """YAML would read that as a word, also in a branch that no run takes."""
    parts = jinja.segments(template)
    texts = [part.text for part in parts if part.kind == "text"]
    texts += (token.text for part in parts for token in part.tokens if token.kind == "string")
    return any(re.search(r"\bNone\b", text) for text in texts)


def _whole(site: WrittenTemplate, new: str, words: str) -> Fix:
    if jinja.parse(new) is None:
        return Fix((), words)
    start, end = jinja.trimmed(site.text)
    one_line = " ".join(line.strip() for line in new.strip().splitlines())
    return Fix(site.edits([Splice(start, end, one_line)]), words)


def _unbraced(text: str) -> str:
    """An expression with the `{{ }}` in it resolved, also those inside its strings."""
    if whole := re.fullmatch(r"\s*\{\{((?:(?!\}\}).)*)\}\}\s*", text, re.DOTALL):
        return whole[1].strip()
    return _STRING_OR_OUTPUT.sub(lambda found: _resolved(found[0]), text)


def _resolved(text: str) -> str:
    if "{{" not in text:
        return text
    if text.startswith("{{"):
        return _bracketed(_OUTPUT.sub(r"\1", text))
    quote, pieces = text[0], _OUTPUT.split(text[1:-1])
    parts = [
        _bracketed(piece) if index % 2 else quote + piece + quote
        for index, piece in enumerate(pieces)
        if piece
    ]
    return f"({' ~ '.join(parts)})" if len(parts) > 1 else parts[0]


def _bracketed(expression: str) -> str:
    template = jinja.parse(expression)
    is_atom = template and template.outputs and jinja.takes_a_filter(template.outputs[0])
    return expression if is_atom else f"({expression})"


def _nested(text: str) -> list[Splice]:
    """Braces inside a tag. Jinja does not evaluate those in a string, and refuses bare ones."""
    changes = [
        Splice(token.start, token.end, _resolved(token.text))
        for part in jinja.segments(text)
        for token in part.tokens
        if token.kind == "string" and _OUTPUT.search(token.text)
    ]
    if changes or jinja.parse(text):
        return changes
    bare = re.finditer(r"\{[{%][^{}]*?(\{\{([^{}]*)\}\})", text)
    return [Splice(*found.span(1), _bracketed(found[2].strip())) for found in bare]


def _as_test(text: str, found: re.Match[str]) -> str:
    name = {"version_compare": "version"}.get(found[1], found[1])
    return f"is {name}" if text[found.start()].isspace() else f" is {name}"
