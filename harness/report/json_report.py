"""Results as JSON. Keys are only ever added; `format` would change if one had to go."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

from harness.diagnosis.finding import Finding
from harness.report.summary import failed_tasks, unchecked_specs
from harness.runner.result import CellResult
from harness.trace.sources import Excerpt

FORMAT = 1


def dumps(document: dict[str, Any]) -> str:
    return json.dumps({"format": FORMAT, **document}, indent=2)


def run_document(
    results: Sequence[CellResult], *, show_output: bool = False, patch: str | None = None
) -> dict[str, Any]:
    cells = [
        cell_json(result) | ({"output": result.output} if show_output else {}) for result in results
    ]
    return {"cells": cells} | ({} if patch is None else {"patch": patch})


def cell_heading(result: CellResult) -> dict[str, Any]:
    """Which cell this is, and how it ended."""
    return {
        "ansible": result.ansible,
        "python": result.python,
        "inventory": result.cell.case.inventory_names,
        "jinja2_native": result.cell.case.jinja2_native,
        "outcome": result.outcome,
        "problem": result.problem,
    }


def cell_json(result: CellResult) -> dict[str, Any]:
    return {
        **cell_heading(result),
        **({} if result.unmet is None else {"case": result.cell.name, "unmet": result.unmet}),
        "stubbed": result.trace.stubbed_calls,
        "unchecked_specs": unchecked_specs(result),
        "truncated": result.trace.truncated,
        "failures": [dataclasses.asdict(failed) for failed in failed_tasks(result)],
        "findings": [finding_json(finding) for finding in result.findings],
    }


def finding_json(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "confidence": finding.confidence,
        "host": finding.host,
        "other_hosts": list(finding.other_hosts),
        "task": finding.task,
        "variable": finding.variable,
        "file": finding.file,
        "line": finding.line,
        "expected_type": finding.expected_type,
        "actual_type": finding.actual_type,
        "message": finding.message,
        "fix": finding.fix,
        "excerpt": _line(finding.excerpt),
        "steps": [dataclasses.asdict(step) for step in finding.steps],
        "related": [
            {
                "file": other.file,
                "line": other.line,
                "note": other.note,
                "excerpt": _line(other.excerpt),
            }
            for other in finding.related
        ],
    }


def _line(excerpt: Excerpt | None) -> str | None:
    return excerpt.before + excerpt.marked + excerpt.after if excerpt else None
