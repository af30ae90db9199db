"""Describes a variable's stored value once, however many hosts of a task read it."""

from __future__ import annotations

from . import settings, tentative
from .shapes import snapshot

# Each entry holds the value that its key is the id of, so that no id is reused.
_described: dict[int, tuple[object, str]] = {}


def snapshot_once(value: object) -> str:
    """Only in the controller's process is it known whether a task may change a value in place."""
    if not (tentative.is_running or (settings.force and settings.accelerate)):
        return snapshot(value)
    if id(value) not in _described:
        _described[id(value)] = (value, snapshot(value))
    return _described[id(value)][1]


def forget() -> None:
    _described.clear()
