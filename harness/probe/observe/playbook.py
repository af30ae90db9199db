"""Watches the controller process: plays, stored facts, the recap, and an error that ends it all."""

from __future__ import annotations

from typing import Any

from ansible.cli.playbook import PlaybookCLI
from ansible.executor.playbook_executor import PlaybookExecutor
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.vars.manager import VariableManager

from .. import settings, stream
from ..patching import after, around, harmless
from ..shapes import snapshot
from . import templating
from .errors import message_of, origin_of_error
from .origins import origin_of
from .survey import survey
from .tracebacks import traceback_of

# Counts plays from 0, however many batches `serial` runs each in. Workers inherit it.
play_index = -1
_play_id: object = None


def install() -> None:
    @around(PlaybookCLI, "run")
    def report_fatal_error(original: Any, cli: Any) -> Any:
        try:
            return original(cli)
        except Exception as error:
            _report_fatal(error)
            raise

    @around(PlaybookExecutor, "run")
    def run_or_survey(original: Any, executor: Any) -> Any:
        stream.emit("templating", kind=templating.kind())
        _report_extra_vars(executor._variable_manager)
        if settings.inventory_only:
            return survey(executor._inventory, executor._variable_manager)
        return original(executor)

    @after(TaskQueueManager, "send_callback")
    def report_callback(_result: None, manager: Any, name: str, *args: Any, **_: Any) -> None:
        if name == "v2_playbook_on_play_start":
            _report_play(args[0], manager._inventory)
        elif name == "v2_playbook_on_no_hosts_matched":
            stream.emit("no_hosts", play=play_index)
        elif name == "v2_playbook_on_stats":
            counts = {**args[0].failures, **args[0].dark}
            stream.emit("recap", failed_hosts=[str(host) for host in counts if counts[host]])

    for method in ("set_host_facts", "set_nonpersistent_facts"):

        @after(VariableManager, method)
        def report_stored_facts(_result: None, _manager: Any, host: Any, facts: Any) -> None:
            _report_facts(host, facts)

    @after(VariableManager, "set_host_variable")
    def report_stored_variable(
        _result: None, _manager: Any, host: Any, varname: str, value: Any
    ) -> None:
        _report_facts(host, {varname: value})


def _report_play(play: Any, inventory: Any) -> None:
    global play_index, _play_id
    if play._uuid != _play_id:
        play_index, _play_id = play_index + 1, play._uuid
        hosts = play.hosts if isinstance(play.hosts, list) else [play.hosts]
        pattern = ",".join(map(str, hosts))
        names = list(map(str, (*inventory.hosts, *inventory.groups))) if play_index == 0 else []
        name, origin = str(play.get_name()), origin_of(play._ds)
        stream.emit("play", name=name, pattern=pattern, origin=origin, inventory_names=names)


def _report_facts(host: Any, facts: Any) -> None:
    if facts and not stream.is_full():
        stream.emit("facts", host=str(getattr(host, "name", host)), facts=snapshot(facts))


@harmless
def _report_extra_vars(manager: Any) -> None:
    """No event need refer to them: a value in the trace is enough for its secrets to be found."""
    snapshot(manager._extra_vars)


@harmless
def _report_fatal(error: Exception) -> None:
    stream.emit(
        "fatal",
        exception=type(error).__name__,
        message=message_of(error),
        origin=origin_of_error(error),
        traceback=traceback_of(error),
    )
