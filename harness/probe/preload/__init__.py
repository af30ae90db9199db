"""Work that a warm server does once, so that its runs need not.

Only Ansible's own files are read, and nothing is registered with Ansible before a run asks for it,
so a user's plugin wins or loses exactly as it does cold.
"""

from __future__ import annotations

import contextlib

from . import filters, folders, libraries, options, plugins, routing

_STEPS = (
    libraries.import_late_modules,
    routing.preload,
    folders.preload,
    plugins.preload,
    options.preload,
    filters.preload,
    libraries.exercise_jinja,
    libraries.compile_patterns,
    libraries.resolve_result_fields,
    libraries.fill_type_caches,
)


def preload() -> None:
    for step in _STEPS:
        # Each step hooks Ansible last, so on a release that it no longer fits runs are only slower.
        with contextlib.suppress(Exception):
            step()
