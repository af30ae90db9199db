"""Turns the playbooks, roles and folders that a team has into cases to check.

A play or an inventory that is lacking goes to a scratch folder, never among the user's files.
"""

import contextlib
import functools
import itertools
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness.case import Case, StrPath
from harness.errors import InputError
from harness.paths import shown_path
from harness.runner.collections import collection_around
from harness.source import config, layout, yaml
from harness.source.file import SourceFile
from harness.source.groups import groups_read
from harness.source.plugin_names import short_name
from harness.workflows.project import roles
from harness.workflows.project.systems import systems_named

MADE_UP_HOST = "made-up-host"
_MOLECULE_ROLE = "MOLECULE_PROJECT_DIRECTORY"
_MOST_TASKS_OF_A_SMALL_CASE = 600
# Near enough to a task's start for counting, and far quicker than parsing.
_LISTED_MAPPING = re.compile(r"^ *- +[\w.]+:", re.MULTILINE)


@dataclass(frozen=True)
class Subject:
    """One case to check, and what reports call it."""

    name: str
    case: Case
    # A role's test playbook, which may need things that only its own CI has.
    is_optional: bool = False
    # Those that it applies, as far as its text and theirs tell.
    roles: frozenset[Path] = frozenset()
    is_large: bool = False


def case_name(role: Path) -> str:
    """A folder that is called `role` says already what it is."""
    return "the role" if role.name == "role" else f"role {role.name}"


