"""Keeps what one worker has worked out in a file, where the other processes find it."""

from __future__ import annotations

import contextlib
import hashlib
import os
from typing import Callable


def remembered(folder: str, key: object, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, made only if the folder has nothing under this key yet."""
    kept = os.path.join(folder, "kept-" + hashlib.sha256(repr(key).encode()).hexdigest())
    with contextlib.suppress(FileNotFoundError), open(kept, "rb") as stored:
        return stored.read()
    content = make()
    # Renamed into place, so that no reader finds half of it.
    with open(f"{kept}.{os.getpid()}", "wb") as written:
        written.write(content)
    os.replace(written.name, kept)
    return content
