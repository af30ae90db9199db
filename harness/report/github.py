"""Findings and failures as GitHub Actions annotations, each on the line to edit."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from harness.diagnosis.finding import Finding
from harness.paths import shown_path
from harness.report.findings import finding_lines
from harness.report.summary import (
    Shared,
    cell_names,
    distinct_findings,
    failures_without_finding,
    worth_explaining,
)
from harness.report.text import counted, printable
from harness.report.warnings import distinct_warnings, is_forbidden, summary
from harness.runner.result import AnsibleWarning, CellResult

_IN_MESSAGE = {ord("%"): "%25", ord("\n"): "%0A"}
_IN_PROPERTY = {**_IN_MESSAGE, ord(":"): "%3A", ord(","): "%2C"}
# An unmet expectation starts with its place in the case file.
_PLACED = re.compile(r"(?P<file>.+?\.case\.ya?ml):(?P<line>[0-9]+): ")


@dataclass(frozen=True)
class Annotation:
    severity: str
    title: str
    message: str
    file: str | None = None
    line: int | None = None

    def command(self, cells: Sequence[CellResult] = ()) -> str:
        """One line whatever the user's text holds, so that none of it becomes a command."""
        properties = {"file": self.file, "line": self.file and self.line, "title": self.title}
        written = ",".join(
            f"{name}={printable(str(value)).translate(_IN_PROPERTY)}"
            for name, value in properties.items()
            if value
        )
        message = "\n".join([self.message, *(f"  in: {name}" for name in cell_names(cells))])
        return (
            f"::{self.severity} {written}::{printable(message, lines=True).translate(_IN_MESSAGE)}"
        )


def github_report(results: Sequence[CellResult]) -> str:
    # What a case file expects needs no annotation.
    noted = worth_explaining(results)
    lines = [
        _of_finding(group.what, group.cells[0].cell.case.cwd).command(group.cells)
        for group in distinct_findings(noted)
    ]
    others: dict[Annotation, list[CellResult]] = {}
    for result in noted:
        for annotation in () if result.is_success else _beyond_findings(result):
            others.setdefault(annotation, []).append(result)
    lines += [annotation.command(cells) for annotation, cells in others.items()]
    lines += [_of_warning(group).command(group.cells) for group in distinct_warnings(results)]
    good = sum(result.is_success for result in results)
    return "\n".join([*lines, f"{good} of {counted(len(results), 'cell')} succeeded."])


def _of_finding(finding: Finding, cwd: Path) -> Annotation:
    heading, *rest = map(click.unstyle, finding_lines(finding))
    message = "\n".join([heading.removeprefix(f"{finding.severity}[{finding.rule}]: "), *rest])
    file = in_repository(finding.file, cwd)
    return Annotation(finding.severity, finding.rule, message, file, finding.line)


def _of_warning(group: Shared[AnsibleWarning]) -> Annotation:
    warning = group.what
    severity = "error" if is_forbidden(group) else "warning"
    file = in_repository(warning.file, group.cells[0].cell.case.cwd)
    return Annotation(severity, warning.kind, summary(warning), file, warning.line)


def _beyond_findings(result: CellResult) -> Iterator[Annotation]:
    for difference in result.unmet or ():
        if placed := _PLACED.match(difference):
            file = in_repository(placed["file"], Path.cwd())
            yield Annotation("error", "unexpected", difference, file, int(placed["line"]))
        else:
            yield Annotation("error", "unexpected", difference)
    if result.problem:
        yield Annotation("error", result.outcome, result.problem)
    for failed in failures_without_finding(result):
        file = in_repository(failed.file, result.cell.case.cwd)
        message = f"task `{failed.task}`: {failed.message}"
        yield Annotation("error", "failed", message, file, failed.line)


def in_repository(file: str | None, cwd: Path) -> str | None:
    """GitHub reads a path from the top of the checkout, wherever the step runs."""
    top = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
    return shown_path(str(cwd / file), top) if file else None
