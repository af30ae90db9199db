"""Results for modules that do not run: the user's own, a recorded one, or a made-up one."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

from ansible import constants

from .. import record, settings
from ..patching import optional_module
from . import plausible, replay

if TYPE_CHECKING:
    from .calls import Call

# From 2.19 text is untrusted unless marked, so there is nothing to do.
_MARKS_UNSAFE = not optional_module("ansible._internal._templating._engine")


def short_name(module: str) -> str:
    return module.rpartition(".")[2]


def supplied(call: Call) -> tuple[str, dict[str, Any]] | None:
    """The source and result of the last of the user's stubs that matches, or the user's facts."""
    for stub in reversed(settings.stubs):
        if _matches(stub, call):
            return "supplied", _as_module_result({**_defaults(call), **stub["result"]})
    facts = _supplied_facts(call) if short_name(call.module) == "setup" else None
    if facts is not None:
        return "supplied", _as_module_result({"changed": False, "ansible_facts": facts})
    return None


def replayed(call: Call) -> tuple[str, dict[str, Any]]:
    try:
        return "replay", _as_module_result(replay.result_of(call))
    except replay.Missing as why:
        message = f"The recording has no result for this call of {short_name(call.module)}: {why}."
        return "missing", _as_module_result({"failed": True, "changed": False, "msg": message})


def made_up(call: Call) -> dict[str, Any]:
    return _as_module_result({**_defaults(call), "harness_stub": True})


def silent_command() -> dict[str, Any]:
    return _as_module_result(plausible.COMMAND)


def _supplied_facts(call: Call) -> Any:
    by_host = settings.replay["facts"] if settings.replay else {}
    host = call.action._task.delegate_to or (record.current.host if record.current else "")
    names = (host, f"{constants.CACHE_PLUGIN_PREFIX}{host}", "*")
    return next((by_host[name] for name in names if name in by_host), None)


def _matches(stub: dict[str, Any], call: Call) -> bool:
    task, seen = call.action._task, record.current
    module = stub["module"] and short_name(stub["module"])
    called, asked = short_name(call.module), short_name(task.action)
    # `copy` first asks `stat` and `package` asks `setup`; a stub for the task is not for those.
    is_side_call = called in ("stat", "setup") and asked not in (called, "gather_facts")
    return bool(
        (module == called or (module in (None, asked) and not is_side_call))
        and (stub["task"] is None or (seen and stub["task"] in (seen.name, task.name)))
        and (stub["host"] is None or (seen and stub["host"] == seen.host))
    )


def _defaults(call: Call) -> dict[str, Any]:
    host = record.current.host if record.current else "localhost"
    task, module = call.action._task, short_name(call.module)
    made_up = plausible.for_action(short_name(task.action), task.args, module, call.args)
    result = {"changed": False, **(made_up or plausible.result(module, call.args, host))}
    if task.async_val:
        result.update(plausible.ASYNC_JOB)
    return result


def _as_module_result(result: dict[str, Any]) -> dict[str, Any]:
    """Finish a result as Ansible finishes a real one: split lines, and never template its text."""
    result = copy.deepcopy(result)
    for name in ("stdout", "stderr"):
        if isinstance(result.get(name), str):
            result.setdefault(name + "_lines", result[name].splitlines())
    if _MARKS_UNSAFE:
        from ansible.utils.unsafe_proxy import wrap_var

        result = wrap_var(result)
    return result
