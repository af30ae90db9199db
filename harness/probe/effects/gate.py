"""Decides on each effect: whose it is, and whether it may happen.

What Ansible does for itself happens, and so does whatever reading the inventory takes. A plugin's
effect happens only if the user allowed it and this is the cell's first run. Otherwise it is stopped
by an exception, which `calls` catches where the plugin was called.
"""

from __future__ import annotations

import os
import sys
import threading
import traceback
from typing import Any, Callable, NoReturn

from ansible.executor.task_executor import TaskExecutor
from ansible.inventory.manager import InventoryManager
from ansible.module_utils.basic import AnsibleModule

from .. import settings, stream, tentative
from ..observe.origins import Origin
from ..ownership import is_users_code, owner_of
from ..patching import around
from . import attempts, landlock, ledger
from .attempts import Effect
from .plugins import Plugin, plugin_of

MOST_PLACES = 3

# These start programs for ends of their own, such as `uname`.
_HELPERS = frozenset(
    {"platform", "uuid", "ctypes.util", "distro", "distro.distro"}
    | {__name__.replace("effects.gate", "intercept.argument_spec")}
)
# Up to Ansible 2.10, ansible.utils checks a plugin's own arguments with a subclass in here.
_VALIDATOR = "ansible_collections.ansible.utils.plugins.module_utils.common.argspec_validate"


class Stop(BaseException):
    """Ends a plugin's call. Not an `Exception`, which it might answer by trying again."""


class Refused(RuntimeError):
    """What Ansible sees of a plugin that cannot go on."""


class PluginCall:
    """One call of a plugin, and what it has tried so far."""

    def __init__(self, plugin: Plugin, instance: object = None) -> None:
        self.plugin = plugin
        self.instance = instance
        self.process = os.getpid()
        self.has_performed = False
        # The first effect that was stopped, even if the plugin caught that, and where it was tried.
        self.stopped: Effect | None = None
        self.places: list[Origin] = []

    def run(self, function: Callable[[], Any]) -> Any:
        running.append(self)
        try:
            return function()
        finally:
            running.remove(self)

    def note_stop(self, effect: Effect) -> None:
        if self.stopped is None:
            self.stopped, self.places = effect, _places()
            for listener in stop_listeners:
                listener(self)


# The innermost is last. A thread that a plugin starts finds its call here too.
running: list[PluginCall] = []
# Where forced code is evaluated, a refusal goes in here, and not to the trace.
refusals: list[str] | None = None
stop_listeners: list[Callable[[PluginCall], None]] = []
_is_reading_inventory = False
_is_listening = False


def install() -> None:
    around(TaskExecutor, "run")(_run_task)
    around(InventoryManager, "parse_source")(_read_inventory)
    around(AnsibleModule, "__init__")(_build_module)
    if hasattr(threading, "excepthook"):
        around(threading, "excepthook")(_report_thread_error)


def listen() -> None:
    """Call it before any code that may have an effect. It cannot be undone.

    Listening slows Python down by a twentieth. A warm server does without, and so does a task that
    runs in the controller, which may use only plugins that are known to have no effects.
    """
    global _is_listening
    if settings.scratch and not (_is_listening or tentative.is_running):
        _is_listening = True
        attempts.listen(_decide, landlock.before_c)


def is_open(plugin: Plugin, effect: str) -> bool:
    """Whether the plugin may have an effect of this kind now."""
    if _is_reading_inventory or settings.modules == "run":
        return True
    if effect == "file" and settings.allows_writes:
        return True
    return plugin.may(effect) and not settings.is_repeat


def refusal(plugin: Plugin | None, effect: Effect, places: list[Origin]) -> Refused:
    """Reports that the plugin cannot go on, so it counts whatever becomes of the exception."""
    name = plugin.label if plugin else None
    if refusals is not None:
        who = f"the {plugin.kind} `{name}`" if plugin else "a plugin"
        refusals.append(f"{who} would {effect.attempt}")
    else:
        is_connection = plugin and plugin.kind == "connection" and effect.kind != "file"
        stream.emit(
            "refusal",
            kind="connection" if is_connection else effect.kind,
            attempt=effect.attempt,
            places=places,
            worker=running[0].process if running else os.getpid(),
            plugin=name,
            is_allowed=bool(plugin and plugin.may(effect.kind)),
        )
    return Refused(f"ansible-harness refused to {effect.attempt}")


