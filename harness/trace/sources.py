"""Finds where in the user's files a value is written, and keeps that text beside it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from harness.secrets import MASK, Secrets, could_be_secret, is_sensitive_path
from harness.source import jinja, playbook, python, yaml
from harness.source.file import SourceFile
from harness.source.reader import Reader
from harness.source.scalars import Scalar
from harness.trace import yaml_definitions
from harness.trace.events import Layer, Origin, TaskRun
from harness.trace.values import ValuePath

__all__ = ["Excerpt", "Place", "SourceFile", "Sources", "Syntax", "Written"]

Syntax = Literal["yaml-plain", "yaml-quoted", "yaml-other", "ini-host", "ini-vars", "text"]

_CONTEXT = 72
_ANCHOR = re.compile(r"&\S+\s+")
_STYLES: dict[str, Syntax] = {"": "yaml-plain", "'": "yaml-quoted", '"': "yaml-quoted"}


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
    # Where the line begins in the file.
    line_start: int = 0
    # The whole string that stands here, through which its expressions are edited. None if secret.
    scalar: Scalar | None = field(default=None, compare=False, repr=False)

    @property
    def span(self) -> tuple[int, int]:
        """`start` and `end` as offsets in the file."""
        return self.line_start + self.start, self.line_start + self.end


class Written(NamedTuple):
    """A stretch of a file, secrets and all. It is for judging; only a `Place` may be shown."""

    file: SourceFile
    start: int
    end: int
    syntax: Syntax
    is_nested: bool = False
    shell_quote: str = ""
    # Whether this is the key of a container that takes several lines, or of the value asked for.
    is_key: bool = False
    node: yaml.ScalarNode | None = None

    @property
    def scalar(self) -> Scalar:
        path, text = self.file.path, self.file.text
        if self.node:
            return Scalar.of_node(path, text, self.node)
        return Scalar.verbatim(path, text, self.start, self.end)

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]


class Sources:
    """Turns origins into places. Files are only pointed into: Ansible's reading of them stands."""

    def __init__(self, secrets: Secrets, overlay: Mapping[Path, bytes] | None = None) -> None:
        self._secrets = secrets
        reader = Reader(overlay)
        self.file, self.role_files = reader.file, reader.role_files
        self.project_files = reader.project_files

    def is_encrypted(self, path: str) -> bool:
        return self.file(path).is_encrypted

    def of_variable(
        self, layer: Layer, name: str, path: ValuePath = (), *, key: bool = False
    ) -> Place | None:
        """Where a layer defines the value at `path`, or with `key` that value's key."""
        origin = layer.origin or layer.value_origin
        if origin is None:
            return None
        written = self.written(layer, name, path, key=key)
        if written is None:
            return self._bare(origin)
        value = layer.value.at(*path)
        is_secret = bool(value and value.is_secret) or _is_named_secret(written, name, *path)
        return self._place(written, secret=is_secret)

    def written(
        self, layer: Layer, name: str, path: ValuePath = (), *, key: bool = False
    ) -> Written | None:
        """As `of_variable`, but quick enough to ask of every value in a large inventory."""
        origin = layer.origin or layer.value_origin
        if origin and origin.line and origin.column is None:
            file = self.file(origin.file)
            found = file.ini.find(origin.line, name, path, key=key)
            return Written(file, *found) if found else None
        definition = self._definition(layer, name)
        return _descend(*definition, path, key=key) if definition else None

    def node_at(self, origin: Origin | None) -> yaml.Node | None:
        """The mapping of the task or the play that begins there."""
        if origin is None:
            return None
        return self.file(origin.file).index.mappings_by_line.get(origin.line or 0)

    def in_task(self, task: TaskRun, keyword: str | None, path: ValuePath = ()) -> Place | None:
        """Where a task has a keyword such as `loop`, or with None its arguments, at `path`."""
        if task.origin is None or task.origin.line is None:
            return None
        file = self.file(task.origin.file)
        if mapping := self.node_at(task.origin):
            written = (str(key.value) for key, _ in mapping.value)
            keys = [keyword] if keyword else playbook.argument_keys(written, task.action)
            found = [entry for key in keys if (entry := yaml.child(mapping, key))]
            holding = [entry for entry in found if path and yaml.child(entry[1], path[0])]
            for entry in holding or found:
                stretch = _descend(file, entry, path)
                return self._place(stretch, secret=task.no_log or _is_named_secret(stretch, *path))
        return self.of_line(task.origin)

    def of_text(self, origin: Origin | None) -> Place | None:
        """Where a template or a condition stands, given the position that Ansible kept for it."""
        if origin and origin.line and origin.column:
            file = self.file(origin.file)
            if entry := file.index.by_value.get((origin.line, origin.column)):
                return self._place(_descend(file, entry, ()))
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
        indent = len(line) - len(line.lstrip())
        return self._place(Written(file, start + indent, start + len(line.rstrip()), "text"))

    def of_key(self, file: SourceFile, key: yaml.Node) -> Place:
        """A name alone. The run may never have read its value, and so not know it for a secret."""
        place = self._place(Written(file, key.start_mark.index, key.end_mark.index, "yaml-other"))
        assert place.excerpt is not None
        before = place.excerpt.before
        if before.strip() not in ("", "-", "register:", "- register:", "name:", "- name:"):
            before = "..."
        return replace(place, excerpt=Excerpt(before, place.excerpt.marked, ""))

    def of_mention(self, origin: Origin | None, name: str) -> Place | None:
        """Where a template has a name: the template if it fits on a line, or else that line."""
        place = self.of_text(origin)
        if place is None or (place.syntax != "text" and name in (place.text or "")):
            return place
        file, scalar = self.file(place.file), place.scalar
        if place.syntax == "text":
            # One line of a template file seldom parses alone.
            scalar = Scalar.verbatim(file.path, file.text)
        if scalar is None:
            return place
        for token in jinja.mentions(scalar.value, name):
            offset, _ = scalar.span(token.start, token.end)
            if offset >= place.line_start:
                number = file.line_at(offset)
                line = self.of_line(Origin(file.path, number, None)) or place
                return replace(line, scalar=scalar) if jinja.parse(scalar.value) else line
        return place

    def in_template(self, origin: Origin | None, text: str, offset: int) -> Place | None:
        """The template if it fits on a line, or else the line that has this offset of its text."""
        place = self.of_text(origin)
        if place is None or (place.syntax != "text" and place.text):
            return place
        file, scalar = self.file(place.file), place.scalar
        if place.syntax == "text" and text not in file.text:
            # A forced run's piece of the file, in which each tag is on its own line.
            return self.of_line(Origin(file.path, text.count("\n", 0, offset) + 1, None))
        if place.syntax == "text":
            # Ansible takes a `#jinja2:` header off a template file.
            offset += file.text.find(text)
            scalar = Scalar.verbatim(file.path, file.text)
        if scalar is None or text not in scalar.value:
            return place
        number = file.line_at(scalar.span(offset, offset + 1)[0])
        return replace(self.of_line(Origin(file.path, number, None)) or place, scalar=scalar)

    def code_at(self, origin: Origin) -> str:
        """A line of Python without its comment. It is for judging, and may hold a secret."""
        return python.without_comment(self.file(origin.file).line(origin.line or 0))

    def _bare(self, origin: Origin) -> Place | None:
        """The playbook of `--action` is gone by now, and was never the user's."""
        return Place(origin.file, origin.line) if self.file(origin.file).exists else None

    def _definition(self, layer: Layer, name: str) -> tuple[SourceFile, yaml.Entry] | None:
        by_key = by_value = None
        if layer.origin:
            file = self.file(layer.origin.file)
            found = yaml_definitions.by_key(file, layer.origin, layer, name)
            by_key = (file, found) if found else None
        if (origin := layer.value_origin) and origin.line and origin.column:
            file = self.file(origin.file)
            found = file.index.by_value.get((origin.line, origin.column))
            by_value = (file, found) if found else None
        # A dict that was updated keeps its first key, so the value's own position counts for more.
        if by_value and (by_key is None or by_key[1][1] is not by_value[1][1]):
            return by_value
        return by_key

    def _place(self, stretch: Written, *, secret: bool = False) -> Place:
        file, start, end, syntax = stretch[:4]
        secret = secret and not stretch.is_key
        number = file.line_at(start)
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
        # The rest of a secret may stand after a space or a `#`.
        is_whole = syntax == "ini-host" and not stretch.is_nested and "#" not in after
        excerpt = Excerpt(
            "..." + shown_before[-_CONTEXT:] if len(shown_before) > _CONTEXT else shown_before,
            _cut(marked, 2 * _CONTEXT),
            _cut(scrub(after), _CONTEXT) if marked != MASK or is_whole else "",
        )
        text = written if marked == written and whole_end == end else None
        is_editable = not secret and marked == written and scrub(stretch.text) == stretch.text
        return replace(
            Place(file.path, number, start, end, syntax, text, excerpt),
            is_nested=stretch.is_nested,
            shell_quote=stretch.shell_quote,
            line_start=offset,
            scalar=stretch.scalar if is_editable else None,
        )


def _is_named_secret(written: Written, *path: object) -> bool:
    return is_sensitive_path(*path) and could_be_secret(written.text)


def _descend(file: SourceFile, entry: yaml.Entry, path: ValuePath, *, key: bool = False) -> Written:
    for step in path:
        entry = yaml.child(entry[1], step) or entry
    key_node, node = entry
    is_scalar = isinstance(node, yaml.ScalarNode)
    on_one_line = node.start_mark.line == node.end_mark.line
    if key_node and (key or not (is_scalar or on_one_line)):
        node, is_scalar = key_node, key
    start, end = node.start_mark.index, node.end_mark.index
    # The node begins at its anchor, if it has one.
    start += len(anchor.group()) if (anchor := _ANCHOR.match(file.text, start, end)) else 0
    written = Written(file, start, end, "yaml-other", is_key=node is key_node)
    if not is_scalar or not isinstance(node, yaml.ScalarNode):
        return written
    if not file.text.startswith("!", start):
        written = written._replace(syntax=_STYLES.get(node.style or "", "yaml-other"))
    return written._replace(node=node)


def _cut(text: str, width: int) -> str:
    return text[:width] + "..." if len(text) > width else text
