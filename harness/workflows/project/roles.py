"""What a role says of how it is applied: its names, the variables it needs, and its tests."""

import re
from pathlib import Path
from typing import Any

from harness.source import jinja, layout, yaml
from harness.source.file import SourceFile
from harness.source.plugin_names import short_name

_BY_TYPE: dict[str, Any] = {"int": 1, "float": 1.0, "bool": True, "path": "/example"}
_NAME_PREFIX = re.compile(r"^(?:ansible_role_|ansible_|role_)")


def required_variables(role: Path) -> dict[str, Any]:
    """A value of the declared type for each variable that is required and has no default."""
    specs = _first(role, "meta/argument_specs") or _first(role, "meta/main")
    options = yaml.at(specs, "argument_specs", "main", "options")
    defaults = [SourceFile(str(file)).root for file in layout.yaml_files(role / "defaults")]
    return {
        name: value
        for name, value in _required(options).items()
        if not any(yaml.at(root, name) for root in defaults)
    }


def roles_named_by(role: Path) -> list[str]:
    """Its dependencies, and the roles that its tasks include."""
    dependencies = yaml.at(_first(role, "meta/main"), "dependencies")
    entries = [entry for _, entry in yaml.entries(dependencies)] if dependencies else []
    names = [_text(entry, "role") or _text(entry, "name") or _text(entry) for entry in entries]
    for file in layout.task_files(role):
        if "_role" in SourceFile(str(file)).text:
            names += layout.role_names(file)
    return list(filter(None, names))


def names_in_test(playbook: Path, role: Path) -> list[str]:
    """The names under which one of the role's test playbooks applies it, if it does."""
    meta = _first(role, "meta/main")
    own = {_plain(role.name), _plain(_text(meta, "galaxy_info", "role_name")), "under_test"}
    named = list(dict.fromkeys(layout.role_names(playbook)))
    matching = [
        name
        for name in named
        if _plain(name) in own or jinja.has_tags(name) or (playbook.parent / name).resolve() == role
    ]
    # A checkout may have any name, but a scenario with one role can only be about this one.
    if not matching and len(named) == 1 and playbook.stem in ("converge", "playbook", "test"):
        return named
    return matching


def scenario_groups(folder: Path) -> list[str]:
    """The groups of the first host in each Molecule scenario at or below this folder."""
    files = (*folder.glob("molecule.yml"), *sorted(folder.glob("molecule/*/molecule.yml")))
    lists = (yaml.at(SourceFile(str(file)).root, "platforms", 0, "groups") for file in files)
    nodes = (node for groups in lists if groups for _, node in yaml.entries(groups))
    return list(dict.fromkeys(filter(None, map(_text, nodes))))


def _required(options: yaml.Node | None, depth: int = 0) -> dict[str, Any]:
    # Through an alias, a spec can hold itself.
    if options is None or depth > 8:
        return {}
    return {
        str(name.value): _example(option, depth)
        for name, option in yaml.entries(options)
        if name and _text(option, "required").lower() in ("true", "yes")
    }


def _example(option: yaml.Node, depth: int) -> Any:
    kind = _text(option, "type")
    is_list = kind == "list"
    if is_list:
        kind = _text(option, "elements")
    value = _BY_TYPE.get(kind, "example")
    if kind == "dict":
        value = _required(yaml.at(option, "options"), depth + 1)
    elif choice := _text(option, "choices", 0):
        value = yaml.load_or_none(choice) if kind in ("int", "float") else choice
    return [value] if is_list else value


def _first(role: Path, name: str) -> yaml.Node | None:
    files = sorted(role.glob(f"{name}.y*ml"))
    return SourceFile(str(files[0])).root if files else None


def _text(node: yaml.Node | None, *path: yaml.Step) -> str:
    found = yaml.at(node, *path)
    return str(found.value) if isinstance(found, yaml.ScalarNode) else ""


def _plain(name: str) -> str:
    """A role's name without its namespace, and without what repositories put before it."""
    return _NAME_PREFIX.sub("", short_name(name).replace("-", "_").lower())
