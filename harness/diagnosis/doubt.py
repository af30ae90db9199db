"""Decides whether a verdict rests on a made-up result, and says what to supply if it does.

A run may fail in a task, in the controller or on an include, and may pass only because a task was
skipped. For a task, `deciders.py` finds the result.
"""

import itertools
import shlex

from harness.diagnosis.deciders import (
    absent_variables,
    choosing_result,
    giving_result,
    unknown_keys,
)
from harness.diagnosis.evidence import missing_member
from harness.trace import lineage
from harness.trace.errors import (
    is_about_a_vars_file,
    is_whatever_the_data,
    summary_of,
    undefined_name,
    variable_not_found,
)
from harness.trace.events import TaskRun
from harness.trace.failure import Failure, failures_of
from harness.trace.influence.flow import influence_of
from harness.trace.influence.made_up import MadeUp, stubbed
from harness.trace.influence.values import Absent, setter_of
from harness.trace.lineage import uses_of
from harness.trace.model import Trace
from harness.trace.outline import MetaRun

_LOADING_TASKS = ("include", "include_tasks", "include_role")
_MOST_REASONS = 3


def missing_from_recording(task: TaskRun) -> str | None:
    for call in task.calls:
        if call.source == "missing":
            said = (message := call.result.at("msg")) and not message.is_secret and message.text
            cause = said or f"The recording has no result for `{call.module}`."
            return f"Task `{task.name}` on {task.host}: {cause} Record a run that makes this call."
    return None


def doubt_about_run(trace: Trace) -> str | None:
    """Why a real run might not fail, a line for each reason. None if any failure is firm."""
    if trace.fatal:
        return _doubt_about_stop(trace, trace.fatal.message)
    failures = {task.host: task for task in trace.failures}
    reasons = []
    for host in dict.fromkeys([*failures, *sorted(trace.failed_hosts or ())]):
        # The controller fails a host whose include it cannot load, and no task shows that.
        own = trace.tasks_by_host.get(host)
        reason = _doubt_about_include(trace, own[-1]) if own else None
        if reason is None and host in failures:
            reason = doubt_about_failure(trace, failures[host])
        reasons.append(reason)
    if not reasons or not all(reasons):
        return None
    return "\n".join(list(dict.fromkeys(filter(None, reasons)))[:_MOST_REASONS])


def doubt_about_failure(trace: Trace, task: TaskRun) -> str | None:
    """Why a real run might not fail here, and what to supply."""
    if missing := missing_from_recording(task):
        return missing
    reasons = [_given(failure) or _chosen(failure) for failure in failures_of(trace, task)]
    return reasons[0] if all(reasons) else None


def stub_behind(trace: Trace, task: TaskRun) -> str | None:
    """As `doubt_about_failure`, if the very value that failed is made up, so no fault is shown."""
    if missing := missing_from_recording(task):
        return missing
    reasons = [_given(failure) for failure in failures_of(trace, task)]
    return reasons[0] if all(reasons) else None


def doubt_about_pass(trace: Trace) -> str | None:
    """Why a real run might fail: a task was skipped for want of a key that it might have had."""
    if not any(call.unknowns.keys for task in trace.tasks for call in task.calls):
        return None
    for task in influence_of(trace).decided:
        if task.status != "skipped":
            continue
        for use in lineage.dependencies(uses_of(trace, task, task.renders)):
            setter = setter_of(use)
            source = stubbed(setter) if setter and use.name in setter.register else None
            # A test such as `is skipped` is handed the whole result.
            key = str(use.path[0]) if use.path else "skipped"
            if source and key in unknown_keys(source.task):
                return (
                    f"Task `{task.name}` was skipped on {source.in_words}, and a real one may "
                    f"have `{key}`. {_remedy(source, f'{{{key}: ...}}')}"
                )
    return None


def _doubt_about_stop(trace: Trace, message: str) -> str | None:
    """An error in the controller: in a play's keyword, a `meta` task or what a task led to."""
    influence = influence_of(trace)
    if not influence.is_felt:
        return None
    last = trace.timeline[-1]
    source = None
    if isinstance(last, MetaRun) and last.failed:
        source = influence.values.behind_renders(last, last.renders) or influence.decided.get(last)
    elif name := undefined_name(message) or variable_not_found(message):
        source = influence.values.definer(None, Absent(None, name))
    elif is_about_a_vars_file(message):
        source = influence.behind_vars_files
    elif last.play == len(trace.plays) - 1:
        source = influence.requests.get(last)
    if source is None:
        return None
    return f"Ansible stopped after {source.in_words}: {_summary(message)}. {_remedy(source)}"


def _doubt_about_include(trace: Trace, task: TaskRun) -> str | None:
    source = influence_of(trace).requests.get(task)
    if source is None or task.failed or task.short_action not in _LOADING_TASKS:
        return None
    return f"Task `{task.name}` loaded no file, because of {source.in_words}. {_remedy(source)}"


def _given(failure: Failure) -> str | None:
    """The reason, if the task failed on a value that is made up or is missing for want of one."""
    trace, name = failure.trace, failure.task.name
    is_felt = influence_of(trace).is_felt
    if not (is_felt or trace.unread_fact_cache) or is_whatever_the_data(failure.message):
        return None
    summary = _summary(failure.message)
    if is_felt and (source := giving_result(failure)):
        remedy = _remedy(source, _wanted(failure, source.task))
        return f"Task `{name}` failed on {source.in_words}: {summary}. {remedy}"
    if trace.unread_fact_cache and absent_variables(failure):
        return (
            f"Task `{name}` lacks a variable that may be in the `{trace.unread_fact_cache}`"
            f" fact cache, which is read only when modules run: {summary}. Supply the variable in "
            "the inventory or with -e, or use a `jsonfile` cache."
        )
    return None


def _chosen(failure: Failure) -> str | None:
    """The reason, if the fault is real but a real run might not come to it."""
    task, influence = failure.task, influence_of(failure.trace)
    if not influence.is_felt:
        return None
    summary = _summary(failure.message)
    if source := influence.decided.get(task):
        how = f"ran because of {source.in_words}, and failed"
    elif source := choosing_result(failure):
        how = f"failed on a path or value that {source.in_words} chose"
    else:
        return None
    return f"Task `{task.name}` {how}: {summary}. {_remedy(source)}"


def _summary(message: str) -> str:
    return summary_of(message).rstrip(".") or "it gave no message"


def _remedy(source: MadeUp, outline: str = "{...}") -> str:
    match source.kind:
        case "facts":
            return "Supply the host's facts with --facts."
        case "lookup" | "lookup file":
            return f"Supply the real one with --allow {shlex.quote(source.name)}."
        case "file":
            return "Supply the file, or have it written with --modules run."
    stub = shlex.quote(f"{source.task.name}={outline}")
    return f"Supply a stub with --stub-task {stub}, or --replay a recording."


def _wanted(failure: Failure, source: TaskRun) -> str:
    """The outline of a result that has the key which the task missed."""
    missing = missing_member(failure)
    use = missing.met.use if missing else None
    path = (*use.path, missing.key) if missing and use and use.name in source.register else ()
    keys = list(itertools.takewhile(lambda step: isinstance(step, str) and step != "results", path))
    return "".join(f"{{{key}: " for key in keys) + "..." + "}" * len(keys) if keys else "{...}"
