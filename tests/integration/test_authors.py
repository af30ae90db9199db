"""What a plugin's author asserts on: warnings, written files and reads, on real releases."""

import pytest

import harness
from harness.diagnosis.traced_values import changed_values, values_named
from tests.support import ROOT, command_json, exhaustive, write

PROJECT = ROOT / "tests/integration/data/authors"
PLUGIN = "action_plugins/deploy.py"
RELEASES = ["2.9", "2.18", "latest", *exhaustive("2.6", "2.12", "2.19")]
ACTION = """\
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
"""


@pytest.mark.parametrize("release", RELEASES)
def test_an_action_run_alone_finds_files_and_templates(session, release, tmp_path):
    body = """\
        found = [self._find_needle("files", "a.txt"), self._find_needle("templates", "b.j2")]
        loader = self._loader
        found.append(loader.path_dwim_relative(loader.get_basedir(), "templates", "b.j2"))
        return {"ansible_facts": {"found": found, "text": self._task.args["text"]}}
"""
    files = {"action_plugins/seek.py": ACTION + body, "files/a.txt": "A", "templates/b.j2": "B"}
    case = harness.Case(
        action="seek", args={"text": "{{ lookup('file', 'a.txt') }}"}, cwd=write(tmp_path, files)
    )
    facts = session.run(case, release).facts
    names = ["files/a.txt", "templates/b.j2", "templates/b.j2"]
    assert facts == {"found": [str(tmp_path / name) for name in names], "text": "A"}


@pytest.fixture(scope="module", params=RELEASES)
def everything(request, session):
    """One run of the project in `data/authors`, whose lines are marked by their comments."""
    case = harness.Case(playbook="play.yml", inventory="hosts.yml", cwd=PROJECT)
    result = session.run(case, request.param)
    assert result.passed, result.report()
    return result


def marked(file, mark):
    lines = enumerate((PROJECT / file).read_text().splitlines(), 1)
    return file, next(number for number, line in lines if line.endswith(f"# {mark}"))


def test_each_warning_is_given_once_at_the_line_that_it_is_about(everything):
    ours = [each for each in everything.warnings if each.message.startswith("ours")]
    assert sorted((w.message, w.kind, w.removal, (w.file, w.line)) for w in ours) == [
        ("ours: from a filter", "warning", None, marked("filter_plugins/loud.py", "warns")),
        ("ours: old option", "deprecation", "9.1", marked(PLUGIN, "deprecates")),
        ("ours: on import", "warning", None, marked(PLUGIN, "on import")),
        ("ours: returned", "warning", None, marked("play.yml", "the action")),
    ]


def test_no_result_holds_a_secret(everything):
    told = [everything.warnings, everything.host_files, everything.reads, everything.report()]
    assert "correct-horse" not in repr(told)
    assert "only-in-no-log" not in repr(told)


def test_files_hold_what_would_be_written(everything):
    files = everything.host_files["web1"]
    assert {
        path: (file.content, file.mode) for path, file in files.items() if type(path) is str
    } == {
        "/etc/app.conf": (b"port = 80\nlogin=<secret>\nstart = <secret>\n", "0640"),
        "/etc/motd": ("Grüße\n".encode(), None),
        "/srv/tree/a.txt": (b"a\n", None),
        "/srv/tree/inner/b.bin": (b"\xff\x00", None),
        "/etc/moved.json": (b'{"port": 80}', 0o600),
        "/etc/direct": (b"web1", None),
    }
    assert (files["/etc/motd"].text, files["/srv/tree/inner/b.bin"].text) == ("Grüße\n", None)
    assert files["/etc/hidden.key"].text == "<secret>"
    assert everything.host_files["web2"]["/etc/direct"].text == "web2"
    with pytest.raises(ValueError, match="host_files"):
        everything.files  # noqa: B018


