"""Lists each folder of builtin plugins once. Ansible does so for every task on every host."""

from __future__ import annotations

import functools
import glob
import os
import types
from typing import Any

from ansible.plugins import loader

from ..ownership import BUILTIN_PLUGINS

_list_once = functools.lru_cache(maxsize=None)(glob.glob)


def install() -> None:
    if getattr(loader, "glob", None) is glob:
        loader.glob = types.SimpleNamespace(**{**vars(glob), "glob": _list})


def _list(pattern: Any) -> list[Any]:
    if isinstance(pattern, str) and pattern.startswith(BUILTIN_PLUGINS + os.sep):
        return list(_list_once(pattern))
    return glob.glob(pattern)
