"""Says which plugin a piece of code belongs to, and whether the user has allowed its effects."""

from __future__ import annotations

import functools
import os
import re
from typing import Any, Callable, NamedTuple

from .. import settings
from ..ownership import owner_of

# The name under which Ansible imports a plugin's file, wherever that is kept.
_MODULE = re.compile(r"ansible(?:_collections\.(\w+\.\w+)|\.legacy)?\.plugins\.(\w+)\.")
_NO_PLUGINS = ("module_utils", "plugin_utils", "modules")
_NO_OPTIONS = ("terms", "variables", "wantlist")


class Plugin(NamedTuple):
    kind: str
    name: str
    # `ansible.builtin`, `ansible.legacy` for a project's own, or a collection's name.
    collection: str
    # A file of filters or tests has a name of its own, which stands for all of them.
    file_name: str

    @property
    def is_builtin(self) -> bool:
        return self.collection == "ansible.builtin"

    @property
    def label(self) -> str:
        """The name that messages tell the user to allow."""
        if self.collection in ("ansible.builtin", "ansible.legacy"):
            return self.name
        return f"{self.collection}.{self.name}"

    @property
    def names(self) -> list[str]:
        """All that the user may call it."""
        prefixes = ["", self.collection + "."]
        if self.is_builtin:
            prefixes.append("ansible.legacy.")
        return [prefix + name for prefix in prefixes for name in (self.name, self.file_name)]

    @property
    def is_allowed(self) -> bool:
        return not set(settings.allow).isdisjoint(self.names)

    def may(self, effect: str) -> bool:
        """Whether the user has allowed it effects of this kind."""
        if settings.modules == "run":
            return True
        if effect == "module":
            return False
        if self.is_allowed:
            return True
        # A connection's socket is a way to a host, which only `--modules run` opens.
        return effect == "network" and settings.network and self.kind != "connection"


def plugin_of(module_globals: dict[str, Any]) -> Plugin | None:
    """The plugin whose file has these globals."""
    found = _MODULE.match(str(module_globals.get("__name__")))
    file = module_globals.get("__file__")
    if not found or not file or found.group(2) in _NO_PLUGINS:
        return None
    return plugin_in(file, found.group(2), found.group(1))


def plugin_in(file: str, kind: str, collection: str | None) -> Plugin:
    if owner_of(file) == "ansible":
        collection = "ansible.builtin"
    name = os.path.splitext(os.path.basename(file))[0]
    return Plugin(kind, name, collection or "ansible.legacy", name)


def plugin_of_instance(instance: Any, kind: str) -> Plugin:
    """By the file that Ansible loaded, since several files may share one class."""
    cls = type(instance)
    found = _MODULE.match(cls.__module__)
    file = getattr(instance, "_original_path", None) or cls.__module__.rpartition(".")[2]
    return plugin_in(file, kind, found.group(1) if found else None)


def terms_and_options(args: Any, kwargs: Any) -> tuple[Any, dict[str, Any]]:
    """Of a call of a lookup's `run`."""
    terms = args[0] if args else kwargs.get("terms")
    return terms, {name: kwargs[name] for name in kwargs if name not in _NO_OPTIONS}


def around_functions(file: Plugin, call: Callable[[Plugin, Any, Any, Any], Any]) -> Any:
    """A hook for `filters` or `tests`. `call` gets each call's plugin, function and arguments."""

    def watched(name: str, function: Any) -> Any:
        plugin = file._replace(name=name)
        # This also copies the marks by which a filter asks for Jinja's context or undefined values.
        return functools.wraps(function)(lambda *args, **kw: call(plugin, function, args, kw))

    def list_functions(original: Any, instance: Any) -> Any:
        functions = original(instance)
        if not isinstance(functions, dict):
            return functions
        return {
            name: watched(str(name), function) if callable(function) else function
            for name, function in functions.items()
        }

    return list_functions
