"""Spares a forced run the work that Ansible does anew for each task, and that gives the same.

A real worker may change what it is given, so Ansible copies and merges it every time. Forced tasks
run one after another, and after one that may have changed something, all is forgotten.
"""

from __future__ import annotations

import functools
import gc
from typing import Any

from ansible.playbook.role import Role
from ansible.plugins.loader import Jinja2Loader, PluginLoader
from ansible.vars import manager
from jinja2 import Environment

from .. import record
from ..effects import gate
from ..observe import precedence
from ..ownership import builtin_name, is_installed
from ..patching import after, around
from ..shapes import kind_of

_OF_FACTS = ("wrap_var", "clean_facts", "namespace_facts", "_deprecate_top_level_fact")
_MOST_RESULTS = 20_000
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

# Each entry holds the objects that its key has the ids of, so that no id is reused.
_results: dict[tuple[Any, ...], tuple[Any, ...]] = {}
_is_installed = functools.lru_cache(maxsize=None)(is_installed)


def install() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for name in _OF_FACTS:
        if hasattr(manager, name):
            around(manager, name)(_prepare_facts_once)
    for name in ("set_host_facts", "clear_facts"):
        after(manager.VariableManager, name)(forget)
    for name in ("get_default_vars", "get_vars"):
        around(Role, name)(_merge_role_once)
    if "get_with_context" in vars(Jinja2Loader):
        around(Jinja2Loader, "get_with_context")(_find_function_once)
    around(gate.PluginCall, "run")(_filter_once)
    after(PluginLoader, "_load_module_source")(_spare_the_deep_copy)


def forget(*_call: Any, **_keywords: Any) -> None:
    _results.clear()


def _keep(key: tuple[Any, ...], *entry: Any) -> tuple[Any, ...]:
    if len(_results) >= _MOST_RESULTS:
        forget()
    _results[key] = entry
    return entry


def _prepare_facts_once(prepare: Any, facts: Any) -> Any:
    key = (prepare, id(facts))
    return (_results.get(key) or _keep(key, prepare(facts), facts))[0]


def _merge_role_once(merge: Any, role: Any, dep_chain: Any = None, *args: Any, **kw: Any) -> Any:
    """With the merges that it took, by which the trace says where a variable is defined."""
    scope = precedence._building
    if scope is None:
        return merge(role, dep_chain, *args, **kw)
    roles = (role, *(dep_chain or ()))
    key = (merge, *map(id, roles), *args, *kw.items())
    known = _results.get(key)
    if known is None:
        own = precedence._building = precedence.Scope(scope.host)
        try:
            known = _keep(key, merge(role, dep_chain, *args, **kw), own, roles)
        finally:
            precedence._building = scope
    scope.merges.update(known[1].merges)
    scope.labels.update(known[1].labels)
    return known[0]


def _find_function_once(find: Any, loader: Any, name: str, *args: Any, **kwargs: Any) -> Any:
    """Ansible searches for each filter and test in each template that uses it."""
    key = (loader, str(name), len(loader._extra_dirs), repr((args, kwargs)))
    if key in _results:
        return _results[key][0]
    found = find(loader, name, *args, **kwargs)
    # The search is what warns of a deprecated one.
    is_deprecated = getattr(found.plugin_load_context, "deprecated", False)
    if not is_deprecated:
        _keep(key, found)
    return found


def _filter_once(original: Any, call: gate.PluginCall, run: Any) -> Any:
    """An installed collection's filter may parse its own documentation in every call."""
    seen = record.current
    if call.plugin.kind not in ("filter", "test") or seen is None:
        return original(call, run)
    code = getattr(run.func, "__code__", None)
    if code is None or not _is_installed(code.co_filename):
        return original(call, run)
    given = [part for part in run.args if not isinstance(part, Environment)]
    if not all(type(part) is bool or kind_of(part) == "str" for part in given) or run.keywords:
        return original(call, run)
    key = (call.plugin, *((type(part), part) for part in given))
    if key in _results:
        return _results[key][0]
    with seen.noticing_warnings() as warnings:
        result = original(call, run)
    is_scalar = kind_of(result) in ("str", "int", "bool")
    if is_scalar and not call.stopped and not warnings:
        _keep(key, result)
    return result


def _spare_the_deep_copy(module: Any, *_call: Any, **_keywords: Any) -> None:
    """Up to 2.18 this lookup copies all variables in depth, to add a few of its own."""
    is_template_lookup = builtin_name(getattr(module, "__file__", ""), "lookup") == "template"
    if is_template_lookup and hasattr(module, "deepcopy"):
        module.deepcopy = dict
