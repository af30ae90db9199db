"""The Python API on real releases."""

import datetime

import pytest

import harness
from harness import Case, InputError, Inventory, Stub
from tests.support import ROOT, command

DAY = datetime.date(2020, 6, 5)
PLAY = """
    - hosts: all
      gather_facts: false
      tasks:
        - command: uptime
          register: uptime
        - name: Copy
          set_fact:
            chosen: "{{ alias }}"
            day: 2020-06-05
        - name: Show
          debug:
            msg: "{{ chosen.ports[item] }} {{ scale }}"
          loop: [0, 1]
"""
HOSTS = """
    all:
      hosts:
        web1:
          alias: "{{ service }}"
          service:
            ports: [80, 443]
"""


def picking(inventory):
    return Case(
        action="conditional_set_fact_unguarded",
        args={"facts": "{{ hostvars[inventory_hostname] }}", "vars": {"x": "es_nodeselector"}},
        inventory=inventory,
        cwd=ROOT,
    )


@pytest.mark.parametrize("release", ["2.9", "latest"])
def test_values_come_back_with_their_types(session, release):
    case = Case(
        playbook=PLAY,
        inventory=HOSTS,
        extra_vars={"scale": 1.5},
        stubs=[Stub({"stdout": "up"}, module="command")],
        cwd=ROOT,
    )

    result = session.run(case, release)

    assert result.passed, result.report()
    assert result.facts["day"] == DAY
    assert result.facts["chosen"] == {"ports": [80, 443]}
    assert result.facts["uptime"]["stdout_lines"] == ["up"]
    assert [(t.item, t.args) for t in result.tasks if t.name == "Show"] == [
        (0, {"msg": "80 1.5"}),
        (1, {"msg": "443 1.5"}),
    ]
    assert [(call.args["_raw_params"], call.stubbed) for call in result.calls] == [("uptime", True)]
    assert [
        (h.name, h.value, h.type, h.file, h.line) for h in result.lineage("chosen.ports.1")
    ] == [
        ("chosen.ports.1", 443, "int", "play.yml", 8),
        ("alias.ports.1", 443, "int", "hosts", 4),
        ("service.ports.1", 443, "int", "hosts", 6),
    ]
    assert result.lineage("scale")[0].type == "float"


def test_a_matrix_gives_each_case_on_each_release(session):
    variables = {"es_nodeselector": {"a": 1}, "expiry": DAY}
    cases = [picking(write(variables)) for write in (Inventory.as_yaml, Inventory.as_ini)]

    failed, *others = session.matrix(cases, "2.9,latest")

    assert [(result.inventory, result.facts) for result in others] == [
        ([name], {"x": {"a": 1}}) for name in ("hosts.yml", "hosts.ini", "hosts.ini")
    ]
    assert not failed
    assert (failed.outcome, failed.python) == ("fail", session.run(cases[1], "2.9").python)
    first = failed.findings[0]
    assert (first.variable, first.file, first.line) == ("expiry", "hosts.yml", 8)
    assert "--> hosts.yml:8" in failed.report()
    with pytest.raises(KeyError, match="string indices must be integers"):
        failed.facts["x"]


def test_facts_of_several_hosts_need_the_host(session):
    case = Case(action="set_fact", args="me: '{{ inventory_hostname }}'", inventory="a,b", cwd=ROOT)
    result = session.run(case, "2.9")
    assert result.host_facts == {"a": {"me": "a"}, "b": {"me": "b"}}
    with pytest.raises(ValueError, match="host_facts"):
        _ = result.facts


def test_a_case_that_cannot_run_raises_but_does_not_end_a_matrix(session):
    broken = picking(Inventory("all: [", "hosts.yml"))
    with pytest.raises(InputError, match=r"^hosts\.yml.*could not read this inventory"):
        session.run(broken, "2.9")
    assert [result.outcome for result in session.matrix(broken, "2.9")] == ["error"]
    with pytest.raises(InputError, match="names 2 releases"):
        session.run(broken, "2.9,latest")


def test_the_documented_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    example = (ROOT / "docs/api.md").read_text().partition("```python\n")[2].partition("```")[0]
    exec(example, {})
    assert capsys.readouterr().out.splitlines()[0] == (
        "2.9.27 fail cert_expiry inventories/unquoted-date.yml 9"
    )


def test_compare_finds_a_silent_change():
    case = Case(action="set_fact", args={"size": "{{ 1 + 1 }}"}, inventory="web1,")
    (change,) = harness.compare(case, "2.18", "latest").changes
    assert (change.variable, change.from_type, change.to_type) == ("size", "str", "int")
    assert (change.is_silent, change.hosts) == (True, ("web1",))


def test_bisect_finds_the_release():
    case = Case(action="assert", args={"that": "ansible_version.minor < 19"})
    (transition,) = harness.bisect(case, "2.18.19..2.19.0").transitions
    assert (transition.before.ansible, transition.before.outcome) == ("2.18.19", "pass")
    assert (transition.after.ansible, transition.after.outcome) == ("2.19.0", "fail")


def test_minimize_writes_a_case_file_that_holds(tmp_path):
    variables = {"es_nodeselector": {"a": 1}, "expiry": DAY, "unrelated": 1}
    case = picking(Inventory.as_yaml(variables))

    reproducer = harness.minimize(case, "2.9", out=tmp_path / "out")

    assert reproducer.finding.rule == "stringified-container"
    written = "".join((reproducer.folder / name).read_text() for name in reproducer.files)
    assert "unrelated:" not in written
    assert all(text in written for text in reproducer.kept)
    done = command("run", ".", cwd=reproducer.folder)
    assert (done.returncode, "fail (expected)" in done.stdout) == (0, True), done


def test_a_closed_session_says_so():
    with harness.Session() as session:
        pass
    with pytest.raises(InputError, match="closed"):
        session.run(picking("a,"), "2.9")
