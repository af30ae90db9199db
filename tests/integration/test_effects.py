"""No plugin has an effect unless it is allowed, and then only once for each cell."""

import json
import os
import re

import pytest

from harness import Stub
from tests.listener import Listener, serving
from tests.support import command_json, contents, exhaustive, play, write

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
            if way == "harmless": self._connection.label()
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
DO = """
import ctypes, os, pathlib, shutil, socket, sqlite3, subprocess, tempfile
from concurrent.futures import ThreadPoolExecutor
from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        os.chdir(task_vars["playbook_dir"])
        exec(self._task.args["code"], dict(globals(), port=int(task_vars["port"])))
        return {}
"""
EFFECTS = [
    "open('new', 'w')",
    "open('kept/a', 'r+')",
    "os.open('kept/a', os.O_WRONLY)",
    "pathlib.Path('kept/a').write_text('b')",
    "pathlib.Path('new').touch()",
    "pathlib.Path('kept/a').unlink()",
    "os.makedirs('new/er')",
    "os.rename('kept/a', tempfile.mktemp())",
    "os.replace(tempfile.mkstemp()[1], 'kept/a')",
    "os.symlink('kept', 'new')",
    "os.link('kept/a', tempfile.mktemp())",
    "link = tempfile.mktemp(); os.symlink(os.path.abspath('kept/a'), link); open(link, 'w')",
    "os.chmod('kept/a', 0o600)",
    "os.utime('kept/a')",
    "os.truncate('kept/a', 0)",
    "os.mkfifo('new')",
    "os.remove('a', dir_fd=os.open('kept', os.O_RDONLY))",
    "shutil.rmtree('kept')",
    "shutil.copy('kept/a', 'new')",
    "os.system('touch new')",
    "os.popen('touch new').close()",
    "os.spawnlp(os.P_WAIT, 'touch', 'touch', 'new')",
    "getattr(os, 'posix_spawn', os.execve)('/bin/touch', ['touch', 'new'], {})",
    "ThreadPoolExecutor().submit(subprocess.call, ['touch', 'new']).result()",
    "socket.socket().bind(('127.0.0.1', 0))",
    "sqlite3.connect('new').execute('create table t (a)')",
    "ThreadPoolExecutor().submit(lambda: sqlite3.connect('kept/empty.db').execute('vacuum'))"
    ".result()",
    "sqlite3.connect('kept/empty.db').execute('create table t (a)')",
]
HARMLESS = [
    "open('kept/a').read(); os.makedirs('kept', exist_ok=True); open(os.devnull, 'w')",
    "folder = tempfile.mkdtemp(); shutil.copytree('kept', folder + '/b'); shutil.rmtree(folder)",
    "sqlite3.connect(tempfile.mktemp()).execute('create table t (a)')",
    "sqlite3.connect('kept/empty.db').execute('select 1')",
    "import ctypes.util, platform; ctypes.util.find_library('c'); platform.processor()",
    "assert ctypes.CDLL(None).creat(b'new', 0o600) < 0",
    "assert ctypes.CDLL(None).system(b'rm kept/a 2>/dev/null') != 0",
]
# Each of these notes its kind in a file, and gives how many lines that now has.
COUNT = """
def count(kind):
    with open(__file__.rsplit("/", 2)[0] + "/counted", "a+") as file:
        file.write(kind + "\\n")
        file.seek(0)
        return len(file.readlines())
"""
COUNTERS = {
    "filter_plugins/things.py": COUNT
    + "class FilterModule:\n    def filters(self): return {'tally': count, 'same': str}",
    "test_plugins/checks.py": COUNT
    + "class TestModule:\n    def tests(self): return {'tallied': lambda v: count(v) > 0}",
    "lookup_plugins/ticket.py": COUNT
    + "from ansible.plugins.lookup import LookupBase\nclass LookupModule(LookupBase):\n"
    "    def run(self, terms, variables, **_): return [{'number': count('lookup')}]",
    "action_plugins/stamp.py": COUNT
    + "from ansible.plugins.action import ActionBase\nclass ActionModule(ActionBase):\n"
    "    def run(self, tmp=None, task_vars=None): return {'number': count('action')}",
    "vars_plugins/cmdb.py": COUNT
    + "from ansible.plugins.vars import BaseVarsPlugin\nclass VarsModule(BaseVarsPlugin):\n"
    "    def get_vars(self, loader, path, entities): return {'known': count('vars') > 0}",
    "hosts.ini": "h1",
    "play.yml": play(
        "{stamp: {}, register: stamped}",
        "set_fact: {a: \"{{ 'filter' | tally }} {{ 'test' is tallied }} {{ known | same }}\"}",
        *["set_fact: {a: \"{{ a }} {{ lookup('ticket').number }} {{ stamped.number }}\"}"] * 2,
    ),
}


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


