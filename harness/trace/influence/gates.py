"""Finds the made-up result behind one part of a task: its loop, its conditions or its action."""

import itertools
import re
from collections.abc import Mapping
from typing import Literal

from harness.trace import lineage
from harness.trace.events import Render, TaskRun
from harness.trace.influence.branches import idle_names
from harness.trace.influence.made_up import MadeUp, stubbed
from harness.trace.influence.values import Values
from harness.trace.model import Trace
from harness.trace.renders import loop_renders
from harness.trace.values import Value


class Gates:
    def __init__(self, trace: Trace, values: Values, decided: Mapping[TaskRun, MadeUp]) -> None:
        self._trace = trace
        self._values = values
        self._decided = decided

    def of(self, task: TaskRun) -> tuple[Literal["condition", "loop"], MadeUp | None]:
        """The result that its own loop or `when` turned on."""
        if (task.attempts or task.status == "skipped") and (source := self._behind_items(task)):
            return "loop", source
        conditions = (render for render in task.renders if _is_when(render))
        for index, group in itertools.groupby(conditions, key=lambda render: render.attempt):
            asked = list(group)
            status = task.status if index is None else task.attempts[index].status
            if status == "skipped" and (index is None or not task.attempts[index].args):
                # The last one did not hold, which is enough whatever the others give.
                del asked[:-1]
            for render in asked:
                if not render.error and (source := self.behind_condition(task, render)):
                    return "condition", source
        return "condition", None

    def behind_condition(self, task: TaskRun, condition: Render) -> MadeUp | None:
        uses = list(lineage.uses_in(self._trace, task, condition))
        if self._values.behind(uses):
            idle = idle_names(task, condition)
            if source := self._values.behind(use for use in uses if use.name not in idle):
                return source
        return self._values.outside(task, [condition])

    def _behind_items(self, task: TaskRun) -> MadeUp | None:
        """The result that decided how many items there are."""
        if task.loop is None or _has_fixed_length(task.loop, task.loop_with):
            return None
        renders = [render for render in loop_renders(task) if not render.has_failed]
        if len(renders) == 1 and re.fullmatch(r"\{\{\s*\w+\.results\s*\}\}", renders[0].text):
            # There is a result for each item of the earlier loop, whatever the modules answered.
            use = next(lineage.uses_in(self._trace, task, renders[0]), None)
            if use and use.setter and use.setter[0].loop:
                return self._decided.get(use.setter[0])
        return self._values.behind_loop_lookups(task) or self._values.behind_renders(task, renders)

    def behind_action(self, task: TaskRun) -> MadeUp | None:
        """The result that the task's action gave or was given."""
        renders = (r for r in task.renders if r.parent is None and not _is_when(r))
        return (
            stubbed(task)
            or self._values.outside(task, [None])
            or self._values.behind_renders(task, renders)
            or self._values.behind(lineage.plugin_uses(self._trace, task))
        )


def _is_when(render: Render) -> bool:
    return render.purpose == "condition" and render.moment == "before" and render.parent is None


def _has_fixed_length(loop: Value, lookup: str | None) -> bool:
    if loop.kind != "list" or lookup not in (None, "list", "items"):
        return False
    return lookup != "items" or not any(item.is_template for item in (loop.members or {}).values())
