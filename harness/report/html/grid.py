"""Where each cell stands in the grid, and how it is marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from harness.runner.result import CellResult

Tone = Literal["good", "bad", "unsure", "broken"]

_TONES: dict[str, Tone] = {
    "pass": "good",
    "fail": "bad",
    "inconclusive": "unsure",
    "error": "broken",
}


@dataclass(frozen=True)
class Verdict:
    words: str
    tone: Tone


@dataclass(frozen=True)
class Grid:
    columns: list[str]
    # Each row's name and its cells by column. A case need not apply to every release.
    rows: list[tuple[str, dict[str, CellResult]]]


def verdict(result: CellResult) -> Verdict:
    if result.unmet:
        return Verdict(f"unexpected {result.outcome}", "bad")
    if result.unmet is not None and result.outcome != "pass":
        return Verdict(f"expected {result.outcome}", "good")
    if result.outcome == "pass" and not result.is_success:
        return Verdict("pass!", "bad")
    return Verdict(result.outcome, _TONES[result.outcome])


def grid_of(results: Sequence[CellResult]) -> Grid:
    rows: dict[str, list[dict[str, CellResult]]] = {}
    for result in results:
        label = result.cell.target.label
        namesakes = rows.setdefault(result.cell.row, [])
        # Two cells may have the same names, and neither must hide the other.
        if all(label in row for row in namesakes):
            namesakes.append({})
        next(row for row in namesakes if label not in row)[label] = result
    return Grid(
        list(dict.fromkeys(result.cell.target.label for result in results)),
        [(name, row) for name, namesakes in rows.items() for row in namesakes],
    )
