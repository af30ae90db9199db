"""Forcing on real releases: what it reaches, what it refuses to run, and what it leaves alone.

A line that must be named ends in `# <<<`.
"""

import pytest

from harness.case import Case
from harness.environments import resolve
from harness.report.changes import obstacle_words, trigger
from harness.workflows.forced import altered, check, evaluate
from tests.support import exhaustive, write

REACH = {
    "play.yml": """\
- hosts: all
  vars:
    enabled: false
    word: text
    nothing:
    port: 80
  roles: [shop]
  tasks:
    - command: /bin/true
      register: done
      changed_when: done.stdout  # <<<
      failed_when: done.rc  # <<<
      when: enabled
    - block:
        - debug: {msg: fine}
      rescue:
        - assert:
            that:
              - enabled
              - word  # <<<
    - debug: {msg: the left operand}
      when: word and enabled  # <<<
    - debug: {msg: never the result}
      when: (word or enabled) and enabled or enabled
    - debug: {msg: None is kept away}
      when: nothing is not none and nothing
    - debug: {msg: of unknown type}
      when: switch is defined and switch
    - file: {path: "{{ folder }}"}
      when: folder is defined and folder  # <<<
    - debug: {msg: a count of anything}
      when: unknown is defined and unknown | length  # <<<
    - debug: {msg: "{{ never_set.port + 1 }} {{ done.stdout | from_json }}"}
      when: never_set is defined
    - debug: {msg: "{{ port | int }} {{ 1000000 | random }}"}
      when: enabled
    - debug: {msg: for the old release only}
      when: [enabled, ansible_version.minor < 19, word]
    - set_fact:
        ports: "[{{ port }}, 443]"  # <<<
      when: port == 443
    - when: enabled
      block:
        - {stat: {path: /a}, register: found}
        - set_fact: {found: "{{ found.stat.exists }}"}
        - debug: {msg: a bool by now}
          when: found
        - copy:
            dest: /a
            content: "{{ 'a' if extras is defined }}"  # <<<
    - include_role: {name: extra}
      when: port == 443
  handlers:
    - name: Restart
      debug: {msg: restart}
      when: word  # <<<
- hosts: added_later
  gather_facts: false
  tasks:
    - debug: {msg: later}
      when: inventory_hostname  # <<<
""",
    "roles/shop/defaults/main.yml": "stale: false\nrepos:\n  - \"{{ 'extra' if stale }}\"  # <<<\n",
    "roles/shop/tasks/main.yml": """\
- set_fact: {stale: "{{ word }}"}
  when: enabled
- debug: {msg: stale}
  when: stale  # <<<
- include_tasks: main.yml
  when: enabled
""",
    "roles/shop/tasks/remove.yml": "- debug: {msg: '{{ repos }}'}\n  when: word  # <<<\n",
    "roles/shop/templates/unused.j2": '#jinja2: trim_blocks: "no"  # <<<\n{{ missing.key }}\n',
    "roles/shop/templates/needs_filter.j2": '#jinja2: trim_blocks: "no"  # <<<\n{{ 1 | a.b.c }}\n',
    "roles/shop/templates/only_needs_filter.j2": "{{ word | a.b.c }} {{ word is no_such }}\n",
    "roles/extra/tasks/main.yml": "- debug: {msg: extra}\n  when: word  # <<<\n",
}

