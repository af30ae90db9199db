"""The trace says which operation failed, in templates and in plugin code, and what it met."""

from pathlib import Path

import msgspec
import pytest
import yaml

from harness.case import Case
from harness.environments import resolve
from harness.trace import lineage
from harness.trace.operation_nodes import node_of
from harness.trace.operations import (
    ancestry,
    failing_operation,
    failing_plugin_operation,
    operations_in,
    plugin_reads,
    traceback_of,
)
from tests.support import write

COLLECTION = "collections/ansible_collections/acme/tools/plugins"
HOSTS = """
all:
  hosts:
    web: {}
    db: {listen: "address:5432"}
  vars:
    port: "80"
    nothing: null
    users: [{name: ann, id: 1}, {name: bob, id: 2}, {name: cy, id: "3"}]
    app: {tls: true, workers: 4}
    api_token: kumquat-Zebra-4471
    derived: "{{ port / 2 }}"
    login: {password: "Medlar-{{ port }}-Yak"}
    counted: "{{ lookup('tally') }}"
"""
# Each template, the expression at fault in it, and the path of that one's first operand.
TEMPLATES = {
    "{{ 1 + (port + 1) }}": ("port + 1", "port"),
    "{{ app.workers | length > 0 }}": ("app.workers | length", "app.workers"),
    "{{ app.tsl.cert | upper }}": ("app.tsl", "app"),
    "{{ absent | default(1) }} {{ app.size }}": ("app.size", "app"),
    "{{ unknown }}": ("unknown", None),
    "{% for u in users %}{{ u.id + 1 }}{% endfor %}": ("u.id + 1", "users.2.id"),
    "{% for n in nothing %}{{ n }}{% endfor %}": ("nothing", "nothing"),
    "{% for k, v in app %}{{ k }}{% endfor %}": ("app", "app"),
    "{% set p = nothing %}{{ p[1:] }}": ("p[1:]", "nothing"),
    "{{ users | selectattr('id', '>', 0) | list }}": ("users | selectattr('id', '>', 0)", "users"),
    "{{ app.workers.split(',') }}": ("app.workers.split(',')", "app.workers"),
    "{{ app.tls and derived }}": ("port / 2", "port"),
    "{{ lookup('template', 'outer.j2') }}": ("limit - 1", "port"),
}
ACTION = """\
from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

def double(number):
    return number * 2

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        assert type(task_vars) is dict
        return getattr(self, self._task.args["do"])(task_vars)
    def helper(self, task_vars):
        value = task_vars.get("noth" + "ing".lower())
        return {"n": double(value)}
    def peers(self, task_vars):
        for host in ["db"]:
            return {"n": task_vars["hostvars"][host]["listen"].get("address")}
    def member(self, task_vars):
        total = 0
        for user in task_vars["users"]:
            total += user["id"]
    def missing(self, task_vars):
        try:
            task_vars["app"]["zone"]
        except KeyError:
            raise AnsibleActionFail("no zone")
    def refuses(self, task_vars):
        if not isinstance(task_vars["port"], int):
            return {"failed": True, "msg": "no number"}
    def passes_on(self, task_vars):
        self._templar.template(task_vars["counted"])
        return {"ansible_facts": {"copied": {"size": task_vars["app"]["workers"]}}}
    def slices(self, task_vars):
        return {"n": int(task_vars["api_token"][::-1][2:9].upper() == "")}
    def objects(self, task_vars):
        raise ValueError("no port")
    def fumbles(self, task_vars):
        try:
            task_vars["app"]["zone"]
        except KeyError as error:
            raise AnsibleActionFail(error.message)
    def changes(self, task_vars):
        result = super().run(None, task_vars)
        result.update(self._execute_module("stat", {"path": "/etc"}, task_vars=task_vars))
        app = task_vars["app"].copy()
        app["workers"] = "many"
        return {"seen": [result["stat"], app["workers"], app["tls"]]}
    def renders(self, task_vars):
        login = dict(task_vars["login"])
        login["user"] = "app"
        login = self._templar.template(login)
        shown = [login["password"]]
        login["password"] = login["password"][::-1]
        return {"shown": shown + [value for value in login.values() if value + ""]}
"""
# Each method, its traceback, and the path of the value that the innermost line turned on.
ACTIONS = {
    "helper": ("TypeError", [10, 13, 5], "nothing"),
    "peers": ("AttributeError", [10, 16], "listen"),
    "member": ("TypeError", [10, 20], "users.2.id"),
    "missing": ("KeyError", [10, 25, 23], "app"),
    "refuses": (None, [10, 28], "port"),
}
LOOKUP = """\
from ansible.plugins.lookup import LookupBase

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        with open(variables["playbook_dir"] + "/tally", "a") as tally:
            tally.write("x")
        return [1]
"""
FILTER = """\
def major(version):
    return version.split(".")[0]

class FilterModule:
    def filters(self):
        return {"major": major}
"""


