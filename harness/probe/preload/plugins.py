"""Imports builtin plugins ahead of time, and keeps them on a shelf until the loader asks for them.

The loader takes whatever `sys.modules` has under a plugin's name, so a builtin left there would beat
a user's plugin of that name. A shelved one is handed over only for its own path.
"""

from __future__ import annotations

import contextlib
import importlib
import importlib.machinery
import os
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

from .. import noise
from ..patching import around

# Ansible loads every plugin of the kinds marked `*`. Of the others, these are in most plays.
_WANTED = {
    "action": "assert command debug fail gather_facts include_vars normal set_fact shell template",
    "become": "*",
    "cache": "memory",
    "callback": "*",
    "connection": "*",
    "filter": "*",
    "inventory": "auto host_list ini script toml yaml",
    "lookup": "dict env file items list vars",
    "shell": "*",
    "strategy": "linear",
    "test": "*",
    "vars": "*",
}


class Shelved(NamedTuple):
    loader: Any
    module: ModuleType
    # What importing it printed.
    printed: bytes
    # One that imports another plugin must see the run's choice of that plugin, so it runs again.
    stands_alone: bool


shelf: dict[str, Shelved] = {}


def preload() -> None:
    from ansible.plugins import loader as loaders

    for kind, names in _WANTED.items():
        loader = getattr(loaders, f"{kind}_loader", None)
        for name in _builtin_names(loader, names) if loader else ():
            with contextlib.suppress(Exception):
                _shelve(loader, name)
    code = {
        path: each.module.__loader__.get_code(each.module.__name__)
        for path, each in shelf.items()
        if not each.stands_alone or each.loader.subdir in ("filter_plugins", "test_plugins")
    }
    unclaimed = dict(shelf)

    @around(importlib.machinery.SourceFileLoader, "get_code")
    def _(original: Any, source: Any, name: str) -> Any:
        return code.get(source.path) or original(source, name)

    @around(loaders.PluginLoader, "_load_module_source")
    def _(original: Any, loader: Any, *args: Any, **kwargs: Any) -> Any:
        asked = (*args, *kwargs.values())
        if len(asked) == 2 and asked[1] in unclaimed:
            _hand_over(unclaimed.pop(asked[1]), asked[0])
        return original(loader, *args, **kwargs)


def _hand_over(plugin: Shelved, asked_as: str) -> None:
    name = plugin.module.__name__
    if name in sys.modules:
        return
    noise.repeat(plugin.printed)
    # Filters, and plugins asked for by their collection's name, get a module of another name.
    if plugin.stands_alone and name in (asked_as, f"{plugin.loader.package}.{asked_as}"):
        sys.modules[name] = plugin.module


def _builtin_names(loader: Any, names: str) -> list[str]:
    folder = importlib.import_module(loader.package).__path__[0]
    found = sorted(name[:-3] for name in os.listdir(folder) if name.endswith(".py"))
    return [name for name in found if name != "__init__" and names == "*" or name in names.split()]


def _shelve(loader: Any, name: str) -> None:
    with noise.captured() as printed, forgetting_plugins() as imported:
        module = importlib.import_module(f"{loader.package}.{name}")
    shelf[str(module.__file__)] = Shelved(loader, module, bytes(printed), len(imported) <= 1)


@contextlib.contextmanager
def forgetting_plugins() -> Iterator[list[str]]:
    """Undo the import of plugins, which it then lists, but not of the libraries that they use."""
    before = set(sys.modules)
    # Importing the callback `json` replaces the global of that name in its package.
    globals_before = {
        name: dict(vars(sys.modules[name])) for name in filter(_holds_plugins, before)
    }
    forgotten: list[str] = []
    try:
        yield forgotten
    finally:
        for name in sys.modules.keys() - before:
            package, _, leaf = name.rpartition(".")
            if _holds_plugins(package):
                forgotten.append(name)
                del sys.modules[name]
                vars(sys.modules[package]).pop(leaf, None)
                if leaf in globals_before.get(package, ()):
                    setattr(sys.modules[package], leaf, globals_before[package][leaf])


def _holds_plugins(package: str) -> bool:
    return package.rpartition(".")[0] == "ansible.plugins" or package.endswith("docs_fragments")
