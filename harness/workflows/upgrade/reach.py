"""Which tasks an edit reaches, so that a patch is proven only where it can change something.

An edited line belongs to the task, the template and the definition that begin nearest above it.
It reaches each task that stands there, or that rendered or read what stands there.
"""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from harness.trace.events import Origin, TaskRun
from harness.workflows.upgrade.results import Check

Overlay = Mapping[Path, bytes]
# What begins there, the file's real path, and the line. A template file has line 0.
_Start = tuple[str, str, int]


class Reached(NamedTuple):
    # The whole case stands for both, where it is not known which of its tasks an edit reaches.
    task: Hashable
    visit: Hashable


class Reach:
    """For overlays that move no line."""

    def __init__(self, checks: Sequence[Check]) -> None:
        self._real_path = cache(os.path.realpath)
        # For each case, the tasks that rest on each start.
        self._tasks: dict[Check, dict[_Start, set[Reached]]] = {}
        starts: dict[Hashable, set[_Start]] = {}
        for check in checks:
            by_start = self._tasks[check] = defaultdict(set)
            for task in _own_tasks(check):
                visit = task.visit or task
                if visit not in starts:
                    starts[visit] = self._starts(_origins_in(task))
                for start in starts[visit]:
                    by_start[start].add(Reached(task.origin, visit))
        self._lines: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for kind, file, line in set().union(*starts.values()):
            self._lines[file][kind].add(line)

    def tasks_in(self, check: Check, overlay: Overlay, since: Overlay) -> set[Reached]:
        """Those that the differences between two overlays reach."""
        reached: set[Reached] = set()
        for file, line in _edited_lines(overlay, since):
            starts = list(_nearest_above(str(file), line, self._lines[str(file)]))
            reached.update(*(self._tasks[check].get(start, ()) for start in starts))
            if not starts:
                # Such as a play's keyword, or a template that another includes.
                reached.add(Reached(check, check))
        return reached

    def is_in_ordinary_runs(self, check: Check, overlay: Overlay) -> bool:
        """Whether those may evaluate an edit. Of a skipped task, only what was rendered counts."""
        evaluated: set[_Start] = set()
        for task in (task for side in check.sides for task in side.trace.tasks):
            is_left_out = task.status == "skipped" and all(r.origin for r in task.renders)
            origins = _origins_in(task)
            evaluated |= self._starts(o for o in origins if not (is_left_out and o[0] == "task"))
        for file, line in _edited_lines(overlay, {}):
            starts = set(_nearest_above(str(file), line, self._lines[str(file)]))
            if not starts or starts & evaluated:
                return True
        return False

    def _starts(self, origins: Iterable[tuple[str, Origin | None]]) -> set[_Start]:
        return {(kind, self._real_path(at.file), at.line or 0) for kind, at in origins if at}


def _own_tasks(check: Check) -> Iterator[TaskRun]:
    tasks = (task for run in check.checked.forced for task in run.trace.tasks)
    return (task for task in tasks if not task.is_borrowed)


def _origins_in(task: TaskRun) -> Iterator[tuple[str, Origin | None]]:
    yield "task", task.origin
    yield from (("template", render.origin) for render in task.renders)
    yield from (("template", evaluation.origin) for evaluation in task.evaluations)
    for variable in task.variables:
        yield from (("definition", layer.origin) for layer in variable.layers[-1:])


def _nearest_above(file: str, line: int, known: Mapping[str, set[int]]) -> Iterator[_Start]:
    # What begins above a task does not reach into it.
    task = max((start for start in known.get("task", ()) if start <= line), default=0)
    for kind, starts in known.items():
        if above := [start for start in starts if task <= start <= line]:
            yield kind, file, max(above)
        # In a template file, the pieces have lines of their own, and the whole has none.
        if 0 in starts:
            yield kind, file, 0


def _edited_lines(overlay: Overlay, since: Overlay) -> Iterator[tuple[Path, int]]:
    for file in overlay.keys() | since.keys():
        if overlay.get(file) != since.get(file):
            sides = (
                (side.get(file) or file.read_bytes()).splitlines() for side in (overlay, since)
            )
            lines = enumerate(zip(*sides, strict=False), 1)
            yield from ((file, number) for number, (now, was) in lines if now != was)