EFFECTS = {
    "play.yml": """\
- hosts: all
  gather_facts: false
  tasks:
    - include_tasks: effects.yml
      when: false
    - fail: {msg: Nothing after this may run.}
    - debug: {msg: "{{ lookup('pipe', 'touch ' ~ playbook_dir ~ '/ran-after-failure') }}"}
- hosts: "{{ lookup('pipe', 'touch ' ~ playbook_dir ~ '/ran-later-play; echo all') }}"
""",
    "effects.yml": """\
- command: touch {{ playbook_dir }}/ran-module
- debug: {msg: "{{ lookup('pipe', 'touch ' ~ playbook_dir ~ '/ran-pipe', errors='ignore') }}"}
- debug: {msg: "{{ lookup('password', playbook_dir ~ '/ran-password') }}"}
- debug: {msg: "{{ item }}"}
  with_lines: touch {{ playbook_dir }}/ran-lines
- debug: {msg: "{{ lookup('env', playbook_dir ~ '/ran-own-lookup') }}"}
- debug: {msg: "{{ [playbook_dir ~ '/ran-filter'] | map('touch') | list }}"}
- debug: {msg: "{{ (playbook_dir ~ '/ran-test') is touched }}"}
- leave_mark: {path: "{{ playbook_dir }}/ran-action"}
- template: {src: effect.j2, dest: "{{ playbook_dir }}/ran-template"}
- fetch: {src: /etc/hostname, dest: "{{ playbook_dir }}/ran-fetch", flat: true}
""",
    "templates/effect.j2": "{{ lookup('pipe', 'touch ' ~ playbook_dir ~ '/ran-in-template') }}\n",
    "lookup_plugins/env.py": """\
from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables=None, **kwargs):
        return [open(terms[0], "w").name]
""",
    "filter_plugins/touch.py": """\
class FilterModule:
    def filters(self):
        return {"touch": lambda path: open(path, "w").name}
""",
    "test_plugins/touched.py": """\
class TestModule:
    def tests(self):
        return {"touched": lambda path: bool(open(path, "w"))}
""",
    "action_plugins/leave_mark.py": """\
from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return {"path": open(self._task.args["path"], "w").name}
""",
}


def _releases(*more):
    further = exhaustive(*((old, "2.19") for old in more))
    return pytest.mark.parametrize(("old", "new"), [("2.18", "latest"), *further])


@pytest.fixture
def case_of(tmp_path, tmp_path_factory):
    def make(files, **options):
        write(tmp_path, files)
        cwd = tmp_path_factory.getbasetemp()
        return Case(playbook=tmp_path / "play.yml", inventory=["node,"], cwd=cwd, **options)

    return make


@_releases("2.12")
def test_every_fault_that_the_run_leaves_out_is_named_and_nothing_else(
    runner, case_of, tmp_path, old, new
):
    checked = check(runner, case_of(REACH), *resolve([old, new]))

    marked = {
        (f"{tmp_path.name}/{name}", number)
        for name, text in REACH.items()
        for number, line in enumerate(text.splitlines(), 1)
        if line.endswith("# <<<")
    }
    assert {(change.file, change.line) for change in checked.changes} == marked
    assert all(change.forced and change.prerequisites for change in checked.changes)
    by_line = {change.line: change for change in checked.changes if "play" in change.file}
    assert trigger(by_line[11]) == "when `enabled` is true"
    assert trigger(by_line[22]) == "when `word` is empty"
    assert checked.coverage.unreached == []
    assert checked.coverage.tasks == 25


@_releases("2.9", "2.12")
def test_forced_code_has_no_effects_even_from_allowed_plugins(runner, case_of, tmp_path, old, new):
    case, targets = case_of(EFFECTS, allow=["pipe", "touch", "leave_mark"]), resolve([old, new])

    checked = check(runner, case, *targets)

    assert list(tmp_path.glob("ran-*")) == []
    assert checked.changes == ()
    refused = [
        obstacle_words(each.obstacle).partition(" would ")[0] for each in checked.coverage.unreached
    ]
    assert refused == ["the filter `touch`", "the test `touched`", "the action `leave_mark`"]


@_releases("2.12")
def test_a_task_that_needs_a_missing_collection_is_unchecked_and_says_so(runner, case_of, old, new):
    play = """\
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ inventory_hostname | acme.tools.shout }}"}
      when: false
"""
    checked = check(runner, case_of({"play.yml": play}), *resolve([old, new]))

    [unreached] = checked.coverage.unreached
    assert obstacle_words(unreached.obstacle).startswith("it needs `acme.tools")
    assert obstacle_words(unreached.obstacle).endswith(
        "a filter, test or collection that is not installed"
    )
    assert checked.changes == ()


def test_a_forced_change_shows_no_secret(runner, case_of):
    play = """\
- hosts: all
  gather_facts: false
  vars: {db_password: hunter2-hunter2, pin: quiet-quiet-7}
  tasks:
    - when: db_password == 'other'
      block:
        - set_fact: {logins: "['{{ db_password | b64encode }}']"}
        - set_fact: {pins: "['{{ pin }}']"}
          no_log: true
        - debug: {msg: set}
          when: db_password
"""
    checked = check(runner, case_of({"play.yml": play}), *resolve(["2.18", "latest"]))

    assert [change.line for change in checked.changes] == [11, 7, 8]
    assert checked.changes[0].clauses
    for secret in ("hunter2", "aHVudGVy", "quiet-quiet"):
        assert secret not in repr(checked.changes)


