"""A failure that rests on a made-up result proves nothing, and one that does not still counts."""

import pytest

from tests.support import command_json, write

HOSTS = "all: {hosts: {h1: }}"


def play(tasks, gather="false"):
    return f"- hosts: all\n  gather_facts: {gather}\n  tasks:\n" + "".join(
        f"    - {task}\n" for task in tasks
    )


@pytest.mark.parametrize("spec", ["2.9", "latest"])
@pytest.mark.parametrize(
    ("tasks", "advice"),
    [
        (
            ["{name: Ask, uri: {url: x}, register: r}", "debug: {msg: '{{ r.json.tag }}'}"],
            "--stub-task 'Ask={json: {tag: ...}}'",
        ),
        (
            [
                "{name: Read, command: cat v, register: r}",
                "set_fact: {parts: '{{ r.stdout_lines }}'}",
                "debug: {msg: '{{ parts[0] }}'}",
            ],
            "--stub-task 'Read=",
        ),
        (["{command: id, register: r, failed_when: r.stdout != 'root'}"], "`command`"),
        (["{stat: {path: /x}, register: r}", "{fail: , when: not r.stat.exists}"], "`stat`"),
        (
            [
                "{stat: {path: /x}, register: r}",
                "{set_fact: {found: 1}, when: r.stat.exists}",
                "debug: {msg: '{{ found }}'}",
            ],
            "`stat`",
        ),
        (["setup:", "debug: {msg: '{{ ansible_bond0.mtu }}'}"], "--facts"),
        (["setup:", "assert: {that: ansible_facts.os_family == 'RedHat'}"], "--facts"),
    ],
)
def test_inconclusive_says_what_to_supply(run_project, spec, tasks, advice):
    result = run_project(spec, {"play.yml": play(tasks), "hosts.yml": HOSTS})

    assert (result.outcome, result.findings) == ("inconclusive", [])
    assert advice in result.problem


@pytest.mark.parametrize("spec", ["2.9", "latest"])
@pytest.mark.parametrize(
    "task",
    [
        "debug: {msg: '{{ ansible_hostname }} {{ r.rc }} {{ nowhere }}'}",
        "debug: {msg: '{{ ansible_hostname }} {{ groups.nowhere }}'}",
        "copy: {src: nothing, dest: '/{{ ansible_hostname }}'}",
        "fail: {msg: '{{ r.rc }}'}",
    ],
)
def test_a_failure_beside_a_stub_is_still_a_failure(run_project, spec, task):
    tasks = ["{command: id, register: r}", task]

    assert (
        run_project(spec, {"play.yml": play(tasks, "true"), "hosts.yml": HOSTS}).outcome == "fail"
    )


def test_stubs_on_the_command_line(tmp_path):
    tasks = [
        "{command: a, register: one}",
        "{name: a=b, command: b, register: two}",
        "assert: {that: [one.stdout == 'any', \"two.stdout_lines == ['own']\"]}",
    ]
    write(tmp_path, {"play.yml": play(tasks)})
    stubs = ["--stub", "command={stdout: any}", "--stub-task", "a=b={stdout: own}"]

    status, report = command_json("run", "play.yml", "-i", "h1,", *stubs, cwd=tmp_path)

    assert (status, report["cells"][0]["stubbed"]) == (0, 2)
