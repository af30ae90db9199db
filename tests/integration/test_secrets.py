"""Marked secrets are planted wherever one can be, and sought in everything that comes out."""

import base64
import os
import pty
import re

import pytest

from tests.processes import start
from tests.support import ROOT, command, exhaustive, write
from tests.vault import Vault

VAULT = Vault("MARKvaultphrase")
ENCODED = base64.b64encode(b"MARKinline").decode()
LONG = "".join(f"MARK{number:05}" for number in range(600))


PLAY = """
- hosts: localhost
  gather_facts: false
  tasks:
    - add_host: {name: "node-{{ inline }}", groups: added}
- hosts: added
  gather_facts: false
  tasks:
    - debug: {msg: "{{ inventory_hostname }}"}
- hosts: h1
  gather_facts: false
  tasks:
    - debug: {msg: "shown before any no_log task has it: {{ plain_until_later }}"}
    - debug: {msg: "{{ inline }} {{ filed.deep[0] }} {{ pin }}"}
    - debug: {msg: "{{ db_password }} {{ ansible_password }}"}
    - set_fact: {encoded: "{{ inline | b64encode }}", url: "https://u:{{ filed.deep[0] }}@db"}
    - debug: {msg: "{{ encoded }} {{ encoded | reverse }} {{ url }}"}
    - command: echo MARKliteral {{ plain_until_later }} {{ given }} {{ item }}
      loop: [MARKitem]
      register: hushed
      no_log: true
    - debug: {var: hushed}
    - copy: {content: "{{ inline }}", dest: "{{ playbook_dir }}/../written"}
    - debug: {msg: "{{ filed.deep[0].nothing }}"}
      ignore_errors: true
    - debug: {msg: "{{ item }}"}
      loop: "{{ inline }}"
      ignore_errors: true
    - debug: {msg: ["{{ phrase }}", "{{ motto }}", "{{ octal }}", "a {{ long }} {{ long[9:99] }}"]}
    - debug: {msg: "{{ (long ~ motto) | b64encode }}"}
    - debug: {msg: "{{ lookup('file', 'sealed.txt') | b64encode }}"}
    - set_fact:
        quotas: "{{ {'tenant-' ~ inline: 5, inline | reverse: 6, octal: 7} }}"
        "{{ inline }}_made": 1
    - name: "Named after {{ inline }}"
      debug: {msg: "{{ quotas['tenant-' ~ inline] }}"}
      loop: "{{ quotas.keys() | list }}"
      loop_control: {label: "{{ item }} {{ motto }}"}
    - copy: {content: "{{ lines }}", dest: "{{ playbook_dir }}/../lines"}
      diff: true
    - slurp: {src: "{{ playbook_dir }}/../lines"}
    - conditional_set_fact_unguarded:
        facts: "{{ hostvars[inventory_hostname] }}"
        vars: {chosen: inline}
    - fail: {msg: "{{ inline }}"}
"""


@pytest.fixture
def project(tmp_path):
    files = {
        "play.yml": PLAY,
        "hosts.ini": "h1 ansible_password=MARKssh commit=1e999 ansible_become_pass='MARKbecome "
        "two' unused_token=MARKunread\n"
        "[all:vars]\nansible_connection=local\nansible_python_interpreter={{ "
        "ansible_playbook_python }}\n",
        "group_vars/all/open.yml": "plain_until_later: MARKlater\n"
        "flow: {admin_password: MARKflow, since: 2020-01-02}\n"
        f"inline: {VAULT.inline('MARKinline')}",
        "group_vars/all/closed.yml": VAULT.file(
            "filed: {deep: [MARKfiled]}\npin: 73519246\nsealed: 1999-12-31\n"
            f'phrase: {"MARKa MARKb " * 12}\nmotto: "it\'s: MARKmotto"\noctal: 01735261\n'
            f'long: {LONG}\nlines: "MARKx\\nMARKy\\n"\n'
        ),
        "files/sealed.txt": VAULT.file("MARKinline and more\n"),
        "ansible.cfg": "[defaults]\ncallback_result_format = yaml\n",
        "phrase": VAULT.password,
    }
    for name in ("out", "t"):
        (tmp_path / name).mkdir()
    return write(tmp_path / "project", files)


def leaks(text):
    numbers = "73519246|1999-12-31|1735261|506545"
    made = f"{ENCODED[:12]}|{ENCODED[::-1][2:]}|TUFSSzAw|KRAM"
    return re.findall(rf"MARK\w*|{numbers}|{made}", text)


