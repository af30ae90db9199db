"""Walks through a run, and asks of each task whether a made-up result decided its part.

That is so if its `when` or its loop read one, or if one decided the way to it: an include, a
`rescue`, a notification, a `meta` task or a play's hosts. Such a task, whether it ran or was left
out, puts all that it would do in doubt. That in turn may decide later tasks.
"""

import itertools

from harness.source.plugin_names import short_name
from harness.trace.events import Origin, TaskRun
from harness.trace.failure import first_failure
from harness.trace.influence import files
from harness.trace.influence.alternative import (
    ENDINGS,
    REGROUPING,
    Alternative,
    LeftOut,
    meta_action,
    rescuer,
)
from harness.trace.influence.gates import Gates
from harness.trace.influence.made_up import MadeUp, result_of, stubbed
from harness.trace.influence.unloaded import INCLUDES
from harness.trace.influence.values import Values
from harness.trace.model import Trace
from harness.trace.outline import MetaRun, PlannedTask


def influence_of(trace: Trace) -> "Influence":
    if Influence not in trace.derived:
        trace.derived[Influence] = Influence(trace)
    influence: Influence = trace.derived[Influence]
    return influence


class Influence:
    """`decided` has the tasks that ran, or ran for other items, because of a made-up result."""

    def __init__(self, trace: Trace) -> None:
        self.values = Values(trace)
        self.decided: dict[TaskRun, MadeUp] = {}
        # What decided which file or handler a task asked the controller for.
        self.requests: dict[TaskRun, MadeUp] = {}
        self.gates = Gates(trace, self.values, self.decided)
        self._trace = trace
        self._real = Alternative(trace, self.values)
        self._visited: set[tuple[Origin | None, str | None]] = set()
        # Whether the run has any result that did not come from its module or lookup.
        self.is_felt = bool(trace.stubbed_calls) or any(
            task.made_up_lookups or trace.made_up_lookups for task in trace.timeline
        )
        if self.is_felt:
            for task in trace.timeline:
                self._visit(task)
            self._real.go_to_play(len(trace.plays))

    @property
    def unreached(self) -> list[LeftOut]:
        return [task for key, task in self._real.left_out.items() if key not in self._visited]

    @property
    def behind_vars_files(self) -> MadeUp | None:
        """The result that named one of the last play's `vars_files`."""
        return self._real.behind_vars_files.get(len(self._trace.plays) - 1)

    def _visit(self, task: TaskRun) -> None:
        planned = self._plan_of(task)
        self._real.go_to_play(task.play)
        self._real.move_on(task.host, planned)
        course = self._real.course(task.host)
        if planned.include in course.includes:
            include = course.includes[planned.include][0]
            self.values.includes[task] = (include, *self.values.includes.get(include, ()))
        if not isinstance(task, MetaRun):
            self.values.now += 1
        self._note_calls(task)

        way, gate = self.gates.of(task)
        is_skipped = task.status == "skipped" and not any(ran.args for ran in task.attempts)
        source = gate if is_skipped else gate or self._real.led_to(task.host, planned)
        if source:
            self.decided[task] = source
        if is_skipped and source:
            self._real.leave_out(task.host, [planned], way, source)
        else:
            self._visited.add((task.origin, task.host))
        if isinstance(task, MetaRun):
            self._follow_meta(task, planned, source)
        elif not is_skipped:
            self._follow_run(task, planned, gate)
        if planned.is_handler:
            course.notified.pop(planned, None)
            course.owed.pop(planned, None)

    def _plan_of(self, task: TaskRun) -> PlannedTask:
        if task.planned in self._trace.outline:
            return self._trace.outline[task.planned]
        return PlannedTask(
            -1, task.play, task.origin, task.action, task.raw_args, register=task.register
        )

    def _note_calls(self, task: TaskRun) -> None:
        for lookup in task.made_up_lookups:
            for path in files.written_by_lookup(task, lookup):
                self.values.may_write(path, MadeUp(task, short_name(lookup.name), "lookup file"))
        for call in task.calls:
            name = short_name(call.module)
            if call.is_local and not self._plan_of(task).is_delegated:
                self._real.local_hosts.add(task.host)
            host = None if call.unknowns.for_other_hosts else task.host
            for pattern in call.unknowns.facts if call.source == "stub" else ():
                self.values.may_define(host, pattern, result_of(task, call), gives=True)
            if call.source == "stub" and name == "setup":
                self._real.note_gathering(result_of(task, call))
            is_skipped = call.result.at("skipped") or call.result.at("failed")
            if call.source == "real" or is_skipped:
                continue
            if call.is_local or name in files.FETCHING:
                for path in files.written_by(name, call.args):
                    self.values.may_write(path, MadeUp(task, task.short_action, "file"))

    def _follow_run(self, task: TaskRun, planned: PlannedTask, gate: MadeUp | None) -> None:
        host, source = task.host, self.decided.get(task)
        action = planned.short_action
        if action in INCLUDES or action in REGROUPING:
            chooser = self.gates.behind_action(task)
            if other_choice := chooser or (gate if task.loop else None):
                self._real.may_differ(host, planned, other_choice)
            source = chooser or source
            self._real.course(host).includes[planned.number] = task, source
            if source:
                self.requests[task] = source
        if source:
            self._real.may_set(host, planned, source, task.stored_facts)
        if source and action in REGROUPING:
            self._real.may_regroup(host, planned, source, task)
        if planned.notify and not task.failed:
            self._follow_notification(task, planned)
        if task.failed:
            self._follow_failure(task, planned, gate)
        elif rescuer(planned) is not None and not task.ignore_errors:
            may_fail = planned.failed_when != "fixed" and self.gates.behind_action(task)
            self._real.may_fail(host, planned, may_fail or gate)

    def _follow_notification(self, task: TaskRun, planned: PlannedTask) -> None:
        source = self.decided.get(task)
        if planned.changed_when == "computed":
            judging = (r for r in task.renders if r.moment == "after" and r.purpose == "condition")
            source = source or self.values.behind_renders(task, judging)
        elif planned.changed_when is None and not source:
            source = stubbed(task)
        if source and task.status == "changed":
            self.requests[task] = source
        course = self._real.course(task.host)
        for handler in self._real.handlers_of(planned):
            if task.status == "changed" and (source is None or handler not in course.notified):
                course.notified[handler] = source
            elif source and task.status != "changed":
                course.owed.setdefault(handler, source)

    def _follow_failure(self, task: TaskRun, planned: PlannedTask, gate: MadeUp | None) -> None:
        host, course, block = task.host, self._real.course(task.host), rescuer(planned)
        failure = first_failure(self._trace, task)
        source = None if failure.broken else stubbed(task) or self.values.outside(task, [None])
        source = source or self.values.behind_renders(task, failure.focus) or gate
        if source:
            self._real.may_differ(host, planned, source)
        if task.ignore_errors:
            return
        source = source or self._real.led_to(host, planned, besides=block)
        if block is not None:
            course.rescued[block] = source
            if earlier := course.may_have_failed.pop(block, None) or source:
                for name in ("ansible_failed_task", "ansible_failed_result"):
                    self.values.may_set(host, name, earlier, gives=True)
        if source is None:
            if block is None:
                course.owed.clear()
            return
        later = self._real.after(planned)
        if block is None:
            self._real.may_leave_play(source)
            later = itertools.chain(later, course.notified)
        else:
            later = (other for other in later if (block, "block") in other.sections)
        self._real.leave_out(host, list(later), "failure", source)

    def _follow_meta(self, task: TaskRun, planned: PlannedTask, source: MadeUp | None) -> None:
        course, what = self._real.course(task.host), meta_action(planned)
        if what == "flush_handlers" and source:
            # The handlers that are due might have run earlier or later.
            for handler, own in course.notified.items():
                course.notified[handler] = own or source
                course.owed.setdefault(handler, source)
        if what == "flush_handlers" and (source or task.status == "ok"):
            # To Ansible 2.13 one host runs it for all.
            self._real.flush(task.host if task.renders else None)
        if what not in ENDINGS or task.status != "ok" or source is None:
            return
        for host in self._real.ended_by(task.host, planned):
            later = list(self._real.after(planned))
            if what == "end_role":
                later = [other for other in later if other.role == planned.role]
            else:
                later += self._real.course(host).notified
                self._real.may_leave_play(source)
            self._real.leave_out(host, later, "meta", source)
