"""Targets that are on disk already: the current Ansible, a virtual environment, a checkout."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from packaging.version import Version

from harness.environments import compatibility, describe
from harness.environments.model import Checkout, Environment, Installed, Target
from harness.environments.ranges import minor_of, parse_version
from harness.errors import InputError

_ANSWER_SECONDS = 30


def current(python: str | None, requirements: tuple[str, ...]) -> Target:
    installed = _installed(Path(sys.executable), describe.describe())
    return _installed_target("current", installed, python, requirements)


def at_path(path: Path, python: str | None, requirements: tuple[str, ...]) -> Target:
    folder = Path(os.path.abspath(path))
    if os.path.isfile(folder / "lib" / "ansible" / "release.py"):
        return _checkout_target(folder, python, requirements)
    interpreter = folder / "bin" / "python"
    if os.path.lexists(interpreter):
        installed = _installed(interpreter, _ask(interpreter))
        return _installed_target(str(folder), installed, python, requirements)
    if not os.path.exists(folder):
        raise InputError(f"{path} does not exist")
    raise InputError(
        f"{path} is neither a virtual environment (no bin/python) "
        "nor an Ansible checkout (no lib/ansible/release.py)"
    )


def _ask(interpreter: Path) -> dict[str, Any]:
    import subprocess

    command = [str(interpreter), "-I", "-B", describe.__file__]
    try:
        answer = subprocess.run(command, capture_output=True, check=True, timeout=_ANSWER_SECONDS)
        return dict(json.loads(answer.stdout.splitlines()[-1]))
    except (OSError, subprocess.SubprocessError, ValueError, IndexError) as error:
        raise InputError(f"{interpreter} is not a working Python 3.7 or later") from error


def _installed(interpreter: Path, description: dict[str, Any]) -> Installed:
    root = Path(description["prefix"])
    if not description["ansible"]:
        raise InputError(f"Ansible is not installed in {root}")
    package = Path(description["ansible"]).parent
    # A package in PREFIX/lib/pythonX.Y/site-packages may come from the user's or system's prefix.
    scripts = [prefix / "bin" / "ansible-playbook" for prefix in (root, *package.parents[3:4])]
    script = next(filter(Path.is_file, scripts), None)
    if script is None:
        raise InputError(f"Ansible is installed in {root}, but {scripts[0]} is missing")
    version = str(_version_of(package))
    environment = Environment(version, description["python"], root, interpreter, script)
    return Installed(environment, tuple(description["site_folders"]))


def _installed_target(
    spec: str, installed: Installed, python: str | None, requirements: tuple[str, ...]
) -> Target:
    version = installed.environment.ansible
    own_python = installed.environment.python.rpartition(".")[0]
    if python not in (None, own_python):
        raise InputError(f"{spec} runs on Python {own_python}. Did you mean {version}@{python}?")
    label = f"{version} ({Path(spec).name})"
    return Target(label, spec, version, own_python, requirements, installed=installed)


def _checkout_target(folder: Path, python: str | None, requirements: tuple[str, ...]) -> Target:
    for needed in ("bin/ansible-playbook", "requirements.txt"):
        if not (folder / needed).is_file():
            raise InputError(f"the Ansible checkout {folder} has no {needed}")
    version = _version_of(folder / "lib" / "ansible")
    lines = (line.partition("#")[0].strip() for line in _text(folder / "requirements.txt"))
    suffix = f"@{python}" if python else ""
    return Target(
        label=f"{version}{suffix} ({folder.name})",
        spec=f"{folder}{suffix}",
        version=str(version),
        python=python or compatibility.known_python(version) or _declared_python(folder),
        requirements=requirements,
        checkout=Checkout(folder, tuple(filter(None, lines))),
    )


def _declared_python(checkout: Path) -> str:
    return compatibility.python_for(_assigned("requires-python", checkout / "pyproject.toml"))


def _version_of(package: Path) -> Version:
    version = parse_version(_assigned("__version__", package / "release.py"))
    if minor_of(version) < compatibility.OLDEST_ANSIBLE:
        raise InputError(f"{package} is Ansible {version}; the oldest that the harness runs is 2.6")
    return version


def _assigned(name: str, file: Path) -> str:
    """The text in a line such as `name = "text"`."""
    for line in _text(file):
        if match := re.match(rf"""{name}\s*=\s*["']([^"']+)["']""", line):
            return match[1]
    raise InputError(f"{file} does not set {name}")


def _text(file: Path) -> list[str]:
    try:
        return file.read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
