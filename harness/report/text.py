"""Plain-text building blocks. Styles are ANSI codes, which `click.echo` drops off a terminal."""

import re
import textwrap
from collections.abc import Iterable, Sequence

import click

_CONTROL = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_ON_ONE_LINE = re.compile(rf"[\n{_CONTROL}]")
_ON_MANY_LINES = re.compile(rf"[{_CONTROL}]")


def printable(text: str, *, lines: bool = False) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive a terminal."""
    pattern = _ON_MANY_LINES if lines else _ON_ONE_LINE
    return pattern.sub(lambda match: ascii(match.group())[1:-1], text)


def table(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    """Columns padded to line up. Cells may be styled, and must be printable already."""
    widths: dict[int, int] = {}
    for row in rows:
        for column, cell in enumerate(row):
            widths[column] = max(widths.get(column, 0), len(click.unstyle(cell)))
    padded = (
        [
            cell + " " * (widths[column] - len(click.unstyle(cell)))
            for column, cell in enumerate(row)
        ]
        for row in rows
    )
    return [(indent + "   ".join(row)).rstrip() for row in padded]


def paragraphs(blocks: Iterable[Sequence[str]]) -> str:
    """Each block's lines, with a blank line between blocks. An empty block leaves no gap."""
    return "\n\n".join("\n".join(block) for block in blocks if block)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 4) -> str:
    shown = printable(", ".join(names[:most]))
    if len(names) > most:
        return f"{shown} and {len(names) - most} more"
    return shown


def location(file: str | None, line: int | None) -> str:
    if file and line:
        return printable(f"{file}:{line}")
    return printable(file or "")


def shortened(message: str, width: int = 600) -> str:
    return printable(textwrap.shorten(message, width, placeholder=" ..."))
