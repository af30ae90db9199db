"""pdb on the harness's terminal, from a worker that has no terminal of its own."""

from __future__ import annotations

import contextlib
import fcntl
import os
import pdb
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from ansible.release import __version__ as ansible_version

from . import processes, record, settings
from .observe.operations import recorder

_PROBE = __name__.rpartition(".")[0]
_SECONDS_TO_BE_KILLED = 10


class Terminal:
    """One worker's use of the terminal. It keeps its turn from its first stop to its task's end."""

    def __init__(self, debug: dict[str, Any], host: str, task: str) -> None:
        self.heading = f"Ansible {ansible_version}, host {host!r}, task {task!r}"
        self._debug = debug
        self._no_post_mortems = os.path.join(debug["notes"], "no-post-mortems")
        self._stops: int | None = None

    def wait_for_turn(self) -> int:
        if self._stops is None:
            path = os.path.join(self._debug["notes"], "stops")
            self._stops = os.open(path, os.O_WRONLY | os.O_APPEND)
            with _task_timeout_paused():
                fcntl.flock(self._stops, fcntl.LOCK_EX)
        return self._stops

    def release(self) -> None:
        if self._stops is not None:
            os.close(self._stops)
            self._stops = None

    def note_stop(self, file: str, line: int) -> None:
        os.write(self.wait_for_turn(), os.fsencode(f"{file}:{line}\0"))

    def wants_post_mortem(self) -> bool:
        if not self._debug["post_mortem"]:
            return False
        # The user may decline at the prompt of the worker ahead.
        self.wait_for_turn()
        return not os.path.exists(self._no_post_mortems)

    def decline_post_mortems(self) -> None:
        Path(self._no_post_mortems).touch(0o600)

    def end_command(self) -> NoReturn:
        """As Ctrl-C would. An exception could be caught by the plugin, which would then go on."""
        os.kill(self._debug["harness"], signal.SIGINT)
        time.sleep(_SECONDS_TO_BE_KILLED)
        processes.end_all(settings.scratch)
        os._exit(1)

    @contextlib.contextmanager
    def as_standard_streams(self) -> Iterator[None]:
        """Descriptors too, since Python edits lines and keeps history only on 0 and 1."""
        self.wait_for_turn()
        streams, descriptors = (sys.stdin, sys.stdout, sys.stderr), [os.dup(n) for n in range(3)]
        device = os.open(self._debug["terminal"], os.O_RDWR | os.O_NOCTTY)
        for number in range(3):
            os.dup2(device, number)
        os.close(device)
        try:
            with open(0, closefd=False) as keys, open(
                1, "w", buffering=1, errors="backslashreplace", closefd=False
            ) as screen:
                sys.stdin, sys.stdout, sys.stderr = keys, screen, screen
                yield
        finally:
            sys.stdin, sys.stdout, sys.stderr = streams
            for number, saved in enumerate(descriptors):
                os.dup2(saved, number)
                os.close(saved)


@contextlib.contextmanager
def _task_timeout_paused() -> Iterator[None]:
    seconds_left = signal.alarm(0)
    try:
        yield
    finally:
        signal.alarm(seconds_left)


def _is_recording(frame: FrameType) -> bool:
    """Whether the frame works for the recorder that a plugin calls around each operation."""
    callers = (caller for caller, _ in traceback.walk_stack(frame))
    return any(caller.f_globals is vars(recorder) for caller in callers)


