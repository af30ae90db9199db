"""Once real modules have run, their results are saved whatever happens next."""

import json
import signal
import subprocess

from tests.processes import start, wait_for_file
from tests.support import write

PLAY = """
- hosts: localhost
  gather_facts: false
  vars: {ansible_python_interpreter: "{{ ansible_playbook_python }}"}
  tasks:
    - {name: Done, ping: }
    - {name: Endless, raw: "touch {{ playbook_dir }}/started; sleep 600"}
"""


def test_ctrl_c_and_closed_pipes_leave_the_recording_and_the_page(tmp_path):
    options = "--ansible 2.18 --modules run --record run.json --html page.html"
    with start(
        *("run", "play.yml", *options.split()),
        cwd=write(tmp_path, {"play.yml": PLAY}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        process.stdout.close()
        wait_for_file(tmp_path / "started", process)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    recording = json.loads((tmp_path / "run.json").read_text())
    assert [task["name"] for task in recording["tasks"]] == ["Done"]
    assert (tmp_path / "page.html").exists()
