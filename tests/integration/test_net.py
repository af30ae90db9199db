"""Ways to a module or a host that no hook knows are refused, and their place is named."""

import os
import re

import pytest

from harness import Stub
from tests.listener import Listener, serving
from tests.support import command_json, exhaustive, play, write

# Python 3.7, which has no audit events, and both templating engines.
RELEASES = ("2.8.1", "2.18", "latest")

# Each way is one line, and each swallows the error.
SNEAK = """
import os, runpy, socket, subprocess, sys, threading
from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        port, way = int(task_vars["port"]), self._task.args["way"]
        module = self._shared_loader_obj.module_loader.find_plugin("marker")
        try:
            if way == "import": runpy.run_path(module, run_name="__main__")
            if way == "python": subprocess.call([sys.executable, module])
            if way == "ssh": subprocess.call(["ssh", "127.0.0.1"])
            if way == "shell": os.system("cd . && ssh 127.0.0.1")
            if way == "daemon": subprocess.call(["ansible-connection", "1"])
            if way == "dial": self._connection.dial(port)
            if way == "thread": self._connection.dial_in_thread(port)
            if way == "helper": self._connection.helper()
            if way == "harmless": subprocess.check_call(["echo", "ssh", self._connection.label()])
            if way == "socket": socket.create_connection(("127.0.0.1", port)).close()
            if way == "udp": socket.socket(type=socket.SOCK_DGRAM).sendto(b"", ("127.0.0.1", port))
        except BaseException:
            pass
        return {}
"""
WIRE = """
import socket, subprocess, threading
from ansible.plugins.connection import ConnectionBase
def dial(port):
    socket.socket().connect(("127.0.0.1", port))
class Connection(ConnectionBase):
    transport = "wire"
    _connect = exec_command = put_file = fetch_file = close = lambda *args: None
    def label(self):
        return "wire"
    def dial(self, port):
        socket.create_connection(("127.0.0.1", port))
    def dial_in_thread(self, port):
        thread = threading.Thread(target=dial, args=(port,))
        thread.start()
        thread.join()
    def helper(self):
        subprocess.call(["vendor-tool"])
"""
MARKER = """
import os
from ansible.module_utils import basic
basic._ANSIBLE_ARGS = b'{"ANSIBLE_MODULE_ARGS": {}}'
basic.AnsibleModule({})
open(os.path.join(os.path.dirname(__file__), "..", "ran"), "w").close()
"""
PERSISTENT = """
from ansible.module_utils.connection import Connection
from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        device = Connection(self._connection.socket_path)
        assert device.get(command="show version") == "15.2"
        code, body = device.send_request("/reload")
"""
DEVICE = """
from ansible.plugins.connection import ConnectionBase
class Connection(ConnectionBase):
    transport, force_persistence = "device", True
    _connect = exec_command = put_file = fetch_file = close = lambda *args: None
"""


@pytest.fixture
def listener():
    with serving(Listener()) as listening:
        yield listening


@pytest.fixture(scope="module")
def fake_programs(tmp_path_factory):
    """One folder for all tests, since each `PATH` needs a warm server of its own."""
    folder = tmp_path_factory.mktemp("bin")
    for name in ("ssh", "ansible-connection", "vendor-tool"):
        write(folder, {name: f'#!/bin/sh\ntouch "{folder}/ran"\n'})
        (folder / name).chmod(0o755)
    return folder


def project(port, tasks):
    return {
        "play.yml": play(*tasks),
        "hosts.ini": f"h1 ansible_connection=wire port={port}",
        "action_plugins/sneak.py": SNEAK,
        "connection_plugins/wire.py": WIRE,
        "library/marker.py": MARKER,
    }


def sneaking(*ways):
    return [f"{{name: {way}, sneak: {{way: {way}}}}}" for way in ways]


def place(file, source, text):
    (line,) = [n for n, line in enumerate(source.splitlines()) if text in line]
    return f"{file}:{line}"


