"""The reports of `inventory check`, as text and as JSON."""

from collections.abc import Iterator, Sequence

import click

from harness.diagnosis.definitions.sites import cut_short
from harness.report.json_report import finding_json
from harness.report.mistakes import mistake_lines, mistakes
from harness.report.schema import filled, inventories
from harness.report.summary import cells_line, distinct_findings
from harness.report.text import counted, paragraphs, printable, table
from harness.runner.result import CellResult


def check_report(results: Sequence[CellResult]) -> str:
    blocks = [
        [*mistake_lines(mistake), cells_line(mistake.cells, most_rows=len(results))]
        for mistake in mistakes(distinct_findings(results))
    ]
    rows = [
        [printable(result.cell.row), printable(result.cell.target.label), *_summary(result)]
        for result in results
    ]
    blocks += [table(rows), list(_notes(results))]
    return paragraphs(blocks)


def _summary(result: CellResult) -> list[str]:
    if result.outcome == "error":
        return ["", click.style("not read", fg="magenta")]
    errors = sum(finding.severity == "error" for finding in result.findings)
    counts = (("error", errors, "red"), ("warning", len(result.findings) - errors, "yellow"))
    found = [click.style(counted(n, noun), fg=colour) for noun, n, colour in counts if n]
    size = "vars file" if result.cell.name else counted(_host_count(result), "host")
    return [size, ", ".join(found) or click.style("ok", fg="green")]


def _host_count(result: CellResult) -> int:
    return 0 if result.cell.name else len(result.trace.hosts_by_name)


def _notes(results: Sequence[CellResult]) -> Iterator[str]:
    for name in dict.fromkeys(name for result in results for name in cut_short(result.trace)):
        yield f"`{printable(name)}` is too large or too deep to trace, so part was not checked."
    marked = (r for r in results if any(host.name.startswith("\ufeff") for host in r.trace.hosts))
    for name in dict.fromkeys(result.cell.row for result in marked):
        yield f"{printable(name)}: Ansible takes a byte-order mark for part of a host's name."


def check_document(results: Sequence[CellResult]) -> inventories.InventoryCheckReport:
    findings = [
        finding_json(
            inventories.InventoryFinding,
            group.what,
            ansible=list(dict.fromkeys(result.ansible for result in group.cells)),
            inventory=list(dict.fromkeys(result.cell.row for result in group.cells)),
        )
        for group in distinct_findings(results)
    ]
    checked = [
        filled(
            inventories.CheckedInventory,
            result,
            inventory=result.cell.row,
            hosts=_host_count(result),
            truncated=cut_short(result.trace),
        )
        for result in results
    ]
    return inventories.InventoryCheckReport(findings=findings, inventories=checked)
