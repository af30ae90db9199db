"""Builds one environment with uv, and publishes it only once Ansible has started in it."""

import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path

from filelock import Timeout
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from uv import find_uv_bin

from harness.environments import cache, compatibility, index_settings, interpreters
from harness.environments.model import Environment, Target
from harness.errors import HarnessError

# Thousands of files that the controller ships to hosts or rarely imports. Compiling them would
# take most of the build's time.
_NOT_WORTH_COMPILING = (
    r"/site-packages/(ansible/modules|ansible/module_utils/network|ansible_collections"
    r"|ansible_test|setuptools)/"
)
_REPORTED_LINES = 15


def build(target: Target, progress: Callable[[str], None]) -> Environment:
    def step(message: str) -> None:
        progress(f"Ansible {target.label}: {message}")

    root = cache.root_of(target)
    with cache.writing():
        lock = cache.lock(root.name)
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            step("waiting for another build of it")
            held = lock.acquire()
        with held:
            if cache.read(root) is None:
                _build_and_publish(target, root, step)
    environment = cache.use(target)
    if environment is None:
        raise HarnessError(f"{root} was removed as soon as it was built")
    return environment


def _build_and_publish(target: Target, root: Path, step: Callable[[str], None]) -> None:
    # Each attempt has a folder of its own, because uv can outlive a builder that was killed.
    attempts = cache.folder(cache.BUILDING) / root.name
    shutil.rmtree(attempts, ignore_errors=True)
    attempts.mkdir(parents=True, exist_ok=True)
    try:
        draft = _Draft(target, Path(tempfile.mkdtemp(dir=attempts)))
        if target.installed:
            interpreter = target.installed.environment.interpreter
        else:
            interpreter = interpreters.provide(target.python, step)
        step(f"installing on Python {target.python}")
        draft.install(interpreter)
        step("compiling")
        draft.compile()
        draft.check_ansible_starts()
        cache.write_manifest(draft.venv, target, draft.python_version(), draft.playbook_script())
        root.parent.mkdir(exist_ok=True)
        if root.exists():
            root.rename(draft.scratch / "broken")
        draft.venv.rename(root)
    finally:
        shutil.rmtree(attempts, ignore_errors=True)


class _Draft:
    """An environment under construction, in a scratch folder."""

    def __init__(self, target: Target, scratch: Path) -> None:
        self.target = target
        self.scratch = scratch
        self.venv = scratch / "venv"
        self.python = self.venv / "bin" / "python"
        self.site_packages = self.venv / "lib" / f"python{target.python}" / "site-packages"

    def playbook_script(self) -> Path:
        if self.target.installed:
            return self.target.installed.environment.playbook_script
        home = self.target.checkout.folder if self.target.checkout else Path()
        return home / "bin" / "ansible-playbook"

    def install(self, interpreter: Path) -> None:
        settings = index_settings.load()
        variables = {**os.environ, **settings.uv_variables()}
        if config_file := variables.get("UV_CONFIG_FILE"):
            variables["UV_CONFIG_FILE"] = os.path.abspath(config_file)
        uv = [find_uv_bin(), "--quiet", "--color=never"]
        create = ["venv", "--no-project", "--relocatable", f"--python={interpreter}", "venv"]
        self._run([*uv, *create], variables)

        install = ["pip", "install", f"--python={self.python}"]
        for option, lines in _package_lists(self.target).items():
            if lines:
                (self.scratch / f"{option}.txt").write_text("\n".join(lines), encoding="utf-8")
                install.append(f"--{option}={option}.txt")
        self._run([*uv, *install, *([] if settings.indexes else ["--no-index"])], variables)
        self._link_source()

    def _link_source(self) -> None:
        """Puts the user's own Ansible on the path, behind the packages that were added."""
        if self.target.checkout:
            lines = [f"import sys; sys.path.append({str(self.target.checkout.folder / 'lib')!a})"]
        elif self.target.installed:
            folders = self.target.installed.site_folders
            lines = [f"import site; site.addsitedir({folder!a})" for folder in folders]
        else:
            return
        (self.site_packages / "ansible-harness.pth").write_text("\n".join(lines) + "\n")

    def compile(self) -> None:
        # Some packages hold files for other Pythons, so a failure here means nothing.
        command = ["-I", "-m", "compileall", "-qq", "-x", _NOT_WORTH_COMPILING]
        subprocess.run([self.python, *command, self.site_packages], capture_output=True)

    def check_ansible_starts(self) -> None:
        # A bare environment, so that a fault in the user's ansible.cfg cannot fail the build.
        (self.scratch / "ansible.cfg").touch()
        variables = {
            "PATH": os.environ.get("PATH", os.defpath),
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
            "HOME": str(self.scratch),
            "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            "ANSIBLE_CONFIG": str(self.scratch / "ansible.cfg"),
        }
        # This run also compiles what it uses of a fetched Python, but must leave the user's files.
        if self.target.installed or self.target.checkout:
            variables["PYTHONDONTWRITEBYTECODE"] = "1"
        script = self.venv / self.playbook_script()
        self._run([str(self.python), str(script), "--version"], variables)

    def python_version(self) -> str:
        script = "import platform; print(platform.python_version())"
        return self._run([str(self.python), "-I", "-c", script], os.environ).strip()

    def _run(self, command: list[str], variables: Mapping[str, str]) -> str:
        # Away from the user's project, whose uv overrides must not shape a shared environment.
        finished = subprocess.run(
            command,
            cwd=self.scratch,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if finished.returncode == 0:
            return finished.stdout
        output = finished.stderr.strip() or f"{command[0]} ended with status {finished.returncode}"
        cause = "\n".join(index_settings.without_passwords(output).splitlines()[-_REPORTED_LINES:])
        raise HarnessError(
            f"cannot build Ansible {self.target.version} on Python {self.target.python}:\n"
            + textwrap.indent(cause, "  ")
        )


def _package_lists(target: Target) -> dict[str, list[str]]:
    """What to install, within which bounds, and what to leave out, by uv's option for each."""
    version = Version(target.version)
    distribution = compatibility.distribution_of(version)
    asked = {canonicalize_name(Requirement(text).name) for text in target.requirements}
    caps = compatibility.dependency_caps(version, target.python)
    requirements = list(target.requirements)
    if target.checkout:
        requirements += target.checkout.dependencies
    elif not target.installed:
        requirements.append(f"{distribution}=={version}")
    return {
        "requirements": requirements,
        # Naming a package in `--with` lifts the cap on it.
        "constraints": [name + cap for name, cap in caps.items() if name not in asked]
        + compatibility.rival_constraints(version),
        "excludes": [distribution] if target.installed or target.checkout else [],
    }