@pytest.mark.parametrize("spec", ["2.18", "latest", *exhaustive("2.9")])
def test_no_output_has_a_secret(project, spec):
    out, temp = project.parent / "out", project.parent / "t"
    unlock = ["--vault-password-file", "phrase"]
    common = ["play.yml", "-i", "hosts.ini", *unlock, "-e", "db_password=MARKextra given=MARKgiven"]
    on_release = [*common, "--ansible", spec]
    recorded = ["--modules", "run", "--record", out / "calls.json"]
    commands = [
        ["run", *on_release, "-vvv", "--verify", "--html", out / "run.html"],
        ["run", *on_release, "--format", "json", "--show-output", *recorded],
        ["trace", *on_release, "--all", "--format", "json"],
    ]
    if spec == "2.18":
        commands += [
            ["run", *on_release, "--format", "junit"],
            ["run", *on_release, "--format", "github"],
            ["compare", *common, "--from", spec, "--to", "latest", "--html", out / "compare.html"],
            ["minimize", *on_release, "--out", out / "small"],
            ["inventory", "check", "hosts.ini", *unlock, "--ansible", spec],
            ["inventory", "show", "hosts.ini", "--host", "h1", *unlock, "--ansible", spec],
        ]
    env = {"ANSIBLE_ACTION_PLUGINS": str(ROOT / "action_plugins"), "TMPDIR": str(temp)}

    for arguments in commands:
        done = command(*arguments, cwd=project, env=env)
        assert done.returncode in (0, 1), (arguments, done.stdout, done.stderr)
        assert done.stdout
        # Without the playbook nothing says that `plain_until_later` is a secret.
        unknowable = {"MARKlater"} if arguments[0] == "inventory" else set()
        assert set(leaks(done.stdout + done.stderr)) <= unknowable, arguments

    written = {path.name: leaks(path.read_text()) for path in out.rglob("*") if path.is_file()}
    assert {"run.html", "calls.json"} <= written.keys()
    assert written == {name: [] for name in written}
    assert list(temp.iterdir()) == []


def test_the_vault_password_is_asked_for_once_in_a_matrix(project):
    (project / "play.yml").write_text(
        "- {hosts: all, gather_facts: false, tasks: [assert: {that: pin > 0}]}"
    )
    ours, theirs = pty.openpty()
    arguments = (
        "run",
        "play.yml",
        "-i",
        "hosts.ini",
        "--ansible=2.9,2.18,latest",
        "--ask-vault-pass",
    )
    with start(
        *arguments,
        cwd=project,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    ) as process:
        os.close(theirs)
        seen, answered = b"", 0
        while True:
            try:
                seen += os.read(ours, 4096)
            except OSError:
                break
            if seen.count(b"Vault password:") > answered:
                os.write(ours, VAULT.password.encode() + b"\n")
                answered += 1
    os.close(ours)

    assert (process.returncode, answered) == (0, 1), seen.decode()
    assert leaks(seen.decode()) == []


def test_a_prompt_with_no_terminal_is_refused(project):
    done = command(
        "run", "play.yml", "-i", "hosts.ini", "--ansible", "2.18", "--ask-vault-pass", cwd=project
    )

    assert done.returncode == 2
    assert "'Vault password', but there is no terminal" in done.stdout


ORDINARY = ["etcd", "host", "spare_nodes", "node7", "/usr/local/bin", "/etc/ssl/etcd", "nginx"]
HUSHED = ["swordfish", "marlin", "etcd-tarpon", "host!", "/wahoo9X/etcd", "barracuda", "etcd host"]
ORDINARY += ["deploy_host", "v1.32.5"]
HUSHED += ["carlin"]
SHARED_WORDS = """
- hosts: node1
  gather_facts: false
  vars:
    ordinary: [etcd, host, spare_nodes, node7, /usr/local/bin, "/etc/ssl/{{ 'etcd' }}", nginx]
    hushed: [swordfish, etcd-tarpon, host!, /wahoo9X/etcd, etcd host]
    by_name: {deploy_host: "{{ phrase }}"}
  tasks:
    - set_fact: {phrase: marlin}
    - name: "Named after {{ hushed[0] }}"
      service: {name: nginx}
    - command: seal {{ ordinary }} {{ hushed }} {{ phrase }} {{ item }} {{ groups.etcd }}
      loop: [barracuda, v1.32.5]
      no_log: true
    - set_fact: {pairs: "{{ by_name | dict2items }}", changed: "{{ phrase | replace('m', 'c') }}"}
"""


def test_no_log_hides_its_secrets_and_not_the_projects_own_words(run_project):
    inventory = "all: {children: {etcd: {hosts: {node1: , node7: }}, spare_nodes: }}"

    result = run_project("2.18", {"play.yml": SHARED_WORDS, "hosts.yml": inventory})

    scrub = result.trace.secrets.scrub
    assert result.outcome == "pass"
    assert list(map(scrub, ORDINARY)) == ORDINARY
    assert set(map(scrub, HUSHED)) == {"<secret>"}
