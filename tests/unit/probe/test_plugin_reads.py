"""A read is put down to the container that the value really came from."""

import builtins
import textwrap

import pytest

from harness.probe import record, stream
from harness.probe.observe.operations import sites
from harness.probe.observe.operations.python_code import compile_watched
from harness.probe.observe.operations.recorder import Recorder

CALLS = ("start", "operand", "finish", "meet", "leave", "caught")


@pytest.fixture
def last_path(monkeypatch):
    """Run a function's body on `given` variables, and give the last path that its last line met."""
    task, recorder = record.TaskRecord("web", "task", None, None), Recorder()
    monkeypatch.setattr(record, "current", task)
    monkeypatch.setattr(stream, "share", lambda _event, _content: "")
    for name in CALLS:
        monkeypatch.setitem(vars(builtins), getattr(sites, name.upper()), getattr(recorder, name))

    def run(body):
        names = {}
        exec(compile_watched("def run(given):\n" + textwrap.indent(body, "  "), "p.py"), names)
        names["run"](
            {
                "hostvars": {},
                "ansible_playbook_python": "python",
                "defaults": {"port": 8000, "user": "app"},
                "site": {"port": 9000, "zone": "north"},
                "ports": [9000, 8000],
            }
        )
        line = body.count("\n") + 2
        *_, last = (each for each in task.operations if each["line"] == line)
        is_sum = last["name"] == "+"
        reference = last["operands"][0].get("reference") if is_sum else last.get("read")
        if reference is None or reference.get("is_own"):
            return None
        return ".".join(map(str, reference["path"]))

    return run


# As `super().run(tmp, task_vars)` does, this gives a new dict from a traced value.
COMPUTED = "made = (lambda _: {})(given)\n"
COPIED = "made = dict(given['defaults'])\n"
TAKES_SITE = "made.update(given['site'])\n"


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ("made = {}\n" + TAKES_SITE + "made['zone']", "site.zone"),
        (COMPUTED + TAKES_SITE + "made['zone']", "site.zone"),
        (COMPUTED + TAKES_SITE + "made.get('absent')", "site.absent"),
        (COMPUTED + TAKES_SITE + "'zone' in made", "site.zone"),
        (COMPUTED + TAKES_SITE + "made.update(changed=True)\nmade['zone']", "site.zone"),
        (COMPUTED + TAKES_SITE + "made.update(given['defaults'])\nmade['zone']", "site.zone"),
        (COMPUTED + TAKES_SITE + "made.update(given['defaults'])\nmade['port']", "defaults.port"),
        (COPIED + TAKES_SITE + "made['port']", "site.port"),
        (COPIED + TAKES_SITE + "made['user']", "defaults.user"),
        (COPIED + TAKES_SITE + "made.get('absent')", "site.absent"),
        (COPIED + "made.update({'own': 1})\nmade.get('absent')", "defaults.absent"),
        ("made = {}\nmade.update(**given['site'])\nmade['zone']", "site.zone"),
        ("made = {'own': 1}\n" + TAKES_SITE + "made['own']", None),
        ("made = {}\n" + TAKES_SITE + "made['zone'] = 'south'\nmade['zone']", None),
        (COMPUTED + "made.update(whole=given['site'])\nmade['whole']", None),
    ],
)
def test_a_key_of_an_updated_dict_is_read_from_where_its_value_came(last_path, body, path):
    assert last_path(body) == path


@pytest.mark.parametrize(
    ("body", "path"),
    [
        (COPIED + "made['port'] = str(made['port'])\nmade['port']", None),
        (COPIED + "made['port'] = str(made['port'])\nmade['user']", "defaults.user"),
        ("given['site']['port'] = '1'\ngiven['site']['port']", None),
        (COPIED + "made['port'] = '1'\nmade.copy()['port']", None),
        (COPIED + "made['port'] = '1'\nmade.copy()['user']", "defaults.user"),
        (COPIED + "made.update(port='1')\nmade['port']", None),
        (COPIED + "made.setdefault('zone', 'south')", "defaults.zone"),
        (COPIED + "made.setdefault('zone', 'south')\nmade['zone']", None),
        (COPIED + "made.pop('user')", "defaults.user"),
        (COPIED + "made.pop('user')\nmade.get('user')", None),
        (COPIED + "del made['user']\nmade.get('user')", None),
        (COPIED + "made['port'] = 1000\nfor n in made.values():\n  n + n; break", None),
        (COPIED + "made['port'] = given['site']['port']\nmade['port'] + 1", "site.port"),
        ("given['ports'].insert(0, '1')\ngiven['ports'][0]", None),
        ("given['ports'].append('1')\ngiven['ports'][0]", "ports.0"),
        ("given['ports'].sort()\nfor n in given['ports']:\n  n + n", "ports.1"),
    ],
)
def test_what_the_plugin_put_into_a_container_is_not_read_from_the_variable(last_path, body, path):
    assert last_path(body) == path
