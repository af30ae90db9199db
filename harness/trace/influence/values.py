"""Finds the made-up result that a value rests on.

A result *gives* a value that is computed from it, or that is missing for want of a real one. It
*chooses* a value that is written in the project, if it decides whether that one is set. A fault in
a chosen value is worth a finding, and one in a given value is not.
"""

import bisect
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from harness.secrets import MASK
from harness.source.plugin_names import short_name
from harness.trace import lineage
from harness.trace.events import Render, TaskRun
from harness.trace.influence import files
from harness.trace.influence.branches import names_sought_in
from harness.trace.influence.made_up import MadeUp, stubbed
from harness.trace.lineage import Use
from harness.trace.model import Trace
from harness.trace.operation_records import Operation
from harness.trace.renders import loop_renders, render_of

Role = Literal["gives", "chooses", "any"]

_INTERPRETER = "discovered_interpreter_*"


class Absent(NamedTuple):
    """A variable that a host lacks. The host is None if the run does not show which."""

    host: str | None
    name: str
    # Below `ansible_facts`, a fact goes without its `ansible_` prefix.
    is_in_facts: bool = False


class _Doubt(NamedTuple):
    # The position of the first task that it bears on.
    since: int
    source: MadeUp
    gives: bool


class Values:
    """The walk tells this what a real run might have set or written, and moves `now` along."""

    def __init__(self, trace: Trace) -> None:
        self.now = 0
        # For each task, the runs of the includes that it is within, the innermost first.
        self.includes: dict[TaskRun, tuple[TaskRun, ...]] = {}
        self._trace = trace
        self._has_lookups = any(task.made_up_lookups for task in trace.timeline)
        # By host, or None for all hosts, and then by a name or a pattern for names.
        self._otherwise: dict[str | None, dict[str, list[_Doubt]]] = {}
        self._patterns: dict[str | None, dict[str, list[_Doubt]]] = {}
        self._if_absent: dict[str | None, dict[str, list[_Doubt]]] = {}
        self._files: dict[str, _Doubt] = {}
        self._known: dict[Role, dict[Hashable, MadeUp | None]] = defaultdict(dict)
        self._outside: dict[TaskRun, dict[Render | None, MadeUp]] = {}
        self._loops: dict[TaskRun, MadeUp | None] = {}

    def may_set(self, host: str | None, pattern: str, source: MadeUp, *, gives: bool) -> None:
        """From now on, a real run might have other values under these names."""
        table = self._patterns if "*" in pattern else self._otherwise
        table.setdefault(host, {}).setdefault(pattern, []).append(_Doubt(self.now, source, gives))

    def may_define(self, host: str | None, pattern: str, source: MadeUp, *, gives: bool) -> None:
        """As `may_set`, for a pattern that is too wide to cast doubt on values that exist."""
        doubts = self._if_absent.setdefault(host, {}).setdefault(pattern, [])
        doubts.append(_Doubt(self.now, source, gives))

    def may_write(self, pattern: str, source: MadeUp) -> None:
        self._files.setdefault(pattern, _Doubt(self.now, source, gives=True))

    def behind(self, uses: Iterable[Use], role: Role = "any") -> MadeUp | None:
        """The nearest result that has this role for one of the values."""
        known = self._known[role]
        reached_from: dict[Hashable, Hashable] = {}
        pending: deque[tuple[Use, Hashable]] = deque((use, None) for use in uses)
        while pending:
            use, parent = pending.popleft()
            key = _key(use)
            if key in reached_from:
                continue
            reached_from[key] = parent
            source = known[key] if key in known else self._own_source(use, role)
            if source:
                while key is not None:
                    known[key], key = source, reached_from[key]
                return source
            if key not in known:
                pending.extend((inner, key) for inner in self._inputs(use))
        known.update(dict.fromkeys(reached_from))
        return None

    def behind_renders(self, task: TaskRun, renders: Iterable[Render]) -> MadeUp | None:
        """The result behind anything that these templates read or looked up."""
        renders = list(renders)
        uses = (use for render in renders for use in lineage.uses_in(self._trace, task, render))
        return self.outside(task, renders) or self.behind(uses)

    def behind_name(self, name: str) -> MadeUp | None:
        """The result behind any host's variable of this name, as things stand now."""
        for task in reversed(self._trace.tasks[: self.now]):
            if name in task.register or name in task.stored_facts:
                if found := stubbed(task) or self.behind_renders(task, task.renders):
                    return found
                break
        hosts = {*self._otherwise, *self._patterns}
        doubt = _latest(self._named(hosts, name), self.now)
        return doubt.source if doubt else None

    def outside(self, task: TaskRun, renders: Iterable[Render | None]) -> MadeUp | None:
        """The made-up lookup or unwritten file that a template met, or for None, the task did."""
        if task not in self._outside:
            self._outside[task] = self._met_outside(task)
        met = self._outside[task]
        return next((met[render] for render in renders if render in met), None) if met else None

    def behind_loop_lookups(self, task: TaskRun) -> MadeUp | None:
        """The made-up lookup or unwritten file that gave a task its items."""
        if task not in self._loops:
            sources = [*loop_renders(task), *([None] if task.loop_with else [])]
            self._loops[task] = self.outside(task, sources)
        return self._loops[task]

    def behind_operation(self, task: TaskRun, operation: Operation) -> MadeUp | None:
        """The made-up result of this very lookup, or the unwritten file that it asked for."""
        if operation.kind == "lookup":
            for lookup in task.made_up_lookups:
                if lookup.render == operation.render:
                    return MadeUp(task, short_name(lookup.name), "lookup")
        return self._writer(task, files.read_by_operation(operation))

    def writer_of_unknown_files(self, task: TaskRun) -> MadeUp | None:
        """An earlier program on the controller, which might have made any file that is missing."""
        doubt = self._files.get(files.ANY)
        return doubt.source if doubt and doubt.since <= self._trace.position(task) else None

    def definer(self, task: TaskRun | None, absent: Absent, role: Role = "any") -> MadeUp | None:
        """The result for want of which a variable may be missing, in a task or at the end."""
        return self._definer(self._trace.position(task) if task else self.now, absent, role)

    def _definer(self, moment: int, absent: Absent, role: Role) -> MadeUp | None:
        names = [absent.name, *(["ansible_" + absent.name] if absent.is_in_facts else [])]
        hosts = {*self._otherwise, *self._patterns, *self._if_absent}
        if absent.host is not None:
            hosts = {absent.host, None}
        named = [doubts for name in names for doubts in self._named(hosts, name)]
        if doubt := _latest(named, moment, "any"):
            return doubt.source
        wide = (doubts for name in names for doubts in _matching(self._if_absent, hosts, name))
        doubt = _latest(wide, moment, role)
        return doubt.source if doubt else None

    def _named(self, hosts: Iterable[str | None], name: str) -> Iterator[list[_Doubt]]:
        for host in hosts:
            yield self._otherwise.get(host, {}).get(name, [])
        yield from _matching(self._patterns, hosts, name)

    def _own_source(self, use: Use, role: Role) -> MadeUp | None:
        """The result that bears on this variable itself, and not on what it is made of."""
        moment = self._trace.position(use.task) + _is_after_action(use)
        if (absent := absent_variable(use)) and (found := self._definer(moment, absent, role)):
            return found
        setter = setter_of(use)
        if role != "chooses":
            found = (setter and self._in_result(use, setter)) or self._in_templates(use)
            if found:
                return found
        if use.is_argument or use.is_loop or use.is_loop_item:
            return None
        if use.layer and use.layer.source.startswith("extra vars"):
            return None
        hosts = (use.host or use.task.host, None)
        if (use.name, use.path) == ("ansible_facts", ()):
            return None if role == "chooses" else self._in_all_variables(use, moment)
        if (use.name, len(use.path)) in (("vars", 0), ("hostvars", 0), ("hostvars", 1)):
            return self._in_all_variables(use, moment) if role == "any" else None
        named = (doubts for name in _names_of(use) for doubts in self._named(hosts, name))
        doubt = _latest(named, moment, role)
        if doubt is None:
            return None
        # A later task settles the value only if nothing that a task can set takes precedence.
        is_final = setter is use.task or (use.layer is not None and use.layer.source == "set_fact")
        if setter and is_final and doubt.since <= self._trace.position(setter):
            return None
        return doubt.source

    def _in_result(self, use: Use, setter: TaskRun) -> MadeUp | None:
        planned = self._trace.outline.get(setter.planned) if setter.planned is not None else None
        if use.path == ("changed",) and planned and planned.changed_when == "fixed":
            return None
        if _is_item_of_result(use):
            return None
        if found := stubbed(setter):
            return found
        replayed = next((call for call in setter.calls if call.source == "replay"), None)
        if replayed and use.value and any(MASK in (leaf.text or "") for leaf in use.value.leaves()):
            return MadeUp(setter, short_name(replayed.module), "secret")
        if setter.calls or (setter.short_action == "set_fact" and use.production):
            return None
        return self.outside(setter, [None, *setter.renders])

    def _in_templates(self, use: Use) -> MadeUp | None:
        if not self._files and not self._has_lookups:
            return None
        if use.is_loop_item or use.is_loop:
            return self.behind_loop_lookups(use.task)
        if use.production:
            return self.outside(use.production.task, [use.production.render])
        leaves = (leaf for leaf in use.stored.leaves() if leaf.is_template) if use.stored else ()
        renders = (render_of(use.task, use.attempt, use.host, leaf) for leaf in leaves)
        return self.outside(use.task, filter(None, renders))

    def _in_all_variables(self, use: Use, moment: int) -> MadeUp | None:
        """A template that takes every fact or variable at once may have drawn on any of them."""
        if use.reader and (names := names_sought_in(use.reader, use.name)) is not None:
            host = None if use.name == "hostvars" else use.task.host
            sought = (Absent(host, name, use.name == "ansible_facts") for name in names)
            return next(filter(None, (self._definer(moment, name, "any") for name in sought)), None)
        for host, by_name in self._if_absent.items():
            if use.name == "hostvars" or host in (use.host or use.task.host, None):
                # Any module may set the interpreter, which alone is no reason for doubt.
                wide = (doubts for name, doubts in by_name.items() if name != _INTERPRETER)
                doubt = _latest(wide if use.name == "ansible_facts" else by_name.values(), moment)
                if doubt:
                    return doubt.source
        return None

    def _inputs(self, use: Use) -> Iterator[Use]:
        yield from use.inputs()
        setter = setter_of(use)
        if setter and not setter.calls and (use.name in setter.register or not use.setter):
            # What an action such as `assert` or `include_vars` gives depends on what it was given.
            is_seen = any(attempt.is_users_plugin for attempt in setter.attempts)
            for render in setter.renders:
                if render.moment != "before" or (render.purpose == "argument" and not is_seen):
                    yield from lineage.uses_of(self._trace, setter, [render])
        if setter and _is_item_of_result(use):
            yield from lineage.uses_of(self._trace, setter, loop_renders(setter))
        for include in self.includes.get(use.task, ()):
            if use.name == include.loop_var and not use.is_loop_item:
                yield from lineage.uses_of(self._trace, include, loop_renders(include))

    def _met_outside(self, task: TaskRun) -> dict[Render | None, MadeUp]:
        found: list[tuple[int | None, MadeUp | None]] = [
            (lookup.render, MadeUp(task, short_name(lookup.name), "lookup"))
            for lookup in task.made_up_lookups
        ]
        if self._files:
            found.append((None, self._writer(task, files.read_by_task(task))))
            for operation in task.operations:
                if paths := list(files.read_by_operation(operation)):
                    paths += files.read_by_items(task)
                    found.append((operation.render, self._writer(task, paths)))
            for index, render in enumerate(task.renders):
                found.append((index, self._writer(task, files.read_by_constants(render.text))))
        met: dict[Render | None, MadeUp] = {}
        for at, source in found:
            if source and at is None:
                met.setdefault(None, source)
            while source and at is not None:
                met.setdefault(task.renders[at], source)
                at = task.renders[at].parent
        return met

    def _writer(self, task: TaskRun, paths: Iterable[str]) -> MadeUp | None:
        position = self._trace.position(task)
        for path in paths:
            for pattern, doubt in self._files.items():
                if doubt.since <= position and files.overlap(pattern, path):
                    return doubt.source
        return None


