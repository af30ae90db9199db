"""Watches inventory sources being parsed: which fail, and which line sets each variable."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import Any

from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.inventory.manager import InventoryManager
from ansible.plugins.inventory import BaseInventoryPlugin
from ansible.utils.display import Display

from .. import stream
from ..patching import after, around, harmless
from .errors import message_of, origin_of_error
from .origins import Origin, origin_of

_DEFAULT_SOURCE = "/etc/ansible/hosts"

_source: str | None = None
_plugin: Any = None
_failures: list[dict[str, Any]] = []

# Only for keys that do not carry the right position themselves, to keep large inventories light.
_origins: dict[tuple[type, str], dict[str, Origin | None]] = {}
_replaced: dict[tuple[type, str, str], list[tuple[Origin | None, Any]]] = {}
_last_origin: Origin | None = None


def definitions(entity: Any, key: str, value: Any) -> Iterator[tuple[Origin | None, Any]]:
    """Each value that the inventory gave `key` on this host or group, the winner last."""
    yield from _replaced.get((type(entity), entity.name, key), ())
    yield _origins.get((type(entity), entity.name), {}).get(key) or origin_of(key), value


def install() -> None:
    for owner in (Host, Group):

        @around(owner, "set_variable")
        def _(original: Any, entity: Any, key: Any, value: Any) -> Any:
            _note_definition(entity, key)
            return original(entity, key, value)

    @after(BaseInventoryPlugin, "parse")
    def _(_result: None, plugin: Any, *_: Any, **__: Any) -> None:
        global _plugin
        _plugin = plugin

    @around(InventoryManager, "parse_source")
    def _(original: Any, manager: Any, source: str, *args: Any, **kwargs: Any) -> Any:
        global _source, _plugin, _failures
        _source, _failures = source, []
        parsed = False
        try:
            parsed = original(manager, source, *args, **kwargs)
        finally:
            _source = _plugin = None
            if not parsed:
                _report_unparsed(source)
        return parsed

    @after(Display, "warning")
    def _(*_: Any, **__: Any) -> None:
        if _source is not None:
            _collect_failures()


@harmless
def _note_definition(entity: Any, key: Any) -> None:
    global _last_origin
    origin = origin_of(key)
    if key in entity.vars:
        stored = next(stored for stored in entity.vars if stored == key)
        earlier = list(definitions(entity, stored, entity.vars[key]))
        _replaced[type(entity), entity.name, key] = earlier
    elif origin:
        return
    if origin is None and _source is not None:
        origin = (_source, getattr(_plugin, "lineno", None), None)
        # The variables of one INI line share one tuple.
        origin = _last_origin = _last_origin if origin == _last_origin else origin
    _origins.setdefault((type(entity), entity.name), {})[key] = origin


def _collect_failures() -> None:
    """`parse_source` keeps each plugin's exception in a local, and only prints it."""
    global _failures
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_name != "parse_source":
        frame = frame.f_back
    if frame:
        _failures = frame.f_locals.get("failures", [])


@harmless
def _report_unparsed(source: str) -> None:
    if os.path.isdir(source) or (source == _DEFAULT_SOURCE and not os.path.exists(source)):
        return
    attempts = [
        {
            "plugin": str(failure["plugin"]).rpartition(".")[2],
            "message": message_of(failure["exc"]),
            "origin": origin_of_error(failure["exc"]),
        }
        for failure in _failures
    ]
    stream.emit("unparsed_inventory", source=source, attempts=attempts)
