"""The harness's end of one probe server: starts it, has it run Ansible, and ends it."""

import contextlib
import errno
import fcntl
import itertools
import os
import select
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from harness import probe
from harness.errors import HarnessError, NoRoom
from harness.probe import channel, processes
from harness.runner.invocation import Configuration
from harness.runner.output import BoundedOutput
from harness.trace.errors import last_error

_LAUNCHER = Path(probe.__file__).with_name("launch.py")
_GRACE_SECONDS = 2
_LITTLE_OUTPUT_BYTES = 1 << 14
_PAUSE_SECONDS = 0.02
# What Ansible exits with when it notices a dead worker itself.
_DEAD_WORKER_STATUS = 1
# Ansible removes a file that did not fit, so a disk that was full has a little room again.
_LITTLE_ROOM_BYTES = 100 << 20


class ServerLost(Exception):
    """The server ended without answering. `output` is what it and its run had printed."""

    def __init__(self, output: str) -> None:
        self.output = output


@dataclass
class Run:
    # None if the run was stopped for taking too long.
    status: int | None
    output: str


class Server:
    """Runs one request at a time. Only `interrupt` may be called from another thread."""

    def __init__(self, configuration: Configuration, *, warm: bool) -> None:
        self.configuration = configuration
        self.warm = warm
        self._numbers = itertools.count()
        # A short name, since Ansible puts sockets below it and their paths are limited.
        self._home = Path(tempfile.mkdtemp(prefix="ah-"))
        self._control, theirs = socket.socketpair()
        environment = configuration.environment
        try:
            with theirs:
                self._process = subprocess.Popen(
                    [
                        environment.interpreter,
                        _LAUNCHER,
                        str(theirs.fileno()),
                        environment.playbook_script,
                        "warm" if warm else "cold",
                    ],
                    cwd=configuration.cwd,
                    env={
                        **dict(configuration.variables),
                        "ANSIBLE_LOCAL_TEMP": str(self._home),
                        "ANSIBLE_HARNESS_SERVER_HOME": str(self._home),
                    },
                    stdin=subprocess.PIPE,
                    # Pipes, like each run's: Python decides at start-up whether it can seek.
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    pass_fds=[theirs.fileno()],
                    # Ctrl-C is for the harness, which ends its servers in order.
                    start_new_session=True,
                )
        except OSError as error:
            self._control.close()
            shutil.rmtree(self._home)
            raise HarnessError(f"Ansible {environment.ansible} could not start: {error}") from None

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @contextlib.contextmanager
    def workspace(self) -> Iterator[tuple[Path, IO[bytes]]]:
        """A private folder for one run, and a file with no name for its raw trace."""
        scratch = self._home / str(next(self._numbers))
        scratch.mkdir(0o700)
        try:
            with tempfile.TemporaryFile(dir=scratch) as trace:
                fcntl.fcntl(trace, fcntl.F_SETFL, os.O_APPEND)
                yield scratch, trace
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def run(
        self,
        request: dict[str, Any],
        trace: IO[bytes],
        timeout: float | None,
        ask: Callable[[str], str],
    ) -> Run:
        output = BoundedOutput()
        reading, writing = os.pipe()
        os.set_blocking(reading, False)
        try:
            try:
                channel.send(self._control, request, [writing, trace.fileno()])
                status = self._attend(request["scratch"], reading, output, timeout, ask)
                if status is None:
                    self.stop()
            except (EOFError, ConnectionError):
                # Python prints why it is leaving after it has closed the socket.
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(_GRACE_SECONDS)
                output.drain(reading)
                assert self._process.stdout is not None
                os.set_blocking(self._process.stdout.fileno(), False)
                output.drain(self._process.stdout.fileno())
                raise ServerLost(output.text()) from None
            output.drain(reading)
            run = Run(status, output.text())
            self._check_room(run)
            return run
        except BaseException:
            self.stop()
            raise
        finally:
            os.close(reading)
            os.close(writing)

    def _check_room(self, run: Run) -> None:
        """Ansible's own temporary files lie beside the trace, and may be what did not fit."""
        cause = os.strerror(errno.ENOSPC)
        if cause in run.output and shutil.disk_usage(self._home).free < _LITTLE_ROOM_BYTES:
            raise NoRoom(self._home.parent, cause)

    def _attend(
        self,
        scratch: str,
        reading: int,
        output: BoundedOutput,
        timeout: float | None,
        ask: Callable[[str], str],
    ) -> int | None:
        deadline = time.monotonic() + (timeout or float("inf"))
        last_whole = time.monotonic()
        while (left := deadline - time.monotonic()) > 0:
            # A killed server's run still holds the socket open, so look in on the server too.
            ready = select.select([reading, self._control.fileno()], [], [], min(left, 0.25))[0]
            if reading in ready and output.drain(reading) < _LITTLE_OUTPUT_BYTES:
                # Being woken for each line would take the core from Ansible each time.
                ready += select.select([self._control.fileno()], [], [], _PAUSE_SECONDS)[0]
            if self._control.fileno() in ready:
                message, _ = channel.receive(self._control)
                if "exit" in message:
                    return int(message["exit"])
                if "unwritten" in message:
                    raise NoRoom(self._home.parent, message["unwritten"])
                asked_at = time.monotonic()
                channel.send(self._control, {"answer": ask(message["prompt"])})
                deadline += time.monotonic() - asked_at
            elif not self.is_alive:
                raise EOFError
            elif ready or not processes.has_vanished(scratch):
                last_whole = time.monotonic()
            elif time.monotonic() - last_whole > _GRACE_SECONDS:
                # Ansible waits for ever for a worker that left with status 0.
                self.stop()
                return _DEAD_WORKER_STATUS
        return None

    def interrupt(self) -> None:
        """Make the server kill its run and leave."""
        assert self._process.stdin is not None
        self._process.stdin.close()
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)

    def stop(self) -> None:
        self.interrupt()
        try:
            self._process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        assert self._process.stdout is not None
        self._process.stdout.close()
        self._control.close()
        for scratch in self._home.glob("[0-9]*"):
            processes.end_all(str(scratch))
        shutil.rmtree(self._home, ignore_errors=True)


def not_started(output: str) -> str:
    return f"Ansible could not start: {last_error(output)}"
