"""How far a made-up result reaches, on saved runs."""

import re

from harness.report.json_report import cell_json
from harness.report.junit import junit_report
from harness.report.terminal import run_report
from harness.trace.influence.files import overlap
from harness.trace.influence.flow import influence_of
from tests.scenarios.influence import CHOSEN, FIRM, GIVEN, UNREACHED
from tests.scenarios.saved import replay
from tests.scenarios.scenario import each_run


@each_run(*GIVEN)
def test_a_failure_for_want_of_a_real_result_blames_no_line(scenario, release, tmp_path):
    result = replay(scenario, release, tmp_path)

    assert (result.outcome, result.findings) == ("inconclusive", [])
    assert ". Supply " in result.problem


@each_run(*CHOSEN)
def test_a_fault_that_a_made_up_result_led_to_keeps_its_finding(scenario, release, tmp_path):
    result = replay(scenario, release, tmp_path)

    assert (result.outcome, result.has_error_finding) == ("inconclusive", True)
    assert re.search("a made-up result of|a file that the stubbed", run_report([result]))
    assert '<failure type="inconclusive" message="Task ' in junit_report([result])


@each_run(*FIRM)
def test_a_fault_that_no_result_bears_on_stays_a_failure(scenario, release, tmp_path):
    result = replay(scenario, release, tmp_path)

    assert result.outcome == "fail", result.problem


@each_run(UNREACHED)
def test_a_pass_names_what_it_left_out(scenario, release, tmp_path):
    marked = {
        (name, number, way[1])
        for name, text in scenario.project().items()
        for number, line in enumerate(text.splitlines(), 1)
        if (way := re.search(r"# (\w+)$", line))
    }

    result = replay(scenario, release, tmp_path)

    left_out = influence_of(result.trace).unreached
    assert {(*result.place_of(task.origin), task.way) for task in left_out} == marked
    listed = [(task.file, task.line) for task in cell_json(result).unreached]
    assert sorted(listed) == sorted((name, number) for name, number, _ in marked)
    assert "\n9 tasks not reached, for want of real results: play.yml:6, " in run_report([result])


def test_paths_overlap_where_one_may_be_the_other_or_hold_it():
    assert overlap("/srv/out/a.txt", "out/a.txt")
    assert overlap("/srv/out", "/srv/out/deep/a.txt")
    assert overlap("*/out/*.txt", "/srv/out/a.txt")
    assert overlap("/srv/out/a.txt", "/srv/out/*.txt")
    assert not overlap("/srv/out/a.txt", "/out/a.txt")
    assert not overlap("/srv/out/a.txt", "b.txt")
    assert not overlap("/srv/out/.", "/srv/out/a.txt")
    assert not overlap("*", "a.txt")