def doing(*lines):
    tasks = [{"name": code, "do": {"code": code}, "ignore_errors": True} for code in lines]
    return json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}])


def made_up(result):
    lookups = (lookup for task in result.trace.tasks for lookup in task.made_up_lookups)
    return [(lookup.name, lookup.effect) for lookup in lookups]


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
def test_own_sockets_need_leave(run_project, listener, spec):
    url = f"http://127.0.0.1:{listener.port}/"
    lookup = f"{{debug: {{msg: \"{{{{ lookup('url', '{url}', use_proxy=False) }}}}\"}}, "
    tasks = [*sneaking("socket", "udp", "harmless"), lookup + "ignore_errors: true}"]
    files = project(listener.port, tasks)

    refused = run_project(spec, files, "hosts.ini")
    assert (refused.outcome, listener.calls) == ("inconclusive", 0)
    assert re.findall(r"(\w+\.py):\d+ tried", refused.problem) == ["sneak.py", "sneak.py"]
    assert "--allow sneak" in refused.problem
    assert "--network" in refused.problem
    assert made_up(refused) == [("url", "network")]

    allowed = run_project(spec, files, "hosts.ini", network=True)
    assert (allowed.outcome, listener.calls) == ("pass", 2)


def test_real_modules_keep_their_connection(run_project, tmp_path, listener):
    tasks = ["{command: 'touch {{ playbook_dir }}/ran', connection: local}"]
    files = project(listener.port, tasks) | {
        "hosts.ini": "h1 ansible_python_interpreter='{{ ansible_playbook_python }}'"
    }
    result = run_project("latest", files, "hosts.ini", modules="run")

    assert result.outcome == "pass"
    assert (tmp_path / "ran").exists()


def test_a_refusal_fails_the_command(tmp_path, listener):
    write(tmp_path, project(listener.port, sneaking("socket")))
    arguments = ("play.yml", "-i", "hosts.ini", "--ansible", "2.18")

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


@pytest.mark.parametrize("spec", ["2.8.1", "latest", *exhaustive("2.9", "2.18")])
def test_a_plugin_changes_only_temporary_files(run_project, tmp_path, listener, spec):
    """The project lies in the temporary folder. The last of each list need Landlock."""
    files = project(listener.port, []) | {"action_plugins/do.py": DO, "kept/a": "a"}
    files |= {"play.yml": doing(*EFFECTS, *HARMLESS), "kept/empty.db": ""}
    before = contents(write(tmp_path, files))

    result = run_project(spec, {}, "hosts.ini", cwd=tmp_path)

    refused = {refusal.worker for refusal in result.trace.refusals}
    assert [task.name for task in result.trace.tasks if task.worker in refused] == EFFECTS
    assert [task.message for task in result.trace.tasks if task.worker not in refused] == [
        ""
    ] * len(HARMLESS)
    assert result.outcome == "inconclusive"
    assert "action_plugins/do.py:7 tried to change `new`" in result.problem
    assert result.problem.endswith("--allow do.")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("spec", ["latest", *exhaustive("2.18")])
def test_a_plugin_may_write_beside_a_project_in_the_temporary_folder(run_project, tmp_path, spec):
    note = tmp_path.parent / f"{tmp_path.name}.note"
    files = {"hosts.ini": "h1 port=1", "action_plugins/do.py": DO}
    files["play.yml"] = doing(f"open('{note}', 'w').write('a')")

    result = run_project(spec, files, "hosts.ini", cwd=tmp_path)

    assert result.outcome == "pass", result.problem
    assert note.read_text() == "a"


@pytest.mark.parametrize("spec", ["2.9", "latest", *exhaustive("2.6", "2.18")])
def test_lookups_get_made_up_results(run_project, tmp_path, spec):
    files = {
        "hosts.ini": "h1",
        "stored": "kept-on-disk",
        "play.yml": play(
            "set_fact: {out: \"{{ query('pipe', 'touch ' ~ playbook_dir ~ '/a', 'date') }}\"}",
            "{debug: {var: item}, with_lines: 'touch {{ playbook_dir }}/b'}",
            "set_fact: {new: \"{{ lookup('password', 'new/db length=12 chars=digits') }}\"}",
            "assert: {that: \"lookup('password', 'stored') == 'kept-on-disk'\"}",
            "assert: {that: \"lookup('password', '/dev/null') | length == 20\"}",
            "assert: {that: [out | length == 2, new | string | length == 12]}",
        ),
    }
    before = contents(write(tmp_path, files))

    result = run_project(spec, {}, "hosts.ini")

    assert result.outcome == "pass", result.output
    assert made_up(result) == [("pipe", "program"), ("lines", "program"), ("password", "file")]
    task = result.trace.tasks[0]
    assert "pipe" in task.renders[task.made_up_lookups[0].render].text
    assert contents(tmp_path) == before


