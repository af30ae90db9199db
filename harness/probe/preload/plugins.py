"""Imports builtin plugins ahead of time, and keeps them on a shelf until the loader asks for them.

The loader takes whatever `sys.modules` has under a plugin's name, so a builtin left there would
beat a user's plugin of that name. A shelved one is handed over only for its own path.
"""

from __future__ import annotations

import contextlib
import importlib
import importlib.machinery
import importlib.util
import os
import sys
import warnings
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from .. import noise
from ..patching import around
from ..plugin_loaders import kind_loaded_by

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
    code: CodeType
    # The plugin under each name that the loader is known to give it.
    modules: list[ModuleType]
    # What importing it printed.
    printed: bytes
    # One that imports another plugin must see the run's choice of that plugin, so it runs again.
    stands_alone: bool


shelf: dict[str, Shelved] = {}
forgotten_files: set[str] = set()


def preload() -> None:
    from ansible.plugins import loader as loaders

    for kind, names in _WANTED.items():
        loader = getattr(loaders, f"{kind}_loader", None)
        for path in _builtin_paths(loader, names) if loader else ():
            # Such as one that needs a missing library. The run will meet the same error.
            with contextlib.suppress(Exception):
                shelf[path] = _import(loader, path)
    unasked = set(shelf)

    @around(importlib.machinery.SourceFileLoader, "get_code")
    def reuse_compiled_code(original: Any, source: Any, name: str) -> Any:
        return shelf[source.path].code if source.path in shelf else original(source, name)

    @around(loaders.PluginLoader, "_load_module_source")
    def reuse_loaded_module(original: Any, loader: Any, *args: Any, **kwargs: Any) -> Any:
        asked = (*args, *kwargs.values())
        if len(asked) == 2 and asked[1] in shelf:
            name, path = asked
            if path in unasked:
                unasked.remove(path)
                noise.repeat(shelf[path].printed)
            _hand_over(shelf[path], name)
        return original(loader, *args, **kwargs)


def _hand_over(plugin: Shelved, asked_as: str) -> None:
    for module in plugin.modules if plugin.stands_alone else ():
        if module.__name__ in (asked_as, f"{plugin.loader.package}.{asked_as}"):
            sys.modules.setdefault(module.__name__, module)


def _builtin_paths(loader: Any, names: str) -> list[str]:
    folder = importlib.import_module(loader.package).__path__[0]
    found = {name[:-3] for name in os.listdir(folder) if name.endswith(".py")} - {"__init__"}
    wanted = found if names == "*" else found.intersection(names.split())
    return [os.path.join(folder, f"{name}.py") for name in sorted(wanted)]


def _module_names(loader: Any, path: str) -> list[str]:
    """A wrong guess costs only time: the loader then runs the plugin's code under its own name."""
    release = tuple(map(int, sys.modules["ansible.release"].__version__.split(".")[:2]))
    name, kind = os.path.basename(path)[:-3], kind_loaded_by(loader)
    if release < (2, 9):
        return [name, path[:-3]] if _WANTED[kind] == "*" else [name]
    if kind in ("filter", "test"):
        return [f"{abs(hash(path))}_{name}" if release < (2, 19) else f"{name}_{abs(hash(path))}"]
    return [name]


def _import(loader: Any, path: str) -> Shelved:
    names = [f"{loader.package}.{name}" for name in _module_names(loader, path)]
    code = importlib.machinery.SourceFileLoader(names[0], path).get_code(names[0])
    assert code is not None
    with noise.captured() as printed, forgetting_plugins() as others, warnings.catch_warnings():
        # The loader ignores these too.
        warnings.simplefilter("ignore", RuntimeWarning)
        # Ansible itself imports a few plugins.
        modules = [sys.modules.get(name) or _execute(code, name, path) for name in names]
    return Shelved(loader, code, modules, bytes(printed), stands_alone=not others)


def _execute(code: CodeType, name: str, path: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        exec(code, vars(module))
    finally:
        del sys.modules[name]
    return module


@contextlib.contextmanager
def forgetting_plugins() -> Iterator[list[str]]:
    """Undo the import of plugins, which it then lists, but not of the libraries that they use."""
    before = set(sys.modules)
    # Importing the callback `json` replaces the global of that name in its package.
    packages = [f"ansible.plugins.{kind}" for kind in _WANTED]
    globals_before = {name: dict(vars(sys.modules[name])) for name in before.intersection(packages)}
    forgotten: list[str] = []
    try:
        yield forgotten
    finally:
        for name in sys.modules.keys() - before:
            package, _, leaf = name.rpartition(".")
            if _holds_plugins(package):
                forgotten.append(name)
                forgotten_files.add(str(sys.modules.pop(name).__file__))
                vars(sys.modules[package]).pop(leaf, None)
                if leaf in globals_before.get(package, ()):
                    setattr(sys.modules[package], leaf, globals_before[package][leaf])


def _holds_plugins(package: str) -> bool:
    return package.rpartition(".")[0] == "ansible.plugins" or package.endswith("docs_fragments")
