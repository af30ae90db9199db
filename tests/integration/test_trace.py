"""The `trace` command, and tracing through the constructs that real playbooks have."""

from pathlib import Path

import pytest

from tests.support import ERAS, command, command_json, write

PROJECT = {
    "hosts.yml": "all:\n  hosts:\n    h1:\n      disk: {mb: 2048, tags: [a]}\n",
    "group_vars/all.yml": "disk: none\n",
    "play.yml": """
        - hosts: all
          gather_facts: false
          tasks:
            - name: Work it out
              set_fact: {gb: "{{ disk.mb // 1024 }}"}
            - name: Pass it on
              ping: {data: "{{ gb }}"}
        """,
}


def journeys(report):
    return {
        (value["task"], value["variable"]): [
            (step["stage"], step["kind"]) for step in value["steps"]
        ]
        for value in report["cells"][0]["values"]
    }


def test_by_default_it_shows_where_types_changed(tmp_path):
    write(tmp_path, PROJECT)
    arguments = ("trace", "play.yml", "-i", "hosts.yml", "--ansible")

    status, old = command_json(*arguments, "2.18", cwd=tmp_path)
    new = command(*arguments, "latest", cwd=tmp_path)

    assert status == 0
    assert journeys(old)["Work it out", "gb"] == [
        ("raw argument", "str"),
        ("expression", "int"),
        ("rendered", "str"),
        ("evaluated", "str"),
        ("plugin", "str"),
        ("facts", "str"),
    ]
    assert "No value changed its type." in new.stdout


@pytest.mark.parametrize("spec", ERAS)
def test_one_variable_with_its_layers_and_members(tmp_path, spec):
    write(tmp_path, PROJECT)

    _, report = command_json(
        "trace",
        "play.yml",
        "-i",
        "hosts.yml",
        "--ansible",
        spec,
        "--var",
        "disk",
        "--var",
        "gb",
        cwd=tmp_path,
    )

    disk = report["cells"][0]["values"][0]["steps"]
    assert [(step["stage"], step["subject"], step["kind"]) for step in disk] == [
        ("source", "hosts.yml:4 (host h1)", "dict"),
        ("shadowed", "group_vars/all.yml:1", "str"),
        ("task_vars", "disk", "dict"),
        ("task_vars", "disk.mb", "int"),
        ("task_vars", "disk.tags", "list"),
        ("task_vars", "disk.tags.0", "str"),
    ]
    assert disk[0]["cls"] == ("_AnsibleTaggedDict" if spec == "latest" else "AnsibleMapping")
    assert journeys(report)["Pass it on", "data"][-1] == (
        "module",
        "int" if spec == "latest" else "str",
    )


def test_a_name_that_no_task_had_is_refused(tmp_path):
    done = command(
        "trace", "play.yml", "-i", "hosts.yml", "--var", "dsik", cwd=write(tmp_path, PROJECT)
    )

    assert done.returncode == 2
    assert "--var dsik" in done.stderr


def test_an_action_runs_without_a_playbook(tmp_path):
    write(tmp_path, PROJECT)

    status, report = command_json(
        "run",
        "--action",
        "debug",
        "--args",
        "msg: '{{ disk.mb.x }}'",
        "-i",
        "hosts.yml",
        "--jinja2-native",
        "both",
        cwd=tmp_path,
    )

    assert status == 1
    assert [cell["jinja2_native"] for cell in report["cells"]] == [False, True]
    assert {
        (cell["findings"][0]["variable"], cell["findings"][0]["line"]) for cell in report["cells"]
    } == {("disk.mb", 4)}


CONSTRUCTS = {
    "hosts.py": """
        #!/bin/sh
        echo '{"web": {"hosts": ["h1", "h2", "h3"]}, "_meta": {"hostvars": {"h1": {"n": 1}}}}'
        """,
    "host_vars/h2.yml": "release: 1.10\n",
    "group_vars/web.yml": 'release: "1.9"\n',
    "roles/app/tasks/main.yml": """
        - include_tasks: each.yml
          loop: [one, two]
          loop_control: {loop_var: part}
        """,
    "roles/app/tasks/each.yml": """
        - set_fact: {chosen: "{{ release }}"}
        - debug: {msg: "{{ part }}"}
          changed_when: true
          notify: Restart
        """,
    "roles/app/handlers/main.yml": """
        - name: Restart
          command: "restart {{ chosen.split('.')[0] }}"
          delegate_to: h1
        """,
    "play.yml": """
        - hosts: web
          serial: 2
          tasks:
            - block:
                - debug: {msg: "{{ release.nothing }}"}
              rescue:
                - set_fact: {rescued: true}
              always:
                - {command: id, run_once: true, register: once}
            - {debug: {msg: "{{ nowhere }}"}, ignore_errors: true}
        - hosts: absent
          tasks: [fail: ]
        - hosts: web
          strategy: free
          gather_facts: false
          tasks:
            - include_role: {name: app}
        """,
}


@pytest.mark.parametrize("spec", ERAS)
def test_a_fault_is_followed_through_the_constructs_of_a_real_playbook(run_project, tmp_path, spec):
    (write(tmp_path, CONSTRUCTS) / "hosts.py").chmod(0o755)

    result = run_project(spec, {}, "hosts.py")

    assert [(task.host, task.name) for task in result.trace.failures] == [("h2", "Restart")]
    cause, unmatched = result.findings
    assert (cause.rule, cause.variable, Path(cause.file).name, cause.line) == (
        "misread-literal",
        "release",
        "h2.yml",
        1,
    )
    assert unmatched.rule == "no-hosts"
    assert len(result.trace.plays) == 3
    assert all(
        {"rescued", "once"} <= result.trace.facts[host].keys() for host in ("h1", "h2", "h3")
    )


def test_suspects_are_ranked_and_called_suspects(tmp_path):
    files = {
        "good.yml": "all: {hosts: {h1: {label: a, sizes: [1]}}}",
        "bad.yml": "all:\n  hosts:\n    h1:\n      label: a\n      sizes: {x: 1}\n",
        "play.yml": "- {hosts: all, gather_facts: false, tasks: [assert: {that: label and 1 in "
        "sizes}]}",
    }
    inventories = ("--each-inventory", "good.yml", "--each-inventory", "bad.yml")

    _, report = command_json("run", "play.yml", *inventories, cwd=write(tmp_path, files))

    (finding,) = report["cells"][1]["findings"]
    assert (finding["rule"], finding["confidence"], finding["severity"]) == (
        "suspect",
        "suspected",
        "warning",
    )
    assert (finding["variable"], finding["line"], finding["expected_type"]) == ("sizes", 5, "list")
    assert "in a cell that passes" in finding["message"]
