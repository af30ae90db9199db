"""Plays in which a made-up result does, or does not, bear on a failure or keep a task from running.

The host is local, and stock Ansible passes each play in `GIVEN` and `CHOSEN`, and fails the `FIRM`.
"""

import textwrap

from tests.scenarios.scenario import V2_18, Scenario

LOCAL = "ansible_connection: local\nansible_python_interpreter: '{{ ansible_playbook_python }}'"
_ASK = "- {command: echo real, register: r}\n"
_ADDING = "debug: {msg: '{{ workers + 1 }}'}"
_FAULT = f"- {_ADDING}\n"
_OUT = "{{ playbook_dir }}/out"


def _scenario(name, tasks, handlers="", more="", **files):
    """A file's name is given with `__` for `/`, and without `.yml`."""
    text = "- hosts: all\n  gather_facts: false\n  vars: {workers: '4', ready: false}\n"
    for key, part in (("tasks", tasks), ("handlers", handlers)):
        if part:
            text += f"  {key}:\n{textwrap.indent(part, '    ')}\n"
    named = {f"{path.replace('__', '/')}.yml": content for path, content in files.items()}
    files = {"play.yml": text + more, **named}
    return Scenario(name, variables=LOCAL, files=files, releases=(V2_18,))


# The value that fails is made up, or is missing for want of a real result.
GIVEN = [
    _scenario(
        "fact of a handler that was not notified",
        "- {command: echo, notify: topic}\n- meta: flush_handlers\n- assert: {that: reloaded}",
        "- {name: first, listen: topic, command: echo, notify: second}\n"
        "- {name: second, set_fact: {reloaded: true}}",
    ),
    _scenario(
        "own result under a name used before",
        "- {debug: , register: r}\n- {command: echo a, register: r, failed_when: r.stdout != 'a'}",
    ),
    _scenario(
        "fact of a loop that had no items",
        _ASK + "- {set_fact: {last: '{{ item }}'}, loop: '{{ r.stdout_lines }}'}\n"
        "- debug: {msg: '{{ last }}'}",
    ),
    _scenario(
        "fact of a rescue that did not run",
        "- {block: [command: 'false'], rescue: [set_fact: {rescued: 1}]}\n"
        "- debug: {msg: '{{ rescued }}'}",
    ),
    _scenario(
        "result of a file that was not included",
        _ASK + "- {include_tasks: late.yml, when: r is changed}\n- debug: {msg: '{{ late.rc }}'}",
        late="- {command: echo, register: late}",
    ),
    _scenario(
        "file that a stub did not write",
        f"- copy: {{content: a, dest: '{_OUT}.txt'}}\n"
        "- debug: {msg: \"{{ lookup('file', 'out.txt') }}\"}",
    ),
    _scenario(
        "file that a program did not write",
        "- command: sh {{ playbook_dir }}/build.yml\n- include_vars: built.json",
        build='echo {} > "$(dirname "$0")/built.json"',
    ),
    _scenario(
        "password that a lookup did not store",
        "- debug: {msg: \"{{ lookup('password', 'stored') | length }}\"}\n"
        "- debug: {msg: \"{{ lookup('file', 'stored') | length }}\"}",
    ),
    _scenario(
        "file that the program of a lookup did not write",
        "- {debug: , with_lines: echo a | tee out.txt}\n"
        "- debug: {msg: \"{{ lookup('file', 'out.txt') }}\"}",
    ),
    _scenario(
        "stale file that a stub did not replace",
        f"- copy: {{content: new, dest: '{_OUT}.yml'}}\n"
        "- set_fact: {text: \"{{ lookup('file', 'out.yml') }}\"}\n- assert: {that: text == 'new'}",
        out="old",
    ),
    _scenario(
        "folder that a stub did not make",
        f"- file: {{path: '{_OUT}', state: directory}}\n"
        "- assert: {that: \"(playbook_dir ~ '/out') is directory\"}",
    ),
    _scenario(
        "tasks that a stub did not write",
        f"- copy: {{content: '- debug:', dest: '{_OUT}.yml'}}\n- include_tasks: out.yml",
    ),
    _scenario(
        "host that was not added",
        _ASK + "- {add_host: {name: new, groups: late}, when: r.stdout != ''}\n"
        "- debug: {msg: '{{ groups.late[0] }}'}",
    ),
    _scenario(
        "verdict of an ignored assert",
        _ASK + "- {assert: {that: r.stdout == 'real'}, register: a, ignore_errors: true}\n"
        "- assert: {that: a is not failed}",
    ),
    _scenario(
        "item of an include",
        "- {command: echo real, loop: [1], register: r}\n"
        "- {include_tasks: check.yml, loop: '{{ r.results }}'}",
        check="- assert: {that: item.stdout == 'real'}",
    ),
    _scenario("file named by a result", _ASK + "- include_tasks: '{{ r.stdout }}.yml'", real="[]"),
    _scenario("condition of a meta task", _ASK + "- {meta: end_play, when: 'r.stdout[0] == 1'}"),
    _scenario(
        "undefined loop with a condition on its item",
        "- {stat: {path: /}, register: r}\n"
        "- {debug: , loop: '{{ r.stat.attributes }}', when: item != 'x'}",
    ),
    _scenario(
        "keyword given made-up text",
        "- {command: echo 1, register: r}\n"
        "- {command: echo, register: s, until: s.rc == 0, retries: '{{ r.stdout }}'}",
    ),
    _scenario(
        "handler of a skipped task that judges itself changed",
        _ASK + "- {debug: , changed_when: not ready, notify: h, when: r is changed}\n"
        "- meta: flush_handlers\n- assert: {that: reloaded}",
        "- {name: h, set_fact: {reloaded: true}}",
    ),
    _scenario("made-up lookup", "- assert: {that: \"lookup('pipe', 'echo a') == 'a'\"}"),
    _scenario(
        "handler of a role that was not included",
        _ASK + "- {include_role: {name: app}, when: r is changed}\n- meta: flush_handlers\n"
        "- assert: {that: reloaded is defined}",
        roles__app__tasks__main="- {command: echo, notify: h}",
        roles__app__handlers__main="- {name: h, set_fact: {reloaded: true}}",
    ),
]

