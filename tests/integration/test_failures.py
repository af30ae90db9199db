"""A failed task shows its real reason, and two runs are compared by reason and not by wording."""

import itertools
import json

from harness.case import Stub
from harness.trace.failure import first_failure
from harness.trace.sameness import same_reason

# Each task fails for a reason of its own.
TASKS = [
    {"set_fact": {"a": "{{ 1 // zero }}"}},
    {"set_fact": {"a": "{{ 1 // word }}"}},
    {"set_fact": {"a": "{{ nope }}"}},
    {"set_fact": {"a": "{{ other }}"}},
    {"set_fact": {"a": "{{ table.row }}"}},
    {"set_fact": {"a": "{{ word | nofilter }}"}},
    {"set_fact": {"a": "{{ word | dict2items }}"}},
    {"set_fact": {"a": "{{ word | from_json }}"}},
    {"set_fact": {"a": "{{ table | combine(word) }}"}},
    {"set_fact": {"a": "{{ lookup('file', 'absent.txt') }}"}},
    {"debug": {}, "when": "word > 1"},
    {"debug": {}, "loop": "{{ word }}"},
    {"assert": {"that": "zero == 1"}},
    {"assert": {"that": "zero == 2"}},
    {"include_vars": "absent.yml"},
]
RESULTS = {
    "no quota": {"reason": "no quota"},
    "bad port": {"msg": "Invalid", "errors": [{"detail": "bad port"}]},
    "disk full": {"msg": "non-zero return code", "rc": 1, "stderr": "copying\ndisk full\n"},
    "no such package": {"results": [{"msg": "fine"}, {"failed": True, "msg": "no such package"}]},
    "locked": {"verdict": "locked"},
}


def failures(run_project, spec, tasks, **options):
    play = {
        "hosts": "all",
        "gather_facts": False,
        "vars": {"zero": 0, "word": "many", "table": {"a": 1}},
        "tasks": [{**task, "ignore_errors": True} for task in tasks],
    }
    files = {"play.yml": json.dumps([play]), "hosts.ini": "a\n"}
    trace = run_project(spec, files, "hosts.ini", **options).trace
    assert [task.failed for task in trace.tasks] == [True] * len(tasks)
    return [first_failure(trace, task) for task in trace.tasks]


def test_only_one_fault_is_the_same_reason_on_any_two_releases(run_project):
    runs = [failures(run_project, spec, TASKS) for spec in ("2.9", "2.18", "latest")]
    wrong = [
        (one.gist, other.gist)
        for ours, theirs in itertools.combinations_with_replacement(runs, 2)
        for (left, one), (right, other) in itertools.product(enumerate(ours), enumerate(theirs))
        if same_reason(one, other) != (left == right)
    ]
    assert wrong == []
    assert all("absent.yml" in run[-1].reason for run in runs)


def test_the_reason_is_found_under_any_key(run_project):
    tasks = [{"name": reason, "ping": {}} for reason in RESULTS]
    stubs = [Stub({"failed": True, **result}, task=name) for name, result in RESULTS.items()]
    for spec in ("2.9", "latest"):
        for failure in failures(run_project, spec, tasks, stubs=stubs):
            assert failure.task.name in failure.reason
            assert "Unknown error" not in failure.reason