@pytest.mark.parametrize("spec", ["2.18", *exhaustive("2.8.1", "2.9", "latest")])
def test_allowed_effects_happen_once_and_are_replayed(run_project, runner, tmp_path, spec):
    allow = ["tally", "checks", "ticket", "ansible.legacy.stamp", "cmdb"]
    first = run_project(spec, COUNTERS, "hosts.ini", allow=allow)
    counted = (tmp_path / "counted").read_text()
    [again] = runner.run([first.cell])

    assert (first.outcome, again.outcome) == ("pass", "pass"), (first.problem, again.problem)
    assert set(counted.split()) == {"filter", "test", "lookup", "action", "vars"}
    assert (tmp_path / "counted").read_text() == counted
    assert again.trace.facts["h1"]["a"].text == first.trace.facts["h1"]["a"].text
    assert made_up(again) == []

    # The same warm server, which must remember nothing.
    refused = run_project(spec, {}, "hosts.ini", allow=["cmdb", "stamp"])
    assert refused.outcome == "inconclusive"
    assert "--allow tally." in refused.problem


def test_code_that_ansible_only_loads_is_held_too(run_project, tmp_path):
    touch = "open(__file__ + '.ran', 'w')\n"
    files = {
        "hosts.ini": "h1",
        "play.yml": play("debug: {msg: '{{ 1 | loud }}'}"),
        "filter_plugins/noisy.py": touch,
        "callback_plugins/notify.py": touch,
    }
    result = run_project("latest", files, "hosts.ini")

    assert {refusal.plugin for refusal in result.trace.refusals} == {"noisy", "notify"}
    assert not list(tmp_path.rglob("*.ran"))


def test_a_play_whose_hosts_were_made_up_proves_nothing(run_project):
    files = {"hosts.ini": "h1", "play.yml": "- hosts: \"{{ lookup('pipe', 'echo h1') }}\""}

    result = run_project("2.18", files, "hosts.ini")

    assert (result.outcome, result.made_up_lookups) == ("inconclusive", ["pipe"])
    assert result.problem.endswith("--allow pipe.")


def test_named_scripts_still_run(run_project, tmp_path):
    script = """#!/bin/sh\necho run >> "$0.log"\necho '%s'\n"""
    files = {
        "hosts.sh": script % json.dumps({"all": ["h1"], "_meta": {"hostvars": {}}}),
        "vault.sh": script % "a-vault-password",
        "play.yml": play("debug: {msg: '{{ 1 | same }}'}", "meta: refresh_inventory"),
        "filter_plugins/things.py": COUNTERS["filter_plugins/things.py"],
    }
    for file in write(tmp_path, files).glob("*.sh"):
        file.chmod(0o755)

    vault = f"--vault-password-file={tmp_path}/vault.sh"
    result = run_project("2.18", {}, "hosts.sh", ansible_args=[vault])

    assert result.outcome == "pass", result.output
    assert (tmp_path / "hosts.sh.log").read_text().split() == ["run", "run"]
    assert (tmp_path / "vault.sh.log").exists()


def test_upgrade_performs_once_for_each_release_and_never_in_forced_code(tmp_path):
    draw = "set_fact: {a: \"{{ lookup('pipe', 'echo %s >> drawn; echo 7$$') }}\"}"
    files = {
        ".ansible-harness.yml": "format: 1\nallow: pipe",
        "play.yml": play(
            draw % "run", "debug: {}\n      when: a", draw % "forced" + "\n      when: false"
        ),
    }
    sides = ("--from", "2.18", "--to", "2.19")

    _, report = command_json("upgrade", "play.yml", "-i", "h1,", *sides, cwd=write(tmp_path, files))

    assert [change["line"] for change in report["changes"]] == [6]
    assert (tmp_path / "drawn").read_text().split() == ["run", "run"]


def test_check_performs_once_and_never_under_an_input_that_it_invented(tmp_path):
    draw = "{{ lookup('pipe', 'echo %s >> drawn; echo 7') }}"
    files = {
        "play.yml": play(
            f'set_fact: {{a: "{draw % "run"}"}}',
            f'{{debug: {{msg: "{draw % "invented"}"}}, when: mode is defined}}',
            '{debug: {msg: "{{ a + 1 }}"}, when: mode is defined}',
        ),
    }
    options = ("-i", "h1,", "--ansible", "2.19", "--allow", "pipe")

    _, report = command_json("check", "play.yml", *options, cwd=write(tmp_path, files))

    assert [finding["variable"] for finding in report["findings"]] == ["a"]
    assert (tmp_path / "drawn").read_text().split() == ["run"]
