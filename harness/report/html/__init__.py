"""A report as one HTML page that needs no other file and makes no request."""

from collections.abc import Sequence
from pathlib import Path

from harness.report.html.page import compare_page, run_page
from harness.report.html.rendering import write
from harness.runner.result import CellResult
from harness.search.compare.model import Comparison

__all__ = ["write_compare_page", "write_run_page"]


def write_run_page(results: Sequence[CellResult], path: Path) -> None:
    write(run_page(results), path)


def write_compare_page(comparison: Comparison, path: Path) -> None:
    write(compare_page(comparison), path)
