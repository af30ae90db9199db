"""Stands around each call of a plugin, and answers in its place if an effect of its was stopped.

The plugin always runs, up to its first effect, so one that has none is never replaced. The answer
is what the same call gave in the cell's first run, or else a made-up one for a lookup. Any other
plugin cannot go on, and is refused.
"""

from __future__ import annotations

import functools
import sys
import traceback
from typing import Any, Callable

from ansible.plugins.loader import PluginLoader

from .. import plugin_runs, record, settings, stream
from ..intercept import lookup_stubs
from ..observe import renders
from ..ownership import is_users_code, owner_of
from ..patching import around
from ..plugin_loaders import kind_loaded_by
from ..shapes import children
from . import gate, landlock, ledger, passwords
from .attempts import Effect
from .gate import PluginCall
from .plugins import Plugin, around_functions, plugin_of, plugin_of_instance, terms_and_options

MADE_UP = "made-up"

_STATIC_INVENTORIES = ("advanced_host_list", "auto", "host_list", "ini", "toml", "yaml")
_NO_RESULT: Any = object()
# What marks a class whose method has its wrapper. Ansible may load one file under several names.
_WATCHED = "_harness_watches_effects"


def install() -> None:
    plugin_runs.layers.insert(0, _run_action)
    around(PluginLoader, "_load_module_source")(_load_plugin)


def answer_missing_lookups() -> None:
    lookup_stubs.stand_in_for_missing(_run_lookup)


def _load_plugin(original: Any, loader: Any, *args: Any, **kwargs: Any) -> Any:
    kind, file = kind_loaded_by(loader), (*args, *kwargs.values())[1]
    if owner_of(file) != "ansible":
        gate.listen()
        landlock.hold()
    module = original(loader, *args, **kwargs)
    plugin, cls = plugin_of(vars(module)), getattr(module, loader.class_name, None)
    if plugin is None or not isinstance(cls, type) or _WATCHED in vars(cls):
        return module
    if kind == "lookup":
        _watch(cls, "run", _run_lookup)
        if passwords.is_for(plugin):
            passwords.install(module)
    elif kind == "inventory" and not (plugin.is_builtin and plugin.name in _STATIC_INVENTORIES):
        _watch(cls, "parse", _parse_dynamic_inventory)
    elif kind == "vars" and not plugin.is_builtin:
        _watch(cls, "get_vars", _get_vars)
    elif kind in ("filter", "test") and not plugin.is_builtin:
        _watch(cls, kind + "s", around_functions(plugin, _call_function))
    return module


def _watch(cls: type, method: str, hook: Any) -> None:
    if hasattr(cls, method):
        around(cls, method)(hook)
        setattr(cls, _WATCHED, True)


def _is_running(instance: object) -> bool:
    """True for a subclass's call of `super()`, which is no call of its own."""
    return bool(gate.running) and gate.running[-1].instance is instance


def _run_lookup(original: Any, lookup: Any, *args: Any, **kwargs: Any) -> Any:
    """The one place where a lookup gets its result: a stub's, its own, replayed or made up."""
    run = functools.partial(original, lookup, *args, **kwargs)
    if _is_running(lookup):
        return run()
    call = PluginCall(plugin_of_instance(lookup, "lookup"), lookup)
    terms, options = terms_and_options(args, kwargs)
    if settings.stubs:
        names = [*call.plugin.names, str(getattr(lookup, "_load_name", ""))]
        stub = lookup_stubs.stub_for(names, terms, options)
        if stub is not None:
            return lookup_stubs.answer(stub, terms, options)

    def make_up(result: Any) -> Any:
        _note_made_up(call)
        if result is not _NO_RESULT and passwords.is_for(call.plugin):
            return result
        return [MADE_UP] * max(1, len(list(children(terms))))

    return _answer(call, run, (terms, options), None if settings.is_call else make_up)


def _note_made_up(call: PluginCall) -> None:
    assert call.stopped is not None
    fields: dict[str, Any] = {"name": call.plugin.label, "effect": call.stopped.kind}
    seen = record.current
    if seen is None:
        stream.emit("made_up_lookup", **fields, keyword=_play_keyword())
        return
    fields["render"] = renders.stack[-1].index if renders.stack else None
    fields["attempt"] = len(seen.attempts) - 1 if seen.attempts else None
    seen.made_up_lookups.append(fields)


