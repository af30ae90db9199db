"""Works out where an operand came from, with no mark on the value itself.

An operand that is itself an operation is known exactly. One that waited in a local variable is
known by its identity. Python shares None, booleans and small numbers, so these count only under the
name that they were assigned to, as a loop's member, or as an argument of the call under way.
"""

from __future__ import annotations

from typing import Any

from ...record import TaskRecord
from ...shapes import address_of, kind_of, traits_of
from ..precedence import scope_of
from .keys import Keys
from .loops import Loop
from .sites import LITERAL
from .steps import Held, Opaque, Reference, Step

VARIABLES = Reference("variable")
ARGUMENTS = Reference("argument")

_MOST_HELD = 50_000
_ALWAYS_DEFINED = frozenset({"ansible_playbook_python", "hostvars"})
_COPIERS = frozenset({"dict", ".copy", "copy", ".deepcopy", "deepcopy", ".template"})
_MODULE_CALLS = frozenset({"._execute_module", "._execute_remote_stat"})
_KNOWN_CALLS = _COPIERS | _MODULE_CALLS | {"args", ".validate_argument_spec", ".update"}
_SHARING = frozenset({int, str, bytes, tuple, bool, type(None)})
_OTHER_SOURCES = frozenset({".get_option", "._low_level_execute_command"})


class Provenance:
    def __init__(self, task: TaskRecord, keys: Keys) -> None:
        self._task = task
        self._keys = keys
        self._by_identity: dict[int | None, Held] = {}
        self.by_name: dict[str, Held] = {}
        self._loops: dict[str, Loop] = {}

    def find(self, value: Any, label: str, callers: list[Step]) -> Held:
        """What is known of a value that the code has under this label."""
        identity = address_of(value)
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
                if held.kind == "dict" and not held.reference:
                    held.reference = _as_variables(value)
                self.remember(held)
                self.by_name[name] = held
                return held
        held = self._known(value)
        if held:
            return held
        if name and _is_shared(value):
            for caller in reversed(callers):
                if caller.frame != callers[-1].frame:
                    given = [each for each in caller.operands if each.identity == identity]
                    if len(given) == 1:
                        return given[0]
                    break
        held = Held(value)
        if held.kind == "dict":
            held.reference = _as_variables(value)
        if name and held.reference:
            self.by_name[name] = held
        return held

    def _known(self, value: Any) -> Held | None:
        held = self._by_identity.get(address_of(value))
        # That of a container which has been dropped no longer has the id.
        return held if held and held.identity else None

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
        loop = Loop(step, self._keys)
        for name in step.site.targets:
            self.by_name.pop(name, None)
            self._loops[name] = loop

    def of_result(self, step: Step, value: Any) -> Held:
        """What is known of a finished operation's result, which later operations then find."""
        site = step.site
        if step.read and site.kind != "comparison":
            is_member = site.name != ".pop" and not (step.read.is_own or step.is_missing)
            held = Held(value, step.read, step, is_member)
            known = self._known(value) if step.read.is_own else None
            if known and known.reference:
                held.reference = known.reference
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
        known = self._known(value)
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
        if name == ".update" and _is_merge(step):
            self._note_merge(owner, step.operands[1], step.labels[0])
        if name in _COPIERS:
            sources = [each for each in step.operands if type(each.value) is not Opaque]
            has_one_source = len(sources) == 1 or (sources and name == ".template")
            if has_one_source and sources[0].reference:
                self._keys.note_copy(sources[0], value)
                return Held(value, sources[0].reference, step)
        return None

    def _note_merge(self, owner: Held, merged: Held, name: str) -> None:
        self._keys.note_merge(owner, merged)
        if not owner.reference:
            # The usual way to take over a module's result.
            held = Held(owner.value, merged.reference, merged.step)
            self.assign(held, (name,) if name else ())
            self.remember(held)


def _is_merge(step: Step) -> bool:
    """Whether an `update` gives a dict the members of one other dict, which has a path."""
    if len(step.operands) != 2 or step.labels[1].rpartition("=")[0] not in ("", "**"):
        return False
    owner, merged = step.operands
    return bool(merged.reference) and issubclass(owner.cls, dict) and issubclass(merged.cls, dict)


def _is_source(step: Step) -> bool:
    """Whether the operation brings in a value that has no path."""
    is_templars = bool(step.operands) and step.operands[0].cls.__name__ == "Templar"
    return is_templars or step.site.name in _OTHER_SOURCES


def _as_variables(value: Any) -> Reference | None:
    """Know `task_vars`, a lookup's `variables` and any copy of them by the names that they hold."""
    if traits_of(value).name == "HostVarsVars":
        scope = scope_of(value._vars)
        return Reference("variable", scope=scope) if scope else None
    if issubclass(type(value), dict) and dict.keys(value) >= _ALWAYS_DEFINED:
        return VARIABLES
    return None


def _is_shared(value: Any) -> bool:
    cls = type(value)
    if cls is int:
        return bool(-6 < value < 257)
    if cls is str or cls is bytes or cls is tuple:
        return len(value) < 2
    return value is None or cls is bool
