"""Lets in-process workers load only harmless builtin plugins, into caches of their own.

A loader remembers where it found a name. If a worker's search stayed in the controller's loader, a
builtin plugin would beat that of a role which is included later.
"""

from __future__ import annotations

import contextlib
import copy
import sys
from collections.abc import Iterator
from typing import Any

from ansible import constants
from ansible.plugins.loader import Jinja2Loader, PluginLoader, get_all_plugin_loaders
from jinja2.filters import FILTERS
from jinja2.tests import TESTS

from .. import tentative
from ..ownership import builtin_name
from ..patching import after, around
from ..plugin_loaders import kind_loaded_by
from . import templates

# The builtin plugins that keep no state and, with modules stubbed, change nothing outside the task.
_HARMLESS = {
    "action": """
        assert command copy debug dnf fail gather_facts include_vars normal package raw service
        set_fact set_stats shell template uri validate_argument_spec yum
    """,
    "lookup": """
        cartesian csvfile dict env file fileglob first_found flattened indexed_items ini items list
        nested sequence subelements template together varnames vars
    """,
    "connection": "local ssh",
    "vars": "host_group_vars",
}
_HARMLESS_KINDS = ("become", "doc_fragments", "filter", "shell", "test")

_loaders: list[Any] = []
# For each loader, its attributes as workers see them.
_views: dict[Any, dict[str, Any]] = {}
# The plugins that workers have imported, and each kind's options by plugin.
_modules: dict[str, Any] = {}
_options: dict[str, dict[str, Any]] = {}


def install() -> None:
    _loaders.extend({loader for _name, loader in get_all_plugin_loaders()})
    around(PluginLoader, "_load_module_source")(_load_if_harmless)
    if "get_with_context" in vars(Jinja2Loader):
        around(Jinja2Loader, "get_with_context")(_search_once_for_jinjas_own)
    after(PluginLoader, "add_directory")(_forget_what_workers_found)


@contextlib.contextmanager
def for_workers() -> Iterator[None]:
    with _workers_loaders(), _workers_modules(), _workers_options():
        yield


@contextlib.contextmanager
def _workers_loaders() -> Iterator[None]:
    controllers = [vars(loader) for loader in _loaders]
    for loader in _loaders:
        if loader not in _views:
            _views[loader] = _view_of(loader)
        loader.__dict__ = _views[loader]
    try:
        yield
    finally:
        for loader, attributes in zip(_loaders, controllers):
            loader.__dict__ = attributes


@contextlib.contextmanager
def _workers_modules() -> Iterator[None]:
    # One that the controller has imported since is the controller's.
    for name in [name for name in _modules if name in sys.modules]:
        del _modules[name]
    sys.modules.update(_modules)
    try:
        yield
    finally:
        for name in _modules:
            sys.modules.pop(name, None)


@contextlib.contextmanager
def _workers_options() -> Iterator[None]:
    controllers = constants.config._plugins
    for kind, options in controllers.items():
        _options.setdefault(kind, {}).update(options)
    constants.config._plugins = _options
    try:
        yield
    finally:
        constants.config._plugins = controllers


def _view_of(loader: Any) -> dict[str, Any]:
    """The loader with all that it has found, but nothing loaded, so that each plugin is checked."""
    view = {name: _copied(value) for name, value in vars(loader).items()}
    paths = view["_plugin_path_cache"]
    paths.update({suffix: found.copy() for suffix, found in paths.items()})
    for cache in ("_module_cache", "_cached_non_collection_wrappers", "_loaded_j2_file_maps"):
        if view.get(cache):
            view[cache].clear()
    if view.get("_plugin_instance_cache"):
        view.update(_plugin_instance_cache={}, _paths=None)
    return view


def _copied(value: Any) -> Any:
    if isinstance(value, (dict, list, set)):
        return copy.copy(value)
    return value


def _is_harmless(loader: Any, file: str) -> bool:
    kind = kind_loaded_by(loader)
    name = builtin_name(file, kind)
    return name is not None and (kind in _HARMLESS_KINDS or name in _HARMLESS.get(kind, "").split())


def _load_if_harmless(original: Any, loader: Any, *args: Any, **kwargs: Any) -> Any:
    if not tentative.is_running:
        return original(loader, *args, **kwargs)
    _require_harmless(loader, (*args, *kwargs.values())[1])
    known = len(sys.modules)
    module = original(loader, *args, **kwargs)
    for name in list(sys.modules)[known:]:
        if name.startswith("ansible.plugins.") and name.count(".") > 2:
            _modules[name] = sys.modules[name]
    # The loader takes whatever module has that name already.
    _require_harmless(loader, module.__file__)
    return module


def _require_harmless(loader: Any, file: str) -> None:
    if _is_harmless(loader, file):
        return
    # A loader that takes all its plugins at once would keep the part that it has so far.
    if loader.subdir in ("filter_plugins", "test_plugins", "vars_plugins"):
        tentative.if_abandoned(lambda: _views.pop(loader, None))
    tentative.require_fork()


def _search_once_for_jinjas_own(
    original: Any, loader: Any, name: str, *args: Any, **kw: Any
) -> Any:
    """Each template that uses `default` or `length` makes Ansible search its own plugins first."""
    is_jinjas = name in FILTERS or name in TESTS
    if not (tentative.is_running and is_jinjas):
        return original(loader, name, *args, **kw)
    # In the workers' view, and so forgotten with it.
    found = vars(loader).setdefault("harness_searches", {})
    if name not in found:
        found[name] = original(loader, name, *args, **kw)
    return found[name]


def _forget_what_workers_found(_result: None, loader: Any, *_args: Any, **_kwargs: Any) -> None:
    view = _views.get(loader)
    if view is None or view["_extra_dirs"] != loader._extra_dirs:
        for found in (_views, _modules, _options):
            found.clear()
        templates.forget()
