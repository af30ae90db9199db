"""Writes the playbooks and inventories that are timed.

Their tasks run on the controller alone, so stock Ansible does the same work as the harness, which
would otherwise gain by not running modules.
"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

_TASKS = (
    {"set_fact": {"copied": "{{ setting_2 | default({}) }}"}},
    {"debug": {"msg": "{{ inventory_hostname }} serves {{ setting_0 }}"}},
    {"assert": {"that": ["setting_1 is number", "copied.names | length == 2"]}},
    {"set_fact": {"merged": "{{ copied | combine({'port': setting_1}) }}"}, "when": "setting_3"},
    {"debug": {"msg": "{{ hostvars[groups.web[0]].setting_2.names | join(',') }}"}},
)
_PEERS = "{% for host in groups.web %}{{ hostvars[host].setting_0 }},{% endfor %}"
OVER_HOSTVARS = ({"set_fact": {"peers": _PEERS}},)


@dataclass(frozen=True)
class Size:
    hosts: int = 1
    # For each host, and different on each, so that nothing is saved by values being alike.
    variables: int = 4
    tasks: int = 1


def write_project(
    folder: Path, size: Size, inventories: int = 1, repeated: Sequence[object] = _TASKS
) -> list[str]:
    """Write `play.yml`, which goes round the `repeated` tasks, and name the inventories."""
    folder.mkdir(parents=True, exist_ok=True)
    tasks = list(itertools.islice(itertools.cycle(repeated), size.tasks))
    _write(folder / "play.yml", [{"hosts": "all", "gather_facts": False, "tasks": tasks}])
    names = [f"hosts-{number}.yml" for number in range(inventories)]
    for offset, name in enumerate(names):
        hosts = {
            f"web{host}": {
                f"setting_{index}": _value(host + offset, index) for index in range(size.variables)
            }
            for host in range(size.hosts)
        }
        _write(folder / name, {"web": {"hosts": hosts}})
    return names


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def _value(host: int, index: int) -> object:
    if index % 20 == 2:
        return {"port": 8000 + host, "names": [f"a{host}", f"b{index}"]}
    return (f"text-{host}-{index}", host * 1000 + index, f"/srv/{host}/{index}", True)[index % 4]


def _write(path: Path, content: object) -> None:
    class WithoutAnchors(yaml.CSafeDumper):
        def ignore_aliases(self, data: object) -> bool:
            return True

    path.write_text(yaml.dump(content, Dumper=WithoutAnchors, sort_keys=False))
