"""The pytest plugin's entry point. Every pytest run loads it, so it imports the rest on use."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

from harness.case_files import is_case_file

if TYPE_CHECKING:
    from pathlib import Path

    from harness.pytest_plugin.fixtures import AnsibleHarness, InventoryWriter, Release
    from harness.pytest_plugin.suite import Suite


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ansible-harness")
    releases = "Ansible releases to test on, such as 2.9,2.16..2.19,latest (default: current)"
    packages = "a package to add to each Ansible environment"
    group.addoption("--ansible-releases", action="append", metavar="SPECS", help=releases)
    group.addoption("--ansible-with", action="append", metavar="REQUIREMENT", help=packages)
    parser.addini("ansible_releases", releases, type="linelist")
    parser.addini("ansible_with", packages, type="linelist")


def pytest_configure(config: pytest.Config) -> None:
    for marker in (
        "ansible_range(range): skip the Ansible releases outside a range, such as '2.10..'.",
        "ansible_xfail(range, *, reason, inventory): expect a failed assertion on these Ansible "
        "releases, and with inventory='yaml' or 'ini' only in that format. A pass fails the test.",
    ):
        config.addinivalue_line("markers", marker)


def pytest_sessionstart(session: pytest.Session) -> None:
    """A bad spec is refused once, and not once for each module and xdist worker."""
    if session.config.getoption("ansible_releases"):
        _suite(session.config).targets()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    name = file_path.name
    if not is_case_file(name) or name.startswith("."):
        return None
    from harness.pytest_plugin.case_items import CaseFileCollector

    return CaseFileCollector.from_parent(parent, path=file_path)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "ansible_release" in metafunc.fixturenames:
        _suite(metafunc.config).parametrize(metafunc)


@pytest.fixture(scope="session")
def ansible_release(request: pytest.FixtureRequest) -> Release:
    """The Ansible release that this test runs on."""
    return _suite(request.config).release(getattr(request, "param", None))


@pytest.fixture
def ansible_harness(request: pytest.FixtureRequest, ansible_release: Release) -> AnsibleHarness:
    """Runs an action or a playbook on a real Ansible release, and stubs its modules."""
    return _suite(request.config).harness_for(request.node, ansible_release)


@pytest.fixture(params=["yaml", "ini"])
def yaml_and_ini(request: pytest.FixtureRequest) -> InventoryWriter:
    """Makes a one-host inventory from variables. The test runs once in each format."""
    from harness.pytest_plugin.fixtures import InventoryWriter

    return InventoryWriter(request.param)


def _suite(config: pytest.Config) -> Suite:
    from harness.pytest_plugin.suite import Suite

    return Suite.of(config)
