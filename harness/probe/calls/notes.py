"""Writes down what the user's plugins are called with.

It stands at the plugin's own door, so it sees a call however it was written: with literal data,
through `map` or `select`, or as a `with_` loop. The plugin's signature goes along, and the argument
spec that it checks its arguments with.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import inspect
from typing import Any, Callable

from ansible.plugins.loader import PluginLoader
from jinja2 import Environment
from jinja2.nodes import EvalContext
from jinja2.runtime import Context

from .. import plugin_runs, record, stream
from ..effects.plugins import (
    Plugin,
    around_functions,
    plugin_of,
    plugin_of_instance,
    terms_and_options,
)
from ..ownership import is_users_code
from ..patching import after, around, optional_module
from ..plugin_loaders import kind_loaded_by
from ..shapes import snapshot

# Of one plugin in one task. A long loop mostly repeats its first calls.
_MOST_NOTED = 20
_WATCHED = "_harness_notes_calls"
# Jinja puts one of these before the input, for a filter that asks for it.
_OF_JINJA = (Context, Environment, EvalContext)

_counts: collections.Counter[Plugin] = collections.Counter()
_specs: list[Any] = []


def install() -> None:
    after(PluginLoader, "_load_module_source")(_watch_plugin)
    plugin_runs.layers.append(_run_action)
    # From 2.11.
    validation = optional_module("ansible.module_utils.common.arg_spec")
    if validation:
        after(validation.ArgumentSpecValidator, "__init__")(_note_spec)


def _note_spec(_result: None, validator: Any, *_: Any, **__: Any) -> None:
    _specs[:] = [validator.argument_spec]


def _watch_plugin(module: Any, loader: Any, *_: Any, **__: Any) -> None:
    kind, plugin = kind_loaded_by(loader), plugin_of(vars(module))
    cls = getattr(module, loader.class_name, None)
    if plugin is None or plugin.is_builtin or not isinstance(cls, type) or _WATCHED in vars(cls):
        return
    if kind == "lookup":
        around(cls, "run")(functools.partial(_run_lookup, module.__file__))
    elif kind in ("filter", "test") and hasattr(cls, kind + "s"):
        call = functools.partial(_call_function, module.__file__)
        around(cls, kind + "s")(around_functions(plugin, call))
    setattr(cls, _WATCHED, True)


def _run_action(action: Any, run: Any, *args: Any, **kwargs: Any) -> Any:
    """Its arguments are in the trace already, so this is only for its spec."""
    file = getattr(action, "_original_path", "")
    run = functools.partial(run, *args, **kwargs)
    if not is_users_code(file):
        return run()
    return _noted(plugin_of_instance(action, "action"), file, None, run, (), {})


def _run_lookup(file: str, original: Any, lookup: Any, *args: Any, **kwargs: Any) -> Any:
    terms, options = terms_and_options(args, kwargs)
    plugin = plugin_of_instance(lookup, "lookup")
    run = functools.partial(original, lookup, *args, **kwargs)
    # A subclass calls its parent, which is no call of the parent's lookup.
    if getattr(lookup, "_original_path", file) != file:
        return run()
    return _noted(plugin, file, None, run, terms if isinstance(terms, list) else [terms], options)


def _call_function(file: str, plugin: Plugin, function: Any, args: Any, kwargs: Any) -> Any:
    run = functools.partial(function, *args, **kwargs)
    return _noted(plugin, file, function, run, args, kwargs)


def _noted(
    plugin: Plugin, file: str, function: Any, run: Callable[[], Any], args: Any, kwargs: Any
) -> Any:
    task = record.current
    if task is None or task.no_log or _counts[plugin] >= _MOST_NOTED:
        return run()
    _counts[plugin] += 1
    skipped = int(bool(args) and isinstance(args[0], _OF_JINJA))
    # Before the run, in which a plugin may change its arguments.
    given = {
        "args": snapshot(_rendered(list(args)[skipped:])),
        "kwargs": snapshot(_rendered(kwargs)),
    }
    _specs.clear()
    has_returned = False
    try:
        result = run()
        has_returned = True
        return result
    finally:
        stream.emit(
            "plugin_call",
            kind=plugin.kind,
            name=plugin.label,
            file=file,
            has_returned=has_returned,
            parameters=_parameters(function)[skipped:],
            spec=snapshot(_specs[0]) if _specs else None,
            **given,
        )


def _rendered(value: Any) -> Any:
    """From 2.19 a container renders its members only when they are read."""
    with contextlib.suppress(Exception):
        if isinstance(value, dict):
            return {key: _rendered(member) for key, member in value.items()}
        if isinstance(value, list):
            return [_rendered(member) for member in value]
    return value


def _parameters(function: Any) -> list[dict[str, Any]]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        {
            "name": parameter.name,
            "is_positional": parameter.kind != parameter.KEYWORD_ONLY,
            "default": None
            if parameter.default is parameter.empty
            else snapshot(parameter.default),
        }
        for parameter in parameters
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]
