"""Ansible's warnings and deprecations, as every format words and groups them."""

from collections.abc import Sequence

import click

from harness.report.summary import Shared
from harness.report.text import location, shortened
from harness.runner.result import AnsibleWarning, CellResult

MOST_SHOWN = 20


def distinct_warnings(results: Sequence[CellResult]) -> list[Shared[AnsibleWarning]]:
    """Each once with its cells, the deprecations first."""
    groups: dict[object, Shared[AnsibleWarning]] = {}
    for result in results:
        for warning in result.warnings:
            key = (result.cell.case.cwd, warning)
            groups.setdefault(key, Shared(warning)).cells.append(result)
    return sorted(groups.values(), key=lambda group: group.what.kind != "deprecation")


def is_forbidden(group: Shared[AnsibleWarning]) -> bool:
    return any(result.forbids(group.what) for result in group.cells)


def summary(warning: AnsibleWarning) -> str:
    message = shortened(warning.message)
    if warning.removal is None:
        return message
    is_date = warning.removal.count("-") == 2
    return f"{message} (to be removed {'after' if is_date else 'in'} {warning.removal})"


def placed_summary(warning: AnsibleWarning) -> str:
    return ": ".join(filter(None, (location(warning.file, warning.line), summary(warning))))


def warning_lines(group: Shared[AnsibleWarning]) -> list[str]:
    warning = group.what
    heading = click.style(warning.kind, fg="red" if is_forbidden(group) else "yellow", bold=True)
    lines = [f"{heading}: {summary(warning)}"]
    if warning.file:
        lines.append(f"  --> {location(warning.file, warning.line)}")
    return lines
