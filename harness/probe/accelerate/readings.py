"""Notes all that an evaluation reads from outside itself, so that it need not be made twice.

A **source** is one thing that can be read: a variable of the task or of another host, a file, or
a variable of the environment. Evaluated again on the same sources, the same code gives the same.
Code that may read anything, such as a project's lookup, makes the reading `is_open_ended`.
"""

from __future__ import annotations

import builtins
import contextlib
import io
import os
import re
from collections.abc import Iterator
from typing import Any, Tuple

from ansible import template
from ansible.parsing.dataloader import DataLoader
from ansible.vars.hostvars import HostVarsVars

from .. import record, settings
from ..effects import gate
from ..observe import renders
from ..observe.precedence import scope_of
from ..ownership import is_installed, owner_of
from ..patching import around, optional_module
from ..record import TaskRecord
from ..shapes import children, kind_of

# Its kind, its name, and for a "host variable" the host.
Source = Tuple[str, str, str]

_LONE_NAME = re.compile(r"\s*(?:\{\{)?\s*(\w+)\s*(?:\}\})?\s*")
_SEARCHING_LOOKUPS = ("config", "inventory_hostnames", "varnames")
_LOOKUPS_WITHOUT_FILES = ("env", "vars", "items", "list", "dict", "subelements", "nested")
_SEARCH_PATH = ("variable", "ansible_search_path")


class Reading:
    def __init__(self) -> None:
        self.sources: set[Source] = set()
        # The files in which its templates stand.
        self.rendered: set[str] = set()
        self.is_open_ended = False
        self.may_have_changed_values = False

    def include(self, other: Reading) -> None:
        self.sources |= other.sources
        self.rendered |= other.rendered
        self.is_open_ended |= other.is_open_ended
        self.may_have_changed_values |= other.may_have_changed_values


# The innermost is last. The first takes what is read between evaluations.
_under_way = [Reading()]


@contextlib.contextmanager
def taken() -> Iterator[Reading]:
    reading = Reading()
    _under_way.append(reading)
    try:
        yield reading
    finally:
        _under_way.pop()
        current().include(reading)


def current() -> Reading:
    return _under_way[-1]


def note(kind: str, name: object, host: str = "") -> None:
    _under_way[-1].sources.add((kind, str.__str__(str(name)), host))


def note_outcome(seen: TaskRecord, evaluations: list[dict[str, Any]]) -> None:
    """What a visit's own record shows that it rested on."""
    # The plugin or the file that it lacked may be there in another playbook.
    if any(evaluation["fault"] == "error" for evaluation in evaluations):
        note("plugins", "")
        note(*_SEARCH_PATH)
    calls = (call for attempt in seen.attempts for call in attempt["calls"])
    if any(call["module"].endswith(("setup", "_facts")) for call in calls):
        note("system", "")
        note("variable", "inventory_hostname")
    # A stand-in may be a host's name, or lie in a plain copy of a host's variables.
    for evaluation in evaluations:
        for path, kind in evaluation["stand_ins"]:
            if kind in ("a host", "hosts"):
                note("variable", "inventory_hostname")
            if path.startswith("hostvars"):
                _note_reads_of_hostvars(seen)


def note_files_outside(folders: list[str]) -> None:
    """A task's own folders are searched first, so what is found there is found in any playbook."""
    own = (*(os.path.join(folder, "") for folder in folders), settings.server_home)
    files = [name for kind, name, _ in current().sources if kind == "file"]
    if any(not name.startswith(own) and not name.endswith((".py", ".pyc")) for name in files):
        note(*_SEARCH_PATH)


def _note_reads_of_hostvars(seen: TaskRecord) -> None:
    for read in (read for render in seen.renders for read in render.get("reads", ())):
        if read["name"] == "hostvars" and len(read["path"]) > 1:
            note("host variable", read["path"][1], str(read["path"][0]))


def watch_variables() -> None:
    jinja_bits = optional_module("ansible._internal._templating._jinja_bits")
    context_class = getattr(jinja_bits, "AnsibleContext", None) or template.AnsibleContext
    around(context_class, "resolve_or_missing")(_resolve)
    renders.end_listeners.append(_note_render)
    for method in ("__getitem__", "__contains__"):
        around(HostVarsVars, method)(_ask_host)
    for method in ("__iter__", "__len__"):
        around(HostVarsVars, method)(_list_host)
    around(HostVarsVars, "__repr__")(_show_host)


