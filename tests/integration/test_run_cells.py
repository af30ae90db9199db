"""The options of `run` that make cells."""

from tests.scenarios.plays import COMPUTED_FACT, SIZES_AS_DICT, SIZES_AS_LIST
from tests.support import command_json, write


def test_an_action_runs_without_a_playbook(tmp_path):
    project = write(tmp_path, COMPUTED_FACT.project())
    action = ("--action", "debug", "--args", "msg: '{{ disk.mb.x }}'")

    status, report = command_json(
        "run", *action, "-i", "hosts.yml", "--jinja2-native", "both", cwd=project
    )

    assert status == 1
    assert [cell["jinja2_native"] for cell in report["cells"]] == [False, True]
    assert {
        (cell["findings"][0]["variable"], cell["findings"][0]["line"]) for cell in report["cells"]
    } == {("disk.mb", 4)}


def test_a_failing_cell_is_compared_with_one_that_passes(tmp_path):
    write(tmp_path, SIZES_AS_DICT.project() | {"good.yml": SIZES_AS_LIST.project()["hosts.yml"]})
    inventories = ("--each-inventory", "good.yml", "--each-inventory", "hosts.yml")

    _, report = command_json("run", "play.yml", *inventories, cwd=tmp_path)

    (finding,) = report["cells"][1]["findings"]
    assert "in a cell that passes" in finding["message"]
