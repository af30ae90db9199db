"""`upgrade` names each fault of the samples and no look-alike, and its patches hold on stock."""

import json
import shutil
from pathlib import Path

import pytest

import harness
from tests.support import exhaustive, git_apply, stock, write

SAMPLES = Path(__file__).with_name("data") / "upgrade_samples"
OLD, NEW = "2.18", "2.19"
# For each sample, the variables that make a stock run get to its faults.
REACHING = {
    "behind-failed-include": {"sites": True},
    "empty-loop": {"banners": [{"text": "hi"}, {"text": ""}]},
    "fault-after-failed-task": {},
    "fix-gives-none-text": {},
    "include-not-taken": {"backend": "tape", "notify_ops": True},
    "second-fault-in-task": {"log_folder": True},
    "short-circuit": {"use_proxy": True, "mirror": "local"},
    "sure-fault-called-inconclusive": {},
    "template-behind-made-up-result": {},
    "until-in-skipped-task": {"wait_for_queue": True},
}
ALWAYS_TRUE = {"until-in-skipped-task": [16]}
# A default for `delegate_to` invents a host.
CHOICES = {"fault-after-failed-task": [8, 12]}
LEFT = ALWAYS_TRUE | CHOICES


@pytest.fixture(scope="module")
def check(session):
    found = {}

    def upgrade(name):
        if name not in found:
            case = harness.Case(playbook=f"{name}/play.yml", inventory="hosts.yml", cwd=SAMPLES)
            found[name] = session.upgrade(case, OLD, NEW)
        return found[name]

    return upgrade


@pytest.mark.parametrize("name", REACHING)
def test_each_fault_is_named_and_patched_unless_it_needs_a_decision(check, name):
    faults = json.loads((SAMPLES / name / "expected.json").read_text())["faults"]

    changes = check(name).changes

    expected = sorted((f"{name}/{fault['file']}", fault["line"]) for fault in faults)
    assert [(change.file, change.line) for change in changes] == expected
    assert [change.line for change in changes if not change.patched] == LEFT.get(name, [])
    assert [change.line for change in changes if change.choices] == CHOICES.get(name, [])
    assert [each.line for each in changes if each.needs_decision] == ALWAYS_TRUE.get(name, [])


