"""Where Ansible says that a value or a key was written."""

from __future__ import annotations

import functools
import os
from typing import Any, Optional, Tuple

from ..patching import optional_module
from ..shapes import address_of

# File, line and column, counted from 1.
Origin = Tuple[str, Optional[int], Optional[int]]

real_path = functools.lru_cache(maxsize=None)(os.path.realpath)
_tags = optional_module("ansible._internal._datatag._tags")
# By their ids, the mappings whose place Ansible does not know. Holding one keeps its id its own.
_noted: dict[int, tuple[Any, Origin]] = {}


def note_origin(mapping: Any, origin: Origin) -> None:
    _noted[address_of(mapping)] = mapping, origin


def origin_of_task(task: Any) -> Origin | None:
    if address_of(getattr(task, "_ds", None)) in _noted:
        return origin_of(task._ds)
    file, _, line = str(task.get_path()).rpartition(":")
    return (file, int(line), None) if file and line.isdigit() else None


def origin_of(value: Any) -> Origin | None:
    if address_of(value) in _noted:
        return _noted[address_of(value)][1]
    if _tags:
        tag = _tags.Origin.get_tag(value)
        return (str(tag.path), tag.line_num, tag.col_num) if tag and tag.path else None
    if not hasattr(type(value), "ansible_pos"):
        return None
    file, line, column = value.ansible_pos
    return (str(file), line, column) if file and not file.startswith("<") else None
