"""Standard output and error. A command goes on when nobody reads them, as after `| head`."""

import errno
import io
import os
import sys
from typing import Any, TextIO

import click

_NO_READER = (errno.EPIPE, errno.EBADF, errno.ECONNRESET, errno.EIO)


class _Outlet(io.FileIO):
    """Discards what is written once a write has failed, so that no failure is raised twice."""

    _has_failed = False

    def write(self, data: Any) -> int:
        if not self._has_failed:
            try:
                return super().write(data)
            except OSError as error:
                self._has_failed = True
                # A report that a full disk cut short is an error. Only stderr can say so.
                if error.errno not in _NO_READER and self.fileno() == 1:
                    raise
        return len(data)


def tolerate_closed_streams() -> None:
    """Replaces stdout and stderr, so that files are still written and the exit status is true."""
    # A closed descriptor's number would go to the next file or socket that is opened.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    sys.stdout = _reopened(1, sys.stdout)
    sys.stderr = _reopened(2, sys.stderr)


def _reopened(descriptor: int, original: TextIO | None) -> TextIO:
    buffer = io.BufferedWriter(_Outlet(descriptor, "w", closefd=False))
    if original is None:
        return io.TextIOWrapper(buffer, "utf-8", "replace")
    return io.TextIOWrapper(buffer, original.encoding, original.errors, line_buffering=True)


def print_error(message: object) -> None:
    from harness.report.text import printable

    click.echo(f"error: {printable(str(message), lines=True)}", err=True)
