"""With `keep_going`, a run goes on past its failures."""

import pytest

from tests.support import exhaustive, play


@pytest.mark.parametrize("spec", [*exhaustive("2.6", "2.12"), "2.9", "2.18", "latest"])
def test_keep_going_passes_failures_but_leaves_rescues_alone(run_project, spec):
    text = """
        - hosts: all
          gather_facts: false
          any_errors_fatal: true
          tasks:
            - {name: first, fail: {}, when: inventory_hostname == 'a'}
            - {name: once, fail: {}, run_once: true}
            - block:
                - {name: guarded, fail: {}}
                - {name: never, ping: {}}
              rescue:
                - {name: rescue, ping: {}}
        - hosts: all
          gather_facts: false
          tasks:
            - {name: last, ping: {}}
    """
    result = run_project(spec, {"play.yml": text, "hosts": "a\nb\n"}, "hosts", keep_going=True)
    assert result.outcome == "fail"
    names = {host: [t.name for t in tasks] for host, tasks in result.trace.tasks_by_host.items()}
    assert names == {
        "a": ["first", "once", "guarded", "rescue", "last"],
        "b": ["first", "guarded", "rescue", "last"],
    }


def test_keep_going_never_applies_to_real_modules(run_project):
    files = {"play.yml": play("fail:", "debug:"), "hosts": "localhost ansible_connection=local\n"}
    result = run_project("2.18", files, "hosts", keep_going=True, modules="run")
    assert [task.name for task in result.trace.tasks] == ["fail"]
