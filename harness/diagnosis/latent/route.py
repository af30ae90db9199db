"""One host's way through a forced run: each task in order, with the conditions that lead to it.

A forced run visits every task, so its route holds every way that a real run could take. Which
tasks such a run would skip, and so which variables it would lack, follows from the conditions.
A route may have ten thousand stops, so what is asked of it is looked up and never searched for.
"""

import bisect
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import Any

from jinja2 import nodes

from harness.diagnosis.latent.references import Reference, references_at
from harness.diagnosis.latent.waypoint import Assignment, Waypoint
from harness.source import jinja, yaml
from harness.source.jinja_reads import mentions_in
from harness.source.plugin_names import OBJECTING
from harness.trace.events import TaskRun, Variable
from harness.trace.model import Trace
from harness.trace.values import Value, ValuePath

_TASK_LISTS = ("block", "rescue", "always", "tasks", "pre_tasks", "post_tasks", "handlers")
_OF_THE_SYSTEM = re.compile("os_family|distribution")
_OF_ANSIBLE = (
    *("inventory_hostname", "inventory_hostname_short", "inventory_dir", "group_names", "groups"),
    *("hostvars", "playbook_dir", "role_path", "role_name", "ansible_check_mode"),
    *("ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch", "ansible_version"),
    *("ansible_managed", "ansible_facts"),
)


def routes_of(
    trace: Trace, is_examined: Callable[[TaskRun], bool] = lambda task: not task.is_borrowed
) -> "list[Route]":
    """Faults are looked for only in the tasks that are examined. The others still set variables."""
    return [Route(trace, tasks, is_examined) for tasks in trace.tasks_by_host.values()]