def setter_of(use: Use) -> TaskRun | None:
    """The task that registered or set this. `failed_when` and `until` read their own task's."""
    if use.is_argument or use.is_loop:
        return None
    is_own_name = use.host is None and use.name in (*use.task.register, "_task")
    if is_own_name and _is_after_action(use):
        return use.task
    if use.setter:
        return use.setter[0]
    if use.layer and use.layer.source == "include_vars":
        found = use.trace.setter_of(use.task, use.host or use.task.host, use.name)
        return found[0] if found else None
    # A later loop item sees what the one before it registered.
    return use.task if is_own_name and use.attempt else None


def is_looped_result(use: Use) -> bool:
    """Whether this is what a task with a loop registered, whose keys no module decides."""
    setter = setter_of(use)
    return bool(setter and use.name in setter.register and not use.path and setter.loop)


def absent_variable(use: Use) -> Absent | None:
    """The variable that this use asked for in vain, by its name or through a mapping of all."""
    if use.value is None or use.value.kind != "undefined":
        return None
    host = use.host or use.task.host
    match use.name, use.path:
        case name, ():
            return Absent(host, name)
        case "ansible_facts", (name,):
            return Absent(host, str(name), is_in_facts=True)
        case "hostvars", (other, name):
            return Absent(str(other), str(name))
        case "hostvars", (_,):
            return Absent(host, "groups")
        case "groups", (group,):
            return Absent(host, f"groups.{group}")
    return None


