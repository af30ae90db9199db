"""The list of a run's live processes, as empty files named by process id.

From 2.19 each worker leaves the run's process group, so ending the group is not enough. The list is
on disk so that whichever of the server and the harness survives can end what is left.
"""

from __future__ import annotations

import contextlib
import os
import signal

_PREFIX = "pid-"


def _entry(scratch: str) -> str:
    return os.path.join(scratch, _PREFIX + str(os.getpid()))


def enrol(scratch: str) -> None:
    os.close(os.open(_entry(scratch), os.O_CREAT | os.O_WRONLY, 0o600))


def withdraw(scratch: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(_entry(scratch))


def end_all(scratch: str) -> None:
    """Kill each listed process's group. A worker that leads none dies with the run's group."""
    with contextlib.suppress(FileNotFoundError):
        for name in os.listdir(scratch):
            if name.startswith(_PREFIX):
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(int(name[len(_PREFIX) :]), signal.SIGKILL)
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(os.path.join(scratch, name))
