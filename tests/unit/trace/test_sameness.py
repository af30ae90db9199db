"""Which tasks and failures of two saved runs are the same."""

import pytest

from harness.trace.failure import failures_of
from harness.trace.sameness import same_endings, task_key
from tests.scenarios.catalog import BY_NAME
from tests.scenarios.saved import replay
from tests.scenarios.scenario import V2_9, V2_18, V2_22


@pytest.fixture
def failures(tmp_path):
    def of(name, release):
        trace = replay(BY_NAME[name], release, tmp_path).trace
        return [failure for task in trace.failures for failure in failures_of(trace, task)]

    return of


@pytest.mark.parametrize("old", [V2_9, V2_18])
@pytest.mark.parametrize(
    "name", ["undefined variable", "plain fail", "honest assert", "division by zero", "missing key"]
)
def test_a_failure_is_the_same_however_releases_word_it(failures, name, old):
    assert same_endings(failures(name, old), failures(name, V2_22))


@pytest.mark.parametrize("release", [V2_18, V2_22])
@pytest.mark.parametrize("other", ["plain fail", "division by zero", "plugin's own bug"])
def test_another_failure_on_the_same_line_is_not(failures, other, release):
    assert not same_endings(failures("undefined variable", V2_18), failures(other, release))


def test_a_task_keeps_its_key_in_a_copy_of_the_project(tmp_path):
    def keys(folder):
        trace = replay(BY_NAME["constructs"], V2_18, folder).trace
        return [task_key(task, folder / "play.yml") for task in trace.tasks]

    assert keys(tmp_path / "one") == keys(tmp_path / "other")
    assert len(set(keys(tmp_path / "one"))) > 5
