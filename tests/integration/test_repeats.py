"""A forced run that repeats earlier visits says what a cold one says, which evaluates them all."""

import os
from dataclasses import replace

import pytest

from harness.case import Case
from harness.environments import resolve
from harness.workflows import forced
from harness.workflows.run import Runner
from tests.random_plays import random_project
from tests.support import ERAS, exhaustive, write

SEEDS = int(os.environ.get("ANSIBLE_HARNESS_SEEDS", "0"))

TABLE = "".join(f"  n{n}: {{url: '{{{{ mirror }}}}/{n}'}}\n" for n in range(45))
PROJECT = {
    "hosts.yml": "all: {children: {web: {hosts: {web1: }}, db: {hosts: {db1: {size: 2}}}}}",
    "a.yml": "- {hosts: all, roles: [app]}",
    "b.yml": "- {hosts: web, vars: {mirror: other, is_on: false}, roles: [app]}",
    "roles/app/defaults/main.yml": f"mirror: near\nis_on: true\nsize: 1\ntable:\n{TABLE}",
    "roles/app/vars/RedHat.yml": "package: httpd",
    "roles/app/vars/Debian.yml": "package: apache2",
    "roles/app/templates/app.j2": "{% include 'part.j2' %} {{ table.n1.url }}",
    "roles/app/templates/part.j2": "part {{ size }}",
    "roles/app/tasks/each.yml": "- debug: {msg: '{{ item }} {{ table[item].url }}'}",
    "roles/app/tasks/main.yml": """
        - {name: constant, command: "echo {{ 1 + 1 }}", register: said}
        - include_vars: "{{ ansible_facts.os_family }}.yml"
        - {name: by system, package: {name: "{{ package }}"}}
        - set_fact: {doubled: "{{ size * 2 }}", kept: "{{ said.rc }}"}
        - {name: by fact, debug: {msg: "{{ doubled }}"}, when: is_on}
        - {name: by other host, debug: {msg: "{{ hostvars.web1.doubled | default(0) }}"}}
        - {name: by file, template: {src: app.j2, dest: /app}}
        - {name: by environment, debug: {msg: "{{ lookup('env', 'STAGE') }}"}}
        - {name: by name, debug: {msg: "{{ lookup('vars', 'mir' ~ 'ror') }}"}}
        - {name: by all variables, debug: {msg: "{{ vars['mirror'] }}"}}
        - {include_tasks: each.yml, loop: [n2, n3]}
        """,
}
REDHAT = {"os_family": "RedHat", "distribution": "RedHat"}


def _evaluated(runner, case, spec):
    [run] = forced.evaluate(runner, case, resolve(spec))
    return run


def _said(run):
    """What each expression gave. The branches of a large variable are evaluated only once."""
    return [
        (task.host, task.origin, key, found.best.fault, found.best.needs, _plain(found))
        for task, expressions in run.by_task.items()
        for key, found in expressions.items()
        if key[1][0] != "branch"
    ]


def _plain(expression):
    if (
        expression.is_chancy
        or expression.value is None
        or expression.task.short_action == "gather_facts"
    ):
        return None
    return [(path, part.kind, part.text) for path, part in expression.value.walk()]


@pytest.mark.parametrize("spec", ["2.18", *exhaustive("2.9", "2.19", "latest")])
def test_a_task_is_evaluated_again_only_where_what_it_reads_differs(runner, tmp_path, spec):
    write(tmp_path, PROJECT)
    first = Case(playbook="a.yml", inventory=["hosts.yml"], cwd=tmp_path, visits={})
    part = (tmp_path / "roles/app/templates/part.j2").resolve()
    # Each with the named tasks that it must evaluate. Nothing says what `vars` was asked for.
    variants = [
        (replace(first, system=REDHAT), {"by system"}),
        (replace(first, playbook="b.yml"), {"by fact", "by file", "by name"}),
        (replace(first, overlay={part: b"edited"}), {"by file"}),
        (replace(first, late_env={"STAGE": "test"}), {"by environment"}),
    ]
    known = {task.visit for task in _evaluated(runner, first, spec).trace.tasks} - {None}

    for case, expected in variants:
        run = _evaluated(runner, case, spec)
        with Runner(warm=False) as cold:
            assert _said(run) == _said(_evaluated(cold, replace(case, visits=None), spec))
        anew = {task.name for task in run.trace.tasks if task.visit not in known}
        named = {name for name in anew if name.startswith(("by ", "constant"))}
        assert named == {*expected, "by all variables"}


def test_a_playbook_elsewhere_evaluates_anew_only_what_it_may_find_beside_itself(runner, tmp_path):
    tasks = """
        - {name: constant, debug: {msg: "{{ 1 + 1 }}"}}
        - {name: own file, template: {src: own.j2, dest: /own}}
        - {name: playbook's file, template: {src: local.j2, dest: /local}}
        - {name: search, debug: {msg: "{{ query('fileglob', '*.j2') | length }}"}}
        """
    files = {"app/tasks/main.yml": tasks, "app/templates/own.j2": "{{ 1 }}"}
    files |= {"a/play.yml": "- {hosts: localhost, roles: [../app]}", "a/local.j2": "a"}
    files |= {"b/play.yml": "- {hosts: localhost, tasks: [include_role: {name: ../app}]}"}
    write(tmp_path, {**files, "b/local.j2": "b"})
    first = Case(playbook="a/play.yml", cwd=tmp_path, visits={})
    second = replace(first, playbook="b/play.yml")
    _evaluated(runner, first, "2.18")

    run = _evaluated(runner, second, "2.18")

    in_role = [task for task in run.trace.tasks if task.role]
    assert [task.name for task in in_role if not task.is_taken_over] == [
        "playbook's file",
        "search",
    ]
    assert {task.includes[0].file for task in in_role} == {str(tmp_path / "b/play.yml")}
    with Runner(warm=False) as cold:
        assert _said(run) == _said(_evaluated(cold, replace(second, visits=None), "2.18"))


