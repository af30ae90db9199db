"""The harness as a user who is not root, for whom permissions hold."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness.environments import interpreters
from tests.support import ROOT, uv, write

# These fetch a Python and install the package, both for themselves alone.
pytestmark = pytest.mark.exhaustive

NOBODY = 65534
AS_USER = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
PROJECT = {
    "project/play.yml": "- {hosts: all, tasks: [{debug: , when: port > 1024}]}",
    "project/hosts.yml": "all: {hosts: {h1: {port: '8080'}}}",
}


@pytest.fixture(scope="module")
def as_user():
    """Runs an installation of which nothing, its Python included, lies in root's folders."""
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder = write(Path(name), PROJECT)
        folder.chmod(0o755)
        patch.setenv("ANSIBLE_HARNESS_CACHE", str(folder / "python"))
        patch.setattr(interpreters, "_find_local", lambda _minor: None)
        python = interpreters.provide("3.11", print)
        uv("venv", "--python", python, folder / "venv")
        uv("pip", "install", "--link-mode=copy", "--python", folder / "venv", ROOT)
        for own in ("home", "read-only"):
            (folder / own).mkdir()
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
        (folder / "home").chmod(0o777)
        for locked in ("project", "read-only"):
            (folder / locked).chmod(0o555)

        def run(*arguments, cache="home/cache"):
            env = {
                **os.environ,
                "HOME": str(folder / "home"),
                "PATH": os.defpath,
                "PYENV_ROOT": str(folder / "home"),
                "ANSIBLE_HARNESS_CACHE": str(folder / cache),
            }
            program = folder / "venv/bin/ansible-harness"
            return subprocess.run(
                [program, *arguments],
                cwd=folder / "project",
                env=env,
                capture_output=True,
                text=True,
                **AS_USER,
            )

        yield run


def test_a_fix_is_proven_in_a_project_that_cannot_be_written_to(as_user):
    done = as_user("run", "play.yml", "-i", "hosts.yml", "--verify")

    assert done.returncode == 1, done.stderr
    assert "proven: this fix cures it" in done.stdout


def test_a_read_only_cache_gets_one_message(as_user):
    done = as_user("envs", "install", "2.19.15", cache="read-only")

    assert done.returncode == 3
    assert "read-only" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_report_that_cannot_be_written_gets_one_message(as_user):
    done = as_user("run", "play.yml", "-i", "hosts.yml", "--html", "report.html")

    assert done.returncode == 2
    assert "report.html" in done.stderr
    assert "Traceback" not in done.stderr
