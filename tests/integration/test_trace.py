"""The `trace` command. Unit tests have the steps."""

import pytest

from tests.scenarios.plays import COMPUTED_FACT
from tests.support import command, command_json, write

TRACE = ("trace", "play.yml", "-i", "hosts.yml")


@pytest.fixture
def project(tmp_path):
    return write(tmp_path, COMPUTED_FACT.project())


def test_by_default_it_shows_where_types_changed(project):
    done = command(*TRACE, "--ansible", "2.18", "--ansible", "latest", cwd=project)

    _, old, new = done.stdout.split("==> ")
    assert done.returncode == 0
    assert "TASK Work it out" in old
    assert "No value changed its type." in new


def test_it_shows_each_variable_that_is_named(project):
    names = ("--var", "disk", "--var", "gb")

    status, report = command_json(*TRACE, "--ansible", "2.18", *names, cwd=project)

    values = {(value["task"], value["variable"]): value for value in report["cells"][0]["values"]}
    source = values["Work it out", "disk"]["steps"][0]
    assert status == 0
    assert (source["stage"], source["subject"], source["kind"], source["cls"]) == (
        "source",
        "hosts.yml:4 (host h1)",
        "dict",
        "AnsibleMapping",
    )
    assert values["Pass it on", "data"]["steps"][-1]["stage"] == "module"


def test_a_name_that_no_task_had_is_refused(project):
    done = command(*TRACE, "--var", "dsik", cwd=project)

    assert done.returncode == 2
    assert "--var dsik" in done.stderr
