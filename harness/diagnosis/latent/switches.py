"""What a project leaves open, and the values that are worth a try for each such thing."""

from typing import Any, Literal, NamedTuple

from harness.diagnosis.latent.expressions import ABSENT, is_true
from harness.diagnosis.latent.results import SOME_TEXT
from harness.diagnosis.latent.waypoint import Waypoint
from harness.trace.values import ValuePath


class Switch(NamedTuple):
    """One thing that a world chooses."""

    kind: Literal["option", "input", "result", "check mode", "clause"]
    # The variable and its members, or for a clause its text alone.
    path: ValuePath
    # For a result, the task that registers it.
    stop: Waypoint | None = None


CHECK_MODE = Switch("check mode", ("ansible_check_mode",))


def values_for(default: Any, path: ValuePath, stop: Waypoint) -> list[Any]:
    """The default, and then the other values that the project's conditions reckon with."""
    if isinstance(default, bool):
        return [default, not default]
    others = [value for value in stop.route.constants_for(path) if value != default]
    if isinstance(default, dict):
        wider = ({**default, key: SOME_TEXT} for key in others)
        return [default, *wider, {} if default else {SOME_TEXT: SOME_TEXT}]
    if isinstance(default, list):
        longer = ([*default, item] for item in others)
        return [default, *longer, [] if default else [SOME_TEXT], *others]
    if isinstance(default, int | float):
        above = (n + 1 for n in stop.route.constants_for(path) if isinstance(n, int))
        return list(dict.fromkeys([default, *others, *above, int(not default)]))
    if default is ABSENT or not default:
        return [default, *others, SOME_TEXT, True, *[False] * (default is ABSENT)]
    if is_a_truth(default):
        return [default, *others, not is_true(default)]
    # With two or more values to choose from, the author reckons with no further one.
    return [default, *(others or [SOME_TEXT if stop.route.constants_for(path) else ""])]


def is_a_truth(value: object) -> bool:
    return isinstance(value, str) and value.lower() in ("true", "false", "yes", "no")
