"""What kind of Ansible project a folder holds, and where its plugins are."""

import ast
import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from harness.errors import InputError
from harness.runner.collections import Collection, collection_at
from harness.source import config, layout, python, yaml
from harness.trace.sources import SourceFile


@dataclass(frozen=True)
class ActionPlugin:
    # As a task names it.
    name: str
    file: Path
    code: ast.Module


@dataclass(frozen=True)
class Project:
    folder: Path
    kind: Literal["collection", "role", "playbook folder"]
    collection: Collection | None = None

    def action_plugins(self) -> list[ActionPlugin]:
        if self.collection:
            top = self.folder / "plugins" / "action"
            prefix = (self.collection.namespace, self.collection.name)
            names = {
                file: ".".join((*prefix, *file.relative_to(top).with_suffix("").parts))
                for file in top.rglob("*.py")
            }
        else:
            names = {file: file.stem for home in self._plugin_homes() for file in home.glob("*.py")}
        parsed = (
            ActionPlugin(name, file, parse_python(file)) for file, name in sorted(names.items())
        )
        # Of two plugins with one name, Ansible loads only the first.
        found: dict[str, ActionPlugin] = {}
        for plugin in parsed:
            if _defines_action(plugin):
                found.setdefault(plugin.name, plugin)
        return list(found.values())

    def playbooks(self) -> list[Path]:
        """The playbooks, with `site.yml` first, since by custom it is the main one."""
        files = (file for home in (".", "playbooks") for file in self.folder.glob(f"{home}/*.y*ml"))
        return sorted(
            filter(layout.is_playbook, files), key=lambda file: (file.stem != "site", file)
        )

    def _plugin_homes(self) -> Iterator[Path]:
        for parent in (".", "playbooks", "roles/*"):
            yield from self.folder.glob(f"{parent}/action_plugins")
        # Ansible will say what is wrong with the file, once a case runs.
        with contextlib.suppress(config.Error, OSError, KeyError):
            defaults = config.sections(self.folder / "ansible.cfg")["defaults"]
            for entry in defaults["action_plugins"].split(os.pathsep):
                if entry and (home := (self.folder / entry).resolve()).is_relative_to(self.folder):
                    yield home


def project_at(folder: Path) -> Project | None:
    folder = folder.resolve()
    if collection := collection_at(folder):
        return Project(folder, "collection", collection)
    if (folder / "galaxy.yml").is_file() and not layout.is_playbook(folder / "galaxy.yml"):
        read_yaml(folder / "galaxy.yml")
        raise InputError(f"{folder / 'galaxy.yml'}: it needs a valid `namespace` and `name`.")
    if layout.is_role(folder):
        return Project(folder, "role")
    plain = Project(folder, "playbook folder")
    has_content = any(
        (folder / name).exists() for name in ("action_plugins", "roles", "ansible.cfg")
    )
    return plain if has_content or plain.playbooks() else None


def read_yaml(file: Path) -> yaml.Node | None:
    """The file's nodes, in which an unquoted `2.10` stays what was written."""
    return yaml.compose_or_refuse(SourceFile(str(file)).text, str(file))


def parse_python(file: Path) -> ast.Module:
    """Empty if the file cannot be parsed here. Running it will say what is wrong, if anything."""
    return python.parse(SourceFile(str(file)).text)


def _defines_action(plugin: ActionPlugin) -> bool:
    """Whether the file is a plugin, and no helper that only mentions the class."""
    if not plugin.code.body:
        return "class ActionModule" in SourceFile(str(plugin.file)).text
    return any(
        (isinstance(node, ast.ClassDef) and node.name == "ActionModule")
        or (isinstance(node, ast.alias) and (node.asname or node.name) == "ActionModule")
        or (isinstance(node, ast.Name) and node.id == "ActionModule")
        for node in ast.walk(plugin.code)
    )