def acts(release, name, folder):
    """Each task's status, with what `debug` and `set_fact` gave."""
    arguments = (f"{name}/play.yml", "-i", "hosts.yml", "-e", json.dumps(REACHING[name]), "-v")
    done = stock(release, *arguments, cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    lines = done.stdout.splitlines()
    results = [line for line in lines if line.startswith(("ok:", "skipping:", '    "msg"'))]
    # Releases word the reason for a skip differently.
    return [line.partition(" => {")[0] if "skipping" in line else line for line in results]


@pytest.mark.parametrize(
    "name", ["short-circuit", *exhaustive(*sorted({*REACHING} - {*LEFT, "short-circuit"}))]
)
def test_a_patched_sample_acts_on_both_releases_as_it_did(check, name, tmp_path):
    folder = shutil.copytree(SAMPLES, tmp_path / "samples")
    before = acts(OLD, name, folder)
    assert before

    git_apply(check(name).patch, folder)

    assert acts(OLD, name, folder) == before
    assert acts(NEW, name, folder) == before


def test_a_patch_keeps_line_endings_and_leaves_secrets_out(session, tmp_path):
    play = """
        - hosts: all
          gather_facts: false
          vars: {name: web}
          tasks:
            - debug:
              when: name
            - set_fact:
              when: name
              args: {password: correct-horse-battery}
              no_log: true
    """
    file = write(tmp_path, {"play.yml": play}) / "play.yml"
    original = b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n")
    file.write_bytes(original)

    found = session.upgrade(harness.Case(playbook=file, cwd=SAMPLES), OLD, NEW)
    git_apply(found.patch, tmp_path)

    assert [(change.line, change.patched) for change in found.changes] == [(6, True), (8, False)]
    assert file.read_bytes() == original.replace(b"when: name", b"when: name is truthy", 1)
    assert "correct-horse" not in repr(found)


def test_faults_on_one_line_and_behind_another_are_all_patched(session):
    play = """
        - hosts: all
          gather_facts: false
          vars: {name: web, ports: [80]}
          tasks:
            - {debug: , when: [name, ports]}
            - set_fact:
                numbers: "{{ range(2) }}"
            - debug:
              when: numbers
            - set_fact:
                pairs: >-
                  [{% for port in ports %}
                  "{{ name }}:{{ port }}",{% endfor %}]
    """

    found = session.upgrade(harness.Case(playbook=play, cwd=SAMPLES), OLD, NEW)

    patched = [change.line for change in found.changes if change.patched]
    assert patched == [5, 5, 7, 9, 11]
    assert [line[1:].strip() for line in found.patch.splitlines() if line.startswith("+ ")] == [
        "- {debug: , when: [name is truthy, ports is truthy]}",
        'numbers: "{{ range(2) | list }}"',
        "when: numbers is truthy",
        "{% set as_text %}[{% for port in ports %}",
        '"{{ name }}:{{ port }}",{% endfor %}]{% endset %}{{ as_text | from_yaml }}',
    ]


def test_no_patch_parses_text_in_which_a_null_would_become_a_word(session):
    play = """
        - hosts: all
          gather_facts: false
          vars:
            users:
              - name: ann
                shell: sh
            ports: [80]
            records: "[{% for user in users %}{{ user }},{% endfor %}]"
            first: "[{% if users %}{{ users[0] }}{% endif %}]"
            branch: "[{% if ports == [1] %}None{% else %}1{% endif %}]"
            numbers: "[{% for port in ports %}{{ port }},{% endfor %}]"
          tasks:
            - {debug: , loop: "{{ records }}"}
            - {debug: , loop: "{{ first }}"}
            - {debug: , loop: "{{ branch }}"}
            - {debug: , loop: "{{ numbers }}"}
    """

    found = session.upgrade(harness.Case(playbook=play, cwd=SAMPLES), OLD, NEW)

    [parsing] = [line for line in found.patch.splitlines() if "from_yaml" in line]
    assert "numbers" in parsing


def test_a_condition_is_not_made_a_bool_without_the_list_that_it_counts(session):
    play = """
        - hosts: all
          gather_facts: false
          vars:
            ports: [80]
            closed: "[{% for port in ports if port in blocked %}{{ port }},{% endfor %}]"
          tasks:
            - {fail: , when: closed | count}
    """

    found = session.upgrade(harness.Case(playbook=play, cwd=SAMPLES), OLD, NEW)

    added = [line for line in found.patch.splitlines() if line.startswith("+ ")]
    assert [(change.line, change.patched) for change in found.changes] == [(5, True), (7, True)]
    assert ["from_yaml" in added[0], "count > 0" in added[1]] == [True, True]


def test_no_advice_sends_omit_through_a_filter(session):
    play = """
        - hosts: all
          gather_facts: false
          vars: {job: {hour: 3}}
          tasks:
            - cron: {name: a, job: b, hour: "{{ job.hour | default(omit) }}"}
    """

    found = session.upgrade(harness.Case(playbook=play, cwd=SAMPLES), OLD, NEW)

    [change] = found.changes
    assert "but not `omit`" in change.fix


def test_a_patch_holds_for_all_that_the_environment_can_give(session):
    play = """
        - hosts: all
          gather_facts: false
          vars:
            names: "{{ lookup('env', 'NAMES') }}"
            count: "{{ lookup('env', 'COUNT') }}"
          tasks:
            - {debug: , when: count}
            - {debug: , loop: "{{ names }}"}
    """
    case = harness.Case(playbook=play, cwd=SAMPLES, env={"NAMES": "['a']", "COUNT": "3"})

    found = session.upgrade(case, OLD, NEW)

    assert [(change.line, change.patched) for change in found.changes] == [(7, True), (8, False)]
    assert "from_yaml" not in found.patch
    assert "truthy" not in found.patch
    assert any("[None]" in choice.words for change in found.changes for choice in change.choices)
