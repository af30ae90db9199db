"""Lays out a value's steps as a line that runs down a lane for each kind."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.diagnosis.finding import Step

# A definition that lost to another: the value never passed through it.
_ASIDE = "shadowed"


@dataclass(frozen=True)
class Stop:
    step: Step
    lane: int
    # The lanes in which the line enters and leaves this row. None before and after its ends.
    enters: int | None
    leaves: int | None
    is_aside: bool
    # The kind that the value had before, if this step changed it.
    was: str | None


def stops(steps: Sequence[Step]) -> list[Stop]:
    kinds = list(dict.fromkeys(step.kind for step in steps))
    last = max((index for index, step in enumerate(steps) if step.stage != _ASIDE), default=0)
    found = []
    current = None
    for index, step in enumerate(steps):
        lane, enters, is_aside = kinds.index(step.kind), current, step.stage == _ASIDE
        current = enters if is_aside else lane
        was = kinds[enters] if enters is not None and enters != current else None
        leaves = current if index < last else None
        found.append(Stop(step, lane, enters if index <= last else None, leaves, is_aside, was))
    return found
