"""Keeps the trace of a long forced run small, by not saying twice how a template gave its value.

A project's variables are templates of templates, and most tasks read the same few. Each of those
templates stays in the trace, with what it read and gave. Its single operations are left out if it
has given that very value before.
"""

from __future__ import annotations

from typing import Any

from .. import record, stream

_BYTES_KEPT_WHOLE = 4 << 20
# These tell a template that asks whether a variable is there from one that needs it.
_ALWAYS_KEPT = ("defined", "undefined")

_told: set[tuple[str, str]] = set()


def thin_out(seen: record.TaskRecord) -> None:
    repeated = set()
    for index, render in enumerate(seen.renders):
        if "result" in render and "error" not in render:
            key = (render["text"], render["result"])
            if key in _told:
                repeated.add(index)
            _told.add(key)
    if repeated and stream.size() > _BYTES_KEPT_WHOLE:
        seen.operations = without_those_of(repeated, seen.operations)


def without_those_of(renders: set[int], operations: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The others, whose operands name the operations that gave them by their new indexes."""
    kept: list[dict[str, Any]] = []
    indexes: dict[int, int] = {}
    for index, operation in enumerate(operations):
        is_telling = "raised" in operation or operation["name"] in _ALWAYS_KEPT
        if is_telling or operation.get("render") not in renders:
            indexes[index] = len(kept)
            operands = [_renumbered(operand, indexes) for operand in operation["operands"]]
            kept.append({**operation, "operands": operands})
    return kept


def _renumbered(operand: dict[str, Any], indexes: dict[int, int]) -> dict[str, Any]:
    if "operation" not in operand:
        return operand
    return {**operand, "operation": indexes.get(operand["operation"])}
