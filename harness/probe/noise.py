"""Keeps what a warm server prints while it imports, so that each run can print it as if it had."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator

_STANDARD_OUTPUTS = (1, 2)


@contextlib.contextmanager
def captured() -> Iterator[bytearray]:
    """Keep the block's output from being seen. It is in the result once the block has ended."""
    printed = bytearray()
    originals = [os.dup(number) for number in _STANDARD_OUTPUTS]
    # Not the default folder: `tempfile` would remember it.
    with tempfile.TemporaryFile(buffering=0, dir=os.environ["ANSIBLE_LOCAL_TEMP"]) as file:
        _point_outputs_at([file.fileno()] * 2)
        try:
            yield printed
        finally:
            _point_outputs_at(originals)
            for original in originals:
                os.close(original)
            file.seek(0)
            printed += file.read()


def repeat(printed: bytes | bytearray) -> None:
    if printed:
        os.write(2, printed)


def _point_outputs_at(files: list[int]) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    for file, number in zip(files, _STANDARD_OUTPUTS):
        os.dup2(file, number)