def test_a_task_borrows_unless_its_condition_or_its_file_may_be_new(runner, tmp_path):
    files = {
        "roles/app/tasks/main.yml": """
            - {name: first, debug: {msg: "{{ size }}"}}
            - {name: setting, set_fact: {kept: "{{ size }}"}}
            - {name: loading, include_tasks: "size{{ size }}.yml"}
            """,
        "roles/app/tasks/size1.yml": "[]",
        "roles/app/tasks/size2.yml": "[]",
        "roles/app/defaults/main.yml": "size: 1",
        "a.yml": "- {hosts: all, gather_facts: false, roles: [app]}",
        "b.yml": """
            - hosts: all
              gather_facts: false
              roles: [{role: app, when: size, size: 2}]
              tasks: [{name: own, debug: {msg: "{{ kept }}"}}]
            """,
    }
    write(tmp_path, files)
    first = Case(playbook="a.yml", inventory=["h1,"], cwd=tmp_path, visits={})
    lent = tuple(task.visit for task in _evaluated(runner, first, "2.18").trace.tasks)

    trace = _evaluated(runner, replace(first, playbook="b.yml", lent_visits=lent), "2.18").trace

    assert [task.name for task in trace.tasks if task.is_borrowed] == ["setting"]
    assert trace.tasks[-1].evaluations[0].value.text == "1"


def test_a_large_run_evaluates_a_task_once_for_each_host(runner, tmp_path):
    files = {
        "each.yml": "- {name: inner, debug: {msg: '{{ item }}'}}",
        "a.yml": "- {hosts: all, tasks: [{include_tasks: each.yml, loop: [1, 2]}]}",
        "hosts.yml": "all: {children: {web: {hosts: {web1: }}, db: {hosts: {db1: }}}}",
    }
    write(tmp_path, files)
    case = Case(playbook="a.yml", inventory=["hosts.yml"], cwd=tmp_path, visits={}, lent_visits=())

    tasks = _evaluated(runner, case, "2.18").trace.tasks

    inner = [(task.host, task.is_borrowed) for task in tasks if task.name == "inner"]
    assert inner == [("web1", False), ("web1", True), ("db1", False), ("db1", True)]


@pytest.mark.parametrize("spec", ["2.18", *exhaustive("2.19")])
def test_in_a_collection_only_the_task_with_an_edited_template_is_evaluated_again(
    runner, tmp_path, spec
):
    files = {
        "galaxy.yml": "{namespace: acme, name: shop}",
        "roles/app/templates/app.j2": "{{ 1 }}\n",
        "roles/app/tasks/main.yml": """
            - {name: registering, command: uptime, register: said}
            - {name: rendering, template: {src: app.j2, dest: /app}}
            """,
        "a.yml": "- {hosts: all, gather_facts: false, roles: [acme.shop.app]}",
    }
    write(tmp_path, files)
    first = Case(playbook="a.yml", inventory=["h1,"], cwd=tmp_path, visits={})
    _evaluated(runner, first, spec)
    overlay = {(tmp_path / "roles/app/templates/app.j2").resolve(): b"{{ 2 }}\n"}

    trace = _evaluated(runner, replace(first, overlay=overlay), spec).trace

    assert [task.name for task in trace.tasks if not task.is_taken_over] == ["rendering"]


def test_what_a_repeated_task_stored_stays_a_secret(runner, tmp_path):
    role = '- set_fact: {material: "{{ db_password }}"}'
    play = "- {hosts: all, gather_facts: false, roles: [app], tasks: [%s]}"
    files = {
        "roles/app/defaults/main.yml": "db_password: Tr0ub4dor-and-3",
        "roles/app/tasks/main.yml": role,
        "a.yml": play % "",
        "b.yml": play % "debug: {msg: 'is {{ material }}'}",
    }
    write(tmp_path, files)
    first = Case(playbook="a.yml", inventory=["h1,"], cwd=tmp_path, visits={})
    _evaluated(runner, first, "2.18")

    trace = _evaluated(runner, replace(first, playbook="b.yml"), "2.18").trace

    assert trace.repeated
    assert trace.tasks[-1].evaluations[0].value.is_secret


@pytest.mark.parametrize(
    ("spec", "seed"),
    [(spec, seed) for spec in ERAS for seed in range(SEEDS)] or exhaustive(("2.18", 1)),
)
def test_a_random_project_is_forced_as_it_is_cold(runner, tmp_path, spec, seed):
    files = random_project(seed)
    write(tmp_path, files)
    case = Case(playbook="play.yml", inventory=["hosts.yml"], cwd=tmp_path, visits={})

    first, again = (_said(_evaluated(runner, case, spec)) for _ in range(2))

    with Runner(warm=False) as cold:
        assert first == again == _said(_evaluated(cold, replace(case, visits=None), spec))
