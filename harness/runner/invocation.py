"""Turns a case into what Ansible is started with: a configuration, and a request for one run."""

import ast
import os
import re
import tempfile
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from harness.case import Case, Stub
from harness.environments import Environment
from harness.errors import InputError
from harness.recording.replay import replay_settings
from harness.runner import line_coverage
from harness.runner.collections import collection_paths
from harness.runner.debugger import debug_settings
from harness.settings import allowed_in
from harness.source import yaml
from harness.source.file import SourceFile

# What Ansible would otherwise write or start even though no module runs.
_NO_SIDE_EFFECTS = {
    "ANSIBLE_LOG_PATH": os.devnull,
    "ANSIBLE_SSH_AGENT": "none",
}
# Ansible does not read these on import, and they change too often to key a server on.
_PER_RUN = ("PYTEST_CURRENT_TEST",)
# Before 7.0, these start a second measurement in each Python that has pytest-cov.
_OF_PYTEST_COV = "COV_CORE_"
_COLLECTION_PLAYBOOK = re.compile(r"\w+\.\w+\.[\w.]+(?<!\.yml)(?<!\.yaml)")


@dataclass(frozen=True)
class Configuration:
    """All that Ansible fixes on import. Runs that agree in it can share a warm server."""

    environment: Environment
    cwd: Path
    variables: tuple[tuple[str, str], ...]
    config_files: tuple[bytes | None, ...]
    packages_changed: tuple[int, ...]

    def __repr__(self) -> str:
        return f"<Configuration of {self.environment.ansible} in {self.cwd}>"


def check(case: Case) -> None:
    """Refuse what is wrong on every release, before any environment is built."""
    if not case.inventory_only and (case.playbook is None) == (case.action is None):
        raise InputError("Give either a playbook or an action.")
    if case.playbook is not None:
        name = os.fspath(case.playbook)
        if not (case.cwd / name).is_file() and not _COLLECTION_PLAYBOOK.fullmatch(name):
            raise InputError(f"{name}: the playbook is not a file that exists.")
    for source in case.inventory_names:
        if "," not in source and not (case.cwd / os.path.expanduser(source)).exists():
            raise InputError(
                f"{source}: the inventory does not exist. For a list of hosts, end it with a comma."
            )
    if not all(name.strip() for name in case.allow):
        raise InputError("`allow` takes the names of plugins, and one of these is empty.")
    if case.action is not None:
        _action_playbook(case)
    for stub in case.stubs:
        _check_stub(stub)
    _fake_libraries(case)
    replay_settings(case)
    debug_settings(case)


def configuration(case: Case, environment: Environment) -> Configuration:
    merged = {**os.environ, **case.env, "ANSIBLE_RETRY_FILES_ENABLED": "0"}
    variables = {
        name: value
        for name, value in merged.items()
        if value is not None and name not in _PER_RUN and not name.startswith(_OF_PYTEST_COV)
    }
    if case.modules != "run":
        variables.update(_NO_SIDE_EFFECTS)
    if case.jinja2_native is not None:
        variables["ANSIBLE_JINJA2_NATIVE"] = str(int(case.jinja2_native))
    named = case.cwd / os.path.expanduser(variables.get("ANSIBLE_CONFIG", ""))
    home = Path(variables.get("HOME", "/"))
    candidates = (named, named / "ansible.cfg", case.cwd / "ansible.cfg", home / ".ansible.cfg")
    return Configuration(
        environment,
        case.cwd,
        tuple(sorted(variables.items())),
        tuple(map(_content, (*candidates, Path("/etc/ansible/ansible.cfg")))),
        tuple(path.stat().st_mtime_ns for path in environment.root.glob("lib/*/site-packages")),
    )


def request(case: Case, scratch: Path) -> dict[str, Any]:
    playbook, folders = case.playbook, [case.cwd / folder for folder in case.plugin_folders]
    if playbook is None:
        playbook = scratch / "action.yml"
        playbook.write_text(_action_playbook(case) if case.action else "- hosts: all\n", "utf-8")
        folders.append(case.cwd)
    inventories = [word for source in case.inventory_names for word in ("-i", source)]
    # Not a bare name, which would be taken for an option if it began with a dash.
    name = os.fspath(playbook)
    return {
        "scratch": str(scratch),
        "arguments": [
            f"./{name}" if name.startswith("-") else name,
            *inventories,
            *case.ansible_args,
        ],
        "environment": {
            **{name: os.environ[name] for name in _PER_RUN if name in os.environ},
            **case.late_env,
        },
        "settings": {
            "modules": case.modules,
            "network": case.network,
            "allow": [*case.allow, *allowed_in(case.cwd)],
            "allows_writes": case.allows_writes,
            "stubs": msgspec.to_builtins(list(case.stubs), enc_hook=dict),
            "fake_libraries": _fake_libraries(case),
            "is_call": case.is_call,
            "all_variables": case.all_variables,
            "notes_calls": case.notes_calls,
            "batch": _batch_file(case, scratch),
            "inventory_only": case.inventory_only,
            # An edited file's lines are not those of the file that the report shows.
            "measure_lines": bool(line_coverage.measurement()) and not case.overlay,
            "keep_going": case.keep_going,
            "stand_ins": case.stand_ins,
            "salvages": case.salvages,
            "left_out": case.left_out,
            "role_aliases": dict(case.role_aliases),
            "system": dict(case.system),
            "force": case.force,
            "lent_visits": case.lent_visits,
            "stale_visits": case.stale_visits,
            **_stand_in_values(case),
            "replay": replay_settings(case),
            "debug": debug_settings(case),
            "collection_paths": collection_paths(case, scratch),
            "overlay": _overlay(case, scratch),
            "project": _project_folders(case),
            "plugin_folders": list(map(str, folders)),
        },
    }


