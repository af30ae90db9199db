"""What `minimize` wrote, as text and as JSON."""

import dataclasses
import shlex
import textwrap
from typing import Any

import click

from harness.report.json_report import finding_json
from harness.report.text import counted, printable, table
from harness.search.minimize import Reproducer

_MOST_LISTED = 40
_LONGEST_MESSAGE = 600
_LONGEST_STRING = 70


def reproducer_document(made: Reproducer) -> dict[str, Any]:
    return {
        "out": str(made.folder),
        "files": made.files,
        "command": made.command,
        "ansible": made.ansible,
        "python": made.python,
        "error": made.error,
        "findings": [finding_json(made.finding)] if made.finding else [],
        "runs": made.runs,
        "complete": made.is_complete,
        "before": made.before._asdict(),
        "after": made.after._asdict(),
        "kept": list(map(dataclasses.asdict, made.kept)),
        "notes": made.notes,
    }


def reproducer_report(made: Reproducer) -> str:
    sizes = zip(made.before._fields, made.before, made.after, strict=True)
    kept = [
        [each.kind, printable(each.text[:_LONGEST_STRING]), printable(each.file or "")]
        for each in made.kept
    ]
    blocks = [
        [
            f"Reduced in {counted(made.runs, 'run')} on Ansible {made.ansible}:",
            *table([[what, f"{old:,}", "->", f"{new:,}"] for what, old, new in sizes], "  "),
        ],
        [
            f"{click.style('It still fails with', fg='red', bold=True)}: "
            + printable(textwrap.shorten(made.error, _LONGEST_MESSAGE, placeholder=" ...")),
            printable(f"  cd {shlex.quote(str(made.folder))} && {made.command}"),
        ],
        [printable(f"Wrote to {made.folder}:"), *_some([f"  {printable(f)}" for f in made.files])],
        [
            "Kept as they were, so read them before you share this:",
            *_some(table(kept, "  ")),
            "  and the names of variables, keys and files, expressions, and values that are no str",
        ],
        list(map(printable, made.notes)),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _some(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_LISTED
    return lines[:_MOST_LISTED] + ([f"  {rest:,} more, see --format json"] if rest > 0 else [])
