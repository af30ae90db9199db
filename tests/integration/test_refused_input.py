"""What Ansible cannot read, or is past a limit, gets one message with its file, line and cause."""

import pytest

from tests.support import command, play, write

PLAY = play("debug: {msg: hello}")
HEAD = "all:\n  hosts: {a: }\n  vars:\n"
BOMB = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))

REFUSED = {
    "tab": ("hosts.yml", HEAD + "\tb: 1\n", 4, "YAML"),
    "no such date": ("hosts.yml", HEAD + "    b: 2020-13-45\n", 4, "month must be"),
    "list of hosts": ("hosts.yml", "all:\n  hosts:\n    - a\n", 2, "found a list"),
    "no space": ("hosts.yml", "all:\n  hosts:\n    a:\n      db_pass:x\n", 4, "got: <secret>"),
    "latin-1": ("hosts.yml", (HEAD + "    b: café\n").encode("latin-1"), 4, "not UTF-8"),
    "utf-16": ("hosts.ini", "[g]\na\n".encode("utf-16"), 1, "UTF-16"),
    "bom": ("hosts.ini", "\ufeff[g]\na\n", 1, "byte-order mark"),
    "range": ("hosts.ini", "[g]\na\nb[1:x]\nc\n", 3, "invalid literal"),
    "no such group": ("hosts.ini", "a\n[g:vars]\nb=1\n", 2, "undefined group"),
    "password": ("hosts.ini", "a ansible_password=two words\n", 1, "got: <secret>"),
    "vars syntax": ("group_vars/all.yml", "a: 1\nb: c: d\n", 2, "vars file"),
    "recursive alias": ("hosts.yml", HEAD + "    b: &b [*b]\n", 4, "inside its own anchor"),
    "alias bomb": ("group_vars/all.yml", "a0: &a0 x\n" + BOMB, 8, "100,000 values"),
    "depth": ("host_vars/a.yml", f"a: {'[' * 300}{']' * 300}\n", 1, "200 levels"),
    "many hosts": ("hosts.ini", "a\nb[0:99999999]\n", 2, "100,000 hosts"),
}


@pytest.mark.parametrize("spec", ["2.9", "2.18", "latest"])
@pytest.mark.parametrize("kind", REFUSED)
def test_a_run_names_the_file_the_line_and_the_cause(kind, spec, run_project):
    name, text, line, cause = REFUSED[kind]
    inventory = "hosts.ini" if "/" in name else name
    result = run_project(spec, {"play.yml": PLAY, "hosts.ini": "a\n", name: text}, inventory)
    assert (result.outcome, result.is_bad_input) == ("error", True)
    assert f"{name}:{line}: " in result.problem
    assert cause in result.problem
    assert "\n" not in result.problem


@pytest.mark.parametrize("spec", ["2.18", "latest"])
def test_a_limit_also_holds_in_a_worker(spec, run_project):
    text = PLAY + "    - include_vars: more.yml\n"
    files = {"play.yml": text, "hosts.ini": "a\n", "more.yml": "a0: &a0 x\n" + BOMB}
    result = run_project(spec, files, "hosts.ini")
    assert (result.outcome, result.is_bad_input) == ("error", True)
    assert "more.yml:8: past a limit" in result.problem


OPTIONS = [
    ("-e", "@date.yml", "date.yml:2: Ansible could not read this extra vars file"),
    ("-e", "@absent.yml", "absent.yml: Ansible could not read this extra vars file: it does not"),
    ("-e", '{"port": "hunter22", ', "-e (the one that sets `port`): "),
    ("-e", "a=1 b='hunter22", "-e (the one that sets `a`): "),
    ("--vault-password-file", "empty", "empty: Ansible could not read this vault password file"),
    ("--limit", "@absent", "absent: Ansible could not read this limit file"),
]


@pytest.mark.parametrize("spec", ["2.9", "2.18", "latest"])
def test_a_bad_option_is_blamed_on_its_own_source(spec, run_project, tmp_path):
    files = {"play.yml": PLAY, "hosts.ini": "a\n", "date.yml": "a: 1\nb: 2020-13-45\n", "empty": ""}
    for option, value, expected in OPTIONS:
        result = run_project(spec, files, "hosts.ini", ansible_args=[option, value], cwd=tmp_path)
        assert (result.outcome, result.is_bad_input) == ("error", True)
        assert result.problem.startswith(expected)
        assert "hunter22" not in result.problem


@pytest.mark.parametrize("spec", ["2.9", "latest"])
def test_a_broken_file_of_a_later_play_is_bad_input(spec, run_project):
    text = PLAY + PLAY + "  vars_files: [date.yml]\n"
    files = {"play.yml": text, "hosts.ini": "a\n", "date.yml": "a: 1\nb: 2020-13-45\n"}
    result = run_project(spec, files, "hosts.ini")
    assert result.is_bad_input
    assert "date.yml:2: Ansible could not read this file" in result.problem


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, ["nothing.yml"], "nothing.yml: the playbook is not a file"),
        ({}, ["play.yml", "-i", "nothing.ini"], "nothing.ini: the inventory does not exist"),
        ({"h.yml": "all:\n  hosts:\n   a: [\n"}, ["play.yml", "-i", "h.yml"], "h.yml:"),
        ({"h.ini": "[empty]\n"}, ["play.yml", "-i", "h.ini"], "play.yml:1: no host matches `all`"),
        ({}, ["play.yml", "-i", "hosts.ini", "-l", "nobody"], "hosts"),
        ({"p.yml": "- hosts: all\n  tasks:\n  - nonesuch: {}\n"}, ["p.yml", "-i", "a,"], "p.yml:3"),
        ({}, ["play.yml", "-i", "a,", "--", "--nonesuch"], "--nonesuch"),
        ({"ansible.cfg": "forks = 1\n"}, ["play.yml", "-i", "a,"], "ansible.cfg"),
        ({}, ["--action", "debug", "--args", "msg: [", "-i", "a,"], "not valid YAML"),
    ],
)
def test_bad_input_is_never_a_pass(tmp_path, files, arguments, message):
    write(tmp_path, {"play.yml": PLAY, "hosts.ini": "a\n", **files})

    done = command("run", "--ansible", "2.9,latest", *arguments, cwd=tmp_path)

    assert done.returncode == 2, done.stdout + done.stderr
    assert message in done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr
