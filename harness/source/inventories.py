"""Tells from a file's name and first bytes what kind of inventory it was written as."""

import os
import re
from pathlib import Path

VARS_FOLDERS = ("group_vars", "host_vars")
YAML_ONLY_SUFFIXES = (".yml", ".yaml")
# Ansible reads JSON with its YAML readers.
YAML_SUFFIXES = (*YAML_ONLY_SUFFIXES, ".json")

_PLUGIN_KEY = re.compile(rb"""^(?:\xef\xbb\xbf)?["']?plugin["']?\s*:""", re.MULTILINE)
_LOOKS_LIKE_YAML = re.compile(rb"\A\s*\{|^(---|[\w-]+:)\s*$", re.MULTILINE)


def is_hidden_or_backup(name: str) -> bool:
    """Ansible passes over a file or folder of such a name below `group_vars` and `host_vars`."""
    return name.startswith(".") or name.endswith("~")


def beginning(path: str | Path) -> bytes:
    """The first bytes of a file, or none if it is no file that can be read."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    with open(path, "rb") as file:
        return file.read(1 << 16)


def is_script(path: str | Path) -> bool:
    return beginning(path).startswith((b"#!", b"\x7fELF"))


def names_plugin(path: str | Path) -> bool:
    return bool(_PLUGIN_KEY.search(beginning(path)))


def syntax(path: str | Path) -> str:
    """`yaml`, `toml` or `ini`."""
    suffix = Path(path).suffix
    if suffix in YAML_SUFFIXES or (not suffix and _LOOKS_LIKE_YAML.search(beginning(path))):
        return "yaml"
    return "toml" if suffix == ".toml" else "ini"
