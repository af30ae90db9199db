"""Searches run a case many times, which is only safe while its modules do not run."""

from collections.abc import Iterable

from harness.errors import InputError
from harness.runner.result import Cell


def check_repeatable(cells: Iterable[Cell], allowed: bool) -> None:
    if not allowed and any(cell.case.modules == "run" for cell in cells):
        raise InputError(
            "This would run real modules more than once. Allow that with --rerun-modules, "
            "or use `run --modules run --record FILE` once and then --replay FILE."
        )
