"""A failure in the project's Python has its traceback in the text, the JSON and the API."""

import dataclasses

import pytest

from harness.api.records import task_records
from harness.report.json_report import cell_json
from harness.report.terminal import run_report
from tests.scenarios.scenario import plugin
from tests.support import exhaustive, play

_BROKEN_FILTER = """\
import no_such_library

class FilterModule:
    def filters(self):
        return {"shout": str.upper}
"""
# The task, the plugin, and the innermost frame.
FAILURES = {
    "crash": ("mine: {}", plugin("return {'n': 1 / 0}"), ("mine.py", 5, "run")),
    "refusal": ("mine: {}", plugin("return {'failed': True, 'msg': 'no'}"), ("mine.py", 5, "run")),
    "passed on": (
        "mine: {}",
        plugin("self._find_needle('files', 'absent')"),
        ("mine.py", 5, "run"),
    ),
    "action does not load": (
        "mine: {}",
        {"action_plugins/mine.py": "import os\nimport no_such_library\n"},
        ("mine.py", 2, "<module>"),
    ),
    "filter does not load": (
        "debug: {msg: '{{ inventory_hostname | shout }}'}",
        {"filter_plugins/loud.py": _BROKEN_FILTER},
        ("loud.py", 1, "<module>"),
    ),
}


@pytest.mark.parametrize("release", ["2.18", *exhaustive("2.9", "latest")])
@pytest.mark.parametrize("name", FAILURES)
def test_every_output_has_the_innermost_frame(run_project, release, name):
    task, files, (file, line, function) = FAILURES[name]
    files = {"hosts.yml": "all: {hosts: {h1: }}", "play.yml": play(task), **files}

    result = run_project(release, files)

    assert result.outcome == "fail"
    [failure] = cell_json(result).failures
    frame = failure.traceback[-1]
    assert (frame.file.rpartition("/")[2], frame.line, frame.function) == (file, line, function)
    assert f"{frame.file}:{line} in {function}" in run_report([result])
    for task in result.trace.failures:
        [record] = task_records(result, task)
        assert dataclasses.astuple(record.traceback[-1]) == (frame.file, line, function)
