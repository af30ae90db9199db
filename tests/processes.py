"""Starts the command in the background, and watches processes come and go."""

import os
import subprocess
import time

import psutil

from tests.support import PROGRAM


def start(*args, cwd, env=None, **options):
    """Start `ansible-harness`, and do not wait for it."""
    return subprocess.Popen(
        [*PROGRAM, *map(str, args)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        **{"stdin": subprocess.DEVNULL, **options},
    )


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def wait_for_file(file, process):
    """Until `process` has made the file. It has time to build a release first."""
    eventually(lambda: process.poll() is not None or file.exists(), seconds=600)
    assert file.exists()


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
