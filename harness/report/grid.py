"""Where each cell stands in the grid of a report."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.runner.result import CellResult


@dataclass(frozen=True)
class Grid:
    columns: list[str]
    # Each row's name and its cells by column. A case need not apply to every release.
    rows: list[tuple[str, dict[str, CellResult]]]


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
