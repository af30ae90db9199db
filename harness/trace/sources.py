"""Finds where in the user's files a value is written, and keeps that text beside it."""

import bisect
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import yaml

from harness.trace import ini_lines, yaml_nodes
from harness.trace.events import Layer, Origin, TaskRun
from harness.trace.secrets import MASK, Secrets, is_sensitive_name
from harness.trace.values import Step, ValuePath

Syntax = Literal["yaml-plain", "yaml-quoted", "yaml-other", "ini-host", "ini-vars", "text"]

MOST_BYTES = 64 << 20
_CONTEXT = 72
_ODD_NUMBER = re.compile(
    r"""[\s=\[,'"](?:\d+\.\d+0|0[\dxXoObB]\w*|\d+(?::\d+)+|[\d.]+[eE][-+]?\d+)(?![\w.:-])"""
)
_TASK_NAME_KEYS = ("name", "action", "local_action")


@dataclass(frozen=True)
class Excerpt:
    """One source line, cut around the part that matters, with secrets masked."""

    before: str
    marked: str
    after: str


@dataclass(frozen=True)
class Place:
    """Where something is written. `start` and `end` are offsets in the line, from 0.

    `text` is what stands there. It is None if that is secret, spans lines, or is not known.
    """

    file: str
    line: int | None = None
    start: int = 0
    end: int = 0
    syntax: Syntax = "text"
    text: str | None = None
    excerpt: Excerpt | None = None
    # For INI: whether this is a member inside the variable's literal, and the quote around that.
    is_nested: bool = False
    shell_quote: str = ""


class SourceFile:
    def __init__(self, path: str) -> None:
        self.path = path
        try:
            readable = Path(path).is_file() and Path(path).stat().st_size <= MOST_BYTES
            data = Path(path).read_bytes() if readable else b""
        except OSError:
            data = b""
        self.exists = bool(data)
        self.is_encrypted = data.startswith(b"$ANSIBLE_VAULT")
        self.text = "" if self.is_encrypted else data.decode("utf-8-sig", "replace")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", self.text))]

    @cached_property
    def root(self) -> yaml.Node | None:
        try:
            return yaml_nodes.compose(self.text)
        except yaml.YAMLError:
            return None

    @cached_property
    def by_key(self) -> dict[tuple[int, int], yaml_nodes.Entry]:
        return {_position(key): (key, node) for key, node in yaml_nodes.walk(self.root) if key}

    @cached_property
    def by_value(self) -> dict[tuple[int, int], yaml_nodes.Entry]:
        # Backwards, so that an anchored value is found under the key where it is written.
        return {
            _position(node): (key, node) for key, node in reversed(list(yaml_nodes.walk(self.root)))
        }

    @cached_property
    def mappings_by_line(self) -> dict[int, yaml.Node]:
        nodes = (
            node for _, node in yaml_nodes.walk(self.root) if isinstance(node, yaml.MappingNode)
        )
        return {_position(node)[0]: node for node in reversed(list(nodes))}

    @cached_property
    def ini(self) -> ini_lines.IniFile:
        return ini_lines.IniFile(self.text)

    @cached_property
    def has_odd_numbers(self) -> bool:
        """Whether anything here might be a number that prints otherwise. Cheaper than parsing."""
        return bool(_ODD_NUMBER.search(self.text))

    def line(self, number: int) -> str:
        starts = self.line_starts
        if not 0 < number <= len(starts):
            return ""
        end = starts[number] if number < len(starts) else len(self.text)
        return self.text[starts[number - 1] : end].rstrip("\r\n")


def _position(node: yaml.Node) -> tuple[int, int]:
    return node.start_mark.line + 1, node.start_mark.column + 1


