"""Work that a warm server does once, so that its runs need not."""

from __future__ import annotations

import importlib

_LATE_IMPORTS = ("ansible.plugins.strategy", "ansible.plugins.inventory", "ansible.plugins.shell")


def preload() -> None:
    for name in _LATE_IMPORTS:
        importlib.import_module(name)