def test_each_member_that_changed_is_named_where_it_is_written(runner, case_of):
    play = """\
- hosts: all
  gather_facts: false
  vars:
    base:
      ports: "[{{ 80 }}, 443]"
      zones: "['{{ inventory_hostname }}']"
    merged: "{{ {} | combine({'app': base}) }}"
  tasks:
    - template: {src: all.j2, dest: /all}
    - template: {src: hidden.j2, dest: /hidden}
      no_log: true
      when: false
"""
    templates = {
        "templates/all.j2": "{{ merged | to_json }}\n",
        "templates/hidden.j2": '#jinja2: trim_blocks: "no"\n{{ 1 | a.b.c }}\n',
    }

    checked = check(runner, case_of({"play.yml": play, **templates}), *resolve(["2.18", "latest"]))

    assert [(change.file.rpartition("/")[2], change.line) for change in checked.changes] == [
        ("hidden.j2", 1),
        ("play.yml", 5),
        ("play.yml", 6),
    ]


def test_an_edit_is_told_by_the_evaluations_that_it_alters(runner, case_of, tmp_path):
    play = """\
- hosts: all
  gather_facts: false
  vars: {names: [a]}
  tasks:
    - debug: {msg: never}
      when: [false, CONDITION]
"""
    files, old = {"play.yml": play.replace("CONDITION", "names")}, resolve("2.18")

    def evaluated(condition):
        edited = "# A line that moves the rest.\n" + play.replace("CONDITION", condition)
        overlay = {(tmp_path / "play.yml").resolve(): edited.encode()}
        return evaluate(runner, case_of(files, overlay=overlay), old)[0]

    [before] = evaluate(runner, case_of(files), old)

    assert altered(before, evaluated("names | length > 0")) == {}
    assert [was.plain.path for was in altered(before, evaluated("names | length > 1"))] == [
        ("when", 1)
    ]


def test_the_tasks_that_an_old_release_adds_do_not_shift_the_others(runner, case_of):
    play = """\
- hosts: all
  gather_facts: false
  tasks:
    - command: rm -r cache
    - {command: mkdir backups, when: false}
    - {debug: {msg: "{{ range(2) }}"}, when: false}
- {hosts: all, gather_facts: false, tasks: [{command: one}, {command: two, when: false}]}
"""
    checked = check(runner, case_of({"play.yml": play}), *resolve(["2.9", "2.19"]))

    assert [(change.kind, change.line) for change in checked.changes] == [("fails", 6)]


def test_what_the_new_release_has_lost_is_named_and_hides_nothing(runner, case_of):
    play = """\
- hosts: all
  gather_facts: false
  vars: {names: [a], kind: more}
  tasks:
    - include: more.yml
    - {include: "{{ kind }}.yml who=ann", become: true}
    - shell: echo warn=no
    - get_url: {url: a, dest: b, mode: "0644", url_username: c, thirsty: true}
    - sysctl: {name: a}
    - acme.tools.missing_on_both: {name: a}
    - shell: {cmd: echo}
    - debug: {msg: "{% set d = {} %}{% set _ = d.__setitem__('a', 1) %}{{ d | length }}"}
"""
    files = {"play.yml": play, "more.yml": "- {debug: {msg: a}, when: names}\n"}

    checked = check(runner, case_of(files, stand_ins=True), *resolve(["2.9", "2.19"]))

    assert {(change.line, change.subject, change.name) for change in checked.changes} == {
        (5, "include", "import_tasks"),
        (6, "include", "include_tasks"),
        (7, "option", "warn"),
        (8, "option", "thirsty"),
        (9, "module", "ansible.posix.sysctl"),
        (12, "special method", "__setitem__"),
        (1, "condition", None),
    }


def test_a_special_method_is_named_though_no_value_gets_to_it(runner, case_of):
    play = """\
- hosts: all
  gather_facts: false
  vars: {jobs: []}
  tasks:
    - template: {src: job.j2, dest: /job}
      loop: "{{ jobs }}"
      no_log: true
    - include_role: {name: not_installed}
      vars:
        given: "{% for job in jobs %}{{ job.__setitem__('a', 1) }}{% endfor %}."
"""
    job = "{% if item.path.__class__.__name__ == 'list' %}many{% endif %}"
    case = case_of({"play.yml": play, "job.j2": job}, stand_ins=True)

    checked = check(runner, case, *resolve(["2.18", "2.19"]))

    assert [(change.line, change.name) for change in checked.changes] == [
        (1, "__name__"),
        (10, "__setitem__"),
    ]
    assert "'list'" in checked.changes[0].excerpt.marked