def _play_keyword() -> str | None:
    """The keyword that the controller is rendering, if it chooses a play's hosts or variables."""
    for frame, _line in traceback.walk_stack(sys._getframe()):
        function = frame.f_code.co_name
        if function == "get_vars" and "vars_file" in frame.f_locals:
            return "vars_files"
        if function.startswith("post_validate") and frame.f_locals.get("name") == "hosts":
            return "hosts"
    return None


def _run_action(action: Any, run: Any, *args: Any, **kwargs: Any) -> Any:
    call = PluginCall(plugin_of_instance(action, "action"), action)
    return _answer(call, functools.partial(run, *args, **kwargs), action._task.args)


def _get_vars(original: Any, plugin: Any, *args: Any, **kwargs: Any) -> Any:
    run = functools.partial(original, plugin, *args, **kwargs)
    if _is_running(plugin):
        return run()
    _loader, path, entities = (*args, *kwargs.values())[:3]
    names = list(map(str, entities if isinstance(entities, list) else [entities]))
    return _answer(PluginCall(plugin_of_instance(plugin, "vars"), plugin), run, (path, names))


def _parse_dynamic_inventory(original: Any, *args: Any, **kwargs: Any) -> Any:
    landlock.spare_controller()
    return original(*args, **kwargs)


def _call_function(plugin: Plugin, function: Any, args: Any, kwargs: Any) -> Any:
    return _answer(PluginCall(plugin), functools.partial(function, *args, **kwargs), (args, kwargs))


def _answer(
    call: PluginCall,
    run: Callable[[], Any],
    arguments: Any,
    make_up: Callable[[Any], Any] | None = None,
) -> Any:
    """`arguments` tell this call from the plugin's others. `make_up` gets what it gave, if any."""
    gate.listen()
    if not call.plugin.is_builtin:
        landlock.hold()
    # Before the run, in which a plugin may change its arguments.
    key = ledger.key_of(call.plugin, arguments) if _may_be_kept(call.plugin) else None
    result = _NO_RESULT
    try:
        result = call.run(run)
    except gate.Stop:
        # It may have come from another thread's call.
        if call.stopped is None:
            raise
    except Exception as error:
        _look_for_kernels_refusal(call, error)
        if call.stopped is None:
            if key and _is_to_be_kept(call):
                ledger.keep_error(key, error)
            raise
    else:
        _look_for_kernels_refusal(call, result)
    if call.stopped is None:
        if key and _is_to_be_kept(call):
            ledger.keep_result(key, result)
        return result
    if key and ledger.has(key):
        return ledger.replay(key)
    if make_up:
        return make_up(result)
    refused = gate.refusal(call.plugin, call.stopped, call.places)
    if result is _NO_RESULT:
        raise refused
    return result


def _may_be_kept(plugin: Plugin) -> bool:
    # What a builtin action does, it does through modules, and recordings keep those.
    if plugin.is_builtin and plugin.kind == "action":
        return False
    return bool(settings.performed) or plugin.may("network")


def _is_to_be_kept(call: PluginCall) -> bool:
    """An effect in C is not heard. Filters are too many to keep them all on that suspicion."""
    plugin = call.plugin
    may_have_performed = not plugin.is_builtin and plugin.kind not in ("filter", "test")
    return not settings.is_repeat and (
        call.has_performed or plugin.is_allowed or may_have_performed
    )


def _look_for_kernels_refusal(call: PluginCall, ending: Any) -> None:
    if call.plugin.is_builtin or call.stopped or not landlock.explains(ending):
        return
    call.stopped = Effect("file", "write or connect through a library")
    lines = [(getattr(call.instance, "_original_path", ""), 1)]
    if isinstance(ending, Exception):
        frames = traceback.walk_tb(ending.__traceback__)
        lines += [(frame.f_code.co_filename, line) for frame, line in frames]
    own = [(file, line) for file, line in lines if is_users_code(file)]
    call.places = [(file, line, None) for file, line in own[-1:]]
