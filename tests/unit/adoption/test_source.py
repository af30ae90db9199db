import json

import pytest

from harness.adoption.source import harness_source
from harness.errors import InputError
from tests.support import write


@pytest.fixture
def installed_from(mocker):
    def record(origin):
        distribution = mocker.patch("importlib.metadata.distribution").return_value
        distribution.read_text.return_value = origin and json.dumps(origin)

    return record


def test_a_git_installation_is_pinned_to_its_commit(installed_from, tmp_path):
    vcs = {"vcs": "git", "commit_id": "abc123", "requested_revision": "main"}
    installed_from({"url": "ssh://git@git.invalid/h.git", "vcs_info": vcs, "subdirectory": "py"})

    source = harness_source(None, tmp_path)

    assert source.location == "git+ssh://git@git.invalid/h.git@abc123#subdirectory=py"
    assert not source.is_only_on_this_machine


def test_a_wheel_is_portable_only_inside_the_project(installed_from, tmp_path):
    wheel = write(tmp_path, {"my role/tools/h.whl": ""}) / "my role/tools/h.whl"
    installed_from({"url": wheel.as_uri(), "archive_info": {}})

    assert harness_source(None, tmp_path / "my role").location == "./tools/h.whl"
    assert harness_source(None, tmp_path / "other").is_only_on_this_machine


def test_an_unknown_origin_is_never_replaced_by_the_name(installed_from, tmp_path):
    installed_from(None)

    with pytest.raises(InputError, match="--harness-from"):
        harness_source(None, tmp_path)


@pytest.mark.parametrize("given", ["ansible-harness", "", "https://a.invalid/x\ncommands = id"])
def test_what_is_no_source_is_refused(given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(InputError, match="--harness-from"):
        harness_source(given, tmp_path)


@pytest.mark.parametrize("login", ["token", "user:password"])
def test_a_login_stays_out_of_the_files(login, tmp_path):
    source = harness_source(f"git+https://{login}@git.invalid/h.git@v1", tmp_path)

    assert source.location == "git+https://git.invalid/h.git@v1"
