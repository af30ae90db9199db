"""Builds the edits that carry out a fix, and says them in words."""

import re

from harness.diagnosis.expressions import takes_a_filter
from harness.diagnosis.finding import Edit
from harness.diagnosis.literals import written_as
from harness.trace.lineage import Use
from harness.trace.sources import Place
from harness.trace.values import Value

_LAST_OUTPUT = re.compile(r"\{\{-?\s*((?:(?!\{\{).)*?)\s*-?\}\}(?!.*\{\{)")


def replacing(place: Place | None, replacement: str | None) -> tuple[Edit, ...]:
    """Nothing if the place's text is secret or not on one line."""
    if place is None or place.line is None or place.text is None or replacement is None:
        return ()
    return (Edit(place.file, place.line, place.start, place.end, replacement),)


def in_words(place: Place | None, edits: tuple[Edit, ...], otherwise: str) -> str:
    """The fixed text as it would stand, with its key."""
    if not edits or place is None or place.excerpt is None:
        return otherwise
    key = re.search(r"""[^\s,{\[]+\s*[:=]\s*["']?$""", place.excerpt.before)
    return (key.group() if key and not place.is_nested else "") + edits[0].replacement


def filtering_output(place: Place | None, name: str) -> tuple[Edit, ...]:
    """Pass what a one-expression template gives through a filter."""
    match = _LAST_OUTPUT.search(place.text) if place and place.text else None
    if place is None or match is None:
        return ()
    expression = match[1] if takes_a_filter(match[1]) else f"({match[1]})"
    text = match.string
    return replacing(place, f"{text[: match.start(1)]}{expression} | {name}{text[match.end(1) :]}")


def filtering_use(place: Place | None, use: Use, name: str) -> tuple[Edit, ...]:
    """Pass a variable through a filter in the template or condition that reads it."""
    if place is None or place.text is None:
        return ()
    steps = "".join(
        rf"""(?:\.{re.escape(str(step))}|\[\\?['"]?{re.escape(str(step))}\\?['"]?\])"""
        for step in use.path
    )
    not_followed_by = rf"[\w.\[(]|\s*\|\s*{name}\b|\s+is (?:not )?(?:un)?defined"
    written = rf"(?<![\w'\"]){re.escape(use.name)}{steps}(?!{not_followed_by})"
    quote = place.text[0] if place.syntax == "yaml-quoted" else ""
    inner = place.text[len(quote) :]
    changed, count = re.subn(written, lambda match: f"{match.group()} | {name}", inner)
    return replacing(place, quote + changed) if count else ()


def in_a_list(place: Place | None, value: Value) -> tuple[Edit, ...]:
    """Make a list of a lone scalar, or of the parts of `a,b`."""
    if place is None or value.text is None or value.is_secret or value.kind not in ("str", "int"):
        return ()
    parts = (
        [part.strip() for part in value.text.split(",")]
        if value.kind == "str"
        else [int(value.text)]
    )
    if place.syntax == "yaml-plain" and re.fullmatch(r"[\w./@ ,-]+", place.text or ""):
        return replacing(place, f"[{', '.join(map(str, parts))}]")
    return replacing(place, written_as(parts, place)) if place.syntax != "yaml-other" else ()