# The fault is real, and a made-up result led to it.
CHOSEN = [
    _scenario(
        "default that a skipped task would replace",
        _ASK + "- {set_fact: {workers: [4]}, when: r is changed}\n"
        "- debug: {msg: '{{ workers + [1] }}'}",
    ),
    _scenario(
        "default that unloaded variables would replace",
        _ASK + "- {include_vars: real.yml, when: r is changed}\n" + _FAULT,
        vars__real="workers: 4",
    ),
    _scenario(
        "default that a skipped role would replace",
        _ASK + "- {include_role: {name: tune}, when: r is changed}\n" + _FAULT,
        roles__tune__tasks__main="- include_vars: four.yml",
        roles__tune__vars__four="workers: 4",
    ),
    _scenario(
        "default that a file named by a result would replace",
        "- {command: 'echo {{ playbook_dir }}/conf/four.yml', register: r}\n"
        "- {include_vars: '{{ r.stdout }}', when: r.stdout != ''}\n" + _FAULT,
        conf__four="workers: 4",
    ),
    _scenario(
        "default that a file in a folder named by a result would replace",
        _ASK + "- set_fact: {here: .}\n- include_vars: '{{ r.stdout or here }}/a.yml'\n" + _FAULT,
        a="other: 1",
        real__a="workers: 4",
    ),
    _scenario(
        "default that the dependency of a skipped role would replace",
        _ASK + "- {include_role: {name: app}, when: r is changed}\n" + _FAULT,
        roles__app__tasks__main="- debug:",
        roles__app__meta__main="dependencies: [role: base]",
        roles__base__tasks__main="- set_fact: {workers: 4}",
    ),
    _scenario(
        "default that unwritten tasks would replace",
        f"- copy: {{content: '- set_fact: {{workers: 4}}', dest: '{_OUT}.yml'}}\n"
        "- {include_tasks: '{{ item }}', with_fileglob: '{{ playbook_dir }}/out*'}\n" + _FAULT,
    ),
    _scenario(
        "default that a stale file does not replace",
        f"- copy: {{content: 'workers: 4', dest: '{_OUT}.yml'}}\n- include_vars: out.yml\n"
        + _FAULT,
        out="other: 1",
    ),
    _scenario(
        "default that a fact named by a result would replace",
        "- {command: echo workers, register: r}\n"
        "- {set_fact: {'{{ item }}': 4}, loop: '{{ r.stdout_lines }}'}\n" + _FAULT,
    ),
    _scenario(
        "default that vars_files named by a lookup would replace",
        _FAULT,
        more="  vars_files: [[\"{{ lookup('pipe', 'echo four') }}.yml\", other.yml]]",
        four="workers: 4",
        other="other: 1",
    ),
    _scenario(
        "default that vars_files named by a result would replace",
        _ASK,
        more="- hosts: all\n  gather_facts: false\n  vars: {workers: '4'}\n"
        "  vars_files: [['{{ hostvars.h1.r.stdout }}.yml', other.yml]]\n  tasks:\n    " + _FAULT,
        real="workers: 4",
        other="other: 1",
    ),
    _scenario(
        "fact set on a made-up condition",
        _ASK + "- {set_fact: {ready: x}, when: r.stdout == ''}\n- debug: {msg: '{{ ready + 1 }}'}",
    ),
    _scenario(
        "fault in an include", _ASK + "- {include_tasks: a.yml, when: r.stdout == ''}", a=_FAULT
    ),
    _scenario(
        "fault in a rescue",
        _ASK + f"- {{block: [assert: {{that: r.stdout != ''}}], rescue: [{_ADDING}]}}",
    ),
    _scenario(
        "fault in a notified handler",
        "- {command: echo real, register: r, changed_when: r.stdout == '', notify: h}",
        f"- {{name: h, {_ADDING}}}",
    ),
    _scenario("fault after end_play", _ASK + "- {meta: end_play, when: r is changed}\n" + _FAULT),
    _scenario(
        "fault in a loop over a result",
        _ASK + f"- {{{_ADDING}, loop: \"{{{{ ['real'] | difference([r.stdout]) | list }}}}\"}}",
    ),
    _scenario(
        "fault in a branch of a template",
        _ASK + "- debug: {msg: '{% if not r.stdout %}{{ workers + 1 }}{% endif %}'}",
    ),
    _scenario(
        "fault in a play for a made-up group",
        _ASK + "- group_by: {key: 'said_{{ r.stdout }}'}",
        more="- hosts: said_\n  gather_facts: false\n  vars: {workers: '4'}\n  tasks:\n    "
        + _FAULT,
    ),
    _scenario(
        "fault in a play for the hosts that a lookup named",
        "- debug:",
        more="- hosts: \"{{ 'none' if lookup('pipe', 'echo a') == 'a' else 'h1' }}\"\n"
        "  gather_facts: false\n  vars: {workers: '4'}\n  tasks:\n    " + _FAULT,
    ),
    _scenario(
        "fault in a play for made-up hosts",
        _ASK + "- set_fact: {target: \"{{ 'none' if r.stdout else 'h1' }}\"}",
        more="- hosts: '{{ hostvars.h1.target }}'\n  gather_facts: false\n  vars: {workers: '4'}\n"
        "  tasks:\n    " + _FAULT,
    ),
]

