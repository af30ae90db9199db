"""Works out where an operand came from, with no mark on the value itself.

An operand that is itself an operation is known exactly. One that waited in a local variable is
known by its identity. Python shares None, booleans and small numbers, so these count only under the
name that they were assigned to, as a loop's member, or as an argument of the call under way.
"""

from __future__ import annotations

import itertools
from typing import Any

from ...record import TaskRecord
from ...shapes import children, kind_of, unwrap
from ..precedence import scope_of
from ..reads import step_of
from .sites import LITERAL
from .steps import Held, Opaque, Reference, Step

VARIABLES = Reference("variable")
ARGUMENTS = Reference("argument")

_MOST_HELD = 50_000
_MOST_HOPS = 6
_MOST_MISSES = 16
_ALWAYS_DEFINED = frozenset({"ansible_playbook_python", "hostvars"})
READERS = frozenset({"[]", ".get", ".pop", ".setdefault", "in", "not in"})
_COPIERS = frozenset({"dict", ".copy", "copy", ".deepcopy", "deepcopy", ".template"})
_MODULE_CALLS = frozenset({"._execute_module", "._execute_remote_stat"})
_KNOWN_CALLS = _COPIERS | _MODULE_CALLS | {"args", ".validate_argument_spec", ".update"}
_SHARING = frozenset({int, str, bytes, tuple, bool, type(None)})
_OTHER_SOURCES = frozenset({".get_option", "._low_level_execute_command"})


class Provenance:
    def __init__(self, task: TaskRecord) -> None:
        self._task = task
        # Safe to key on id, since each entry keeps its value alive.
        self._by_identity: dict[int, Held] = {}
        self.by_name: dict[str, Held] = {}
        self._loops: dict[str, _Loop] = {}

    def find(self, value: Any, label: str, callers: list[Step]) -> Held:
        """What is known of a value that the code has under this label."""
        identity = id(value)
        name = label.rpartition("=")[2]
        held = self.by_name.get(name)
        if held and held.identity == identity:
            return held
        if LITERAL in name:
            held = self.by_name[name] = Held(value)
            return held
        if name in self._loops:
            held = self._loops[name].member(value)
            if held:
                self.remember(held)
                self.by_name[name] = held
                return held
        held = self._by_identity.get(identity)
        if held:
            return held
        if name and type(value) in _SHARING and _is_shared(value):
            for caller in reversed(callers):
                if caller.frame != callers[-1].frame:
                    given = [each for each in caller.operands if each.identity == identity]
                    if len(given) == 1:
                        return given[0]
                    break
        held = _held(value)
        if name and held.reference:
            self.by_name[name] = held
        return held

    def assign(self, held: Held, names: tuple[str, ...]) -> None:
        for name in names:
            self.by_name[name] = held
            self._loops.pop(name, None)

    def remember(self, held: Held) -> None:
        """Know the value by its identity from here on, unless that says nothing."""
        if type(held.value) is Opaque or (held.cls in _SHARING and _is_shared(held.value)):
            return
        if len(self._by_identity) >= _MOST_HELD:
            self._by_identity.clear()
        self._by_identity[held.identity] = held

    def begin_loop(self, step: Step) -> None:
        loop = _Loop(step)
        for name in step.site.targets:
            self.by_name.pop(name, None)
            self._loops[name] = loop

    def of_result(self, step: Step, value: Any) -> Held:
        """What is known of a finished operation's result, which later operations then find."""
        site = step.site
        if step.read and site.kind != "comparison":
            held = Held(value, step.read, step)
        else:
            known = self._of_known_call(step, value) if site.name in _KNOWN_CALLS else None
            held = known or self._of_computation(step, value)
        if held.kind == "dict":
            held.reference = _as_variables(value) or held.reference
        if site.targets:
            self.assign(held, site.targets)
        if held.cls is not bool and (held.step or held.reference) and not step.is_missing:
            self.remember(held)
        return held

    def _of_computation(self, step: Step, value: Any) -> Held:
        known = self._by_identity.get(id(value))
        if step.is_traced or _is_source(step):
            return Held(value, known.reference if known else None, step)
        return known if known and known.is_traced else Held(value)

    def _of_known_call(self, step: Step, value: Any) -> Held | None:
        """What the calls that give arguments, modules' results or copies say of their result."""
        name = step.site.name
        owner = step.operands[0] if step.operands else Held(None)
        module_calls = len(self._task.attempt["calls"]) if self._task.attempts else 0
        if name == "args" and owner.cls.__name__ == "Task":
            return Held(value, ARGUMENTS)
        if name in _MODULE_CALLS and module_calls:
            path = ("stat",) if name.endswith("stat") else ()
            return Held(value, Reference("module", path, call=module_calls - 1), step)
        if name == ".validate_argument_spec" and kind_of(value) == "tuple":
            self.remember(Held(value[-1], ARGUMENTS))
        if name == ".update" and not owner.reference and len(step.operands) == 2:
            # The usual way to take over a module's result.
            self.remember(Held(owner.value, step.operands[1].reference, step.operands[1].step))
        if name in _COPIERS:
            sources = [each for each in step.operands if type(each.value) is not Opaque]
            has_one_source = len(sources) == 1 or (sources and name == ".template")
            if has_one_source and sources[0].reference:
                return Held(value, sources[0].reference, step)
        return None


