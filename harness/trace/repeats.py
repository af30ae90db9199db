"""Puts the first visit of a task in the place of each repeat, so that a forced trace is whole.

The first visit may be in the trace of another run. Its secrets are then those of this run too,
since a later task may read what it stored.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from harness.trace.events import Repeat, TaskRun
from harness.trace.model import Trace


class FirstVisit(NamedTuple):
    task: TaskRun
    # Its values ask this what to withhold.
    trace: Trace


def first_visits(trace: Trace) -> dict[str, FirstVisit]:
    own = (task for task in reversed(trace.tasks) if not task.is_borrowed)
    return {task.visit: FirstVisit(task, trace) for task in own if task.visit}


def visits_of(tasks: Iterable[TaskRun]) -> tuple[str, ...]:
    """Their identities, each once and in order."""
    return tuple(dict.fromkeys(task.visit for task in tasks if task.visit))


class Repeats:
    """Those of one trace, as it is read. `earlier` has the visits of other runs."""

    def __init__(self, trace: Trace, earlier: Mapping[str, FirstVisit]) -> None:
        self._trace = trace
        self._earlier = earlier
        # Each with the number of tasks before it that are no repeats.
        self._repeats: list[tuple[int, Repeat]] = []

    def add(self, repeat: Repeat) -> None:
        self._repeats.append((len(self._trace.tasks), repeat))
        first, trace = self._earlier.get(repeat.visit), self._trace
        if first and not any(first.trace is known for known in trace.repeated):
            trace.repeated.append(first.trace)
            trace.secrets.take_over(first.trace.secrets)

    def fill_in(self) -> None:
        """Call it once the trace is redacted, as the first visits have been."""
        own, evaluated = first_visits(self._trace), self._trace.tasks
        tasks: list[TaskRun] = []
        taken = 0
        for position, repeat in self._repeats:
            tasks += evaluated[taken:position]
            taken = position
            first = own.get(repeat.visit) or self._earlier[repeat.visit]
            here = msgspec.structs.asdict(repeat)
            is_taken_over = first.trace is not self._trace
            tasks.append(msgspec.structs.replace(first.task, **here, is_taken_over=is_taken_over))
            if is_taken_over and not repeat.is_borrowed:
                self._trace.warnings += first.task.warnings
        self._trace.tasks = tasks + evaluated[taken:]
