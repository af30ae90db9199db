"""Tells temporary files from those that last: the project's, and all outside the temporary folder.

A project may itself be kept below the temporary folder, and the other way round. The innermost of
these folders decides.
"""

from __future__ import annotations

import functools
import os
import sys
from pathlib import Path
from typing import Any

from .. import settings
from ..ownership import owner_of

_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/")

# Set once the kernel holds this process to them.
held_to: list[str] | None = None


def resolved(path: Any, folder: int | None, *, follows_link: bool) -> str | None:
    """The real path of a file or a descriptor. None for a stream, or where it cannot be told."""
    if isinstance(path, int):
        return _path_of(path)
    name = os.fsdecode(path)
    if name.startswith(_STREAMS):
        return None
    if folder is not None and folder >= 0 and not os.path.isabs(name):
        start = _path_of(folder)
        if start is None:
            return None
        name = os.path.join(start, name)
    parent, last = os.path.split(name)
    if follows_link or last in ("", os.curdir, os.pardir):
        return os.path.realpath(name)
    return os.path.join(os.path.realpath(parent), last)


def _path_of(descriptor: int) -> str | None:
    try:
        target = os.readlink(f"/proc/self/fd/{descriptor}")
    except OSError:
        return None
    return target if os.path.isabs(target) else None


def is_the_runs_own(path: str) -> bool:
    return path.startswith(settings.scratch + os.sep)


def is_lasting(real: str) -> bool:
    if is_the_runs_own(real):
        return False
    path = Path(real)
    if os.path.exists(real) and path.is_char_device():
        return False
    if "__pycache__" in path.parts and owner_of(real) != "project":
        return False
    # A hunt cuts paths short, so a plugin that tidies up could be handed all of `/tmp`.
    if settings.batch:
        return True
    folders = list(map(str, (path, *path.parents)))
    # Better a refusal that says why than the kernel's "Permission denied".
    if held_to is not None and set(held_to).isdisjoint(folders):
        return True
    temporary = _temporary()
    for folder in folders:
        if folder in settings.project:
            return True
        if folder in temporary:
            return False
    return True


def shown(real: str) -> str:
    relative = os.path.relpath(real, settings.project[0])
    return real if relative.startswith(os.pardir) else relative


def writable() -> list[str]:
    """Files and folders that hold all that is temporary, and nothing of the project."""
    home, system = _temporary()
    found = [home, *_around_project(system)]
    # Python keeps its libraries' bytecode there.
    if sys.prefix != sys.base_prefix:
        found.append(os.path.realpath(sys.prefix))
    return found


@functools.lru_cache(maxsize=None)
def is_project_temporary() -> bool:
    return any(folder.startswith(_temporary()[1] + os.sep) for folder in settings.project)


def _temporary() -> tuple[str, str]:
    """The server's folder, and the system's, which it is in."""
    home = os.path.realpath(settings.server_home)
    return home, os.path.dirname(home)


def _around_project(path: str) -> list[str]:
    """The kernel cannot leave out a folder's child, so it is given the other children."""
    if path in settings.project:
        return []
    if not any(folder.startswith(path + os.sep) for folder in settings.project):
        return [path]
    try:
        children = [entry.path for entry in os.scandir(path) if not entry.is_symlink()]
    except OSError:
        return []
    return [found for child in children for found in _around_project(child)]
