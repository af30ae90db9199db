"""Stub mode touches nothing."""

import os

import pytest

from tests.support import command_json, exhaustive, write

EVERYTHING = """
- hosts: all
  become: true
  tasks:
    - raw: touch {{ out }}/raw
    - shell: touch {{ out }}/shell
    - command: touch {{ out }}/async
      async: 60
      poll: 30
    - script: mark.sh {{ out }}/script
    - copy: {content: x, dest: "{{ out }}/copy"}
    - template: {src: mark.sh, dest: "{{ out }}/template"}
    - file: {path: "{{ out }}/delegated", state: touch}
      delegate_to: localhost
    - local_action: command touch {{ out }}/local
    - fetch: {src: /etc/hostname, dest: "{{ out }}/fetched", flat: true}
    - package: {name: nothing}
    - service: {name: nothing, state: stopped}
    - wait_for_connection: {delay: 600}
    - pause: {minutes: 10}
    - pause: {prompt: Go on}
    - reboot:
    - meta: reset_connection
    - command: "false"
      register: never
      until: never.rc == 7
      retries: 2
      delay: 600
      ignore_errors: true
    - direct:
"""
DIRECT = """
from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        self._connection.exec_command("touch %s/direct" % task_vars["out"])
        self._connection.put_file(__file__, task_vars["out"] + "/put")
        return {}
"""
NOTIFIER = """
import os
from ansible.plugins.callback import CallbackBase
class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "notification", "notifier"
    def v2_playbook_on_stats(self, stats):
        open(os.path.join(os.environ["OUT"], "notified"), "w").close()
"""


def tree(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


@pytest.mark.parametrize("spec", ["2.8.1", "2.18", "latest", *exhaustive("2.9", "2.12")])
def test_stub_mode_creates_no_file_and_starts_no_ssh(tmp_path, spec):
    out, temp = tmp_path / "out", tmp_path / "t"
    spy = f'#!/bin/sh\ntouch "{out}/$(basename "$0")"\nexit 255\n'
    write(
        tmp_path,
        {
            "project/play.yml": EVERYTHING,
            "project/hosts.ini": f"remote.invalid\nhere ansible_connection=local\n[all:vars]\n"
            f"out={out}\n",
            "project/mark.sh": '#!/bin/sh\ntouch "$1"\n',
            "project/action_plugins/direct.py": DIRECT,
            "project/callback_plugins/notifier.py": NOTIFIER,
            "project/ansible.cfg": f"""
                [defaults]
                log_path = {out}/log
                fact_caching = jsonfile
                fact_caching_connection = {out}/facts
                retry_files_enabled = true
                """,
            **{f"bin/{name}": spy for name in ("ssh", "scp", "sftp", "sudo", "ssh-agent")},
        },
    )
    for folder in (out, temp):
        folder.mkdir()
    for program in (tmp_path / "bin").iterdir():
        program.chmod(0o755)
    before = tree(tmp_path)
    env = {
        "PATH": f"{tmp_path}/bin:{os.environ['PATH']}",
        "OUT": str(out),
        "TMPDIR": str(temp),
        "PYTHONDONTWRITEBYTECODE": "",
    }

    status, report = command_json(
        "run",
        "play.yml",
        "-i",
        "hosts.ini",
        "--ansible",
        spec,
        "--timeout",
        "120",
        "--show-output",
        cwd=tmp_path / "project",
        env=env,
    )

    (cell,) = report["cells"]
    assert (status, cell["outcome"]) == (0, "pass"), cell["output"]
    assert cell["stubbed"] >= 2 * 17
    assert tree(tmp_path) == before


def test_modules_run_only_when_asked_to(run_project, tmp_path):
    files = {
        "play.yml": "- {hosts: all, gather_facts: false, tasks: [command: 'touch {{ playbook_dir "
        "}}/ran']}",
        "hosts.ini": 'h1 ansible_connection=local ansible_python_interpreter="{{ '
        'ansible_playbook_python }}"',
    }
    result = run_project("2.18", files, "hosts.ini", modules="run")

    assert (result.outcome, result.trace.stubbed_calls) == ("pass", 0)
    assert (tmp_path / "ran").exists()
