"""A world is a choice of all that a project leaves open: options, inputs, results and check mode.

`World.holds(condition)` says whether a condition would be true there. For a clause that
`expressions.py` cannot work out, it takes the truth that the forced run observed, as long as
nothing behind that clause differs from the forced run. The clause itself is then a choice too.

Where a world meets something that is not chosen yet, it takes the default and notes the others.
"""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jinja2 import nodes

from harness.diagnosis.latent import results
from harness.diagnosis.latent.expressions import (
    ABSENT,
    RESULT,
    UNKNOWN,
    Context,
    Evaluator,
    WouldFail,
    is_true,
    outputs_of,
    source_of,
)
from harness.diagnosis.latent.results import SOME_TEXT
from harness.diagnosis.latent.switches import CHECK_MODE, Switch, is_a_truth, values_for
from harness.diagnosis.latent.waypoint import (
    Assignment,
    Condition,
    Waypoint,
    sole_expression,
    spelled,
)
from harness.trace.values import Hidden, Opaque, Value, ValuePath

# Others may define a variable anew in these, without editing the project.
_OPEN_SOURCES = ("role defaults", "inventory", "play vars", "vars file")
_OF_THE_SYSTEM = ("os_family", "distribution", "pkg_mgr", "service_mgr", "system", "lsb")
_SETTING_VARIABLES = ("set_fact", "include_vars")
_DEEPEST = 12


class _Memo(NamedTuple):
    """Whether a task runs or what a variable holds, and what was met in finding that out."""

    answer: Any
    has_departed: bool
    met: list[str]
    consulted: list[Switch]