def _is_item_of_result(use: Use) -> bool:
    """Beside each of a loop's results stands its item, which no module gave."""
    return use.path[:1] == ("results",) and use.path[2:3] == ("item",)


def _is_after_action(use: Use) -> bool:
    return use.reader is not None and use.reader.moment == "after"


def _names_of(use: Use) -> Iterator[str]:
    """The names under which the walk notes a doubt about this. A group has one of its own."""
    if use.name == "groups" and use.path:
        yield f"groups.{use.path[0]}"
    elif use.name == "ansible_facts":
        yield from (str(use.path[0]), f"ansible_{use.path[0]}")
    else:
        yield use.name
    if use.layer and use.layer.source == "inventory group":
        yield f"group_vars.{use.layer.entity}"


def _key(use: Use) -> Hashable:
    is_by_item = use.is_loop_item or use.is_argument or use.name in use.task.register
    attempt = use.attempt if is_by_item else None
    if use.name in ("vars", "hostvars", "ansible_facts") and len(use.path) < 2:
        return use.reader, use.host, use.name, use.path, use.task
    kind = (use.is_argument, use.is_loop, _is_after_action(use))
    return use.task, attempt, kind, use.host, use.name, use.path


def _matching(
    table: dict[str | None, dict[str, list[_Doubt]]], hosts: Iterable[str | None], name: str
) -> Iterator[list[_Doubt]]:
    for host in hosts:
        for pattern, doubts in table.get(host, {}).items():
            if fnmatchcase(name, pattern):
                yield doubts


def _latest(lists: Iterable[list[_Doubt]], moment: int, role: Role = "any") -> _Doubt | None:
    found = []
    for doubts in lists:
        end = bisect.bisect_right(doubts, moment, key=lambda doubt: doubt.since)
        if end and (role != "gives" or doubts[end - 1].gives):
            found.append(doubts[end - 1])
    return max(found, key=lambda doubt: doubt.since, default=None)