def _files():
    tasks = [{"name": f"t{index}", "debug": {"msg": text}} for index, text in enumerate(TEMPLATES)]
    methods = (*ACTIONS, "passes_on", "slices", "objects", "fumbles", "changes", "renders")
    tasks += [{"name": name, "mine": {"do": name}} for name in methods]
    tasks += [
        {"name": "copied", "debug": {"msg": "{{ copied.size }} {{ counted | int + 1 }}"}},
        {"name": "filter", "debug": {"msg": "{{ app.workers | acme.tools.major }}"}},
        {"name": "broken", "debug": {"msg": "{{ lookup('acme.tools.broken') }}"}},
        {"name": "condition", "debug": {}, "when": "app.tls and port == 80"},
        {"name": "secret", "debug": {"msg": "{{ api_token[::-1][2:9] | upper | length }}"}},
        {"name": "hidden", "debug": {"msg": "{{ ('qu' ~ port ~ 'ince') + 1 }}"}, "no_log": True},
    ]
    play = {"hosts": "web", "gather_facts": False, "ignore_errors": True, "tasks": tasks}
    return {
        "hosts.yml": HOSTS,
        "play.yml": yaml.safe_dump([play]),
        "action_plugins/mine.py": ACTION,
        f"{COLLECTION}/lookup/broken.py": "import os\nimport no_such_library\n",
        "lookup_plugins/tally.py": LOOKUP,
        f"{COLLECTION}/filter/major.py": FILTER,
        "templates/outer.j2": "{% from 'inner.j2' import less %}\n{{ less(port) }}\n",
        "templates/inner.j2": "{% macro less(limit) %}\n{{ limit - 1 }}\n{% endmacro %}\n",
    }


@pytest.fixture(scope="module", params=["2.9", "2.18", "latest"])
def run(request, runner, tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("operations"), _files())
    cwd = tmp_path_factory.getbasetemp()
    case = Case(
        playbook=folder / "play.yml", inventory=[folder / "hosts.yml"], cwd=cwd, allows_writes=True
    )
    trace = runner.run_one(case, resolve(request.param)[0]).trace
    assert not trace.probe_failures
    return trace, {task.name: task for task in trace.tasks}, folder


def _source(task, operation):
    template, node = node_of(task, operation)
    return template.source(node)


def _paths(operations):
    operands = (operand for operation in operations for operand in operation.operands)
    return [operand.reference.label for operand in operands if operand.reference]


@pytest.mark.parametrize("text", TEMPLATES)
def test_a_failed_template_names_its_operation(run, text):
    task = run[1][f"t{list(TEMPLATES).index(text)}"]
    operation = failing_operation(task, next(each for each in task.renders if each.error))
    assert (_source(task, operation), next(iter(_paths([operation])), None)) == TEMPLATES[text]


def test_a_false_condition_has_the_operands_that_decided_it(run):
    task = run[1]["condition"]
    operations = [each for render in task.renders for each in operations_in(task, render)]
    (comparison,) = (each for each in operations if each.kind == "comparison")
    assert _source(task, comparison) == "port == 80"
    assert [each.value.to_python() for each in comparison.operands] == ["80", 80]
    assert comparison.operands[1].is_literal
    assert comparison.result.to_python() is False


@pytest.mark.parametrize("name", ACTIONS)
def test_a_failed_plugin_has_its_traceback_and_the_value_that_it_met(run, name):
    task = run[1][name]
    traceback = traceback_of(task)
    operation = failing_plugin_operation(task)
    lines = [frame.line for frame in traceback.frames]
    assert (traceback.exception, lines, _paths(ancestry(task, operation))[0]) == ACTIONS[name]