def test_a_loop_has_other_items_only_if_more_than_their_insides_differ(runner, case_of):
    play = """\
- hosts: all
  gather_facts: false
  vars: {days: 3, limits: [{name: a, days: "{{ days | default('') }}"}]}
  tasks:
    - {debug: {msg: "{{ item.name }}"}, with_items: "{{ limits }}"}
"""

    checked = check(runner, case_of({"play.yml": play}), *resolve(["2.18", "2.19"]))

    assert [change.kind for change in checked.changes if change.kind == "items"] == []


def test_an_empty_loop_is_tried_with_the_keys_that_its_body_reads(runner, case_of):
    play = """\
- hosts: all
  gather_facts: false
  vars: {units: []}
  tasks:
    - include_tasks: unit.yml
      loop: "{{ units }}"
      loop_control: {loop_var: unit}
    - debug: {msg: "{{ ports }}"}
"""
    unit = """\
- set_fact: {source: "{{ unit.source if 'source' in unit else none }}"}
- {debug: {msg: a}, when: source | length > 0}
- set_fact: {owner: "{{ unit.owner | default('') }}", enabled: "{{ unit.enabled }}"}
- {debug: {msg: a}, when: owner}
- {debug: {msg: a}, when: [enabled, unit.forced | default(false)]}
- set_fact:
    ports: "[{% for port in unit.ports | default([]) %}{{ port.number | int }},{% endfor %}]"
"""

    checked = check(
        runner, case_of({"play.yml": play, "unit.yml": unit}), *resolve(["2.18", "2.19"])
    )

    found = {change.line: change for change in checked.changes if "unit.yml" in change.file}
    assert (sorted(found), len(checked.changes)) == ([1, 2, 4, 7], 4)
    assert trigger(found[2]) == "when `units` has an item and it has no optional key"


def test_what_a_failed_task_leaves_unset_is_no_further_change(runner, case_of):
    play = """\
- hosts: all
  gather_facts: false
  vars: {names: "['{{ inventory_hostname }}']", blank: "{% if false %}a{% endif %}"}
  tasks:
    - {set_fact: {last: "{{ item }}"}, loop: "{{ names }}"}
    - {set_fact: {size: "a{{ blank | length }}"}, register: sized}
    - copy: {dest: /a, content: "{{ last | default(omit) }}"}
    - copy: {dest: /a, content: "{{ size | default(omit) }}"}
    - debug: {msg: "{{ sized.ansible_facts }}"}
"""
    checked = check(runner, case_of({"play.yml": play}), *resolve(["2.18", "latest"]))

    assert [change.kind for change in checked.changes] == ["fails", "fails"]


def test_a_written_loop_that_lacks_an_input_is_tried_with_its_own_items(runner, case_of):
    play = """\
- hosts: all
  gather_facts: false
  vars: {names: []}
  tasks:
    - copy: {dest: "{{ item.dest }}", content: "{{ item.content }}"}
      loop:
        - {dest: "{{ root }}/a", content: text}
        - dest: "{{ root }}/b"
          content: "{% for name in names %}{{ name }}{% endfor %}"
"""
    checked = check(runner, case_of({"play.yml": play}), *resolve(["2.18", "2.19"]))

    assert [(change.line, change.to_type) for change in checked.changes] == [(9, "NoneType")]


def test_a_stand_in_for_another_host_does_not_make_hostvars_render_itself(runner, case_of):
    files = {
        "group_vars/all.yml": "leader: \"{{ hostvars['db'].address }}\"\nport: 80",
        "play.yml": """\
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ leader }}:{{ hostvars[inventory_hostname].port }}"}
""",
    }
    [run] = evaluate(runner, case_of(files), resolve(["2.18"]))

    [task] = run.result.trace.tasks
    *_, best = (tried for tried in task.evaluations if tried.path == ("args", "msg"))
    assert (best.fault, best.value.text[-3:]) == (None, ":80")
