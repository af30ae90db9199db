"""A result that the harness gave in place of a module or a lookup."""

from typing import Literal, NamedTuple

from harness.source.plugin_names import short_name
from harness.trace.events import ModuleCall, TaskRun


class MadeUp(NamedTuple):
    """A result that did not come from the module or lookup `name`, which `task` called.

    A `secret` was left out of a recorded result, and a `file` or a `lookup file` was not written.
    A lookup that the controller ran counts as the first task's.
    """

    task: TaskRun
    name: str
    kind: Literal["result", "facts", "lookup", "secret", "file", "lookup file"] = "result"

    @property
    def in_words(self) -> str:
        match self.kind:
            case "lookup":
                return f"a made-up result of the `{self.name}` lookup"
            case "secret":
                return f"a secret left out of the recorded result of `{self.name}`"
            case "file":
                return f"a file that the stubbed task `{self.task.name}` did not write"
            case "lookup file":
                return f"a file that the stopped `{self.name}` lookup did not write"
        return f"a made-up result of `{self.name}`"


def stubbed(task: TaskRun) -> MadeUp | None:
    """The task's last call whose result has values that a real one need not have."""
    for call in reversed(task.calls):
        if call.source == "stub" and call.unknowns.values:
            return result_of(task, call)
    return None


def result_of(task: TaskRun, call: ModuleCall) -> MadeUp:
    name = short_name(call.module)
    is_gathering = name == "setup" or call.result.at("ansible_facts", "module_setup")
    return MadeUp(task, name, "facts" if is_gathering else "result")
