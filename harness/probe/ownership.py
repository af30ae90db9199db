"""Tells whose code a file is, from where this release and its libraries really are.

No word in a path says that: a project may well be kept in a folder named `ansible`.
"""

from __future__ import annotations

import functools
import os
import site
import sysconfig
from pathlib import Path

import ansible
import jinja2

ANSIBLE = os.path.dirname(ansible.__file__)
BUILTIN_PLUGINS = os.path.join(ANSIBLE, "plugins")
PROBE = os.path.dirname(__file__)

# What `ansible-galaxy` leaves at the top of a collection and of a role.
_GALAXY_RECEIPTS = ("MANIFEST.json", "meta/.galaxy_install_info")


@functools.lru_cache(maxsize=None)
def owner_of(file: str) -> str:
    """One of `ansible`, `probe`, `collection` (in a Python package), `library` and `project`."""
    # Python's name for code that has no file, such as `<template>`.
    if file.startswith("<"):
        return "library"
    # Most files are these, and each worker would resolve their links anew.
    if file.startswith(ANSIBLE + os.sep):
        return "ansible"
    if file.startswith(PROBE + os.sep):
        return "probe"
    # An installer may have linked the files, or the folder, into place.
    spellings = (os.path.abspath(file), os.path.realpath(file))
    for folder, owner in _folders():
        if any(spelling.startswith(folder + os.sep) for spelling in spellings):
            return owner
    return "project"


def is_users_code(file: str) -> bool:
    """Whether this is a plugin or helper that the user wrote or chose, and no machinery."""
    return file.endswith(".py") and owner_of(file) in ("project", "collection")


def builtin_name(file: str, kind: str) -> str | None:
    """The name of the builtin plugin of this kind that the file holds, if it holds one."""
    folder, name = os.path.split(file)
    if folder != os.path.join(BUILTIN_PLUGINS, kind):
        return None
    return os.path.splitext(name)[0]


def is_installed(file: str) -> bool:
    """Whether the file came in a package or from Galaxy, so that an edit would not last."""
    if owner_of(file) != "project":
        return True
    folders = Path(file).parents
    return any(os.path.isfile(folder / name) for folder in folders for name in _GALAXY_RECEIPTS)


@functools.lru_cache(maxsize=None)
def _folders() -> list[tuple[str, str]]:
    """Each folder that is not the project's, with its owner. An inner one comes first."""
    libraries = {
        *site.getsitepackages(),
        site.getusersitepackages(),
        sysconfig.get_path("stdlib"),
        # These two may have been put on the path in another way.
        os.path.dirname(os.path.dirname(jinja2.__file__)),
        os.path.dirname(os.__file__),
    }
    owners = [
        (ANSIBLE, "ansible"),
        (PROBE, "probe"),
        *((os.path.join(folder, "ansible_collections"), "collection") for folder in libraries),
        *((folder, "library") for folder in libraries),
    ]
    return [
        (spelling, owner)
        for folder, owner in owners
        for spelling in (os.path.abspath(folder), os.path.realpath(folder))
    ]