def test_reads_name_the_variable_its_type_and_the_line(everything):
    reads = {(r.name, r.host, r.type, (r.file, r.line)) for r in everything.reads}
    assert {read for read in reads if read[1] == "web2"} == {
        ("app", "web2", "dict", marked(PLUGIN, "nested")),
        ("app.port", "web2", "int", marked(PLUGIN, "nested")),
        ("absent", "web2", None, marked(PLUGIN, "missing")),
        ("db_password", "web2", "str", marked(PLUGIN, "asked about")),
        ("inventory_hostname", "web2", "str", marked(PLUGIN, "direct")),
    }
    assert ("since", "db", "date", marked(PLUGIN, "other host")) in reads


def test_fail_on_is_a_gate():
    status, report = command_json(
        "run", "play.yml", "-i", "hosts.yml", "--ansible=2.18", "--fail-on=deprecation", cwd=PROJECT
    )
    (cell,) = report["cells"]
    file, line = marked(PLUGIN, "deprecates")
    expected = {"kind": "deprecation", "message": "ours: old option", "removal": "9.1"}
    assert (status, cell["outcome"]) == (1, "pass")
    assert {**expected, "file": file, "line": line} in cell["warnings"]


@pytest.mark.parametrize(
    ("release", "setting", "removal"),
    [
        ("2.18", "collections_paths", "2.19"),
        *exhaustive(("2.9", "squash_actions", "2.11"), ("2.19", "ansible_managed", "2.23")),
    ],
)
def test_a_deprecated_setting_is_listed_though_deprecations_are_off(
    session, tmp_path, release, setting, removal
):
    settings = f"[defaults]\ndeprecation_warnings = False\n{setting} = some\n"
    case = harness.Case(action="debug", cwd=write(tmp_path, {"ansible.cfg": settings}))
    (warning,) = session.run(case, release).warnings
    assert setting in warning.message.lower()
    assert (warning.kind, warning.removal) == ("deprecation", removal)


SETTINGS = {
    "hosts.yml": """
        all:
          hosts:
            web1:
              cores: 4
              settings:
                workers: "{{ cores * 2 }}"
              ticket: "n{{ 1000000 | random }}"
              service: {name: web, port: "80"}
    """,
    "play.yml": """
        - hosts: all
          gather_facts: false
          tasks:
            - dump: {name: settings}
            - dump: {name: ticket}
            - copy: {content: "{{ ticket }}", dest: /etc/ticket}
            - serve:
              register: listening
            - debug: {var: listening.port}
    """,
    "action_plugins/dump.py": ACTION
    + """\
        value = self._templar.template(task_vars[self._task.args["name"]])
        self._transfer_data("/etc/dump.json", __import__("json").dumps(value))
        return {}
""",
    "action_plugins/serve.py": ACTION
    + """\
        service = task_vars["service"]
        port = int(service["port"])
        return {"port": port, "ansible_facts": {"label": service["name"]}}
""",
}


def test_compare_follows_a_changed_file_to_its_variable_and_ignores_chance(session, tmp_path):
    case = harness.Case(playbook="play.yml", inventory="hosts.yml", cwd=write(tmp_path, SETTINGS))
    (change,) = session.compare(case, "2.18", "latest").changes
    assert (change.variable, change.from_type, change.to_type) == ("settings.workers", "str", "int")
    assert (change.file, change.line) == ("hosts.yml", 6)


@pytest.mark.parametrize("release", ["2.18", *exhaustive("2.9", "latest")])
def test_trace_follows_a_value_through_a_plugin(run_project, release):
    trace = run_project(release, SETTINGS, all_variables=True).trace

    def steps(name, task):
        (traced,) = (each for each in values_named(trace, name) if each.task.name == task)
        return [(step.stage, step.subject, step.kind, step.note) for step in traced.steps]

    assert steps("service.port", "serve") == [
        ("source", "hosts.yml:8 (host web1)", "str", ""),
        ("task_vars", "service.port", "str", ""),
        ("read", "serve.py:7 (service.port)", "str", ""),
        ("operation", "serve.py:7 (int)", "int", ""),
        ("result", "port", "int", ""),
    ]
    assert steps("service.name", "serve")[-1] == ("facts", "label", "str", "")
    assert ("facts", "play.yml:8 (register)", "dict", "") in steps("listening", "debug")
    if release != "latest":
        assert "settings.workers" in [each.subject for each in changed_values(trace)]
