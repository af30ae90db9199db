"""Suites that have our names for things of their own, and old releases of pytest."""

import functools
import sys

import pytest

from tests.inner_pytest import run_pytest
from tests.support import uv, write

OWN_NAMES = {
    "harness.py": "RIG = 'mine'",
    "pytest.ini": """
        [pytest]
        ansible_releases = not a spec
        markers = ansible_range: the suite's own
    """,
    "conftest.py": """
        def pytest_addoption(parser):
            parser.addoption("--ansible-releases", default="none")
            parser.addoption("--ansible-with", action="store_true")
            parser.addini("ansible_releases", "the suite's own")
    """,
    "data/login.case.yml": "steps: [open, click]",
    "test_marks.py": """
        import pytest
        from harness import RIG

        def test_options(pytestconfig):
            assert RIG == "mine"
            assert pytestconfig.getoption("ansible_releases") == "mine"
            assert pytestconfig.getini("ansible_releases") == "not a spec"

        @pytest.mark.ansible_range(1, 2)
        @pytest.mark.parametrize(argnames="n, ansible_release", argvalues=[(1, "old")])
        def test_keyword(n, ansible_release):
            assert ansible_release == "old"

        class TestOwnFixture:
            @pytest.fixture
            def ansible_release(self):
                return "plain"

            def test_fixture(self, ansible_release):
                assert ansible_release == "plain"
    """,
    "test_hook.py": """
        def pytest_generate_tests(metafunc):
            metafunc.parametrize("ansible_release", ["hooked"])

        def test_hook(ansible_release):
            assert ansible_release == "hooked"
    """,
}
PASSED = dict.fromkeys(
    ["test_options", "test_keyword[1-old]", "test_fixture", "test_hook[hooked]"], "pass"
)
USE = "def test_use(ansible_harness): assert ansible_harness.run_action('debug').failed"


@pytest.fixture(scope="module")
def old_pytest(tmp_path_factory):
    """Gives the environment that puts a pytest, with pluggy 1.0 and no other plugin, first."""

    @functools.cache
    def install(version):
        folder = tmp_path_factory.mktemp("pytest")
        where = (f"--python={sys.executable}", f"--target={folder}")
        uv("pip", "install", *where, f"pytest=={version}", "pluggy==1.0.0")
        return {
            "PYTHONPATH": str(folder),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTEST_PLUGINS": "ansible_harness_pytest",
        }

    return install


@pytest.mark.parametrize("version", [None, "6.2.5", "7.0.1"])
def test_a_suite_keeps_its_own_names(old_pytest, tmp_path, version):
    env = version and old_pytest(version)
    suite = write(tmp_path / "suite", OWN_NAMES)
    done = run_pytest(suite, "--ansible-releases", "mine", "--ansible-with", env=env)
    assert done.outcomes == PASSED, done.stdout + done.stderr


def test_a_failure_has_its_report_on_pytest_7(old_pytest, tmp_path):
    env = old_pytest("7.0.1")
    done = run_pytest(write(tmp_path / "suite", {"test_use.py": USE}), env=env)
    assert list(done.outcomes.values()) == ["failure"]
    assert "ansible-harness on Ansible" in done.stdout


def test_a_hidden_package_is_explained(tmp_path):
    done = run_pytest(write(tmp_path, {"test_use.py": USE, "harness.py": ""}))
    assert "this suite's own `harness` hides" in done.stdout + done.stderr


def test_the_package_can_be_named_as_the_plugin(tmp_path):
    files = {
        "conftest.py": "pytest_plugins = ['harness.pytest_plugin']",
        "test_a.py": "def test_a(ansible_release): assert ansible_release.within('2.9')",
    }
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = run_pytest(write(tmp_path, files), "--ansible-releases=2.9", env=env)
    assert done.outcomes == {"test_a[2.9.27]": "pass"}, done.stdout + done.stderr
