"""Who sets a name: the tasks of the run that did or would have, and the project's other lines."""

import bisect
import functools
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from harness.source import jinja, playbook, yaml
from harness.source.definitions import Definition, definitions_in
from harness.source.file import SourceFile
from harness.source.inventories import VARS_FOLDERS
from harness.trace.events import Origin, TaskRun
from harness.trace.model import Trace
from harness.trace.sources import Place

_INCLUDES = ("include", "include_tasks", "include_role", "include_vars")


class Setters:
    """One run's index. Files are read only when a question needs them."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._definitions: dict[str, list[Definition]] = {}
        self._mentions: dict[str, int] = {}
        self._by_actions: dict[tuple[str, ...], list[TaskRun]] = {}

    @functools.cached_property
    def _by_name(self) -> dict[str, list[TaskRun]]:
        found: dict[str, list[TaskRun]] = {}
        for task in self._trace.tasks:
            for name in {*task.register, *task.set_fact_names, *task.stored_facts}:
                found.setdefault(name, []).append(task)
        return found

    def tasks(self, name: str) -> list[TaskRun]:
        """Those that set the name on any host, or were skipped, in the order that they ran."""
        return self._by_name.get(name, [])

    def before(self, task: TaskRun, host: str, name: str) -> list[TaskRun]:
        """Those for this host before the task, the latest first."""
        end = self._trace.position(task)
        return [
            other
            for other in reversed(self.tasks(name))
            if self._trace.position(other) < end and (other.host == host or other.run_once)
        ]

    def of_actions(self, actions: tuple[str, ...], before: TaskRun) -> list[TaskRun]:
        """The tasks with one of these actions that ran earlier, on any host."""
        if actions not in self._by_actions:
            ran = (task for task in self._trace.tasks if task.status != "skipped")
            self._by_actions[actions] = [task for task in ran if task.short_action in actions]
        tasks, position = self._by_actions[actions], self._trace.position
        return tasks[: bisect.bisect_left(tasks, position(before), key=position)]

    def loops_around(self, task: TaskRun) -> list[TaskRun]:
        """The includes with a loop that the task lies in, the innermost first."""
        includes = reversed(self.of_actions(_INCLUDES, task)) if task.includes else ()
        own = (other for other in includes if other.host == task.host and other.loop_var)
        return [other for other in own if other.origin in task.includes]

    def skipped_includes(self, task: TaskRun, host: str, name: str) -> Iterator[TaskRun]:
        """The includes before the task that were skipped, and name a file that defines the name."""
        end = self._trace.position(task)
        for other in reversed(self._trace.tasks_by_host.get(host, [])):
            is_skipped = other.status == "skipped" and other.short_action in _INCLUDES
            if not is_skipped or self._trace.position(other) >= end:
                continue
            if any(_may_load(other, definition) for definition in self.definitions(name)):
                yield other

    @functools.cached_property
    def files(self) -> list[SourceFile]:
        trace = self._trace
        origins = [play.origin for play in trace.plays] + [task.origin for task in trace.tasks]
        known = [origin.file for origin in origins if origin]
        variables = {variable for task in trace.tasks for variable in task.variables}
        layers = (layer for variable in variables for layer in variable.layers)
        known += sorted({layer.origin.file for layer in layers if layer.origin and layer.entity})
        return trace.sources.project_files(known)

    def definitions(self, name: str) -> list[Definition]:
        if name not in self._definitions:
            files = (file for file in self.files if name in file.text and _may_be_yaml(file))
            found = (definition for file in files for definition in definitions_in(file))
            self._definitions[name] = [
                definition for definition in found if definition.name == name
            ]
        return self._definitions[name]

    @functools.cached_property
    def inventory_names(self) -> list[str]:
        """The names that `group_vars` and `host_vars` define."""
        files = (file for file in self.files if _is_in_vars_folder(file))
        return sorted({definition.name for file in files for definition in definitions_in(file)})

    def readings(self, name: str) -> int:
        """How often the project's files have the name, other than as a key."""
        if name not in self._mentions:
            pattern = re.compile(rf"(?<!\w){re.escape(name)}(?!\w|['\"]?:(?:\s|$)|=[^=])")
            files = (file for file in self.files if name in file.text)
            self._mentions[name] = sum(len(pattern.findall(file.text)) for file in files)
        return self._mentions[name]

    def occurrences(self, word: str) -> int:
        """How often the project's files have the word, alone or as a part of a name."""
        pattern = re.compile(rf"(?<![a-z]){re.escape(word)}(?![a-z])", re.IGNORECASE)
        return sum(len(pattern.findall(file.text)) for file in self.files)

    def place(self, definition: Definition) -> Place:
        return self._trace.sources.of_key(definition.file, definition.key)

    def place_in(self, task: TaskRun, name: str) -> Place | None:
        """Where a task names what it sets."""
        sources = self._trace.sources
        if name in task.register:
            return sources.in_task(task, "register")
        if name in task.set_fact_names:
            return sources.in_task(task, None, (name,))
        return sources.of_line(task.origin)

    def lies_in(self, place: Place | None, origin: Origin | None) -> bool:
        """Whether the place is a part of the task or play that begins at the origin."""
        if place is None or origin is None or place.file != origin.file:
            return False
        node = self._trace.sources.node_at(origin)
        return node is not None and node.start_mark.index <= place.span[0] < node.end_mark.index

    def has_keyword(self, task: TaskRun, keyword: str) -> bool:
        node = self._trace.sources.node_at(task.origin)
        return bool(node and keyword in playbook.PLAIN_KEYWORDS and yaml.child(node, keyword))


@functools.lru_cache(maxsize=1)
def setters_of(trace: Trace) -> Setters:
    return Setters(trace)


def _may_load(include: TaskRun, definition: Definition) -> bool:
    """A skipped task's templates were never rendered, so each stands for any name nearby."""
    path = definition.file.path
    names = [leaf.text for leaf in include.raw_args.leaves() if leaf.text]
    if include.short_action == "include_role":
        return any(f"/{name.rpartition('.')[2]}/" in path for name in names)
    scopes = ("file",) if include.short_action == "include_vars" else ("set_fact", "register")
    top = posixpath.dirname(include.origin.file).partition("/tasks")[0] if include.origin else ""
    for name in names if definition.scope in scopes else ():
        parts = (s.text if s.kind == "text" else "*" for s in jinja.segments(name))
        is_near = path.startswith(f"{top}/") or not jinja.has_tags(name)
        if is_near and fnmatchcase(path, "*/" + "".join(parts).rpartition("/")[2]):
            return True
    return False


def _may_be_yaml(file: SourceFile) -> bool:
    return file.path.endswith((".yml", ".yaml", ".json")) or _is_in_vars_folder(file)


def _is_in_vars_folder(file: SourceFile) -> bool:
    return any(f"/{folder}/" in file.path for folder in VARS_FOLDERS)
