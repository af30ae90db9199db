"""The `load_balancers` fault of community.aws 1.2.1, and its cure in 1.3.0, with real modules."""

import json
from pathlib import Path

import pytest

from tests.support import command_json

PROJECT = Path(__file__).parent / "project"
RELEASE = ("--ansible", "2.10.17", "--with", "boto", "--with", "boto3")


@pytest.fixture
def app(ecs):
    """A name for the test's own cluster, task definition and service."""
    name = f"app{len(ecs.list_clusters()['clusterArns'])}"
    ecs.create_cluster(clusterName=name)
    return name


@pytest.fixture
def deploy(collections, app):
    def run(release, *options):
        status, report = command_json(
            *("run", "play.yml", "-i", "hosts.yml", "-e", f"app={app}", *RELEASE, *options),
            cwd=PROJECT,
            env={"ANSIBLE_COLLECTIONS_PATH": str(collections[release])},
        )
        [cell] = report["cells"]
        return status, cell

    return run


def services(ecs, app):
    return ecs.describe_services(cluster=app, services=[app])["services"]


@pytest.mark.parametrize(("modules", "outcome"), [("run", "fail"), ("validate", "pass")])
def test_1_2_1_is_blamed_for_turning_load_balancers_into_text(deploy, ecs, app, modules, outcome):
    status, cell = deploy("1.2.1", "--modules", modules, "-t", "service")

    assert (status, cell["outcome"]) == (1, outcome)
    if modules == "run":
        assert "string indices must be integers" in cell["failures"][0]["message"]
    [finding] = cell["findings"]
    assert (finding["rule"], finding["severity"]) == ("argument-spec-coercion", "error")
    assert (finding["variable"], finding["file"], finding["line"]) == (
        "web_load_balancers",
        "hosts.yml",
        12,
    )
    assert (finding["expected_type"], finding["actual_type"]) == ("dict", "str")
    assert "`load_balancers`" in finding["message"]
    assert "elements='str'" in finding["message"]
    [spec] = finding["related"]
    written = (PROJECT / spec["file"]).read_text().splitlines()[spec["line"] - 1]
    assert spec["file"].endswith("ecs_service.py")
    assert written.strip().startswith("load_balancers=")
    assert "elements='str'" in written
    assert services(ecs, app) == []


def test_1_2_1_is_blamed_for_the_containers_too(deploy):
    status, cell = deploy("1.2.1", "--modules", "run", "-t", "definition")

    assert (status, cell["outcome"]) == (1, "fail")
    assert "'str' object has no attribute 'get'" in cell["failures"][0]["message"]
    assert [(f["rule"], f["variable"]) for f in cell["findings"]] == [
        ("argument-spec-coercion", "web_containers")
    ]


@pytest.mark.parametrize(("modules", "created"), [("run", ["front"]), ("validate", [])])
def test_1_3_0_passes(deploy, ecs, app, modules, created):
    status, cell = deploy("1.3.0", "--modules", modules)

    assert (status, cell["outcome"], cell["findings"]) == (0, "pass", [])
    balancers = [each for service in services(ecs, app) for each in service["loadBalancers"]]
    assert [balancer["loadBalancerName"] for balancer in balancers] == created


def test_twice_shows_what_differs_in_the_tasks_that_change_again(deploy, app):
    status, cell = deploy("1.3.0", "--modules", "run", "--twice", "--show-values")

    assert (status, cell["outcome"]) == (1, "pass")
    definition, service = cell["findings"]
    assert {definition["rule"], service["rule"]} == {"always-changed"}
    rows = [(step["stage"], step["subject"], step["note"]) for step in definition["steps"]]
    assert rows[0] == ("filled in", "containers.0.essential", "reported True")
    assert ("between runs", "taskdefinition.revision", "first 1, second 2") in rows
    row = service["steps"][0]
    assert (row["stage"], row["subject"]) == ("value", "task_definition")
    assert row["note"].startswith(f"asked '{app}', reported 'arn:aws:ecs:")
    assert "not established" in definition["fix"]


def test_without_those_differences_nothing_changes_again(deploy, app):
    container = {"name": "web", "image": "nginx:1.19", "memory": 128, "essential": True}
    arn = f"arn:aws:ecs:us-east-1:123456789012:task-definition/{app}:1"
    variables = json.dumps({"web_containers": [container], "web_task_definition": arn})

    status, cell = deploy("1.3.0", "--modules", "run", "--twice", "-e", variables)

    assert (status, cell["findings"]) == (0, [])
