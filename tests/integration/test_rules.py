"""Each rule, on faults that differ from the reports that it was written for."""

from pathlib import Path

import pytest

from harness.search.verify import verify
from tests.integration.scenarios.faults import FAULTS
from tests.integration.scenarios.look_alikes import NO_TYPE_FAULTS
from tests.integration.scenarios.scenario import Scenario


def on_each_release(scenarios):
    pairs = [(spec, scenario) for scenario in scenarios for spec in scenario.releases]
    pairs.sort(key=lambda pair: pair[0])
    return [pytest.param(spec, scenario, id=f"{spec}-{scenario.name}") for spec, scenario in pairs]


@pytest.mark.parametrize(("spec", "scenario"), on_each_release(FAULTS))
def test_the_first_finding_names_the_cause(run_project, runner, tmp_path, spec, scenario):
    result = run_project(spec, scenario.project(), scenario.inventory, **scenario.options)

    assert result.outcome == "fail", result.problem or result.output
    assert result.findings, result.output
    first = result.findings[0]
    file = first.file and str(Path(result.cell.case.cwd, first.file).relative_to(tmp_path))
    assert (first.rule, first.variable, (file, first.line), first.severity) == (
        scenario.rule,
        scenario.variable,
        scenario.culprit(),
        "error",
    ), first.message

    if scenario.provable and spec == scenario.releases[-1]:
        verify(runner, [result])
        assert result.findings[0].confidence == "proven", first.fix


@pytest.mark.parametrize(("spec", "scenario"), on_each_release(NO_TYPE_FAULTS))
def test_a_failure_that_is_not_about_types_gets_no_cause(run_project, spec, scenario):
    result = run_project(spec, scenario.project())

    assert result.outcome == "fail", result.problem or result.output
    blamed = [found.message for found in result.findings if found.confidence != "suspected"]
    assert blamed == []
    if not scenario.has_suspects:
        assert [found.message for found in result.findings] == []


@pytest.mark.parametrize(
    "task",
    [
        """debug: {msg: "{{ 'a' if flag else 'b' }} {{ nowhere }}"}""",
        "{copy: {src: nothing, dest: /x}, when: port is not mapping}",
        "assert: {that: [port is string or port is number, flag != '', 1 == 2]}",
    ],
)
def test_a_mistake_that_did_not_lead_to_the_failure_is_no_error(run_project, task):
    scenario = Scenario("beside the point", f"- {task}", 'flag: "false"\nport: 80')

    result = run_project("2.18", scenario.project())

    assert result.outcome == "fail"
    assert [found.message for found in result.findings if found.severity == "error"] == []
