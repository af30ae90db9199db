"""What a folder holds by Ansible's conventions: playbooks, roles, and the tasks in their files."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import nodes

from harness.source import jinja, playbook, yaml
from harness.source.file import SourceFile
from harness.source.inventories import VARS_FOLDERS, YAML_ONLY_SUFFIXES
from harness.source.plugin_names import short_name

# These hold data, tests or other people's code.
_NOT_SEARCHED = frozenset(
    {"files", "templates", "vars", "defaults", *VARS_FOLDERS, "meta"}
    | {"molecule", "test", "tests", "ansible_collections", "node_modules"}
)
_IMPLICIT_NAMES = {"all", "ungrouped", "localhost"}


def is_role(folder: Path) -> bool:
    return any(folder.glob("meta/main.y*ml")) or any(folder.glob("tasks/main.y*ml"))


def is_playbook(file: Path) -> bool:
    # Up to 2.15 `include` took playbooks as well as task files.
    return _has_plays(file) or any(map(_has_plays, filter(Path.is_file, imported_playbooks(file))))


def _has_plays(file: Path) -> bool:
    plays = _items(SourceFile(str(file)).root)
    keys = (str(key.value) for play in plays for key, _ in yaml.entries(play) if key)
    # `hosts` may also come through a merge key.
    return playbook.is_playbook(keys) or any(yaml.child(play, "hosts") for play in plays)


@dataclass
class Contents:
    playbooks: list[Path] = field(default_factory=list)
    roles: list[Path] = field(default_factory=list)
    # Those that belong to no role.
    task_files: list[Path] = field(default_factory=list)


def contents(top: Path) -> Contents:
    """What a folder holds at any depth, without hidden files, tests and installed code."""
    found = Contents()
    for name, folders, names in os.walk(top):
        folder = Path(name)
        shown = (file for file in sorted(names) if file[0] != ".")
        files = [folder / file for file in shown if file.endswith(YAML_ONLY_SUFFIXES)]
        playbooks = [file for file in files if is_playbook(file) or _is_broken_playbook(file)]
        found.playbooks += playbooks
        is_in_roles = folder.parent.name == "roles"
        if is_role(folder) or (is_in_roles and "tasks" in folders):
            found.roles.append(folder)
            # A role may group others, which plays name as `kubernetes/node`.
            folders[:] = [
                name
                for name in folders
                if name in ("roles", "playbooks") or _holds_a_role(folder / name)
            ]
        elif "pyvenv.cfg" in names:
            folders.clear()
        elif {"tasks", "handlers"}.intersection(folder.relative_to(top).parts):
            found.task_files += (file for file in files if file not in playbooks)
        left_out = () if folder.name == "roles" else _NOT_SEARCHED
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in left_out)
    return found


def _holds_a_role(folder: Path) -> bool:
    return folder.name not in ("tasks", "handlers") and any(folder.glob("**/tasks/main.y*ml"))


def _is_broken_playbook(file: Path) -> bool:
    """It must not be passed over in silence. Ansible will say what is wrong with it."""
    source = SourceFile(str(file))
    return source.root is None and bool(re.search(r"^[- ] hosts:", source.text, re.MULTILINE))


def yaml_files(*folders: Path) -> list[Path]:
    files = (file for folder in folders for file in folder.rglob("*"))
    return sorted(file for file in files if file.suffix in YAML_ONLY_SUFFIXES and file.is_file())


def task_files(role: Path) -> list[Path]:
    return yaml_files(role / "tasks", role / "handlers")


def test_playbooks(role: Path) -> list[Path]:
    """Where `ansible-galaxy init` and Molecule keep the plays that apply a role."""
    patterns = ("tests/*.y*ml", "molecule/*/converge.y*ml", "molecule/*/playbook.y*ml")
    files = (file for pattern in patterns for file in sorted(role.glob(pattern)))
    return list(filter(is_playbook, files))


def tasks_in(file: Path) -> list[yaml.Node]:
    """The tasks of a playbook or a task file, in the order written. A block is not a task."""
    items = _items(SourceFile(str(file)).root)
    if is_playbook(file):
        lists = (yaml.at(play, key) for play in items for key in playbook.TASK_LISTS)
        items = [item for tasks in lists for item in _items(tasks)]
    tasks: dict[int, yaml.Node] = {}
    entered: set[int] = set()
    while items:
        item = items.pop()
        if not yaml.child(item, "block"):
            tasks[id(item)] = item
        elif id(item) not in entered:
            entered.add(id(item))
            for key in ("block", "rescue", "always"):
                items += _items(yaml.at(item, key))
    return sorted(tasks.values(), key=yaml.position)


def action_entry(task: yaml.Node, *actions: str) -> yaml.Node | None:
    """The arguments of a task, if its action has one of these short names."""
    for key, value in yaml.entries(task):
        if key and short_name(str(key.value)) in actions:
            return value
    return None


def imported_playbooks(file: Path) -> list[Path]:
    entries = (action_entry(play, "import_playbook", "include") for play in _plays(file))
    return [(file.parent / name).resolve() for name in _texts(*entries)]


def role_names(file: Path) -> list[str]:
    """The roles that a playbook names in its own text."""
    entries = [role for play in _plays(file) for role in _nodes(yaml.at(play, "roles"))]
    includes = (action_entry(task, "include_role", "import_role") for task in tasks_in(file))
    entries += filter(None, includes)
    return _texts(*(yaml.at(each, "role") or yaml.at(each, "name") or each for each in entries))


def targeted_groups(file: Path) -> list[str]:
    """The names that a playbook's plays aim at, so that one made-up host can be in each."""
    texts = []
    for pattern in _host_patterns(file):
        if jinja.has_tags(pattern):
            parts = jinja.nodes_in(pattern)
            texts += [str(part.value) for part in parts if isinstance(part, nodes.Const)]
        else:
            texts.append(pattern)
    names = {name.strip(" &").partition("[")[0] for t in texts for name in re.split("[:,]", t)}
    return sorted(name for name in names - _IMPLICIT_NAMES if re.fullmatch(r"[^\W\d][\w.-]*", name))


def target_variables(file: Path) -> list[str]:
    """The variables that stand for a play's hosts, as in `hosts: "{{ target }}"`."""
    templates = (jinja.parse(text) for text in _host_patterns(file) if jinja.has_tags(text))
    outputs = (output for template in templates if template for output in template.outputs)
    return [output.name for output in outputs if isinstance(output, nodes.Name)]


def _host_patterns(file: Path) -> list[str]:
    patterns = (yaml.at(play, "hosts") for play in _plays(file))
    return _texts(*(node for pattern in patterns for _, node in yaml.walk(pattern)))


def _plays(file: Path) -> list[yaml.Node]:
    return _items(SourceFile(str(file)).root)


def _nodes(sequence: yaml.Node | None) -> list[yaml.Node]:
    return list(sequence.value) if isinstance(sequence, yaml.SequenceNode) else []


def _items(sequence: yaml.Node | None) -> list[yaml.Node]:
    return [item for item in _nodes(sequence) if isinstance(item, yaml.MappingNode)]


def _texts(*found: yaml.Node | None) -> list[str]:
    return [node.value for node in found if isinstance(node, yaml.ScalarNode)]


def platforms_in(metas: Iterable[SourceFile]) -> set[str]:
    """Those that a role's `meta/main.yml` lists, in lower case."""
    platforms = next((yaml.at(meta.root, "galaxy_info", "platforms") for meta in metas), None)
    entries = yaml.entries(platforms) if platforms else []
    return {str(name.value).lower() for _, entry in entries if (name := yaml.at(entry, "name"))}