class Route:
    def __init__(
        self, trace: Trace, tasks: list[TaskRun], is_examined: Callable[[TaskRun], bool]
    ) -> None:
        self.trace = trace
        self.stops: list[Waypoint] = []
        self.assignments: dict[str, list[Assignment]] = {}
        # The numbers of the first task that loads variables, and of the first whose names
        # could not be told.
        self.first_load = self.first_blind_load = len(tasks)
        # What the names of the files that they load are made from.
        self.choosing_variables: set[str] = set()
        self.loads_by_system = False
        self._variables: dict[str, list[tuple[int, Variable]]] = {}
        self._owners: dict[str, dict[int, list[yaml.Node]]] = {}
        self._references: dict[Waypoint, list[Reference]] = {}
        self._templates: dict[Value, list[str]] = {}
        self._left_to_the_user: dict[str, bool] = {}
        self._constants: dict[ValuePath, list[Any]] = {}
        latest: dict[object, Waypoint] = {}
        for index, task in enumerate(tasks):
            includes = [latest[place[:2]] for place in task.includes[::-1] if place[:2] in latest]
            stop = Waypoint(self, index, task, includes)
            self.stops.append(stop)
            latest[task.origin and task.origin[:2]] = stop
            self._note(stop)
        self.examined = list(self._distinct(stop for stop in self.stops if is_examined(stop.task)))

    def _note(self, stop: Waypoint) -> None:
        task, action = stop.task, stop.task.short_action
        for variable in task.variables:
            if variable.host is None:
                self._variables.setdefault(variable.name, []).append((stop.index, variable))
        values: dict[str, Value | None] = dict.fromkeys(task.register)
        values |= {name: task.raw_args.at(name) for name in task.set_fact_names}
        for attempt in task.attempts if action != "set_fact" else ():
            if facts := attempt.result and attempt.result.at("ansible_facts"):
                values |= {str(name): fact for name, fact in (facts.members or {}).items()}
        for name, value in values.items():
            self.assignments.setdefault(name, []).append(Assignment(stop, value))
        is_blind = any(map(jinja.has_tags, task.set_fact_names))
        if action == "include_vars":
            self.first_load = min(self.first_load, stop.index)
            self.loads_by_system |= any(_OF_THE_SYSTEM.search(r.text) for r in task.renders)
            parts = [e for e in task.evaluations if not e.is_condition]
            renders = (render for part in parts for render in task.renders[slice(*part.renders)])
            self.choosing_variables |= {read.name for render in renders for read in render.reads}
            # A file that is not there may be just why the task's condition is false.
            is_blind = any(e.fault and not (e.path == ("action",) and e.needs) for e in parts)
        if is_blind:
            self.first_blind_load = min(self.first_blind_load, stop.index)

    def may_be_a_fact(self, name: str) -> bool:
        """As `getent_group` is, which a real `getent` sets."""
        return any(fnmatchcase(name, pattern) for pattern in self._fact_patterns)

    @cached_property
    def _fact_patterns(self) -> set[str]:
        """For the facts that real modules may set, unless those could have any name."""
        calls = (call for stop in self.stops for call in stop.task.calls)
        return {pattern for call in calls for pattern in call.unknowns.facts} - {"*"}

    def _distinct(self, stops: Iterator[Waypoint]) -> Iterator[Waypoint]:
        """A visit that repeats another, and is reached in the same way, shows nothing new."""
        seen: set[object] = set()
        for stop in stops:
            key = (stop.task.visit or stop, *(outer.task.origin for outer in stop.includes))
            if key not in seen:
                seen.add(key)
                yield stop

    # Variables

    def variable_near(self, name: str, index: int) -> Variable | None:
        found = self._variables.get(name)
        if not found:
            return None
        after = bisect.bisect_left(found, index, key=lambda seen: seen[0])
        return min(found[max(after - 1, 0) : after + 1], key=lambda seen: abs(seen[0] - index))[1]

    def assignments_before(self, name: str, index: int) -> list[Assignment]:
        """The latest first."""
        made = self.assignments.get(name)
        if not made:
            return []
        return made[: bisect.bisect_left(made, index, key=lambda one: one.stop.index)][::-1]

    def is_left_to_the_user(self, name: str) -> bool:
        """Whether each task that sets it, if any does, first looks at what the user has given."""
        if name not in self._left_to_the_user:
            self._left_to_the_user[name] = all(
                made.value
                and any(m.name == name for text in made.stop.renders for m in mentions_in(text))
                for made in self.assignments.get(name, ())
            )
        return self._left_to_the_user[name]

    def templates_in(self, value: Value) -> list[str]:
        if value not in self._templates:
            texts = (leaf.text or "" for leaf in value.leaves() if leaf.is_template)
            self._templates[value] = list(dict.fromkeys(texts))
        return self._templates[value]

    def references_at(self, stop: Waypoint) -> list[Reference]:
        if stop not in self._references:
            self._references[stop] = references_at(stop)
        return self._references[stop]

    @cached_property
    def references(self) -> list[Reference]:
        """Of the examined tasks, to names that are not a template's own."""
        every = (reference for stop in self.examined for reference in self.references_at(stop))
        return [reference for reference in every if not reference.mention.is_local]

    @cached_property
    def references_to(self) -> dict[str, list[Reference]]:
        found: dict[str, list[Reference]] = {}
        for reference in self.references:
            found.setdefault(reference.name, []).append(reference)
        return found

    @cached_property
    def given_by_ansible(self) -> list[str]:
        """The names of the made-up host's facts, and of Ansible's own variables."""
        facts = (name for name in self.assignments if name.startswith("ansible_"))
        return [*facts, *_OF_ANSIBLE]

    @cached_property
    def keys_met(self) -> set[str]:
        """Those that some value of the run has, or that a module documents."""
        values = {variable.value for seen in self._variables.values() for _, variable in seen}
        calls = (call for stop in self.examined for call in stop.task.calls)
        documented = {key for call in calls for key in call.unknowns.documented}
        found = {key for value in values for key in value.all_keys()}
        return found | {key.rpartition(".")[2] for key in documented}

    def constants_for(self, path: ValuePath) -> list[Any]:
        """Those that the project compares a variable with."""
        if path not in self._constants:
            texts = (text for text in self._comparing if str(path[0]) in text)
            found = (value for text in texts for own, value in _compared_in(text) if own == path)
            self._constants[path] = list(dict.fromkeys(found))
        return self._constants[path]

    @cached_property
    def _comparing(self) -> list[str]:
        tasks = {stop.task.visit or stop: stop.task for stop in self.stops}.values()
        texts = {evaluation.text for task in tasks for evaluation in task.evaluations}
        texts |= {render.text for task in tasks for render in task.renders if render.origin}
        texts |= {condition.text for stop in self.examined for condition in stop.choice}
        return sorted(text for text in texts if any(sign in text for sign in ("=", "<", ">", "in")))

    # Tasks

    def owners_in(self, file: str) -> dict[int, list[yaml.Node]]:
        """For each task's line, its mapping and then those of its blocks and its play."""
        if file not in self._owners:
            found = self._owners[file] = {}
            pending: list[tuple[yaml.Node | None, list[yaml.Node]]] = [
                (self.trace.sources.file(file).root, [])
            ]
            while pending:
                tasks, around = pending.pop()
                for _, task in yaml.entries(tasks) if tasks else ():
                    line = yaml.position(task)[0]
                    if isinstance(task, yaml.MappingNode) and line not in found:
                        found[line] = [task, *around]
                        pending += ((yaml.at(task, key), found[line]) for key in _TASK_LISTS)
        return self._owners[file]

    @cached_property
    def barriers(self) -> dict[str | None, list[Waypoint]]:
        """By each variable that they read. Those that end the play for good stand under None."""
        found: dict[str | None, list[Waypoint]] = {}
        stopping = (s for s in self.stops if s.task.short_action in (*OBJECTING, "meta"))
        for stop in self._distinct(stopping):
            if stop.is_barrier and not stop.is_astray:
                names = {read.name for render in stop.task.renders for read in render.reads}
                for name in [None] if stop.task.short_action == "meta" else names:
                    found.setdefault(name, []).append(stop)
        return found

    @cached_property
    def choosing_templates(self) -> list[Waypoint]:
        """The tasks that render a template whose name is worked out."""
        stops = {s.task.origin: s for s in self.stops[::-1] if s.task.short_action == "template"}
        return [stop for stop in stops.values() if stop.file_name and stop.file_name.is_template]

    def notifiers_of(self, handler: Waypoint) -> list[Waypoint]:
        found = {stop for name in names_of(handler) for stop in self.notifiers.get(name, ())}
        return sorted(found, key=lambda stop: stop.index)

    @cached_property
    def notifiers(self) -> dict[str, list[Waypoint]]:
        """By each name that they notify."""
        found: dict[str, list[Waypoint]] = {}
        for stop in self._distinct(iter(self.stops)):
            for name in _texts_in(stop.keyword("notify")):
                found.setdefault(name, []).append(stop)
        return found


def names_of(handler: Waypoint) -> set[str]:
    """Those by which it can be notified."""
    name = handler.task.name
    return {name, name.rpartition(" : ")[2], *_texts_in(handler.keyword("listen"))}


def _texts_in(node: yaml.Node | None) -> set[str]:
    return {part.value for _, part in yaml.walk(node) if isinstance(part, yaml.ScalarNode)}


@lru_cache(maxsize=8192)
def _compared_in(text: str) -> list[tuple[ValuePath, Any]]:
    found: list[tuple[ValuePath, Any]] = []
    template = jinja.parse(text)
    for comparison in template.tree.find_all(nodes.Compare) if template else ():
        sides = (comparison.expr, comparison.ops[0].expr)
        for variable, other in (sides, sides[::-1]):
            while isinstance(variable, nodes.Filter) and variable.node:
                if variable.name in ("length", "count"):
                    break
                variable = variable.node
            path = tuple(step for step in jinja.path_of(variable) or () if step is not None)
            items = other.items if isinstance(other, nodes.List | nodes.Tuple) else [other]
            found += ((path, item.value) for item in items if isinstance(item, nodes.Const))
    return found
