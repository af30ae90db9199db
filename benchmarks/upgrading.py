"""Times a whole `upgrade` of a role, with its patch."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks import table
from benchmarks.bench import HARNESS, Bench
from benchmarks.measuring import Command, run
from benchmarks.projects import write_files
from benchmarks.table import Row

_MOST_SECONDS = 60
_FILES = 20
# Half of these are skipped, and the last breaks from 2.19.
_TASKS = [
    {"package": {"name": "{{ packages }}"}},
    {"template": {"src": "app.conf.j2", "dest": "{{ root }}/app.conf"}},
    {"command": "cat {{ root }}/version", "register": "version", "changed_when": False},
    {"set_fact": {"settings": "{{ defaults | combine({'root': root}) }}"}},
    {"file": {"path": "{{ root }}/{{ item }}", "state": "directory"}, "loop": ["log", "data"]},
    {"user": {"name": "{{ item.name }}"}, "loop": "{{ users }}"},
    {"service": {"name": "app"}, "when": "ansible_facts.os_family == 'Suse' and use_tls"},
    {"copy": {"content": "{{ key }}", "dest": "{{ root }}/key"}, "when": "use_tls"},
    {"command": "migrate", "when": "'old' in version.stdout"},
    {"debug": {"msg": "secured"}, "when": ["use_tls", "key"]},
]
_DEFAULTS = {"root": "/srv", "users": [], "use_tls": False, "key": "k", "defaults": {"port": 80}}


def upgrade(bench: Bench) -> Iterator[Row]:
    _write_role(bench.folder / "app")
    releases = list(Bench(bench.folder, "2.18,latest", bench.shrink).targets())
    old, new = (target.spec for target in releases)
    command: Command = [HARNESS, "upgrade", "app", "--from", old, "--to", new]
    cost = run(command, bench.folder, status=1)
    work = f"`upgrade` of a role of {_FILES * len(_TASKS)} tasks on 3 families, against a minute"
    yield table.within(work, _MOST_SECONDS, cost.seconds, 1)


def _write_role(role: Path) -> None:
    main = [{"include_vars": "{{ ansible_facts.os_family }}.yml"}]
    main += ({"include_tasks": f"part{number}.yml"} for number in range(_FILES))
    files: dict[str, object] = {f"tasks/part{number}.yml": _TASKS for number in range(_FILES)}
    files |= {"tasks/main.yml": main, "defaults/main.yml": _DEFAULTS}
    files |= {f"vars/{name}.yml": {"packages": [name]} for name in ("Debian", "RedHat", "Suse")}
    files["templates/app.conf.j2"] = {"root": "{{ root }}", "host": "{{ inventory_hostname }}"}
    write_files(role, {name: yaml.safe_dump(data, sort_keys=False) for name, data in files.items()})