class _Prompt(pdb.Pdb):
    def __init__(self, terminal: Terminal, greeting: str) -> None:
        super().__init__(skip=[_PROBE], nosigint=True)
        self._terminal = terminal
        self._greeting = f"\n{terminal.heading}\n{greeting}\n"
        self._is_attached = False

    @contextlib.contextmanager
    def _attached(self) -> Iterator[None]:
        if self._is_attached:
            yield
            return
        # What the user evaluates is no part of the task, so it stays out of the trace.
        seen, record.current = record.current, None
        self._is_attached = True
        try:
            with self._terminal.as_standard_streams(), _task_timeout_paused():
                self.stdin, self.stdout = sys.stdin, sys.stdout
                print(self._greeting, end="")
                self._greeting = ""
                yield
        finally:
            record.current, self._is_attached = seen, False

    def interaction(self, frame: FrameType | None, trace: Any) -> None:
        with self._attached():
            super().interaction(frame, trace)

    # pdb also speaks between prompts, as with `--Return--`.
    def message(self, *args: Any, **kwargs: Any) -> None:
        with self._attached():
            super().message(*args, **kwargs)

    def error(self, msg: str) -> None:
        with self._attached():
            super().error(msg)

    def is_skipped_module(self, module_name: str | None) -> bool:
        return str(module_name).startswith(_PROBE)

    def canonic(self, filename: str) -> str:
        """A collection checkout is loaded through a link, and a role may be."""
        if filename not in self.fncache:
            is_file = not filename.startswith("<")
            self.fncache[filename] = os.path.realpath(filename) if is_file else filename
        return self.fncache[filename]

    def leave(self) -> None:
        raise NotImplementedError

    def do_quit(self, arg: str) -> bool:
        """q(uit)
        At a breakpoint, end the whole command. In a post-mortem, open no more of them.
        """
        self.leave()
        return True

    do_q = do_exit = do_EOF = do_quit


class Stepper(_Prompt):
    def __init__(self, terminal: Terminal) -> None:
        super().__init__(terminal, "`continue` goes on, and `quit` ends the command.")
        self._is_stepping = False

    def run_to(self, breakpoints: list[tuple[str, int]], function: Any, *args: Any) -> Any:
        for file, line in breakpoints:
            self.set_break(file, line)
        try:
            return self.runcall(function, *args) if breakpoints else function(*args)
        finally:
            sys.settrace(None)

    def stop_at_caller(self, *_: Any, **__: Any) -> None:
        """Stands in for `breakpoint()`, which would find no terminal."""
        self.set_trace(sys._getframe(1))
        self._is_stepping = True

    def stop_here(self, frame: FrameType) -> bool:
        """`runcall` would stop at its first line, which is Ansible's."""
        return self._is_stepping and super().stop_here(frame) and not _is_recording(frame)

    def interaction(self, frame: FrameType | None, trace: Any) -> None:
        self._is_stepping = True
        if frame is not None:
            self._terminal.note_stop(self.canonic(frame.f_code.co_filename), frame.f_lineno)
        super().interaction(frame, trace)

    def leave(self) -> None:
        self._terminal.end_command()


class PostMortem(_Prompt):
    def __init__(self, terminal: Terminal, error: BaseException, frame: FrameType) -> None:
        # The message may quote a secret, so it is shown only on request.
        super().__init__(
            terminal,
            f"The plugin raised {type(error).__name__}. "
            "`why` prints it, `continue` goes on, and `quit` skips further post-mortems.",
        )
        self._error = error
        self._frame = frame

    def open(self) -> None:
        if not self._terminal.wants_post_mortem():
            return
        stepper = sys.gettrace()
        sys.settrace(None)
        try:
            self.reset()
            self.interaction(None, self._error.__traceback__)
        finally:
            sys.settrace(stepper)

    def get_stack(self, f: Any, t: Any) -> tuple[list[tuple[FrameType, int]], int]:
        """Starts in the plugin's frame, even if the error arose in something that it called."""
        stack = [
            (frame, line)
            for frame, line in traceback.walk_tb(t)
            if not self.is_skipped_module(frame.f_globals.get("__name__"))
        ]
        return stack, [frame for frame, _ in stack].index(self._frame)

    def do_why(self, arg: str) -> None:
        """why
        Print the exception that the plugin raised.
        """
        self.message("".join(traceback.format_exception_only(type(self._error), self._error))[:-1])

    def leave(self) -> None:
        self._terminal.decline_post_mortems()
