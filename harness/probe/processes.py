"""The list of a run's live processes, as empty files named by process id.

From 2.19 each worker leaves the run's process group, so ending the group is not enough. The list is
on disk so that whichever of the server and the harness survives can end what is left.
"""

from __future__ import annotations

import contextlib
import os
import signal
from pathlib import Path

from . import tentative

_PREFIX = "pid-"


def _entry(scratch: str, pid: int | None = None) -> str:
    return os.path.join(scratch, _PREFIX + str(pid or os.getpid()))


def enrol(scratch: str) -> None:
    Path(_entry(scratch)).touch(0o600)


def withdraw(scratch: str) -> None:
    # A worker in the controller's process ends, but the process goes on.
    if tentative.is_running:
        return
    with contextlib.suppress(FileNotFoundError):
        os.unlink(_entry(scratch))


def has_vanished(scratch: str) -> bool:
    """Whether a listed process has ended without withdrawing."""
    try:
        for pid in _listed(scratch):
            os.kill(pid, 0)
    except ProcessLookupError:
        return os.path.exists(_entry(scratch, pid))
    return False


def end_all(scratch: str) -> None:
    """Kill each listed process's group. A worker that leads none dies with the run's group."""
    for pid in _listed(scratch):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(_entry(scratch, pid))


def _listed(scratch: str) -> list[int]:
    try:
        names = os.listdir(scratch)
    except FileNotFoundError:
        return []
    return [int(name[len(_PREFIX) :]) for name in names if name.startswith(_PREFIX)]