class Plan:
    """`base` holds the inventory and the options, which every case shares."""

    def __init__(self, paths: Sequence[StrPath], base: Case, scratch: Path) -> None:
        self._base = replace(base, stand_ins=True)
        self.scratch = scratch
        self.cwd = base.cwd
        self._named = [Path(os.path.abspath(base.cwd / path)) for path in paths or ["."]]
        self._written: dict[str, Path] = {}
        self._roles_named_by = functools.cache(roles.roles_named_by)
        self._tasks_in = functools.cache(_count_tasks)
        # Each playbook and role, with the folder that the user named.
        self.playbooks: dict[Path, Path] = {}
        self.roles: dict[Path, Path] = {}
        # The roles that the user named one by one.
        self.named_roles: dict[Path, None] = {}
        # Every file whose tasks count for coverage, whether or not a case gets to it.
        self.task_files: list[Path] = []
        for path in paths or ["."]:
            self._add(path)

    @property
    def names(self) -> tuple[str, ...]:
        """What the user asked to have checked."""
        return tuple(path.name for path in self._named)

    @property
    def patch_folder(self) -> Path:
        """The working folder, unless what is checked lies elsewhere: git patches nothing above."""
        named = [path.resolve() for path in self._named]
        if all(path.is_relative_to(self.cwd.resolve()) for path in named):
            return self.cwd.resolve()
        return Path(os.path.commonpath([path if path.is_dir() else path.parent for path in named]))

    def _add(self, name: StrPath) -> None:
        path = Path(os.path.abspath(self._base.cwd / name))
        if path.is_file():
            yaml.compose_or_refuse(SourceFile(str(path)).text, os.fspath(name))
            if not layout.is_playbook(path):
                raise InputError(f"{name}: this is no playbook. For a role, name its folder.")
            self.playbooks[path] = self._base.cwd
            self.task_files += _with_imports(path)
            return
        if not path.is_dir():
            raise InputError(f"{name}: there is no such playbook, role or folder.")
        path = path.resolve()
        found = layout.contents(path)
        if not found.playbooks and not found.roles:
            raise InputError(f"{name}: this folder holds no playbook and no role.")
        imported = {file for each in found.playbooks for file in layout.imported_playbooks(each)}
        self.playbooks |= {each: path for each in found.playbooks if each.resolve() not in imported}
        self.roles |= {role.resolve(): path for role in found.roles}
        if path in found.roles:
            self.named_roles[path] = None
        self.task_files += [*found.playbooks, *found.task_files]
        self.task_files += (file for role in found.roles for file in layout.task_files(role))

    def of_playbooks(self) -> Iterator[Subject]:
        # A role may also come in as a dependency, or by a name that is a template.
        known = _groups_read_by(self.roles) if self.playbooks else []
        for playbook, top in self.playbooks.items():
            files = _with_imports(playbook)
            # One that lies in a role's own folder names it by its path.
            used = [*self._roles_of(files), *self.roles.keys() & {playbook.resolve().parent}]
            code = [*files, *(file for role in used for file in _code(role))]
            groups = [group for file in files for group in layout.targeted_groups(file)]
            groups += [*groups_read(files), *_groups_read_by(set(used) - set(self.roles)), *known]
            case = replace(self._case(top, groups), playbook=self._shown(playbook))
            if case.inventory and not self._base.inventory:
                names = [name for file in files for name in layout.target_variables(file)]
                # Before the user's own, which then win.
                aims = [f"--extra-vars={name}={MADE_UP_HOST}" for name in names]
                case = replace(case, ansible_args=[*aims, *case.ansible_args])
            subject = self._subject(self._shown(playbook), case, files, used)
            yield from self._on_each_system(subject, code)

    def of_role(self, role: Path) -> Iterator[Subject]:
        """The role in a play of its own, and then in each of its test playbooks."""
        top, needed = self.roles[role], roles.required_variables(role)
        case = self._case(top, [*roles.scenario_groups(role), *_groups_read_by([role])], needed)
        case = replace(
            case,
            playbook=self._write("play.yml", [_play(role)]),
            plugin_folders=[*case.plugin_folders, *_homes(role, top)],
        )
        subject = self._subject(case_name(role), case, [], [role])
        on_systems = list(self._on_each_system(subject, _code(role)))
        yield from on_systems
        for playbook in layout.test_playbooks(role):
            if names := roles.names_in_test(playbook, role):
                groups = [
                    *layout.targeted_groups(playbook),
                    *roles.scenario_groups(playbook.parent),
                    *_groups_read_by([role]),
                ]
                case = self._case(top, groups, needed)
                case = replace(
                    case,
                    playbook=self._shown(playbook),
                    system=on_systems[0].case.system,
                    role_aliases={**case.role_aliases, **dict.fromkeys(names, str(role))},
                )
                # Only where it is needed, since another environment takes another server.
                if _MOLECULE_ROLE in SourceFile(str(playbook)).text:
                    case = replace(case, env={_MOLECULE_ROLE: str(role), **case.env})
                yield replace(subject, name=self._shown(playbook), case=case, is_optional=True)

    def _subject(self, name: str, case: Case, playbooks: list[Path], named: list[Path]) -> Subject:
        applied = list(dict.fromkeys(role.resolve() for role in named if role.is_dir()))
        for role in applied:
            homes = [parent for parent in role.parents if parent.name == "roles"]
            further = self._roles_called(self._roles_named_by(role), homes)
            applied += {other.resolve() for other in further if other.is_dir()}.difference(applied)
        is_large = sum(map(self._tasks_in, (*playbooks, *applied))) > _MOST_TASKS_OF_A_SMALL_CASE
        return Subject(name, case, roles=frozenset(applied), is_large=is_large)

    def _on_each_system(self, subject: Subject, code: list[Path]) -> Iterator[Subject]:
        has_real_facts = subject.case.facts or subject.case.replay
        systems = [] if has_real_facts else systems_named(code)
        # Code that names only one family also has something to do on all others.
        if not any(system.family == "Debian" for system in systems):
            yield subject
        for system in systems:
            case = replace(subject.case, system=system.facts)
            yield replace(subject, name=f"{subject.name} on {system.label}", case=case)

    def _case(self, top: Path, groups: list[str], needed: Mapping[str, Any] = {}) -> Case:
        """The shared case, with the folder's settings and an inventory if it has none."""
        case = self._base.asked_anew()
        environment = {**os.environ, **case.env}
        settings = case.cwd / (environment.get("ANSIBLE_CONFIG") or "ansible.cfg")
        if not settings.exists() and (top / "ansible.cfg").is_file():
            settings = top / "ansible.cfg"
            case = replace(case, env={**case.env, "ANSIBLE_CONFIG": str(settings)})
        inventory = list(case.inventory)
        is_configured = environment.get("ANSIBLE_INVENTORY") or _names_inventory(settings)
        if not inventory and not is_configured:
            hosts = {MADE_UP_HOST: None}
            children = {group: {"hosts": hosts} for group in sorted(groups)}
            members = {"hosts": hosts, "children": children}
            inventory = [self._write("hosts.yml", {"all": {**members, "vars": dict(needed)}})]
        elif inventory and needed:
            # First, so that the user's own values win.
            inventory.insert(0, self._write("needed.yml", {"all": {"vars": dict(needed)}}))
        # A role that is named alone may include those beside it.
        beside = (role.parent.iterdir() for role in self.named_roles if role.parent.name == "roles")
        aliases = {role.name: str(role) for role in itertools.chain(*beside, self.roles)}
        return replace(case, inventory=inventory, role_aliases=aliases)

    def _roles_of(self, playbooks: list[Path]) -> list[Path]:
        """The roles that the playbooks name, as far as they lie in the usual places."""
        homes = (*(file.parent / "roles" for file in playbooks), self._base.cwd / "roles")
        names = {name for file in playbooks for name in layout.role_names(file)}
        return self._roles_called(names, homes)

    def _roles_called(self, names: Collection[str], homes: Collection[Path]) -> list[Path]:
        short_names = {short_name(name) for name in names}
        known = [role for role in self.roles if role.name in short_names]
        return [*known, *(home / name for home in set(homes) for name in names)]

    def _write(self, name: str, content: object) -> Path:
        """Hundreds of playbooks may need the same inventory, and then share it."""
        key = repr((name, content))
        if key not in self._written:
            file = self._written[key] = self.scratch / str(len(self._written)) / name
            file.parent.mkdir()
            file.write_text(yaml.dump(content), "utf-8")
        return self._written[key]

    def _shown(self, path: Path) -> str:
        return shown_path(str(path), self._base.cwd)


