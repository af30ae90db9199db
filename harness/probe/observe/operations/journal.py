"""Chooses which runs of operations the trace keeps, and describes them."""

from __future__ import annotations

import collections
import hashlib
import operator
from typing import Any

from ... import record, settings, stream
from ...shapes import MOST_DEPTH, Tether, kind_of, shape
from .sites import LITERAL
from .steps import Held, Opaque, Reference, Step

# A place that reads more distinct keys than this is walking a table.
_MOST_KEYS_AT_A_SITE = 100
# A place that raises more often than this has a handler that expects it.
_MOST_FAILURES_AT_A_SITE = 32
# How far back the operations that gave a kept one its operands are kept with it.
_MOST_ANCESTORS = 24
# Each of these holds every other variable, or grows with the inventory.
_NOT_EXPANDED = (("variable", ()), ("variable", ("hostvars",)), ("variable", ("groups",)))
_CONDITION = "{%% if %s %%} True {%% else %%} False {%% endif %%}"
_class_of = operator.attrgetter("cls")

_texts: dict[int, str] = {}


def key_of(text: str) -> int:
    """The number by which compiled code names this text, in any process."""
    key = int(hashlib.blake2b(text.encode(errors="replace"), digest_size=7).hexdigest(), 16)
    _texts[key] = text
    return key


class Journal:
    def __init__(self, task: record.TaskRecord) -> None:
        self._task = task
        self._seen: set[tuple[Any, ...]] = set()
        self._keys_read: collections.Counter[Any] = collections.Counter()
        self._failures: collections.Counter[Any] = collections.Counter()
        self._snapshots: dict[tuple[Tether, int, int], str] = {}
        self._templates: dict[tuple[int | None, int | None], str | None] = {}

    def offer(self, step: Step, result: Held | None = None) -> None:
        """Keep the step, unless its place has met these types with this outcome before."""
        outcome = render = asked = None
        if result:
            step.result = (result.tether, result.reference)
            outcome = result.value if result.cls is bool else result.cls
        if step.raised:
            outcome = step.raised["exception"]
        if step.is_in_template:
            render = step.render
        elif step.read:
            path, scope = step.read.path, step.read.scope
            # The same key of each member of a table is one read, and so is each index.
            name = path[-1] if type(path[-1]) is str else None
            asked = (step.attempt, scope and scope.host, path[0], name, step.read.is_own)
        key = (asked, step.site, render, outcome, step.is_missing, *map(_class_of, step.operands))
        if key not in self._seen:
            self._keep_new(step, key)

    def _keep_new(self, step: Step, key: tuple[Any, ...]) -> None:
        place = (step.site, step.attempt)
        if step.read and len(step.read.path) > 1 and self._keys_read[place] >= _MOST_KEYS_AT_A_SITE:
            # What was asked for no longer makes a step new.
            key = (None, *key[1:])
            if key in self._seen:
                return
        if len(self._task.operations) >= record.MOST_OPERATIONS:
            self._task.truncated = True
            return
        self._seen.add(key)
        if step.read:
            self._keys_read[place] += 1
        self._keep(step)

    def insist(self, step: Step) -> None:
        """Keep a step that ended in a failure, even past the limit for the others."""
        place = (step.site, step.render, step.attempt)
        self._failures[place] += 1
        if self._failures[place] > _MOST_FAILURES_AT_A_SITE:
            self.offer(step)
        elif len(self._task.operations) < 2 * record.MOST_OPERATIONS:
            self._keep(step)
        else:
            self._task.truncated = True

    def _keep(self, step: Step, ancestors: int = _MOST_ANCESTORS) -> int | None:
        """Write the step after those that gave its operands, and return its index."""
        operations = self._task.operations
        if step.index is not None:
            # A loop or a lazy filter raises after it was kept.
            if step.raised:
                operations[step.index].update(raised=step.raised, line=step.site.line)
            return step.index
        if ancestors == 0 or (
            step.is_in_template and (not step.render or step.render.index is None)
        ):
            return None
        site = step.site
        operands = [
            self._operand(step, position, ancestors - 1) for position in range(len(step.operands))
        ]
        event = {
            "kind": site.kind,
            "name": site.name,
            "operands": operands,
            "attempt": step.attempt if step.attempt >= 0 else None,
            "render": step.render and step.render.index,
            "file": site.file or None,
            "line": site.line,
            "function": None if step.is_in_template else step.function,
            "node": site.node,
            "template": self._template(step),
            "result": step.result and self._describe(*step.result),
            "read": self._reference(step.read),
            "is_missing": step.is_missing or None,
            "raised": step.raised,
        }
        step.index = len(operations)
        operations.append({key: value for key, value in event.items() if value is not None})
        return step.index

    def _operand(self, step: Step, position: int, ancestors: int) -> dict[str, Any]:
        held = step.operands[position]
        keyword, _, name = step.labels[position].rpartition("=")
        is_literal = name.startswith(LITERAL)
        operand = {
            "value": self._describe(held.tether, held.reference),
            "keyword": keyword or None,
            "name": name if name and not is_literal else None,
            "is_literal": is_literal or None,
            "reference": self._reference(held.reference),
            "operation": held.step and self._keep(held.step, ancestors),
        }
        return {key: value for key, value in operand.items() if value is not None}

    def _describe(self, tether: Tether, reference: Reference | None) -> str:
        value = tether.value
        if type(value) is Opaque:
            return stream.share("operand", [value.kind, value.cls, None])
        kind = kind_of(value)
        if kind not in ("dict", "list"):
            return _snapshot(value)
        depth = MOST_DEPTH
        if reference and reference[:2] in _NOT_EXPANDED:
            depth = 0
        elif settings.force and _is_a_host(reference):
            # Its values would be most of a long trace, since each task leaves them changed.
            depth = 1
        # A change of size is the sign of a change in place that can be had cheaply.
        builtin: Any = dict if kind == "dict" else list
        size = builtin.__len__(value) if issubclass(type(value), builtin) else 0
        key = (tether, size, depth)
        if key not in self._snapshots:
            self._snapshots[key] = _snapshot(value, depth)
        return self._snapshots[key]

    def _reference(self, reference: Reference | None) -> dict[str, Any] | None:
        if reference is None:
            return None
        if reference.root == "variable" and reference.path:
            self._task.note_variable(str(reference.path[0]), reference.scope)
        host = reference.scope and reference.scope.host
        return {
            "root": reference.root,
            "path": reference.path,
            "host": host,
            "call": reference.call,
            **({"is_own": True} if reference.is_own else {}),
        }

    def _template(self, step: Step) -> str | None:
        """The text that was compiled, where it is not the render's own."""
        if step.site.text is None or step.render is None:
            return None
        key = (step.site.text, step.render.index)
        if key not in self._templates:
            compiled = _texts[step.site.text]
            # Ansible doubles the backslashes in strings, and wraps a condition.
            own = step.render.event["text"].replace("\\", "")
            is_own = compiled.replace("\\", "") in (own, _CONDITION % own)
            self._templates[key] = None if is_own else _snapshot(compiled)
        return self._templates[key]


def _is_a_host(reference: Reference | None) -> bool:
    """Whether it is `hostvars[name]`."""
    return bool(reference and reference.root == "variable" and reference.path[:-1] == ("hostvars",))


def _snapshot(value: Any, depth: int = MOST_DEPTH) -> str:
    """Apart from other values, since a `password` key in a plugin's own tables marks no secret."""
    return stream.share("operand", shape(value, depth))
