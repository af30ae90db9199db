"""Forks one `ansible-playbook` run for each request, and outlives neither the harness nor its runs.

A warm server has Ansible loaded before it forks. A cold one has not, so its run starts as stock
Ansible does. Standard input is a pipe that the harness never writes to: its end means "stop".
"""

from __future__ import annotations

import gc
import os
import select
import shutil
import signal
import socket
import sys

from . import channel, noise, processes, session

_LIFELINE = 0


def serve(control_fd: int, script: str, *, warm: bool) -> None:
    control = socket.socket(fileno=control_fd)
    control.set_inheritable(False)
    home = os.environ.pop("ANSIBLE_HARNESS_SERVER_HOME")
    try:
        printed = _warm_up() if warm else b""
        while True:
            request, files = channel.receive(control)
            pid = os.fork()
            if pid == 0:
                session.run(script, request, files, control, printed)
            for file in files:
                os.close(file)
            try:
                status = _wait(pid)
            finally:
                processes.end_all(request["scratch"])
            channel.send(control, {"exit": status})
    except (EOFError, ConnectionError):
        shutil.rmtree(home, ignore_errors=True)
        sys.stderr.flush()
        os._exit(0)


def _warm_up() -> bytes:
    """Load Ansible, and return what that printed."""
    from . import preload

    # Nearly all that is made here is kept, so collecting would only cost time.
    gc.disable()
    with noise.captured() as printed:
        session.load_ansible()
    with noise.captured():
        preload.preload()
    gc.freeze()
    gc.enable()
    return bytes(printed)


def _wait(pid: int) -> int:
    """The run's exit status, negative for a signal. Raises EOFError if the harness goes first."""
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wake)
    try:
        while True:
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
            if _LIFELINE in select.select([_LIFELINE, woken], [], [])[0]:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
                raise EOFError
            os.read(woken, 64)
    finally:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.close(woken)
        os.close(wake)
