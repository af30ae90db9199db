"""Environments of real Ansible releases, from each kind of spec."""

import subprocess
import sys
from pathlib import Path

import pytest

from harness.environments import cache, ensure, interpreters, resolve
from harness.errors import HarnessError, InputError
from tests.listener import closed_port


def build(spec, requirements=()):
    (target,) = resolve(str(spec), requirements)
    assert resolve(target.spec, target.requirements) == [target]
    return ensure(target)


def python(environment, *arguments):
    command = [environment.interpreter, "-B", *arguments]
    return subprocess.run(command, capture_output=True, input="", text=True, check=True).stdout


def snapshot(folder):
    # Other tests run this Ansible meanwhile, which may leave bytecode.
    return {path for path in folder.rglob("*") if "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def released():
    """From the user's own cache, which the other suites share."""
    return build("2.18")


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(tmp_path / "cache"))


@pytest.fixture
def no_local_python(empty_cache, mocker):
    mocker.patch.object(interpreters, "get_interpreter", return_value=None)


def test_a_release_runs_on_its_default_python_with_bytecode_ready(released):
    output = python(released, released.playbook_script, "--version")
    assert f"[core {released.ansible}]" in output
    assert f"python version = {released.python} " in output
    assert released.python.startswith("3.12.")
    assert list(released.root.glob("lib/*/site-packages/ansible/plugins/lookup/*/pipe.*.pyc"))


def test_a_virtual_environment_is_used_as_it_is(released, empty_cache):
    assert build(released.root) == released
    assert cache.entries() == []


def test_packages_are_added_beside_a_virtual_environment(released, empty_cache):
    before = snapshot(released.root)
    extended = build(released.root, ["six", "ansible-core"])
    found = python(extended, "-c", "import ansible, six; print(ansible.__file__, six.__file__)")
    ansible, six = map(Path, found.split())
    assert ansible.is_relative_to(released.root)
    assert six.is_relative_to(extended.root)
    assert snapshot(released.root) == before


def test_a_virtual_environment_needs_ansible(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    with pytest.raises(InputError, match="Ansible is not installed in"):
        resolve(str(tmp_path))


def test_a_checkout_runs_in_place(released, empty_cache, tmp_path):
    checkout = tmp_path / "my, checkout"
    (package,) = released.root.glob("lib/*/site-packages/ansible")
    for folder in ("lib", "bin"):
        (checkout / folder).mkdir(parents=True)
    (checkout / "lib/ansible").symlink_to(package)
    (checkout / "bin/ansible-playbook").symlink_to("../lib/ansible/cli/playbook.py")
    (checkout / "requirements.txt").write_text(
        "# Loose on purpose.\njinja2 >= 3.0.0\nPyYAML  # parser\ncryptography\npackaging\n"
    )
    environment = build(checkout, ["six"])
    assert environment.ansible == released.ansible
    output = python(environment, environment.playbook_script, "--version")
    assert f"module location = {checkout}/lib/ansible" in output
    assert python(environment, "-c", "import six; print(six.PY3)") == "True\n"


def test_a_missing_python_comes_from_conda_forge(no_local_python):
    half_fetched = cache.folder(cache.PYTHONS) / "3.8" / "bin" / "python3.8"
    half_fetched.parent.mkdir(parents=True)
    half_fetched.touch()
    environment = build("2.13@3.8")
    assert environment.interpreter.resolve() == half_fetched.resolve()
    assert python(environment, "-c", "import ssl, sys; print(sys.version[:4])") == "3.8.\n"


def test_an_unreachable_channel_says_what_to_do(no_local_python, monkeypatch):
    with closed_port() as port:
        channel = f"http://127.0.0.1:{port}/conda-forge"
        monkeypatch.setenv(interpreters.CHANNEL_VARIABLE, channel)
        with pytest.raises(HarnessError, match=r"Python 3\.8 is not on this machine"):
            interpreters.provide("3.8", print)
