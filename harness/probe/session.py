"""One run of the release's own `ansible-playbook` script, in a process forked for it."""

from __future__ import annotations

import atexit
import functools
import getpass
import importlib
import importlib.machinery
import multiprocessing
import os
import runpy
import socket
import sys
import tempfile
import traceback
from typing import Any, NoReturn

from . import channel, garbage, noise, overlay, processes, settings, stream
from .patching import around


@functools.lru_cache(maxsize=None)
def load_ansible() -> None:
    """Import Ansible's command line and install every hook, once."""
    _keep_bytecode_out_of_projects()
    # From 2.13 this package checks the locale and sets Ansible up, so it must come first.
    importlib.import_module("ansible.release")
    if not os.path.exists(os.path.join(sys.modules["ansible"].__path__[0], "context.py")):
        _share_one_display()
    importlib.import_module("ansible.cli.playbook")

    from . import debugger, effects, intercept, limits, observe, plugin_runs

    plugin_runs.install()
    intercept.install()
    effects.install()
    limits.install()
    observe.install()
    debugger.install()


def run(
    script: str, request: dict[str, Any], files: list[int], control: socket.socket, printed: bytes
) -> NoReturn:
    """`printed` is what loading Ansible has printed already, in a warm server."""
    status = 250
    try:
        os.setsid()
        processes.enrol(request["scratch"])
        _adopt(request, files, control)
        noise.repeat(printed)
        status = _run_script(script, request["arguments"])
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        if status == 0:
            # Whatever a finished play left running, such as an SSH master, is meant to stay.
            processes.withdraw(request["scratch"])
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _adopt(request: dict[str, Any], files: list[int], control: socket.socket) -> None:
    output, trace = files
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, target in ((nothing, 0), (output, 1), (output, 2)):
        os.dup2(source, target)
    os.close(nothing)
    os.close(output)

    def report_unwritten_trace(error: OSError) -> NoReturn:
        channel.send(control, {"unwritten": error.strerror})
        os._exit(250)

    stream.open_on(trace, report_unwritten_trace)
    os.environ.update(request["environment"])
    vars(settings).update(request["settings"], scratch=request["scratch"])

    def ask_harness(prompt: str = "Password: ", stream: object = None) -> str:
        channel.send(control, {"prompt": prompt})
        return str(channel.receive(control)[0]["answer"])

    # The harness owns the terminal, and asks once for a whole matrix.
    getpass.getpass = ask_harness


def _run_script(script: str, arguments: list[str]) -> int:
    sys.argv = [script, *arguments]
    try:
        try:
            garbage.spare_forks()
            with garbage.kept():
                load_ansible()
                if settings.force:
                    importlib.import_module(".force", __package__).install()
                elif settings.accelerate:
                    importlib.import_module(".accelerate", __package__).install()
                if settings.notes_calls or settings.batch:
                    importlib.import_module(".calls", __package__).install()
        except Exception as error:
            # Without its hooks Ansible would run modules for real, so it does not run at all.
            traceback.print_exc()
            stream.emit("probe_failure", message=f"{type(error).__name__}: {error}")
            return 250
        _use_own_temp_folder()
        overlay.install()
        importlib.import_module(".plugin_folders", __package__).add()
        importlib.import_module(".collections", __package__).add_paths()
        if any(stub["lookup"] for stub in settings.stubs):
            importlib.import_module(".effects.calls", __package__).answer_missing_lookups()
        if settings.fake_libraries:
            importlib.import_module(".fake_libraries", __package__).install(settings.fake_libraries)
        if settings.measure_lines:
            importlib.import_module(".observe.lines", __package__).start()
        stream.emit("ready")
        runpy.run_path(script, run_name="__main__")
    except SystemExit as end:
        if isinstance(end.code, str):
            print(end.code, file=sys.stderr)
            return 1
        return int(end.code or 0)
    return 0


def _use_own_temp_folder() -> None:
    """Ansible picks its folder on import, so the runs of one warm server would share it."""
    from ansible import constants

    constants.DEFAULT_LOCAL_TMP = os.path.join(settings.scratch, "ansible-local")
    os.mkdir(constants.DEFAULT_LOCAL_TMP, 0o700)
    # So that a killed run leaves nothing behind.
    tempfile.tempdir = settings.scratch
    # In place of a folder of its own, which would push a socket's path past the limit.
    multiprocessing.current_process()._config["tempdir"] = settings.scratch  # type: ignore[attr-defined]


def _keep_bytecode_out_of_projects() -> None:
    """A `__pycache__` would change the user's tree, and can hide an edit made within a second."""
    installed = (sys.prefix + os.sep, os.path.dirname(__file__) + os.sep)

    @around(importlib.machinery.SourceFileLoader, "set_data")
    def write_bytecode_if_installed(
        original: Any, loader: Any, path: str, *args: Any, **kwargs: Any
    ) -> None:
        if path.startswith(installed):
            original(loader, path, *args, **kwargs)


def _share_one_display() -> None:
    """2.6 and 2.7 share a Display through `__main__`, which is not their script yet.

    Without this each module makes its own and ignores `-v`. It can go with support for 2.7.
    """
    from ansible.utils.display import Display

    shared = Display()
    Display.__new__ = lambda *_, **__: shared
    Display.__init__ = lambda *_, **__: None