def test_only_an_exception_that_the_plugin_did_not_mean_is_an_accident(run):
    names = ("helper", "missing", "refuses", "objects", "fumbles", "filter")
    accidents = {name: traceback_of(run[1][name]).accident for name in names}
    assert {name: (a.exception, a.frame.line) for name, a in accidents.items() if a} == {
        "helper": ("TypeError", 5),
        "fumbles": ("AttributeError", 40),
        "filter": ("AttributeError", 2),
    }


def test_a_plugins_reads_lead_to_their_definitions(run):
    trace, tasks, _ = run
    (listen,) = (use for use in lineage.plugin_uses(trace, tasks["peers"]) if not use.is_argument)
    assert (listen.label, listen.host, listen.place.line) == ("listen", "db", 4)
    missing = [read for read in plugin_reads(tasks["missing"]) if read.is_missing]
    assert [(read.reference.label, read.operation.line) for read in missing] == [("app.zone", 23)]


def test_a_changed_dict_gives_reads_only_of_what_the_plugin_did_not_put_in(run):
    reads = [read for read in plugin_reads(run[1]["changes"]) if read.operation.line == 46]
    paths = [(read.reference.root, read.reference.label) for read in reads]
    assert paths == [("module", "stat"), ("variable", "app.tls")]


def test_a_password_stays_masked_in_a_dict_that_the_plugin_changed(run):
    shown = run[1]["renders"].attempts[0].result.at("shown")
    assert [leaf.text for leaf in shown.leaves()] == ["<secret>", "<secret>", "app"]


def test_a_plugins_fact_leads_back_to_its_read(run):
    trace, tasks, _ = run
    task = tasks["copied"]
    uses = (use for render in task.renders for use in lineage.uses_in(trace, task, render))
    size = next(use for use in uses if use.label == "copied.size")
    assert (size.root.label, size.root.place.line) == ("app.workers", 9)


def test_a_collections_filter_keeps_the_link_to_the_templates_operand(run):
    task = run[1]["filter"]
    traceback = traceback_of(task)
    assert [(Path(frame.file).name, frame.line) for frame in traceback.frames] == [("major.py", 2)]
    assert _paths([failing_plugin_operation(task)]) == ["app.workers"]


def test_a_plugin_that_does_not_load_has_a_traceback(run):
    traceback = traceback_of(run[1]["broken"])
    assert traceback.exception == "ModuleNotFoundError"
    assert [frame.line for frame in traceback.frames] == [2]


def test_watching_runs_no_lookup_again_and_leaves_no_bytecode(run):
    assert (run[2] / "tally").read_text() == "xx"
    assert not list(run[2].rglob("__pycache__"))


@pytest.mark.parametrize("name", ["secret", "slices", "hidden"])
def test_nothing_computed_from_a_secret_is_kept(run, name):
    operations = run[1][name].operations
    written = msgspec.json.encode(operations, enc_hook=lambda value: repr(value.to_python()))
    assert len(operations) > 1
    assert not any(piece in written.lower() for piece in (b"kumquat", b"arbe", b"qu80ince"))


DROPPING = """
import copy, os, tempfile
def chain(length):
    last = {"own": object()}
    for _ in range(length):
        last["after"] = {"before": last, "own": object()}
        last = last["after"]
    return length
def drop(table):
    path = tempfile.mktemp()
    own = copy.deepcopy(table)
    own["files"].append(open(path, "w"))
    own["files"][0].write("kept")
    del own
    size = os.path.getsize(path)
    os.remove(path)
    return size
class FilterModule:
    def filters(self):
        return {"chain": chain, "drop": drop}
"""


def test_what_a_plugin_drops_is_let_go_however_it_is_linked(run_project):
    checks = ["500 | chain == 500", "table | drop == 4"]
    play = {
        "hosts": "all",
        "vars": {"table": {"files": []}},
        "tasks": [{"assert": {"that": checks}}],
    }
    files = {"play.yml": yaml.dump([play]), "hosts.ini": "h1", "filter_plugins/f.py": DROPPING}

    result = run_project("2.18", files, "hosts.ini", timeout=20)

    assert result.outcome == "pass", result.output
