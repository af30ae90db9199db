"""Keeps forced code to the plugins that have no effects, and to those that the user allows."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any, NoReturn

from ansible.plugins.loader import PluginLoader

from .. import settings
from ..ownership import builtin_name
from ..patching import around
from ..plugin_loaders import kind_loaded_by, scope_in
from ..recorded import short_name

# Ansible's own plugin files that only compute, or read the controller's files and environment.
_WITHOUT_EFFECTS = {
    "action": "copy include_vars set_fact template",
    "lookup": """
        cartesian config csvfile dict env file fileglob first_found flattened indexed_items ini
        inventory_hostnames items list nested random_choice sequence subelements template together
        unvault varnames vars
    """,
    "filter": "core encryption ipaddr json_query mathstuff urls urlsplit",
    "test": "core files mathstuff uri",
}

_is_on = False
_refusals: list[str] = []


class NotAllowed(BaseException):
    """Not an `Exception`, which Ansible would reword, and `errors='ignore'` would swallow."""


def install() -> None:
    around(PluginLoader, "get")(_check_plugin)
    around(PluginLoader, "_load_module_source")(_check_functions)


def turn_on() -> None:
    """Until its first play starts, Ansible does only what it does in any run."""
    global _is_on
    _is_on = True


@contextlib.contextmanager
def noticing() -> Iterator[None]:
    """Raises `NotAllowed` also if a bare `except` inside the block has swallowed it."""
    _refusals.clear()
    try:
        yield
    finally:
        if _refusals:
            raise NotAllowed(_refusals[0])


def _is_allowed(kind: str, name: str, file: str) -> bool:
    assert settings.force is not None
    if short_name(name) in map(short_name, settings.force):
        return True
    return builtin_name(file, kind) in _WITHOUT_EFFECTS[kind].split()


def _refuse(kind: str, name: str) -> NoReturn:
    _refusals.append(f"forced code may not run the {kind} `{name}`")
    raise NotAllowed(_refusals[-1])


def _check_plugin(original: Any, finder: Any, name: str, *args: Any, **kwargs: Any) -> Any:
    """It goes by the file, since a project's plugin may have the name of a builtin one."""
    kind = kind_loaded_by(finder)
    if _is_on and kind in ("action", "lookup"):
        file = finder.find_plugin(name, **scope_in(kwargs))
        if file and not _is_allowed(kind, name, file):
            _refuse(kind, name)
    return original(finder, name, *args, **kwargs)


def _check_functions(original: Any, loader: Any, *args: Any, **kwargs: Any) -> Any:
    """A file of filters or tests must be imported to say which it has, so each call is checked."""
    module, kind = original(loader, *args, **kwargs), kind_loaded_by(loader)
    plugin = getattr(module, loader.class_name, None) if kind in ("filter", "test") else None
    if not hasattr(plugin, kind + "s"):
        return module

    @around(plugin, kind + "s")
    def checked_functions(listing: Any, instance: Any) -> dict[str, Any]:
        functions = dict(listing(instance))
        for name, function in functions.items():
            if not _is_allowed(kind, name, module.__file__):
                functions[name] = _checked(kind, name, function)
        return functions

    return module


def _checked(kind: str, name: str, function: Any) -> Any:
    @functools.wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        if _is_on:
            _refuse(kind, name)
        return function(*args, **kwargs)

    return checked
