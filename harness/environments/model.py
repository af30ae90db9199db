"""What a spec resolves to, and what a cell runs on."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Environment:
    """An Ansible that is ready to run."""

    ansible: str
    python: str
    root: Path
    interpreter: Path
    playbook_script: Path


@dataclass(frozen=True)
class Installed:
    """An environment that the user owns. The harness reads it and never changes it."""

    environment: Environment
    site_folders: tuple[str, ...]


@dataclass(frozen=True)
class Checkout:
    """Ansible's source tree, run in place so that edits show without a rebuild."""

    folder: Path
    dependencies: tuple[str, ...]


@dataclass(frozen=True)
class Target:
    """One exact Ansible on one Python minor: a published release, unless it names another source.

    `resolve(target.spec, target.requirements)` gives the same target again.
    """

    label: str
    spec: str
    version: str
    python: str
    requirements: tuple[str, ...] = ()
    installed: Installed | None = None
    checkout: Checkout | None = None