FIRM = [
    _scenario(
        "fault after asking for a name", _ASK + f"- {{{_ADDING}, when: \"'other' not in vars\"}}"
    ),
    _scenario(
        "fault beside vars_files that a lookup named",
        _FAULT,
        more="  vars_files: [[\"vars/{{ lookup('pipe', 'echo a') }}.yml\", vars/b.yml]]",
        vars__a="other: 1",
        vars__b="other: 2",
    ),
    _scenario(
        "fault beside a skipped role and its dependency",
        _ASK + "- {include_role: {name: app}, when: r is changed}\n" + _FAULT,
        roles__app__tasks__main="- debug:",
        roles__app__meta__main="dependencies: [base]",
        roles__base__tasks__main="- set_fact: {other: 1}",
    ),
    _scenario(
        "fault in a play whose templates no lookup bears on",
        "- {debug: , name: \"at {{ lookup('pipe', 'date') }}\"}",
        more="- hosts: '{{ target | default(\"all\") }}'\n  gather_facts: false\n"
        "  vars_files: ['{{ stage | default(\"four\") }}.yml']\n  tasks:\n    " + _FAULT,
        four="workers: '4'",
    ),
    _scenario(
        "fault in the item of a result",
        "- {command: echo, loop: ['4'], register: r}\n"
        "- debug: {msg: '{{ r.results[0].item + 1 }}'}",
    ),
    _scenario(
        "fault beside a handler",
        "- {command: echo, notify: h}\n- meta: flush_handlers\n" + _FAULT,
        "- {name: h, set_fact: {reloaded: true}}",
    ),
    _scenario(
        "fact of a handler that is not yet due",
        "- {command: echo, notify: h}\n- debug: {msg: '{{ reloaded }}'}",
        "- {name: h, set_fact: {reloaded: true}}",
    ),
    _scenario(
        "fact of a handler that is never notified",
        "- {command: echo, notify: h, changed_when: false}\n- meta: flush_handlers\n"
        "- debug: {msg: '{{ reloaded }}'}",
        "- {name: h, set_fact: {reloaded: true}}",
    ),
    _scenario(
        "fault in a handler that is sure to run",
        "- {command: echo, notify: h}\n- {command: echo, notify: h, changed_when: true}",
        f"- {{name: h, {_ADDING}}}",
    ),
    _scenario(
        "file that no task writes",
        f"- file: {{path: '{_OUT}', state: directory}}\n- command: echo done\n"
        "- debug: {msg: \"{{ lookup('file', 'out/other.txt') }}\"}",
    ),
    _scenario(
        "typo after a file that was not included",
        _ASK + "- {include_tasks: a.yml, when: r is changed}\n- debug: {msg: '{{ tpyo }}'}",
        a="- set_fact: {typo: 1}",
    ),
    _scenario(
        "fact that is set again for certain",
        _ASK + "- {set_fact: {ready: true}, when: r is changed}\n- set_fact: {ready: false}\n"
        "- assert: {that: ready}",
    ),
    _scenario(
        "fact that no result could have let be set",
        _ASK + "- {set_fact: {done: 1}, when: r.rc == 0 and ready}\n- debug: {msg: '{{ done }}'}",
    ),
    _scenario(
        "rescue that is entered either way",
        f"- {{block: [command: echo, {_ADDING}], rescue: [fail: ]}}",
    ),
    _scenario(
        "fault in a loop over results",
        "- {command: echo, loop: [1], register: r}\n"
        f"- {{{_ADDING}, loop: '{{{{ r.results }}}}'}}",
    ),
    _scenario(
        "fault after a branch of a template",
        _ASK + "- debug: {msg: '{% if not r.stdout %}none{% endif %} {{ workers + 1 }}'}",
    ),
]

UNREACHED = _scenario(
    "tasks that made-up results leave out",
    """\
- {command: echo, register: r, notify: left}
- {debug: , when: r is changed}  # condition
- {debug: , when: ready and r is changed}
- {debug: , loop: '{{ r.stdout_lines }}'}  # loop
- {include_tasks: a.yml, when: r is changed}  # condition
- block:
    - command: echo
  rescue:
    - debug:  # rescue
- {add_host: {name: new, groups: late}, when: r is changed}  # condition
- {meta: end_host, when: r.stdout == ''}
- debug:  # meta""",
    "- {name: idle, debug: }\n- {name: left, debug: }  # handler",
    "- hosts: late\n  gather_facts: false\n  tasks:\n    - debug:  # hosts",
    a="- debug:  # include",
)