def _decide(effect: Effect) -> None:
    if _is_reading_inventory:
        return
    plugin = _culprit(effect)
    if plugin is None:
        return
    call = running[-1] if running and running[-1].plugin is plugin else None
    if is_open(plugin, effect.kind):
        if call:
            call.has_performed = True
        ledger.note_plugin(plugin)
        return
    if call is None:
        _stop_outside_call(plugin, effect)
    if call.process != os.getpid():
        # The plugin has forked, and the child must not go back into Ansible.
        refusal(plugin, effect, _places())
        os._exit(127)
    call.note_stop(effect)
    raise Stop


def _stop_outside_call(plugin: Plugin, effect: Effect) -> NoReturn:
    # Nothing waits for what a callback does, so a repeat loses nothing without it.
    if plugin.kind == "callback" and plugin.may(effect.kind):
        raise Refused("ansible-harness does not repeat a callback's effects")
    raise refusal(plugin, effect, _places())


def _culprit(effect: Effect) -> Plugin | None:
    """The plugin whose effect this is. None if it is Ansible's or a library's own affair."""
    called = running[-1].plugin if running else None
    may_be_library = effect.kind != "file"
    for frame, _line in traceback.walk_stack(sys._getframe()):
        if frame.f_code is PluginCall.run.__code__:
            break
        file, module = frame.f_code.co_filename, frame.f_globals.get("__name__")
        is_import = frame.f_code.co_name == "<module>" and not file.startswith("<")
        is_library = is_import and owner_of(file) in ("library", "ansible")
        if module == "pdb" or (may_be_library and (is_library or module in _HELPERS)):
            return None
        may_be_library = may_be_library and not is_users_code(file)
        plugin = plugin_of(frame.f_globals)
        if plugin is None:
            continue
        # The user's plugin answers for all that it calls, except a connection.
        is_unclaimed = called is None or called.is_builtin
        if plugin.kind == "connection" or (is_unclaimed and not plugin.is_builtin):
            return plugin
    return called


def _places() -> list[Origin]:
    """A line in each of the project's files on the stack, or else in Ansible's nearest plugin."""
    own: dict[str, int] = {}
    builtin: dict[str, int] = {}
    for frame, line in traceback.walk_stack(sys._getframe()):
        file = frame.f_code.co_filename
        if is_users_code(file):
            own.setdefault(file, line)
        elif not builtin and _is_in_builtin_plugin(frame.f_globals):
            builtin[file] = line
    return [(file, line, None) for file, line in list((own or builtin).items())[:MOST_PLACES]]


def _is_in_builtin_plugin(module_globals: dict[str, Any]) -> bool:
    """The strategy is below every task, and says nothing."""
    plugin = plugin_of(module_globals)
    return plugin is not None and plugin.kind != "strategy"


def _run_task(original: Any, executor: Any) -> Any:
    listen()
    return original(executor)


def _read_inventory(original: Any, *args: Any, **kwargs: Any) -> Any:
    global _is_reading_inventory
    outer, _is_reading_inventory = _is_reading_inventory, True
    try:
        return original(*args, **kwargs)
    finally:
        _is_reading_inventory = outer


def _build_module(original: Any, module: Any, *args: Any, **kwargs: Any) -> None:
    """A plugin may import a module and run it inside Ansible's own process."""
    if settings.modules != "run" and type(module).__module__ != _VALIDATOR:
        plugin = running[-1].plugin if running else None
        raise refusal(plugin, Effect("module", "build an AnsibleModule"), _places())
    original(module, *args, **kwargs)


def _report_thread_error(original: Any, failure: Any) -> None:
    """Keeps quiet about a refusal. A worker's thread that prints would hang on Ansible's lock."""
    if failure.exc_type not in (Stop, Refused):
        original(failure)
