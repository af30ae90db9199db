"""Work that a warm server does once, so that its runs need not.

Only Ansible's own files are read, and nothing is registered with Ansible before a run asks for it,
so a user's plugin wins or loses exactly as it does cold.
"""

from __future__ import annotations

import contextlib
import importlib

from . import options, plugins, routing

# What a run imports only once it needs it. No release has them all.
_LATE_IMPORTS = (
    "ansible._internal._json._profiles._inventory_legacy",
    "ansible.modules",
    "ansible.playbook.handler_task_include",
    "ansible.playbook.included_file",
    "ansible.playbook.role_include",
    "multiprocessing.popen_fork",
    "multiprocessing.queues",
    "multiprocessing.synchronize",
    "pkgutil",
)


def preload() -> None:
    for step in (_import_late_modules, routing.preload, plugins.preload, options.preload):
        # Each step hooks Ansible last, so on a release that it no longer fits runs are only slower.
        with contextlib.suppress(Exception):
            step()


def _import_late_modules() -> None:
    for name in _LATE_IMPORTS:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
