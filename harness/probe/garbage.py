"""Keeps Python's garbage collector away from what is loaded once and then lives on."""

from __future__ import annotations

import contextlib
import gc
import os
from collections.abc import Iterator


def spare_forks() -> None:
    """A fork's first collection would read, and so copy, all that its parent made of late."""
    os.register_at_fork(after_in_child=gc.freeze)


@contextlib.contextmanager
def kept() -> Iterator[None]:
    """For imports. Collecting would find little, and in a fork it copies every page it reads."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