def note_read(step: Step) -> None:
    """If the operation asks a traced container for a key, note the key's path."""
    site, operands = step.site, step.operands
    if site.name in ("in", "not in") and len(operands) == 2:
        key, owner = operands
        if owner.kind != "dict":
            return
    elif site.name in READERS and len(operands) == 2:
        owner, key = operands
    elif site.kind == "attribute" and operands and step.is_in_template:
        owner, key = operands[0], Held(site.name)
    else:
        return
    if owner.reference is None or owner.kind not in ("dict", "list", "tuple"):
        return
    step.read = owner.reference.at(key.value if key.cls is str else step_of(key.value))
    stored = owner.value._vars if owner.cls.__name__ == "HostVarsVars" else owner.value
    # Any other key might run its own code to be hashed.
    if issubclass(type(stored), dict) and key.kind in ("str", "int"):
        step.is_missing = not dict.__contains__(stored, key.value)


def _is_source(step: Step) -> bool:
    """Whether the operation brings in a value that has no path."""
    is_templars = bool(step.operands) and step.operands[0].cls.__name__ == "Templar"
    return is_templars or step.site.name in _OTHER_SOURCES


def _held(value: Any, step: Step | None = None) -> Held:
    held = Held(value, None, step)
    if held.kind == "dict":
        held.reference = _as_variables(value)
    return held


def _as_variables(value: Any) -> Reference | None:
    """Know `task_vars`, a lookup's `variables` and any copy of them by the names that they hold."""
    cls = type(value)
    if cls.__name__ == "HostVarsVars":
        scope = scope_of(value._vars)
        return Reference("variable", scope=scope) if scope else None
    if issubclass(cls, dict) and dict.keys(value) >= _ALWAYS_DEFINED:
        return VARIABLES
    return None


def _is_shared(value: Any) -> bool:
    cls = type(value)
    if cls is int:
        return bool(-6 < value < 257)
    if cls in (str, bytes, tuple):
        return len(value) < 2
    return value is None or cls is bool


class _Loop:
    """Finds a loop's variable among the members of the container that the loop draws on."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self._source = source = step.operands[0]
        # Through `.items()`, `sorted` or a filter, the members are still those of the container.
        for _ in range(_MOST_HOPS):
            if source.reference or not source.step:
                break
            source = next((each for each in source.step.operands if each.is_traced), source)
        self._container = source
        self._position = 0
        self._misses = 0

    def member(self, value: Any) -> Held | None:
        if not self._source.is_traced:
            return None
        reference = self._container.reference
        if reference and self._misses < _MOST_MISSES:
            # Members are read anew, since a lazy container fills them in as the loop goes.
            for first in (self._position, 0):
                members = enumerate(children(self._container.value))
                for position, (key, member) in itertools.islice(members, first, None):
                    if unwrap(member) is value:
                        self._position = position
                        return Held(value, reference.at(step_of(key)), self._step)
                    if key is value and self._container.kind == "dict":
                        self._position = position
                        return Held(value, None, self._step)
            self._misses += 1
        return _held(value, self._step)