def watch_all() -> None:
    watch_variables()
    around(gate.PluginCall, "run")(_call_plugin)
    around(DataLoader, "load_from_file")(_load_file)
    around(io, "open")(_open_file)
    vars(builtins)["open"] = io.open


def _note_variable(name: str, render: renders.Render | None) -> None:
    if name == "vars":
        current().is_open_ended = current().may_have_changed_values = True
    elif render and render.other_host:
        note("host variable", name, render.other_host.host)
    else:
        note("variable", name)


def _resolve(original: Any, context: Any, name: str) -> Any:
    _note_variable(name, renders.stack[-1] if renders.stack else None)
    return original(context, name)


def _note_render(render: renders.Render, _result: Any) -> None:
    if render.event["origin"]:
        current().rendered.add(render.event["origin"][0])
    # Ansible may answer for a lone name without Jinja.
    lone = _LONE_NAME.fullmatch(render.event["text"])
    if lone:
        _note_variable(lone[1], render)


def _ask_host(original: Any, variables: Any, name: Any) -> Any:
    scope = scope_of(variables._vars)
    if scope:
        note("host variable", name, scope.host)
    else:
        current().is_open_ended = True
    return original(variables, name)


def _list_host(original: Any, variables: Any) -> Any:
    scope = scope_of(variables._vars)
    if scope:
        note("host", "", scope.host)
    else:
        current().is_open_ended = True
    return original(variables)


def _show_host(original: Any, variables: Any) -> Any:
    current().is_open_ended = True
    return original(variables)


def _call_plugin(original: Any, call: gate.PluginCall, run: Any) -> Any:
    """A filter or test gets only its arguments. An action or lookup gets all the variables."""
    plugin = call.plugin
    # The action that makes up a module's result.
    if owner_of(getattr(call.instance, "_original_path", "<>")) == "probe":
        return original(call, run)
    if settings.performed or plugin.may("network"):
        note("performed", "")
    is_searching = plugin.kind == "lookup" and plugin.name not in _LOOKUPS_WITHOUT_FILES
    if is_searching or (plugin.kind == "action" and not plugin.is_builtin):
        note(*_SEARCH_PATH)
    if plugin.kind == "lookup" and plugin.is_builtin:
        _note_lookup(plugin.name, run)
    elif plugin.kind in ("action", "lookup") and not plugin.is_builtin:
        return _call_with_all_variables(original, call, run)
    elif not plugin.is_builtin:
        note("environment", "")
        # A project's own may count its calls.
        current().is_open_ended |= plugin.collection == "ansible.legacy"
    return original(call, run)


def _call_with_all_variables(original: Any, call: gate.PluginCall, run: Any) -> Any:
    """An installed plugin is taken to read what its operations show, and a project's anything."""
    file = getattr(call.instance, "_original_path", None)
    if file is None or not is_installed(file):
        current().is_open_ended = current().may_have_changed_values = True
    note("environment", "")
    try:
        return original(call, run)
    finally:
        for operation in record.current.operations if record.current else ():
            read = operation.get("read")
            if read and read["root"] == "variable" and read["path"]:
                kind = "host variable" if read["host"] else "variable"
                note(kind, read["path"][0], read["host"] or "")


def _note_lookup(name: str, run: Any) -> None:
    """`run` is the lookup's method, with its arguments."""
    terms = run.args[1] if run.args[1:] else run.keywords.get("terms")
    names = [term for _, term in children(terms)]
    if name in _SEARCHING_LOOKUPS or (
        name in ("env", "vars") and any(kind_of(term) != "str" for term in names)
    ):
        current().is_open_ended = True
    elif name == "vars":
        for term in names:
            _note_variable(term, renders.stack[-1] if renders.stack else None)
    elif name == "env":
        for term in names:
            note("environment", term.partition(" ")[0])


def _load_file(original: Any, loader: Any, file_name: Any, *args: Any, **kwargs: Any) -> Any:
    """The loader opens a file only the first time."""
    note("file", loader.path_dwim(file_name))
    return original(loader, file_name, *args, **kwargs)


def _open_file(original: Any, file: Any, *args: Any, **kwargs: Any) -> Any:
    if not isinstance(file, int):
        name = os.fsdecode(file)
        # The overlay has put its edited text in place of the user's file by now.
        edited = (real for real, stand_in in settings.overlay.items() if stand_in == name)
        note("file", next(edited, name))
    return original(file, *args, **kwargs)
