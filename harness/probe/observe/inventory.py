"""Watches inventory sources being parsed: which fail, and which line sets each variable."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import Any

from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.inventory.manager import InventoryManager
from ansible.plugins.inventory import BaseFileInventoryPlugin
from ansible.utils.display import Display

from .. import limits, stream
from ..patching import after, around, harmless
from ..recorded import short_name
from .errors import message_of, origin_of_error
from .origins import Origin, origin_of

_DEFAULT_SOURCE = "/etc/ansible/hosts"

_source: str | None = None
_plugin: Any = None
_stopped_at: int | None = None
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
        def note_inventory_variable(original: Any, entity: Any, key: Any, value: Any) -> Any:
            _note_definition(entity, key)
            return original(entity, key, value)

    # From 2.19 the plugins that read files have another base class than the rest.
    @after(next(base for base in BaseFileInventoryPlugin.__mro__ if "parse" in vars(base)), "parse")
    def note_parsing_plugin(_result: None, plugin: Any, *_: Any, **__: Any) -> None:
        global _plugin
        _plugin = plugin
        if _is_ini(getattr(plugin, "_load_name", "")) and "_parse" not in vars(plugin):
            around(plugin, "_parse")(_note_where_it_stops)

    @around(InventoryManager, "parse_source")
    def watch_source(original: Any, manager: Any, source: str, *args: Any, **kwargs: Any) -> Any:
        global _source, _plugin, _failures, _stopped_at
        _source, _failures, _stopped_at = source, [], None
        parsed = False
        try:
            limits.check_size(source)
            parsed = original(manager, source, *args, **kwargs)
        except limits.Exceeded as exceeded:
            exceeded.line = _stopped_at
            limits.refuse(source, exceeded)
        finally:
            _source = _plugin = None
            if not parsed:
                _report_unparsed(source)
        return parsed

    @after(Display, "warning")
    def note_parse_failures(*_: Any, **__: Any) -> None:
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
        origin = (_source, _line_reached(_plugin), None)
        # The variables of one INI line share one tuple.
        origin = _last_origin = _last_origin if origin == _last_origin else origin
    _origins.setdefault((type(entity), entity.name), {})[key] = origin


def _is_ini(plugin_name: object) -> bool:
    return short_name(str(plugin_name)) == "ini"


def _note_where_it_stops(original: Any, *args: Any) -> Any:
    """Many of the INI plugin's errors name no line."""
    global _stopped_at
    try:
        return original(*args)
    except BaseException:
        _stopped_at = _line_reached(_plugin)
        raise


def _where(source: str, failure: dict[str, Any]) -> Origin | None:
    origin = origin_of_error(failure["exc"])
    has_line = (origin and origin[1]) or f"{source}:" in message_of(failure["exc"])
    return (source, _stopped_at, None) if _is_ini(failure["plugin"]) and not has_line else origin


def _line_reached(plugin: Any) -> int | None:
    """Only the INI plugin keeps count. From 2.19 it does so in an `Origin`."""
    origin = getattr(plugin, "_origin", None)
    return getattr(plugin, "lineno", None) or getattr(origin, "line_num", None)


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
            "plugin": short_name(str(failure["plugin"])),
            "message": message_of(failure["exc"]),
            "origin": _where(source, failure),
        }
        for failure in _failures
    ]
    stream.emit("unparsed_inventory", source=source, attempts=attempts)