class Sources:
    """Files are read when first needed, and only to point into them. Ansible's reading stands."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._files: dict[str, SourceFile] = {}

    def file(self, path: str) -> SourceFile:
        if path not in self._files:
            self._files[path] = SourceFile(path)
        return self._files[path]

    def is_encrypted(self, path: str) -> bool:
        return self.file(path).is_encrypted

    def defines_nearby(self, path: str, name: str) -> bool:
        """Whether a task or vars file beside this one, or in its role, has `name` as a key."""
        folder = Path(path).parent
        files = (*folder.glob("*.y*ml"), *folder.parent.glob("vars/*.y*ml"))
        pattern = re.compile(rf"^\s*(?:{name}:|register: *{name}\b)", re.M)
        return any(pattern.search(self.file(str(file)).text) for file in files)

    def of_variable(
        self, layer: Layer, name: str, path: ValuePath = (), *, key: bool = False
    ) -> Place | None:
        """Where a layer defines the value at `path`, or with `key` that value's key."""
        origin = layer.origin or layer.value_origin
        if origin is None:
            return None
        file = self.file(origin.file)
        value = layer.value.at(*path)
        secret = bool(value and value.is_secret) or _is_sensitive(name, *path)
        if origin.line and origin.column is None:
            if found := file.ini.find(origin.line, name, path):
                place = self._place(file, found.start, found.end, found.syntax, secret=secret)
                return replace(place, is_nested=found.is_nested, shell_quote=found.shell_quote)
        elif entry := self._definition(layer, name):
            file, start = entry
            return self._descend(file, start, path, key=key, secret=secret)
        return self._bare(origin)

    def in_task(self, task: TaskRun, keyword: str | None, path: ValuePath = ()) -> Place | None:
        """Where a task has a keyword such as `loop`, or with None its arguments, at `path`."""
        if task.origin is None or task.origin.line is None:
            return None
        file = self.file(task.origin.file)
        if mapping := file.mappings_by_line.get(task.origin.line):
            own = [
                key.value for key, _ in mapping.value if str(key.value).endswith(task.short_action)
            ]
            keys = [keyword] if keyword else [task.action, *own, "args", *_TASK_NAME_KEYS[1:]]
            found = [entry for key in keys if (entry := yaml_nodes.child(mapping, key))]
            holding = [entry for entry in found if path and yaml_nodes.child(entry[1], path[0])]
            for entry in holding or found:
                return self._descend(file, entry, path, secret=task.no_log or _is_sensitive(*path))
        return self.of_line(task.origin)

    def of_text(self, origin: Origin | None) -> Place | None:
        """Where a template or a condition stands, given the position that Ansible kept for it."""
        if origin and origin.line and origin.column:
            file = self.file(origin.file)
            if entry := file.by_value.get((origin.line, origin.column)):
                return self._descend(file, entry, ())
        return self.of_line(origin)

    def of_line(self, origin: Origin | None) -> Place | None:
        """A whole line, such as one of a plugin."""
        if origin is None:
            return None
        file = self.file(origin.file)
        line = file.line(origin.line or 0)
        if not origin.line or not line.strip():
            return self._bare(origin)
        start = file.line_starts[origin.line - 1]
        return self._place(
            file, start + len(line) - len(line.lstrip()), start + len(line.rstrip()), "text"
        )

    def _bare(self, origin: Origin) -> Place | None:
        """The playbook of `--action` is gone by now, and was never the user's."""
        return Place(origin.file, origin.line) if self.file(origin.file).exists else None

    def _definition(self, layer: Layer, name: str) -> tuple[SourceFile, yaml_nodes.Entry] | None:
        by_key = by_value = None
        if layer.origin:
            file = self.file(layer.origin.file)
            if layer.origin.line is None:
                found = _search(file.root, name, layer.entity)
            else:
                found = file.by_key.get((layer.origin.line, layer.origin.column or 0))
            by_key = (file, found) if found else None
        if (origin := layer.value_origin) and origin.line and origin.column:
            file = self.file(origin.file)
            found = file.by_value.get((origin.line, origin.column))
            by_value = (file, found) if found else None
        # A dict that was updated keeps its first key, so the value's own position counts for more.
        if by_value and (by_key is None or by_key[1][1] is not by_value[1][1]):
            return by_value
        return by_key

    def _descend(
        self,
        file: SourceFile,
        entry: yaml_nodes.Entry,
        path: ValuePath,
        *,
        key: bool = False,
        secret: bool = False,
    ) -> Place:
        for step in path:
            entry = yaml_nodes.child(entry[1], step) or entry
        key_node, node = entry
        is_scalar = isinstance(node, yaml.ScalarNode)
        on_one_line = node.start_mark.line == node.end_mark.line
        if key_node and (key or not (is_scalar or on_one_line)):
            node, secret, is_scalar = key_node, False, key
        start, end = node.start_mark.index, node.end_mark.index
        written = file.text[start:end]
        syntax: Syntax = "yaml-other"
        if is_scalar and isinstance(node, yaml.ScalarNode) and not written.startswith("!"):
            # The node begins at its anchor, if it has one.
            start += len(anchor.group()) if (anchor := re.match(r"&\S+\s+", written)) else 0
            syntax = {"": "yaml-plain", "'": "yaml-quoted", '"': "yaml-quoted"}.get(
                node.style or "", syntax
            )  # type: ignore[assignment]
        return self._place(file, start, end, syntax, secret=secret)

    def _place(
        self, file: SourceFile, start: int, end: int, syntax: Syntax, *, secret: bool = False
    ) -> Place:
        number = bisect.bisect_right(file.line_starts, start)
        line, offset = file.line(number), file.line_starts[number - 1]
        start, whole_end = start - offset, end - offset
        end = min(whole_end, len(line))
        before, written, after = line[:start], line[start:end], line[end:]
        scrub = self._secrets.scrub_source
        is_vault_header = written.startswith("!vault")
        marked = MASK if secret and not is_vault_header else scrub(written)
        shown_before = scrub(before)
        if marked == written and scrub(before + written) != shown_before + written:
            marked = MASK
        excerpt = Excerpt(
            "..." + shown_before[-_CONTEXT:] if len(shown_before) > _CONTEXT else shown_before,
            _cut(marked, 2 * _CONTEXT),
            # The rest of a secret may stand after a space or a `#`.
            _cut(scrub(after), _CONTEXT) if marked != MASK or syntax == "ini-host" else "",
        )
        text = written if marked == written and whole_end == end else None
        return Place(file.path, number, start, end, syntax, text, excerpt)


def _cut(text: str, width: int) -> str:
    return text[:width] + "..." if len(text) > width else text


def _is_sensitive(*steps: Step) -> bool:
    return any(isinstance(step, str) and is_sensitive_name(step) for step in steps)


def _search(root: yaml.Node | None, name: str, entity: str | None) -> yaml_nodes.Entry | None:
    """For JSON, which has no positions before 2.19: by the host's or group's name."""
    if entity is None:
        return yaml_nodes.child(root, name) if root else None
    found = None
    for key, node in yaml_nodes.walk(root):
        if key and key.value == entity:
            variables = yaml_nodes.child(node, "vars")
            found = (
                yaml_nodes.child(node, name)
                or (variables and yaml_nodes.child(variables[1], name))
                or found
            )
    return found
