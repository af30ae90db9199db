"""Makes up the result of a module that does not run, and notes what cannot be known of it."""

from __future__ import annotations

from typing import Any

from .. import record, settings
from ..modules import returns
from ..modules.source import describe
from ..recorded import short_name
from . import plausible
from .call import Call

# Ansible itself adds this to the result of the first module that runs on a host.
_INTERPRETER = "discovered_interpreter_*"


def is_in_check_mode(call: Call) -> bool:
    """Up to Ansible 2.7 a task that does not set it has None."""
    if call.action._task.check_mode is None:
        return bool(call.action._play_context.check_mode)
    return bool(call.action._task.check_mode)


def answer(call: Call, *, check_mode: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """The result, and the fields of its `Unknowns`."""
    task, name = call.action._task, short_name(call.module)
    # These are bare commands, which know nothing of check mode.
    if call.module in ("raw", "script"):
        return dict(plausible.COMMAND), {}
    needed = plausible.for_action(short_name(task.action), task.args, name, call.args)
    if needed:
        return needed, {}

    module = describe(call.action, call.module)
    if check_mode and module.supports_check_mode is False:
        message = f"remote module ({name}) does not support check mode"
        return {"skipped": True, "msg": message}, {"values": False, "facts": [_INTERPRETER]}

    args = returns.Arguments(module.options, call.args, check_mode=check_mode)
    may_be_skipped = check_mode and module.supports_check_mode is None
    result = {}
    if not may_be_skipped:
        result = returns.promised(module.returns, args)
    facts = ["*"] if module.may_set_facts else []
    if module.is_builtin or name in plausible.WINDOWS:
        name = plausible.WINDOWS.get(name, name)
        host = record.current.host if record.current else "localhost"
        plausible.correct(result, plausible.Request(name, module, args.values, host, check_mode))
        facts = plausible.FACTS.get(name, facts)
    # It fails only for arguments that the real module refuses too.
    if result.get("failed"):
        return result, {"values": False}

    keys = returns.optional(module.returns, args)
    if may_be_skipped:
        keys = [*module.returns, "skipped"]
    unknowns = {
        "keys": [key for key in keys if key not in result],
        "facts": [*facts, _INTERPRETER],
        "for_other_hosts": bool(task.run_once or task.delegate_facts),
    }
    if settings.force and task.register:
        unknowns["documented"] = returns.documented(module.returns)
        unknowns["lacks_check_mode"] = module.supports_check_mode is False
    return result, unknowns