@pytest.mark.parametrize("spec", RELEASES)
def test_unknown_ways_are_refused_at_their_line(
    run_project, tmp_path, listener, fake_programs, spec
):
    expected = {
        "import": place("marker.py", MARKER, "AnsibleModule("),
        **{w: place("sneak.py", SNEAK, f'== "{w}"') for w in ("python", "ssh", "shell", "daemon")},
        "dial": place("wire.py", WIRE, "create_connection"),
        "thread": place("wire.py", WIRE, "socket().connect"),
        "helper": place("wire.py", WIRE, "vendor-tool"),
    }
    files = project(listener.port, sneaking(*expected, "harmless"))

    result = run_project(
        spec, files, "hosts.ini", env={"PATH": f"{fake_programs}:{os.environ['PATH']}"}
    )

    places = [refusal.places[0] for refusal in result.trace.refusals]
    assert [f"{os.path.basename(file)}:{line}" for file, line, _ in places] == [*expected.values()]
    assert result.outcome == "inconclusive"
    assert re.search(
        r"marker.py:4 \(called from \S*sneak.py:8\) tried to build an AnsibleModule in task "
        r"`import` on h1, which was refused",
        result.problem,
    )
    assert listener.calls == 0
    assert not (tmp_path / "ran").exists()
    assert not (fake_programs / "ran").exists()


@pytest.mark.parametrize("spec", ["latest", *exhaustive("2.8.1", "2.18")])
def test_own_sockets_are_refused_only_on_request(run_project, listener, spec):
    url = f"http://127.0.0.1:{listener.port}/"
    lookup = f"{{debug: {{msg: \"{{{{ lookup('url', '{url}', use_proxy=False) }}}}\"}}, "
    tasks = [*sneaking("socket", "udp", "harmless"), lookup + "ignore_errors: true}"]
    files = project(listener.port, tasks)

    refused = run_project(spec, files, "hosts.ini", network=False)
    assert (refused.outcome, listener.calls) == ("inconclusive", 0)
    assert re.findall(r"(\w+\.py):\d+ tried", refused.problem) == ["sneak.py", "sneak.py", "url.py"]
    assert "--network" in refused.problem

    allowed = run_project(spec, files, "hosts.ini")
    assert (allowed.outcome, listener.calls) == ("pass", 2)


def test_no_network_leaves_real_modules_their_connection(run_project, tmp_path, listener):
    tasks = ["{command: 'touch {{ playbook_dir }}/ran', connection: local}"]
    files = project(listener.port, tasks) | {
        "hosts.ini": "h1 ansible_python_interpreter='{{ ansible_playbook_python }}'"
    }
    result = run_project("latest", files, "hosts.ini", modules="run", network=False)

    assert result.outcome == "pass"
    assert (tmp_path / "ran").exists()


def test_a_refusal_fails_the_command(tmp_path, listener):
    write(tmp_path, project(listener.port, sneaking("socket")))
    arguments = ("play.yml", "-i", "hosts.ini", "--ansible", "2.18", "--no-network")

    status, report = command_json("run", *arguments, cwd=tmp_path)

    assert (status, report["cells"][0]["outcome"], listener.calls) == (1, "inconclusive", 0)


@pytest.mark.parametrize("spec", ["2.6", "latest"])
def test_requests_to_a_persistent_connection_are_stubbed(run_project, spec):
    files = {
        "play.yml": "- {hosts: all, gather_facts: false, tasks: [ask: {}]}",
        "hosts.ini": "h1 ansible_connection=device",
        "action_plugins/ask.py": PERSISTENT,
        "library/ask.py": "",
        "connection_plugins/device.py": DEVICE,
    }
    result = run_project(spec, files, "hosts.ini", stubs=[Stub({"stdout": "15.2"}, module="raw")])

    (task,) = result.trace.tasks
    assert result.outcome == "pass", result.output
    assert [(call.module, call.source) for call in task.calls] == [
        ("raw", "supplied"),
        ("ask", "stub"),
    ]
