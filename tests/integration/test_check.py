"""`check` from the command line, on a real release. A line that must be named ends in `<<<`."""

import json

from harness.case import Case
from harness.environments import resolve
from harness.workflows.check import project
from tests.support import check_report, command, git_apply, write

ROLE = {
    "defaults/main.yml": """\
app_tls: false
app_probe: true
app_port: 8443
app_keep_days: 14
app_headers: []
app_mode: plain
""",
    "tasks/main.yml": """\
- assert: {that: app_mode == 'plain'}
- debug: {msg: "no run has this input, which must not count against a fix: {{ app_region }}"}
- command: app --version
  register: app_version
  when: app_probe | bool
- debug: {msg: "{{ app_version.stdout }}"}  # <<<
  check_mode: false
- debug: {msg: "{{ app_version.rc }}"}
  when: app_version is not skipped
- debug: {msg: "the assert keeps this away: {{ app_port + 'x' }}"}
  when: app_mode == 'other'
- import_tasks: "{{ app_extra_tasks }}"
- template: {src: app.conf.j2, dest: /etc/app.conf}
""",
    "templates/app.conf.j2": """\
owner {{ app_owner }}
{% if app_tls %}
keep {{ app_keep_day }}{# <<< #}
listen {{ ':' + app_port }}{# <<< #}
{% for name, value in app_headers.items() %}{% endfor %}{# ansible-harness: ignore #}
{% endif %}
""",
}
MARKED = [
    (name, number)
    for name, text in ROLE.items()
    for number, line in enumerate(text.splitlines(), 1)
    if "<<<" in line
]


def check(folder, *arguments):
    return command("check", "--ansible", "2.18", *arguments, cwd=folder)


def test_faults_come_with_triggers_and_a_baseline_accepts_them(tmp_path):
    write(tmp_path, ROLE)

    done = check(tmp_path, "--format", "json", "--write-baseline", "known.json")

    report = json.loads(done.stdout)
    check_report(report)
    findings = report["findings"]
    assert [(found["file"], found["line"]) for found in findings] == MARKED
    assert [(found["rule"], found["trigger"]) for found in findings] == [
        ("skipped-result", "when `app_probe` is false"),
        ("undefined-name", "when `app_tls` is true"),
        ("wrong-type", "when `app_tls` is true"),
    ]
    assert [found["confirmed"] for found in findings] == [True, True, True]
    assert [given["variable"] for given in report["inputs"]] == ["app_owner", "app_region"]

    with (tmp_path / "tasks/main.yml").open("a") as tasks:
        tasks.write('- {debug: {msg: "{{ app_port | strng }}"}, when: app_tls}\n')
    again = check(tmp_path, "--format", "sarif", "--baseline", "known.json", "--patch", "fix.patch")

    results = json.loads(again.stdout)["runs"][0]["results"]
    assert (done.returncode, again.returncode) == (0, 1)
    assert [result["ruleId"] for result in results if not result["suppressions"]] == [
        "unknown-plugin"
    ]
    git_apply((tmp_path / "fix.patch").read_text(), tmp_path)
    assert "| string }}" in (tmp_path / "tasks/main.yml").read_text()
    assert "{{ app_keep_days }}" in (tmp_path / "templates/app.conf.j2").read_text()


def test_a_confirming_run_has_only_the_tasks_that_bear_on_the_fault(runner, tmp_path, mocker):
    tasks = """
        - {name: beside, command: date, register: today}
        - {name: first link, set_fact: {base: "{{ app_port }}"}}
        - {name: second link, set_fact: {port: "{{ base | string }}"}}
        - {name: objection, assert: {that: app_tls is boolean}}
        - {name: other objection, assert: {that: today is defined}}
        - {name: at fault, debug: {msg: "{{ port + 1 }}"}, when: app_tls}
        - {name: later, debug: {msg: "{{ port }}"}}
        """
    write(tmp_path, {"tasks/main.yml": tasks, "defaults/main.yml": "{app_port: 1, app_tls: false}"})
    ruling = mocker.spy(project, "ruling_on")

    [fault] = project.check(runner, [], Case(cwd=tmp_path), *resolve("2.18")).faults

    ran = [task.name for task in ruling.call_args.args[1].trace.tasks if task.role]
    assert (fault.finding.line, fault.is_confirmed) == (6, True)
    assert ran == ["first link", "second link", "objection", "at fault"]


def test_a_fix_after_which_the_task_fails_in_another_way_is_not_proven(tmp_path):
    defaults = "app_cron_day: monday\n" + "".join(f"app_other_{n}: 1\n" for n in range(8))
    tasks = """
        - debug: {msg: "{{ app_cron_dya.hour }}"}
        - debug: {msg: "{{ app_cron_dya.minute }}"}
        """
    write(tmp_path, {"tasks/main.yml": tasks, "defaults/main.yml": defaults})

    done = check(tmp_path, "--format", "json", "--patch", "fix.patch")

    assert [found["confirmed"] for found in json.loads(done.stdout)["findings"]] == [True]
    assert not (tmp_path / "fix.patch").exists() or not (tmp_path / "fix.patch").read_text()


def test_a_file_that_is_no_yaml_is_an_error_at_its_line(tmp_path):
    write(tmp_path, {"tasks/main.yml": "- user:\n    password: 'hunter2' x\n"})

    done = check(tmp_path, "--format", "json")

    [found] = json.loads(done.stdout)["findings"]
    assert (done.returncode, found["file"], found["line"]) == (1, "tasks/main.yml", 2)
    assert "hunter2" not in done.stdout


def test_a_system_whose_variables_have_a_gap_is_tried_beside_its_family(tmp_path):
    whole = "package: app\nservice: app"
    tasks = """
        - include_vars: "{{ ansible_distribution }}-{{ ansible_distribution_major_version }}.yml"
        - debug: {msg: "{{ package }} {{ service }}"}
        """
    files = {"vars/Debian-12.yml": whole, "vars/Debian-10.yml": whole, "tasks/main.yml": tasks}
    write(tmp_path, {**files, "vars/Debian-11.yml": "package: app"})

    [found] = json.loads(check(tmp_path, "--format", "json").stdout)["findings"]

    assert (found["variable"], found["line"]) == ("service", 2)
    assert "Debian 11" in found["trigger"]