@dataclass
class World(Evaluator):
    chosen: dict[Switch, Any]
    # The switches that are not as they are by default.
    changed: frozenset[Switch]
    # Variables that must stay as they are.
    pinned: frozenset[str] = frozenset()
    # The loop item in question, as the task and the number of its attempt.
    item: tuple[Waypoint, int | None] | None = None
    # Whether any clause may be supposed to hold, also one about the operating system.
    is_lenient: bool = False
    # For each switch that it has left at its default, the other values that there are.
    others: dict[Switch, list[Any]] = field(default_factory=dict)
    # The switches that have been consulted, in order.
    consulted: list[Switch] = field(default_factory=list)
    # For each clause, the variables whose values it turned on.
    clauses: dict[Switch, set[str]] = field(default_factory=dict)
    # Rises whenever a value is met that may differ from the forced run's.
    _departures: int = 0
    # The names that have been read, in order.
    _met: list[str] = field(default_factory=list)
    _memos: dict[object, _Memo] = field(default_factory=dict)

    def holds(self, condition: Condition, depth: int = 0) -> bool | None:
        """None if that cannot be told."""
        node = sole_expression(condition.text)
        if node is None:
            return None
        truth = self._truth(
            node, Context(condition.stop, condition.text, condition.own_names, depth)
        )
        return None if truth is None else truth == condition.truth

    def all_hold(self, conditions: Iterable[Condition], depth: int = 0) -> bool | None:
        verdict: bool | None = True
        for condition in conditions:
            holds = self.holds(condition, depth)
            if holds is False:
                return False
            verdict = verdict and holds
        return verdict

    def value_of(self, path: ValuePath, stop: Waypoint) -> Any:
        return self._read(path, Context(stop, ""))

    def is_check_mode(self) -> bool:
        return bool(self._choose(CHECK_MODE, [False, True]))

    def runs(self, stop: Waypoint, depth: int = 0) -> bool | None:
        """Whether a task runs, for any one of its items."""
        runs: bool | None = self._once(stop, lambda: self._runs_anew(stop, depth))
        return runs

    def _once(self, key: object, work_out: Callable[[], Any]) -> Any:
        """Variables are made of variables, so without this the work doubles with each level."""
        if memo := self._memos.get(key):
            self._departures += memo.has_departed
            self._met += memo.met
            self.consulted += memo.consulted
            return memo.answer
        departures, met, consulted = self._departures, len(self._met), len(self.consulted)
        answer = work_out()
        self._met[met:] = dict.fromkeys(self._met[met:])
        self.consulted[consulted:] = dict.fromkeys(self.consulted[consulted:])
        has_departed = self._departures != departures
        self._memos[key] = _Memo(answer, has_departed, self._met[met:], self.consulted[consulted:])
        return answer

    def _runs_anew(self, stop: Waypoint, depth: int) -> bool | None:
        general = stop.general_conditions
        holds = self.all_hold(general, depth)
        if holds is not False and self._check_mode_skips(stop):
            return False
        is_elsewhere = stop.stray_file not in (None, self.item and self.item[0].stray_file)
        if is_elsewhere or not stop.needs.isdisjoint({"rescued", "notified"}):
            return holds and None
        return holds if len(general) == len(stop.conditions) else holds and None

    def _check_mode_skips(self, stop: Waypoint) -> bool:
        return results.is_skipped_in_check_mode(stop) and self.is_check_mode()

    def _choose(self, switch: Switch, values: list[Any]) -> Any:
        if switch.kind in ("option", "input") and switch.path[0] in self.pinned:
            return values[0]
        if switch not in self.chosen:
            self.chosen[switch] = values[0]
            self.others[switch] = values[1:]
        self.consulted.append(switch)
        self._departures += switch in self.changed or switch.kind == "result"
        return self.chosen[switch]

    # Clauses

    def _of_clause(self, node: nodes.Node, context: Context) -> bool | None:
        departures, first_met, consulted = self._departures, len(self._met), len(self.consulted)
        value = self._defined(node, context)
        met = set(self._met[first_met:])
        switch = Switch("clause", (source_of(node, context.text),))
        if not isinstance(node, nodes.Test) or node.name not in ("defined", "undefined"):
            self.clauses[switch] = met
        is_pinned = not self.pinned.isdisjoint(met)
        if value is not UNKNOWN:
            observed: bool | None = bool(value)
            is_free = self.is_lenient and bool(met) and not is_pinned
        else:
            attempt = self.item[1] if self.item and self.item[0] is context.stop else None
            # For an item that has failed there, what a made-up result gave is as good as any.
            chosen = (
                s for s in self.consulted[consulted:] if s in self.changed or s.kind == "result"
            )
            is_of_the_item = attempt is not None and not any(chosen)
            is_as_forced = self._departures == departures or is_of_the_item
            observed = context.stop.observed(attempt).get(spelled(node)) if is_as_forced else None
            is_decided = any(map(self._decides, self.consulted[consulted:]))
            is_decided = is_decided or (is_as_forced and any(map(_is_of_the_system, met)))
            is_free = self.is_lenient or not (is_pinned or is_decided)
        if not is_free:
            return observed
        truth: bool | None = self._choose(switch, list(dict.fromkeys([observed, True, False])))
        return truth

    def _decides(self, switch: Switch) -> bool:
        """Whether it was changed to one certain value, and not to any that is not empty."""
        return switch in self.changed and SOME_TEXT not in repr(self.chosen[switch])

    def _is_surely_defined(self, name: str, context: Context) -> bool:
        stop = context.stop
        if name in context.own_names:
            return False
        made = stop.route.assignments_before(name, stop.index)
        is_set = any(self.runs(one.stop, context.depth + 1) for one in made)
        return is_set or stop.written_layer(name) is not None

    # Variables

    def _read(self, path: ValuePath, context: Context) -> Any:
        name, stop = str(path[0]), context.stop
        self._met.append(_name_in(path))
        if name in context.own_names or context.depth > _DEEPEST:
            self._departures += context.depth > _DEEPEST
            return UNKNOWN
        if path == CHECK_MODE.path:
            return self.is_check_mode()
        return self._once((path, stop), lambda: self._read_anew(path, context))

    def _read_anew(self, path: ValuePath, context: Context) -> Any:
        name, stop = str(path[0]), context.stop
        if name in stop.loop_names:
            return self._of_item(path, context)
        before = stop.route.assignments_before(name, stop.index)
        if name in stop.task.register and not before:
            self._departures += 1
            return UNKNOWN
        for made in before:
            value = self._assigned(made, path, context)
            if value is not None:
                return value[0]
            self._departures += 1
        return self._written(path, context)

    def _assigned(self, made: Assignment, path: ValuePath, context: Context) -> tuple[Any] | None:
        """The value, in a tuple since it may be None, unless the task leaves the variable alone."""
        stop, depth = made.stop, context.depth + 1
        if made.value is None and stop.task.loop and path[1:] == ("results",):
            # It has one for each item, whether or not that was skipped.
            has_items = self.all_hold((*stop.approach, *stop.loop), depth)
            return (UNKNOWN if has_items is None else [RESULT] * has_items,)
        if made.value is None and results.is_of_one_item(stop, path):
            # Only check mode is known to skip the very item that is read.
            if self.all_hold((*stop.approach, *stop.loop), depth) and self._check_mode_skips(stop):
                return (_member(results.in_check_mode(stop), path[3:]),)
            self._departures += 1
            return (UNKNOWN,)
        if made.value is not None and stop.task.short_action not in _SETTING_VARIABLES:
            is_known = _is_of_the_system(_name_in(path)) and not self.is_lenient
            return (self._of_stored(made.value, path, made, context) if is_known else UNKNOWN,)
        runs = self.runs(stop, depth)
        if runs is None:
            self._departures += 1
            return (UNKNOWN,)
        if made.value is not None:
            return (self._of_stored(made.value, path, made, context),) if runs else None
        if runs:
            return (self._of_result(stop, path),)
        # A task that is skipped still registers that, unless its whole file is left out.
        comes_to_it = self.all_hold(stop.approach, depth)
        if comes_to_it is False:
            return None
        self._departures += 1
        if comes_to_it is None or (stop.task.loop and path[1:2] == ("results",)):
            return (UNKNOWN,)
        is_skipped_anyway = self.all_hold(stop.general_conditions, depth) is False
        return (
            _member(
                results.SKIPPED if is_skipped_anyway else results.in_check_mode(stop), path[1:]
            ),
        )

    def _of_item(self, path: ValuePath, context: Context) -> Any:
        """An item is known only where it is one of the `results` of an earlier loop."""
        setter, depth = context.stop.source_of_items(path), context.depth + 1
        runs = self.all_hold(setter.conditions, depth) if setter else None
        if setter is None or runs is None:
            # The forced run had other items if the list rests on a result or on a change.
            for outer in (*context.stop.includes, context.stop):
                if (outer.task.loop_var or "item") == path[0]:
                    self.all_hold(outer.loop, depth)
            return UNKNOWN
        self._departures += 1
        if not runs:
            return _member(results.SKIPPED, path[1:])
        if self._check_mode_skips(setter):
            return _member(results.in_check_mode(setter), path[1:])
        return self._of_result(setter, (setter.task.register[0], *path[1:]))

    def _of_result(self, stop: Waypoint, path: ValuePath) -> Any:
        if len(path) == 1:
            return RESULT
        if path[1] == "skipped":
            return ABSENT
        if results.needs_the_file(stop, path) and not self._of_result(stop, (*path[:2], "exists")):
            return ABSENT
        if values := results.possible_values(stop, path):
            return self._choose(Switch("result", path, stop), values)
        self._departures += 1
        return UNKNOWN

    def _written(self, path: ValuePath, context: Context) -> Any:
        name, stop = str(path[0]), context.stop
        layer = stop.written_layer(name)
        if layer is None:
            is_absent = stop.lacks(name) or name in stop.route.assignments
            is_doubtful = stop.route.first_blind_load < stop.index or name.startswith("ansible_")
            if stop.route.may_be_a_fact(name):
                # What the forced run saw without it says nothing of a real one.
                self._departures += 1
                return UNKNOWN
            return self._input(path, stop) if is_absent and not is_doubtful else UNKNOWN
        if not layer.source.startswith(_OPEN_SOURCES) or name.startswith("ansible_"):
            is_of_the_host = layer.source in ("magic", "facts") or name.startswith("ansible_")
            if is_of_the_host and (self.is_lenient or not _is_of_the_system(_name_in(path))):
                return UNKNOWN
            return self._of_stored(layer.value, path, None, context)
        stored = layer.value.at(*path[1:])
        if any(part.is_template for part in _along(layer.value, path[1:])):
            met = len(self._met)
            value = self._of_stored(layer.value, path, None, context)
            render = stop.renders.get(stored.text or "") if stored else None
            if value is not UNKNOWN or self._met[met:] or render is None or render.has_failed:
                return value
            # It follows from no other variable, as the value of an `env` lookup does not.
            stored = render.result
        default = _plain(stored)
        if default is UNKNOWN:
            return default
        return self._choose(Switch("option", path), values_for(default, path, stop))

    def _input(self, path: ValuePath, stop: Waypoint) -> Any:
        if not stop.route.is_left_to_the_user(str(path[0])):
            return ABSENT
        whole = self._choose(Switch("input", path[:1]), values_for(ABSENT, path[:1], stop))
        if whole is ABSENT or len(path) == 1:
            return whole
        return self._choose(Switch("input", path), values_for(ABSENT, path, stop))

    def _of_stored(
        self, stored: Value, path: ValuePath, made: Assignment | None, context: Context
    ) -> Any:
        """A member of a value that is written out, and whose templates are not rendered yet."""
        parts = _along(stored, path[1:])
        template = next((part for part in parts if part.is_template), None)
        # `set_fact` renders at once, and any other variable where it is read.
        is_early = made is not None and made.stop.task.short_action == "set_fact"
        if is_early and any(part.is_secret for part in parts):
            # What it was made from is hidden, and may be a made-up result.
            self._departures += 1
        if template is None:
            value = _plain(stored.at(*path[1:]))
            # It also makes a bool of the text in `done=false`.
            return is_true(value) if is_early and is_a_truth(value) else value
        stop = made.stop if made and is_early else context.stop
        text = template.text or ""
        inner, node = Context(stop, text, depth=context.depth + 1), sole_expression(text)
        if node is None:
            for output in outputs_of(text):
                self._value(output, inner)
            return UNKNOWN
        value = self._value(node, inner)
        if value is ABSENT and is_early:
            raise WouldFail
        return _member(value, path[1 + parts.index(template) :])


def _name_in(path: ValuePath) -> str:
    return str(path[1] if path[0] == "ansible_facts" and path[1:] else path[0])


def _is_of_the_system(name: str) -> bool:
    return name.removeprefix("ansible_").startswith(_OF_THE_SYSTEM)


def _along(value: Value, path: ValuePath) -> list[Value]:
    """The value and each member on the way down, as far as there is one."""
    found = (value.at(*path[:length]) for length in range(len(path) + 1))
    return [part for part in found if part is not None]


@functools.lru_cache(maxsize=4096)
def _plain(value: Value | None) -> Any:
    if value is None:
        return ABSENT
    data = value.to_python()
    return UNKNOWN if isinstance(data, Hidden | Opaque) else data


def _member(value: Any, path: ValuePath) -> Any:
    for step in path:
        if not isinstance(value, dict):
            return value if value is ABSENT else UNKNOWN
        value = value.get(step, ABSENT)
    return value
