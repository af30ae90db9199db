"""`upgrade` on real releases takes roles, collections and repositories as teams have them."""

import pytest

import harness
from tests.support import command, command_json, exhaustive, write

RELEASES = ("--from", "2.18", "--to", "latest")
ROLE = {
    "meta/main.yml": "dependencies: [someone.base]",
    "meta/argument_specs.yml": "argument_specs: {main: {options: {site: {required: true}}}}",
    "vars/Debian.yml": "extras: true",
    "vars/RedHat.yml": "extras: [epel]",
    "tasks/main.yml": """
        - include_vars: "{{ ansible_facts.os_family }}.yml"
        - some.collection.firewall: {port: 80}
        - debug: {msg: "{{ site }}"}
          when: extras
    """,
}


def places(report):
    return [(change["file"], change["line"]) for change in report["changes"]]


def test_a_role_is_tried_on_each_family_without_its_dependencies(tmp_path):
    role = write(tmp_path / "web", ROLE)

    status, report = command_json("upgrade", "web", *RELEASES, cwd=tmp_path)

    assert (status, places(report)) == (1, [("web/tasks/main.yml", 4)])
    assert report["changes"][0]["cases"] == ["role web on RedHat 9.4"]
    assert [(each["name"], each["file"]) for each in report["missing"]] == [
        ("some.collection.firewall", "web/tasks/main.yml"),
        ("someone.base", "web/meta/main.yml"),
    ]
    assert report["coverage"] == {"tasks": 3, "reached": 3, "unreached": []}
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == len(ROLE)
    assert (role / "tasks/main.yml").read_text().count("when: extras\n") == 1


def test_a_collection_counts_what_no_case_reaches(tmp_path):
    files = {
        "galaxy.yml": "{namespace: my, name: own}",
        "plugins/filter/same.py": "class FilterModule:\n"
        "    def filters(self):\n        return {'same': str}",
        "playbooks/site.yml": "- {hosts: web, gather_facts: false, roles: [used]}",
        "playbooks/tasks/loose.yml": "- debug:",
        "roles/used/tasks/main.yml": "- debug:",
        "roles/spare/tasks/other.yml": "- debug:\n  when: 1 | my.own.same",
    }

    case = harness.Case(playbook=".", cwd=write(tmp_path, files))

    found = harness.upgrade(case, "2.18", "latest", allow=["my.own.same"])

    assert [(each.file, each.line) for each in found.changes] == [
        ("roles/spare/tasks/other.yml", 2)
    ]
    assert [task.file for task in found.coverage.unreached] == ["playbooks/tasks/loose.yml"]
    assert not found.passed


@pytest.mark.parametrize("release", ["2.9", *exhaustive("2.12", "latest")])
def test_stand_ins_replace_only_what_is_missing(run_project, release):
    play = """
        - hosts: all
          gather_facts: false
          roles: [present]
          tasks:
            - import_role: {name: absent, tasks_from: other}
            - no_such_module: {a: 1}
            - own: {}
    """
    files = {
        "play.yml": play,
        "hosts.yml": "all: {hosts: {a: }}",
        "roles/present/library/own.py": "",
    }

    result = run_project(release, files, stand_ins=True)

    assert result.outcome == "pass"
    missing = {(each.kind, each.name, each.origin.line) for each in result.trace.missing}
    assert missing == {("role", "absent", 5), ("module", "no_such_module", 6)}
    assert run_project(release, files).outcome != "pass"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--modules", "run"), "runs no module"),
        (("--patch", "tasks/main.yml"), "this is no patch, so it is not overwritten"),
        (("--baseline", "known.json"), "known.json: the baseline does not exist"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(tmp_path, arguments, message):
    done = command("upgrade", *RELEASES, *arguments, cwd=write(tmp_path, ROLE))
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_injected_facts_are_patched_unless_the_project_sets_that_name(tmp_path):
    play = """
        - hosts: all
          tasks:
            - debug: {msg: "{{ ansible_system }} {{ ansible_kernel }}"}
              when: ansible_fqdn
            - debug: {msg: "{{ ansible_architecture }}"}
            - {set_fact: {ansible_kernel: mine}, when: false}
    """
    write(tmp_path, {"play.yml": play})

    _, report = command_json("upgrade", "play.yml", *RELEASES, cwd=tmp_path)

    assert [line[1:].strip() for line in report["patch"].splitlines()[2:] if line[0] == "+"] == [
        """- debug: {msg: "{{ ansible_facts['system'] }} {{ ansible_kernel }}"}""",
        "when: ansible_facts['fqdn'] is truthy",
        """- debug: {msg: "{{ ansible_facts['architecture'] }}"}""",
    ]
    uses = {use["line"]: use for use in report["deprecations"]}
    assert (uses[3]["patched"], uses[5]["patched"]) == (False, True)
    assert "own `ansible_kernel`" in uses[3]["choices"][0]["words"]


def test_an_assertion_loses_its_braces_and_only_a_skipped_delegate_is_a_change(tmp_path):
    play = """
        - hosts: all
          gather_facts: false
          tasks:
            - assert: {that: "{{ 1 < 2 }}"}
            - {fail: {msg: Name a node.}, when: node is undefined}
            - {command: uptime, delegate_to: "{{ node }}"}
            - {command: uptime, delegate_to: "{{ spare }}", when: spare is defined}
    """
    write(tmp_path, {"play.yml": play})

    _, report = command_json("upgrade", "play.yml", *RELEASES, cwd=tmp_path)

    assert [change["line"] for change in report["changes"]] == [7]
    assert '+    - assert: {that: "1 < 2"}' in report["patch"]
