"""What a registered result holds: when its task runs, when it is skipped, and in check mode."""

import re
from typing import Any

from harness.diagnosis.latent.waypoint import Waypoint
from harness.trace.values import ValuePath

# What any text, list or mapping that is not empty is given.
SOME_TEXT = "example"
SKIPPED = {"changed": False, "skipped": True}
OUTPUTS: dict[str, Any] = {"stdout": "", "stderr": "", "stdout_lines": [], "stderr_lines": []}
# The result of any module may have these.
COMMON_KEYS = frozenset({*SKIPPED, *OUTPUTS, "rc", "failed", "results", "msg", "attempts"})
# Their own code has check mode skip them. Any other module declares whether it supports that.
_COMMANDS = frozenset({"command", "shell", "raw", "script", "win_command", "win_shell"})
# For when these are not installed, or the trace does not have their call.
_KNOWN_TO_SKIP = frozenset({"uri", "expect", "tempfile", "wait_for"})


def is_skipped_in_check_mode(stop: Waypoint) -> bool:
    task = stop.task
    is_declared = any(call.unknowns.lacks_check_mode for call in task.calls)
    if not (is_declared or task.short_action in _COMMANDS or task.short_action in _KNOWN_TO_SKIP):
        return False
    is_guarded = any(task.raw_args.at(name) for name in ("creates", "removes"))
    return stop.is_on("check_mode") is not False and not is_guarded


def in_check_mode(stop: Waypoint) -> dict[str, Any]:
    """The result of a task that check mode skips."""
    result = {**SKIPPED, "failed": False, "msg": SOME_TEXT}
    of_a_command = {"rc": 0, "cmd": SOME_TEXT, "start": None, "end": None, "delta": None}
    return {**result, **OUTPUTS, **of_a_command} if keeps_its_keys(stop) else result


def keeps_its_keys(stop: Waypoint) -> bool:
    """Whether check mode leaves the task's result its keys, with nothing in them."""
    release = tuple(map(int, re.findall(r"\d+", stop.route.trace.ansible or "")[:2]))
    return stop.task.short_action in ("command", "shell") and release >= (2, 11)


def is_of_one_item(stop: Waypoint, path: ValuePath) -> bool:
    """As `builds.results[0].rc` is, for a task with a loop."""
    is_indexed = len(path) > 3 and path[1] == "results" and isinstance(path[2], int)
    return is_indexed and bool(stop.task.loop) and path[3] != (stop.task.loop_var or "item")


def needs_the_file(stop: Waypoint, path: ValuePath) -> bool:
    """Of a file that is not there, `stat` says nothing but that."""
    is_stat = stop.task.short_action in ("stat", "win_stat")
    return is_stat and len(path) > 2 and path[1] == "stat" and path[2] != "exists"


def possible_values(stop: Waypoint, path: ValuePath) -> list[Any]:
    """Of a member of the result of a task that runs, the usual one first. None may be known."""
    key, constants = path[1], stop.route.constants_for(path)
    if key == "changed":
        return [False] if stop.is_on("changed_when") is False else [True, False]
    if key == "failed":
        return [False, True] if stop.may_fail else [False]
    if key == "rc":
        may_fail = stop.may_fail or stop.keyword("failed_when") is not None
        return [0, *constants, 1] if may_fail else [0]
    if key == "stat" and len(path) == 3 and str(path[2]).startswith(("is", "exists")):
        return [True, False]
    if key == "stdout" and len(path) == 2:
        return [*constants, SOME_TEXT, ""]
    return []
