"""Puts a hazard to an ordinary run, in which its trigger is set and modules are stubbed.

Options and inputs are given with `-e`, a module's result as a stub, and check mode with `--check`.
The run goes on after a failure, since other tasks may lack inputs that are beside the point.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from harness.case import Case, Stub
from harness.diagnosis.deciders import giving_result
from harness.diagnosis.doubt import stub_behind
from harness.diagnosis.latent.expressions import ABSENT
from harness.diagnosis.latent.hazard import Hazard
from harness.diagnosis.latent.waypoint import Waypoint
from harness.runner.result import CellResult
from harness.shapes.samples import stand_in
from harness.source.plugin_names import GATHERING, OBJECTING
from harness.trace.events import TaskRun
from harness.trace.failure import failures_of, first_failure
from harness.trace.model import Trace
from harness.trace.values import Value, ValuePath
from harness.workflows.placeholders import without_secrets

Ruling = Literal["confirmed", "refuted", "undecided"]


def case_under(hazard: Hazard, case: Case) -> Case | None:
    """None if the trigger holds something that cannot be set."""
    trigger, stop = hazard.trigger, hazard.stop
    if stop.is_astray or "rescued" in stop.needs or hazard.is_slow:
        return None
    if trigger.changes_any("clause") or not trigger.is_known:
        return None
    variables: dict[str, Any] = {}
    for path, value in (*_stand_ins(hazard), *_given(hazard)):
        name = str(path[0])
        if not stop.route.is_left_to_the_user(name):
            # It would win over what the tasks set.
            return None
        layer = stop.written_layer(name)
        whole = variables.get(name, without_secrets(layer.value) if layer else None)
        variables[name] = _with(whole, path[1:], value)
    arguments = ["--check"] if trigger.changes_any("check mode") else []
    if variables:
        arguments.append(f"--extra-vars={json.dumps(variables, default=str, sort_keys=True)}")
    return replace(
        case.with_fixed_hashes(),
        ansible_args=[*case.ansible_args, *arguments],
        stubs=[*case.stubs, *_stubs(hazard)],
        keep_going=True,
    )


def _given(hazard: Hazard) -> Iterator[tuple[ValuePath, Any]]:
    for switch, value, is_change in hazard.trigger.of_kind("option", "input"):
        if is_change and value is not ABSENT:
            yield switch.path, value


def _stand_ins(hazard: Hazard) -> Iterator[tuple[ValuePath, Any]]:
    """For the inputs that the task and the includes around it need, and that are not at issue."""
    chosen = {setting.switch.path[0] for setting in hazard.trigger.settings} | {hazard.absent}
    for stop in (*hazard.stop.includes, hazard.stop):
        for evaluation in stop.task.evaluations:
            for label, kind in () if evaluation.supposes else evaluation.stand_ins:
                path = tuple(label.split("."))
                is_input = stop.lacks(path[0]) and stop.route.is_left_to_the_user(path[0])
                if is_input and path[0] not in chosen and not any(map(str.isdecimal, path)):
                    yield path, stand_in(kind, stop.task.host)


def _stubs(hazard: Hazard) -> Iterator[Stub]:
    results: dict[Waypoint, Any] = {}
    for switch, value, _ in hazard.trigger.of_kind("result"):
        assert switch.stop is not None
        made_up = results.get(switch.stop) or _made_up_result(switch.stop.task)
        results[switch.stop] = _with(made_up, switch.path[1:], value)
    if "notified" in hazard.stop.needs:
        for notifier in hazard.stop.route.notifiers_of(hazard.stop):
            results.setdefault(notifier, {**_made_up_result(notifier.task), "changed": True})
    for stop, result in results.items():
        if "stdout" in result:
            result["stdout_lines"] = str(result["stdout"]).splitlines()
        yield Stub(result, task=stop.task.name)


def _made_up_result(task: TaskRun) -> dict[str, Any]:
    result = task.calls[-1].result if task.calls else Value("dict", members={})
    return dict(without_secrets(result))


def _with(whole: Any, path: ValuePath, value: Any) -> Any:
    if not path:
        return value
    members = whole if isinstance(whole, dict) else {}
    return {**members, path[0]: _with(members.get(path[0]), path[1:], value)}


def ruling_on(hazard: Hazard, result: CellResult) -> tuple[Ruling, TaskRun | None]:
    """With the task that failed, if the run confirms it."""
    if result.outcome == "error":
        return "undecided", None
    trace, own = result.trace, hazard.stop.task
    tasks = trace.tasks_by_host.get(own.host, [])
    runs = [task for task in tasks if task.origin == own.origin]
    for task in runs:
        if task.failed and any(map(hazard.is_shown_by, failures_of(trace, task))):
            if _is_refused(hazard, tasks[: tasks.index(task)]):
                return "refuted", None
            if _is_doubtful(hazard, trace, task) or _follows_a_failure(
                hazard, tasks[: tasks.index(task)]
            ):
                return "undecided", None
            return "confirmed", task
    if any(task.failed for task in runs):
        return "undecided", None
    if any(task.status != "skipped" for task in runs):
        return "refuted", None
    if runs:
        has_gone_wrong = _follows_a_failure(hazard, tasks[: tasks.index(runs[-1])])
    else:
        has_gone_wrong = trace.fatal is not None or any(task.failed for task in tasks)
    return "undecided" if hazard.is_unconditional or has_gone_wrong else "refuted", None


def _is_doubtful(hazard: Hazard, trace: Trace, task: TaskRun) -> bool:
    """Whether a made-up result may be to blame. What check mode gives is not made up."""
    if (
        hazard.is_unconditional
        or hazard.is_of_its_system
        or hazard.trigger.changes_any("check mode")
    ):
        return False
    if hazard.absent:
        source = None if hazard.trigger.changes else giving_result(first_failure(trace, task))
        is_set_by_tasks = hazard.absent in hazard.stop.route.assignments
        return bool(is_set_by_tasks and source and source.task.short_action not in GATHERING)
    return bool(stub_behind(trace, task))


def _is_refused(hazard: Hazard, earlier: list[TaskRun]) -> bool:
    """Whether the project's own check has objected to the trigger, which would end the run."""
    for task in earlier:
        if task.failed and task.short_action in OBJECTING and not task.ignore_errors:
            names = {read.name for render in task.renders for read in render.reads}
            if not hazard.at_issue.isdisjoint(names):
                return not hazard.is_unconditional
    return False


def _follows_a_failure(hazard: Hazard, earlier: list[TaskRun]) -> bool:
    """Whether what would have set a variable failed, or may lie behind an include that did."""
    if hazard.is_unconditional or hazard.is_of_its_system:
        return False
    names = {hazard.absent, *hazard.names}
    for task in earlier:
        is_set_by_tasks = hazard.absent in hazard.stop.route.assignments
        loaders = ("include",) if is_set_by_tasks else ("include_vars",)
        may_set_it = hazard.absent is not None and task.short_action.startswith(loaders)
        if task.failed and (
            may_set_it or not names.isdisjoint((*task.register, *task.set_fact_names))
        ):
            return True
    return False