def _with_imports(playbook: Path) -> list[Path]:
    files = [playbook.resolve()]
    for file in files:
        files += (each for each in layout.imported_playbooks(file) if each not in files)
    return files


def _count_tasks(playbook_or_role: Path) -> int:
    files = layout.task_files(playbook_or_role) if playbook_or_role.is_dir() else [playbook_or_role]
    return sum(len(_LISTED_MAPPING.findall(SourceFile(str(file)).text)) for file in files)


def _code(role: Path) -> list[Path]:
    """The files in which a role may branch on the operating system."""
    return layout.yaml_files(*(role / part for part in ("tasks", "handlers", "vars", "defaults")))


def _groups_read_by(used: Collection[Path]) -> list[str]:
    templates = (file for role in used for file in (role / "templates").rglob("*"))
    code = (file for role in used for file in _code(role))
    return groups_read({*code, *filter(Path.is_file, templates)})


def _play(role: Path) -> dict[str, Any]:
    """A role with no main file is used through `tasks_from`, so its files are left to forcing."""
    if any(role.glob("tasks/main*")):
        return {"hosts": "all", "roles": [_reference(role)]}
    names = (str(file.relative_to(role / "tasks")) for file in layout.yaml_files(role / "tasks"))
    includes = [{"name": _reference(role), "tasks_from": name} for name in names]
    tasks = [{"include_role": each, "when": "this_file is defined"} for each in includes]
    return {"hosts": "all", "tasks": tasks}


def _reference(role: Path) -> str:
    """A collection's role goes by its full name, so that it finds the collection's plugins."""
    collection = collection_around(role)
    if collection and role.parent == collection.folder / "roles" and role.name.isidentifier():
        return f"{collection.namespace}.{collection.name}.{role.name}"
    return str(role)


def _homes(role: Path, top: Path) -> list[Path]:
    """Where a playbook that uses the role would stand, with the project's plugins beside it."""
    if role.parent.name == "roles":
        return [role.parent.parent]
    return [top]


def _names_inventory(settings: Path) -> bool:
    # Ansible will say what is wrong with the file, once a case runs.
    with contextlib.suppress(config.Error, OSError):
        return "inventory" in config.sections(settings).get("defaults", {})
    return False
