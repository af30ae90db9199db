"""Watches a worker run one task on one host, and writes what it saw as one event."""

from __future__ import annotations

import os
from typing import Any

from ansible.executor.task_executor import TaskExecutor
from ansible.playbook.task import Task

from .. import processes, record, settings, stream
from ..patching import around, harmless
from ..shapes import children, snapshot
from . import missing, outline, playbook, precedence, unsent_secrets
from .errors import message_of
from .origins import Origin, origin_of_task
from .reasons import reason_in

_PASSWORD_VARIABLES = tuple(
    f"ansible_{use}{word}"
    for use in ("", "ssh_", "become_", "sudo_", "su_", "winrm_", "httpapi_")
    for word in ("pass", "password")
)


def install() -> None:
    @around(TaskExecutor, "run")
    def watch_task(original: Any, executor: Any) -> Any:
        processes.enrol(settings.scratch)
        heading = begin_task(executor)
        # If the worker exits in here, the trace shows a task that began and never ended.
        result = original(executor)
        end_task(executor, heading, result)
        processes.withdraw(settings.scratch)
        return result

    @around(TaskExecutor, "_get_loop_items")
    def watch_loop(original: Any, executor: Any) -> Any:
        if record.current is None:
            return original(executor)
        with record.current.rendering_for("loop"):
            return original(executor)

    @around(TaskExecutor, "_execute")
    def watch_attempt(original: Any, executor: Any, *args: Any, **kwargs: Any) -> Any:
        begin_attempt(executor, kwargs.get("variables"))
        try:
            result = original(executor, *args, **kwargs)
        except Exception as error:
            end_attempt(executor, {"failed": True, "msg": message_of(error)})
            raise
        end_attempt(executor, result)
        return result

    @around(Task, "post_validate")
    def watch_arguments(original: Any, task: Any, templar: Any) -> Any:
        # A task validates its parents too, and an include is a Task.
        if record.current is None or record.current.purpose != "keyword":
            return original(task, templar)
        with record.current.rendering_for("argument"):
            result = original(task, templar)
        _note_arguments(task)
        return result


def _task_vars(executor: Any) -> Any:
    if hasattr(executor, "_job_vars"):
        return executor._job_vars
    from ansible._internal._task import TaskContext

    return TaskContext.current().task_vars


@harmless
def begin_task(executor: Any) -> dict[str, Any]:
    task, host = executor._task, str(executor._host.name)
    scope = precedence.newest_task_scope
    heading: dict[str, Any] = {
        "worker": os.getpid(),
        **setting_of(task, executor._host),
        "name": str(task.name or task.action),
        "action": str(task.action),
        "origin": origin_of_task(task),
    }
    # Written first, so that a hang or a crash of the worker can be put down to its task.
    stream.emit("task_started", **heading)
    seen = record.current = record.TaskRecord(
        host, heading["name"], heading["origin"], scope if scope and scope.host == host else None
    )
    if task.loop is not None:
        seen.loop_var = str(getattr(task.loop_control, "loop_var", None) or "item")
        heading["loop"] = snapshot(task.loop)
        heading["loop_with"] = task.loop_with
    heading["raw_args"] = snapshot(task.args)
    heading["planned"] = outline.number_of(task)
    if task.run_once:
        heading["run_once"] = True
    if task.delegate_to:
        heading["delegate_to"] = snapshot(task.delegate_to)
    # 2.21 also takes a mapping of names to expressions.
    register = task.register
    heading["register"] = [register] if isinstance(register, str) else list(register or ())
    for name in list(_task_vars(executor)) if settings.all_variables else _PASSWORD_VARIABLES:
        seen.note_variable(name)
    return heading


def setting_of(task: Any, host: Any) -> dict[str, Any]:
    """Where a run has come by a task."""
    role = str(task._role.get_name()) if task._role else None
    setting = {"host": str(host.name), "play": playbook.play_index, "role": role}
    includes = _includes_around(task)
    return {**setting, "includes": includes} if includes else setting


def _includes_around(task: Any) -> list[Origin]:
    found = []
    parent = task._parent
    while parent is not None:
        origin = origin_of_task(parent) if isinstance(parent, Task) else None
        if origin:
            found.append(origin)
        parent = parent._parent
    return found


@harmless
def begin_attempt(executor: Any, variables: Any) -> None:
    seen = record.current
    assert seen is not None
    seen.attempts.append({"calls": []})
    variables = variables or _task_vars(executor)
    if seen.loop_var in variables:
        seen.attempt["item"] = snapshot(variables[seen.loop_var])


@harmless
def _note_arguments(task: Any) -> None:
    assert record.current is not None
    if record.current.attempts:
        record.current.attempt["args"] = snapshot(task.args)


@harmless
def end_attempt(executor: Any, result: Any) -> None:
    seen = record.current
    assert seen is not None
    result = _as_dict(result)
    seen.no_log = seen.no_log or _hides_output(executor, result)
    seen.attempt.update(_verdict(result), result=snapshot(result))
    # A role's argument spec reads its variables from `task_vars`, where that cannot be seen.
    if result.get("argument_errors"):
        for name, _ in children(result.get("argument_spec_data")):
            seen.note_variable(name)


@harmless
def end_task(executor: Any, heading: dict[str, Any], result: Any) -> None:
    seen, record.current = record.current, None
    assert seen is not None
    result = _as_dict(result)
    if result.get("failed"):
        missing.note_namesakes(seen)
        if not any(attempt["calls"] for attempt in seen.attempts):
            unsent_secrets.report(executor._task)
    detail = {
        "variables": list(seen.variables.values()),
        "renders": seen.renders,
        "operations": seen.operations,
        "attempts": seen.attempts,
        "warnings": list(seen.warnings.values()),
        "made_up_lookups": seen.made_up_lookups,
        "truncated": seen.truncated,
    }
    stream.emit(
        "task",
        **heading,
        **_verdict(result),
        **({"truncated": True} if stream.is_full() else detail),
        loop_var=seen.loop_var,
        no_log=seen.no_log or _hides_output(executor, result),
        ignore_errors=executor._task.ignore_errors is True,
    )


def _as_dict(result: Any) -> Any:
    """From 2.21 results are objects."""
    return result.as_result_dict() if hasattr(result, "as_result_dict") else result


def _hides_output(executor: Any, result: Any) -> bool:
    """A `no_log` that was never rendered is a non-empty str, which counts as true."""
    return bool(
        result.get("_ansible_no_log")
        or executor._task.no_log
        or getattr(executor._play_context, "no_log", False)
    )


def _verdict(result: Any) -> dict[str, str]:
    status = next(
        (name for name in ("unreachable", "failed", "skipped", "changed") if result.get(name)), "ok"
    )
    if status not in ("failed", "unreachable"):
        return {"status": status}
    return {"status": status, "message": reason_in(result)}
