"""A matrix as text: the grid, then each distinct failure and finding once, with its cells."""

import textwrap
from collections.abc import Iterator, Sequence

import click

from harness.report.findings import finding_lines
from harness.report.summary import Shared, cell_names, distinct_findings, failed_tasks
from harness.report.text import counted, location, printable, some_of, table
from harness.runner.result import CellResult

_LONGEST_MESSAGE = 600
_OUTCOMES = {
    "pass": ("pass", "green"),
    "fail": ("FAIL", "red"),
    "inconclusive": ("inconclusive", "yellow"),
    "error": ("ERROR", "magenta"),
}


def run_report(results: Sequence[CellResult], *, show_output: bool = False) -> str:
    # A failure that a case file expects needs no explaining.
    noted = [result for result in results if result.unmet != []]
    blocks = [
        *(_outputs(results) if show_output else ()),
        grid(results),
        *_unmet(noted),
        *_problems(noted),
        *_failures(noted),
        *([*finding_lines(group.what), _cells(group.cells)] for group in distinct_findings(noted)),
        list(_footnotes(results)),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def grid(results: Sequence[CellResult]) -> list[str]:
    labels = list(dict.fromkeys(result.cell.target.label for result in results))
    rows: dict[str, dict[str, str]] = {}
    for result in results:
        rows.setdefault(result.cell.row, {})[result.cell.target.label] = _mark(result)
    body = [
        [printable(row), *(marks.get(label, "-") for label in labels)]
        for row, marks in rows.items()
    ]
    return table([["", *map(printable, labels)], *body]) if results else []


def _mark(result: CellResult) -> str:
    word, colour = _OUTCOMES[result.outcome]
    if result.unmet is not None:
        word, colour = (
            (f"{word} (UNEXPECTED)", "red")
            if result.unmet
            else (f"{word.lower()} (expected)", "green")
        )
    elif result.outcome == "pass" and not result.is_success:
        word, colour = "pass!", "red"
    return click.style(word, fg=colour) + ("*" if result.trace.stubbed_calls else "")


def _cells(cells: Sequence[CellResult]) -> str:
    names = [printable(name) for name in cell_names(cells)]
    rest = [f"and {len(names) - 6} more"] if len(names) > 6 else []
    return "  in: " + "\n      ".join(names[:6] + rest)


def _outputs(results: Sequence[CellResult]) -> Iterator[list[str]]:
    for result in results:
        heading = click.style(f"==> {printable(cell_names([result])[0])}", bold=True)
        yield [heading, printable(click.unstyle(result.output).strip("\n"), lines=True)]


def _unmet(results: Sequence[CellResult]) -> Iterator[list[str]]:
    for result in results:
        if result.unmet:
            heading = click.style("unexpected", fg="red", bold=True)
            yield [*(f"{heading}: {printable(line)}" for line in result.unmet), _cells([result])]


def _problems(results: Sequence[CellResult]) -> Iterator[list[str]]:
    groups: dict[tuple[str, str], list[CellResult]] = {}
    for result in results:
        if result.problem:
            groups.setdefault((result.outcome, result.problem), []).append(result)
    for (outcome, problem), cells in groups.items():
        heading = click.style(
            "failed" if outcome == "fail" else outcome, fg=_OUTCOMES[outcome][1], bold=True
        )
        yield [f"{heading}: {printable(problem, lines=True)}", _cells(cells)]


def _failures(results: Sequence[CellResult]) -> Iterator[list[str]]:
    """Ansible's own words, for the failures that no error-level finding accounts for."""
    groups: dict[tuple[str, str, str], Shared[dict[str, None]]] = {}
    for result in results:
        errors = [finding for finding in result.findings if finding.severity == "error"]
        explained = {host for finding in errors for host in (finding.host, *finding.other_hosts)}
        for failed in failed_tasks(result):
            if failed.host not in explained:
                key = (failed.task, location(failed.file, failed.line), failed.message)
                group = groups.setdefault(key, Shared({}))
                group.what[failed.host] = None
                group.cells.append(result)
    for (task, place, message), group in groups.items():
        heading = click.style("failed", fg="red", bold=True)
        yield [
            f"{heading}: task `{printable(task)}` on {some_of(list(group.what))}",
            *([f"  --> {place}"] if place else []),
            "  " + printable(textwrap.shorten(message, _LONGEST_MESSAGE, placeholder=" ...")),
            _cells(group.cells),
        ]


def _footnotes(results: Sequence[CellResult]) -> Iterator[str]:
    if any(
        result.outcome == "pass" and not result.is_success and result.unmet is None
        for result in results
    ):
        yield "! Ansible passed, but there is an error-level finding."
    if stubbed := sum(result.trace.stubbed_calls for result in results):
        yield f"* {counted(stubbed, 'module result')} stubbed: those modules did not run."
    if any(result.trace.truncated for result in results):
        yield "The trace was cut short at a limit, so findings may be missing. Outcomes stand."
