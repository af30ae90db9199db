"""Finds a few changes to a project's defaults under which a real run gets to a place.

The place's conditions must hold, and no `assert`, `fail` or `meta` before it may stop the run. A
value is tried only if the project reckons with it: the other side of a switch, or a constant that
some condition compares the variable with. If no such world is found, there is no trigger.

The search goes on from the world that got furthest, and then takes back each change that is not
needed after all.
"""

import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from harness.diagnosis.latent.expressions import WouldFail
from harness.diagnosis.latent.switches import CHECK_MODE, Switch
from harness.diagnosis.latent.waypoint import Condition, Waypoint
from harness.diagnosis.latent.worlds import World

_MOST_CHANGES = 8
_MOST_WORLDS = 100

Test = Callable[[World], object]
Changes = dict[Switch, Any]


class Setting(NamedTuple):
    switch: Switch
    value: Any
    # False if it is how things are by default, and is only relied on.
    is_change: bool


@dataclass(frozen=True)
class Trigger:
    settings: tuple[Setting, ...] = ()
    # False if no way there was found, to a fault that is one on any way.
    is_known: bool = True

    @property
    def changes(self) -> list[Setting]:
        return [setting for setting in self.settings if setting.is_change]

    def of_kind(self, *kinds: str) -> list[Setting]:
        return [setting for setting in self.settings if setting.switch.kind in kinds]

    def changes_any(self, *kinds: str) -> bool:
        return any(setting.is_change for setting in self.of_kind(*kinds))


def trigger_for(
    stop: Waypoint,
    conditions: Sequence[Condition],
    *,
    pinned: Iterable[str] = (),
    also: Test | None = None,
    attempt: int | None = None,
) -> Trigger | None:
    """`pinned` variables stay as they are, and `also` is what else must be so in the world."""
    return _Search(stop, conditions, frozenset(pinned), also, attempt).trigger()


def trigger_on_any_way(
    stop: Waypoint, conditions: Sequence[Condition], pinned: Iterable[str] = ()
) -> Trigger | None:
    """For a fault that depends on no value, so that any clause may be supposed to hold."""
    search = _Search(stop, conditions, frozenset(pinned))
    exact = search.trigger()
    search.is_lenient = True
    return exact or search.trigger()


@dataclass
class _Search:
    stop: Waypoint
    conditions: Sequence[Condition]
    pinned: frozenset[str]
    also: Test | None = None
    attempt: int | None = None
    is_lenient: bool = False

    def trigger(self) -> Trigger | None:
        order = itertools.count()
        pending: list[tuple[tuple[int, int, int, int], Changes]] = [((0, 0, 0, 0), {})]
        seen: set[frozenset[tuple[Switch, int]]] = set()
        for _ in range(_MOST_WORLDS):
            if not pending:
                break
            changes = heapq.heappop(pending)[1]
            world, passed = self._tried(changes)
            if passed is None:
                return self._least(world)
            for further in _neighbours(world, changes):
                key = frozenset((switch, hash(repr(value))) for switch, value in further.items())
                if key not in seen:
                    seen.add(key)
                    # No run can be given a clause, so another way is better.
                    supposed = sum(switch.kind == "clause" for switch in further)
                    heapq.heappush(
                        pending, ((-passed, len(further), supposed, next(order)), further)
                    )
        return None

    def _least(self, world: World) -> Trigger:
        changes = {s: value for s, value in world.chosen.items() if s in world.changed}
        for switch in list(changes)[:-1]:
            fewer = {other: value for other, value in changes.items() if other != switch}
            smaller, passed = self._tried(fewer)
            if passed is None:
                world, changes = smaller, fewer
        return Trigger(tuple(Setting(s, v, s in changes) for s, v in world.chosen.items()))

    def _tried(self, changes: Changes) -> tuple[World, int | None]:
        """How many steps a run there gets past, or None for all of them.

        `world.consulted` is left with the switches behind the step that went wrong.
        """
        item = (self.stop, self.attempt)
        world = World(dict(changes), frozenset(changes), self.pinned, item, self.is_lenient)
        passed = 0
        try:
            for holds in self._steps(world):
                if not holds:
                    return world, passed
                passed += 1
                world.consulted.clear()
        except WouldFail:
            return world, passed
        return world, None

    def _steps(self, world: World) -> Iterator[object]:
        stop = self.stop
        # The task's own come first, since they most often rule it out.
        for condition in sorted(self.conditions, key=lambda condition: condition.stop is not stop):
            yield world.holds(condition)
        if self.also:
            yield self.also(world)
        if self.is_lenient:
            return
        if "notified" in stop.needs:
            handler = next((outer for outer in stop.includes if "notified" in outer.needs), stop)
            yield any(_may_run(world, one) for one in stop.route.notifiers_of(handler))
        for barrier in _barriers(world, stop):
            yield not _blocks(world, barrier)
        yield _is_coherent(world)


def _neighbours(world: World, changes: Changes) -> Iterator[Changes]:
    """One more change, to something that had a part in what went wrong, the last one first."""
    for switch in dict.fromkeys(reversed(world.consulted)) if len(changes) < _MOST_CHANGES else ():
        for value in world.others.get(switch, ()):
            yield {**changes, switch: value}


def _may_run(world: World, stop: Waypoint) -> bool:
    try:
        return world.runs(stop) is not False
    except WouldFail:
        return False


def _barriers(world: World, stop: Waypoint) -> list[Waypoint]:
    """Those before the stop that are about something which the world has met."""
    about = {None, *(str(switch.path[0]) for switch in world.chosen), *world.pinned}
    found = {barrier for name in about for barrier in stop.route.barriers.get(name, ())}
    return sorted((one for one in found if one.index < stop.index), key=lambda one: one.index)


def _blocks(world: World, barrier: Waypoint) -> bool:
    try:
        if not world.runs(barrier):
            return False
        if barrier.task.short_action != "assert":
            return True
        return world.all_hold(barrier.listed("args", "that")) is False
    except WouldFail:
        # It asks for an input. Only if that is the one at issue does the user not give it.
        names = {read.name for render in barrier.task.renders for read in render.reads}
        return not world.pinned.isdisjoint(names)


def _is_coherent(world: World) -> bool:
    """A clause that is only supposed may well decide another, if that reads the same variable."""
    if CHECK_MODE in world.changed:
        # That skips a task whatever any clause says.
        return True
    supposed = {switch for switch in world.changed if switch.kind == "clause"}
    return all(
        names.isdisjoint(world.clauses.get(switch, ()))
        for switch in supposed
        for other, names in world.clauses.items()
        if other != switch
    )
