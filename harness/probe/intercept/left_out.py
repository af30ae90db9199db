"""Passes over the tasks that a case leaves out, where Ansible drops those of `--skip-tags`."""

from __future__ import annotations

import functools
from typing import Any

from ansible.playbook.task import Task

from .. import settings
from ..observe.origins import origin_of_task, real_path
from ..patching import around


def install() -> None:
    @around(Task, "evaluate_tags")
    def is_wanted(original: Any, task: Any, *args: Any, **kwargs: Any) -> Any:
        origin = origin_of_task(task) if settings.left_out else None
        if origin and (real_path(origin[0]), origin[1]) in _places():
            return False
        return original(task, *args, **kwargs)


@functools.lru_cache(maxsize=None)
def _places() -> set[tuple[str, int]]:
    """Asked only once a run has its settings, so a warm server keeps no answer."""
    return {(real_path(file), line) for file, line in settings.left_out}