def _check_stub(stub: Stub) -> None:
    if stub.lookup and stub.module:
        raise InputError("A stub is for a module or for a lookup, and not for both.")
    for result in [stub.result] if stub.results is None else stub.results:
        is_mapping = isinstance(result, Mapping)
        if stub.lookup is None and not is_mapping:
            raise InputError("A stub's result must be a mapping, as a module's result is.")
        is_failure = is_mapping and result.get("failed")
        if stub.lookup and not is_failure and not isinstance(result, list | tuple):
            raise InputError(
                f"The stub for the lookup {stub.lookup} must give a list, even of one."
            )


def _fake_libraries(case: Case) -> dict[str, str]:
    sources = {}
    for name, fake in case.fake_libraries.items():
        if not all(part.isidentifier() for part in name.split(".")):
            raise InputError(f"{name!r} is not the name of a Python module.")
        place, text = f"The fake of {name}, line ", os.fspath(fake)
        if text.endswith(".py") and "\n" not in text:
            file = SourceFile(str(case.cwd / text))
            if not os.path.isfile(file.path):
                raise InputError(f"{text}: the fake of {name} is not a file that exists.")
            place, text = f"{text}:", file.text
        elif not isinstance(fake, str):
            raise InputError(f"{text}: the fake of {name} must be a .py file.")
        sources[name] = textwrap.dedent(text)
        try:
            ast.parse(sources[name])
        except SyntaxError as error:
            raise InputError(f"{place}{error.lineno}: this is not Python: {error.msg}.") from None
    return sources


def _project_folders(case: Case) -> list[str]:
    """The folders whose files last, even if they lie in the temporary one."""
    cwd = case.cwd.resolve()
    repositories = [folder for folder in cwd.parents if os.path.exists(folder / ".git")]
    folders = (cwd, case.playbook_folder, *case.plugin_folders, *case.inventory, *repositories[:1])
    real = [os.path.realpath(cwd / folder) for folder in folders]
    # A playbook or an inventory that the harness wrote is temporary itself.
    written = os.path.join(os.path.realpath(tempfile.gettempdir()), "ansible-harness-")
    return [real[0], *(folder for folder in real[1:] if not folder.startswith(written))]


def _stand_in_values(case: Case) -> dict[str, Any]:
    if not case.force:
        return {}
    # Not at the top, since only a forced run needs the tables.
    from harness.shapes.samples import operand_stand_ins, stand_ins

    return {"stand_in_values": stand_ins(), "operand_stand_ins": operand_stand_ins()}


def _batch_file(case: Case, scratch: Path) -> str:
    if case.batch is None:
        return ""
    file = scratch / "batch.yml"
    file.write_text(case.batch, "utf-8")
    return str(file)


def _overlay(case: Case, scratch: Path) -> dict[str, str]:
    """Writes the edited texts to the run's private folder, and says which stands for which file."""
    stand_ins = {}
    for number, (file, content) in enumerate(case.overlay.items()):
        stand_in = scratch / f"edited-{number}"
        stand_in.write_bytes(content)
        stand_ins[str(file)] = str(stand_in)
    return stand_ins


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _action_playbook(case: Case) -> str:
    """The arguments go in as the text they came in, so that Ansible is the one to read them."""
    if not re.fullmatch(r"[\w.-]+", case.action or ""):
        raise InputError(f"{case.action!r} is not the name of an action.")
    text = case.args if isinstance(case.args, str) else yaml.dump(dict(case.args))
    yaml.compose_or_refuse(text, "The action's arguments")
    # With no inventory at all, `all` is empty and the implicit localhost is what is meant.
    hosts = "all" if case.inventory else "\"{{ 'all' if groups['all'] else 'localhost' }}\""
    arguments = textwrap.indent(text.removeprefix("---\n"), " " * 8)
    return f"- hosts: {hosts}\n  gather_facts: false\n  tasks:\n    - {case.action}:\n{arguments}\n"
