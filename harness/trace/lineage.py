"""Follows a value back from the task that used it, through templates and facts, to a line."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from harness.trace.events import Layer, Render, TaskRun, Variable, VariableRead
from harness.trace.model import Trace
from harness.trace.operation_records import OperandPath, Operation
from harness.trace.operations import operations_in, plugin_reads
from harness.trace.renders import looked_up, loop_renders, render_of, yields_members
from harness.trace.sources import Place
from harness.trace.values import Value, ValuePath, dotted

MOST_USES = 400
_MOST_HOPS = 32
_MOST_SEARCHED = 20_000
_SET_BY_TASKS = ("set_fact", "facts")


@dataclass(frozen=True)
class Production:
    """The template that made a value. The value is at `rest` in what the template gave."""

    task: TaskRun
    render: Render
    rest: ValuePath


@dataclass(frozen=True)
class _Written:
    """What stands in the source for a value, and the task in which its templates were rendered."""

    task: TaskRun
    attempt: int | None
    root: Value
    path: ValuePath


@dataclass(frozen=True, eq=False)
class Use:
    """One variable, task argument or path below either, as one task used it."""

    trace: Trace
    task: TaskRun
    attempt: int | None
    name: str
    path: ValuePath = ()
    # Set if the variable was reached through `hostvars`.
    host: str | None = None
    is_argument: bool = False
    seen: Value | None = None
    reader: Render | None = None
    # How many variables lie between the task and this one.
    distance: int = 0
    # Set for the value of the task's `loop` keyword.
    is_loop: bool = False

    def __repr__(self) -> str:
        return f"<Use of {self.label}>"

    @property
    def label(self) -> str:
        return dotted(self.name, *self.path)

    @property
    def is_loop_item(self) -> bool:
        return not self.is_argument and self.host is None and self.name == self.task.loop_var

    def at(self, *path: str | int) -> "Use":
        return replace(self, path=(*self.path, *path), seen=self.seen and self.seen.at(*path))

    @cached_property
    def value(self) -> Value | None:
        """The value after templating."""
        if self.seen is not None:
            return self.seen
        if made := self.production:
            gave = made.render.result or made.render.expression
            return gave and gave.at(*made.rest)
        if self.is_loop:
            return self.task.loop and self.task.loop.at(*self.path)
        return self.stored

    @cached_property
    def variable(self) -> Variable | None:
        return (
            None if self.is_argument or self.is_loop else self.task.variable(self.name, self.host)
        )

    @property
    def stored(self) -> Value | None:
        """The value before templating."""
        root = (
            self.task.raw_args.at(self.name)
            if self.is_argument
            else self.variable and self.variable.value
        )
        return root.at(*self.path) if root else None

    @cached_property
    def layer(self) -> Layer | None:
        """The winning definition. With `hash_behaviour = merge` a lower one may hold the path."""
        layers = self.variable.layers if self.variable else []
        if self.stored is not None:
            return next((layer for layer in reversed(layers) if layer.value.at(*self.path)), None)
        return layers[-1] if layers else None

    @property
    def shadowed(self) -> list[Layer]:
        """The definitions that lost, the strongest first."""
        layers = self.variable.layers if self.variable else []
        return [layer for layer in reversed(layers) if layer is not self.layer]

    @cached_property
    def setter(self) -> tuple[TaskRun, int | None] | None:
        """The earlier task, with its loop item, that registered this or set it as a fact."""
        for item in reversed(range(self.attempt or 0)) if self._is_set_by_own_loop else ():
            if self.task.attempts[item].status == "ok":
                return self.task, item
        is_fact = self.name == "ansible_facts" or (
            self.layer and self.layer.source in _SET_BY_TASKS
        )
        if self.is_argument or not is_fact:
            return None
        name = str(self.path[0]) if self.name == "ansible_facts" and self.path else self.name
        return self.trace.setter_of(self.task, self.host or self.task.host, name)

    @property
    def _is_set_by_own_loop(self) -> bool:
        """In a loop, `set_fact` reads what it set for the item before."""
        is_own_variable = not self.is_argument and self.host is None
        return is_own_variable and self.name in self.task.set_fact_names

    @cached_property
    def _written(self) -> _Written | None:
        task, attempt = self.task, self.attempt
        if self.is_argument:
            return _Written(task, attempt, task.raw_args, (self.name, *self.path))
        if self.is_loop:
            return _Written(task, None, task.loop, self.path) if task.loop else None
        if self.is_loop_item:
            if task.loop is None or attempt is None or not yields_members(task, attempt):
                return None
            return _Written(task, None, task.loop, (attempt, *self.path))
        if self.setter:
            setter, item = self.setter
            is_set_fact = setter.short_action == "set_fact" and self.name not in setter.register
            return (
                _Written(setter, item, setter.raw_args, (self.name, *self.path))
                if is_set_fact
                else None
            )
        return _Written(task, attempt, self.variable.value, self.path) if self.variable else None

    @cached_property
    def production(self) -> Production | None:
        """The template that this value, or a container around it, came out of."""
        written = self._written
        if written is None:
            return None
        for depth in range(len(written.path) + 1):
            node = written.root.at(*written.path[:depth])
            if node and node.is_template:
                render = render_of(written.task, written.attempt, self.host, node)
                return Production(written.task, render, written.path[depth:]) if render else None
        return None

    @cached_property
    def place(self) -> Place | None:
        """Where the value, or the template that makes it, is written."""
        sources, written = self.trace.sources, self._written
        if self.is_loop_item or self.is_loop:
            keyword = f"with_{self.task.loop_with}" if self.task.loop_with else "loop"
            return sources.in_task(self.task, keyword, written.path if written else ())
        if self.is_argument or self.setter:
            if written:
                return sources.in_task(written.task, None, written.path)
            assert self.setter is not None
            setter = self.setter[0]
            place = sources.in_task(setter, "register" if self.name in setter.register else None)
            # What stands there is a name, and no literal that gave the value.
            return place and replace(place, syntax="text")
        return sources.of_variable(self.layer, self.name, self.path) if self.layer else None

    @cached_property
    def upstream(self) -> "Use | None":
        """The variable from which this very value was passed on, if it was."""
        if self.value is None:
            return None
        if self.is_loop_item and self.path[:1] == ("value",) and (paired := self._paired()):
            return paired
        if made := self.production:
            return self._carrier(made.task, [made.render], made.rest)
        if self.is_loop_item and self._written is None:
            return self._carrier(self.task, loop_renders(self.task), self.path)
        return holder(self._read_by_setter, (self.name, *self.path), self.value)

    def _paired(self) -> "Use | None":
        """For the `value` of an item from `with_dict` or `dict2items`, its place in the mapping."""
        item = None if self.attempt is None else self.task.attempts[self.attempt].item
        key = item.at("key") if item else None
        if key is None or key.text is None or self.value is None:
            return None
        path = (key.text, *self.path[1:])
        for render in loop_renders(self.task):
            for use in uses_in(self.trace, self.task, render, self.distance + 1):
                if use.value and (held := use.value.at(*path)) and held.same_as(self.value):
                    return use.at(*path)
        return None

    @cached_property
    def _read_by_setter(self) -> "list[Use]":
        """What the project's plugin read, if this is its result or a fact that it returned."""
        if self.setter is None or self._written is not None:
            return []
        uses = plugin_uses(self.trace, *self.setter)
        return [replace(use, distance=self.distance + 1) for use in uses]

    def _carrier(self, task: TaskRun, renders: list[Render], rest: ValuePath) -> "Use | None":
        assert self.value is not None
        found = (source_of(self.trace, task, render, rest, self.value) for render in renders)
        return next((replace(use, distance=self.distance + 1) for use in found if use), None)

    @cached_property
    def chain(self) -> "list[Use]":
        """This use, then each variable that the value passed through, ending where it was made."""
        chain = [self]
        while (upstream := chain[-1].upstream) and len(chain) < _MOST_HOPS:
            chain.append(upstream)
        return chain

    @property
    def root(self) -> "Use":
        return self.chain[-1]

    @cached_property
    def making(self) -> tuple[TaskRun, list[Render]] | None:
        """The templates that made this value or its members, and the task that rendered them."""
        written = self._written
        if made := self.production:
            return made.task, [made.render]
        if self.is_loop_item and written is None:
            return self.task, loop_renders(self.task)
        if written and (node := written.root.at(*written.path)):
            leaves = (leaf for leaf in node.leaves() if leaf.is_template)
            found = (render_of(written.task, written.attempt, self.host, leaf) for leaf in leaves)
            return written.task, [render for render in found if render]
        return None

    def inputs(self) -> "Iterator[Use]":
        """Everything that was read to make this value."""
        if self.making is None:
            yield from self._read_by_setter
            return
        task, renders = self.making
        for render in renders:
            for reader in (render, *looked_up(task, render)):
                yield from uses_in(self.trace, task, reader, self.distance + 1)


def uses_in(trace: Trace, task: TaskRun, render: Render, distance: int = 0) -> Iterator[Use]:
    """What one template read itself, leaving out containers that it only went through."""
    for read in render.reads:
        if read.name and not read.partial:
            yield use_of(trace, task, render, read, distance)


def operations_on(use: Use) -> list[Operation]:
    """Those of the template that read it which were handed the value."""
    operations = operations_in(use.task, use.reader) if use.reader else []
    return [
        operation
        for operation in operations
        for operand in operation.operands
        if operand.reference and operand.reference.path == (use.name, *use.path)
    ]


def uses_of(trace: Trace, task: TaskRun, renders: Iterable[Render]) -> list[Use]:
    """What those of the templates read that the task asked for itself."""
    outermost = (render for render in renders if render.parent is None)
    return [use for render in outermost for use in uses_in(trace, task, render)]


def use_of(
    trace: Trace, task: TaskRun, render: Render, read: VariableRead, distance: int = 0
) -> Use:
    seen = None if read.partial else read.value
    return Use(
        trace, task, render.attempt, read.name, read.path, read.host, False, seen, render, distance
    )


def use_at(
    trace: Trace, task: TaskRun, operation: Operation, reference: OperandPath, value: Value | None
) -> Use | None:
    """The variable or argument that an operation read or met. None for a module's result."""
    if reference.root == "module" or not reference.path:
        return None
    name, path = str(reference.path[0]), reference.path[1:]
    reader = None if operation.render is None else task.renders[operation.render]
    is_argument = reference.root == "argument"
    return Use(
        trace, task, operation.attempt, name, path, reference.host, is_argument, value, reader
    )


def plugin_uses(trace: Trace, task: TaskRun, attempt: int | None = None) -> list[Use]:
    """What the project's plugins read, leaving out containers that they only went through."""
    uses = {
        (use.is_argument, use.host, use.name, *use.path): use
        for read in plugin_reads(task)
        if attempt in (None, read.operation.attempt)
        and (use := use_at(trace, task, read.operation, read.reference, read.value))
    }
    passed = {key[:length] for key in uses for length in range(len(key))}
    return [use for key, use in uses.items() if key not in passed and use.name != "hostvars"]


def argument(trace: Trace, task: TaskRun, attempt: int, *path: str | int) -> Use:
    """A task argument as the plugin got it."""
    given = task.attempts[attempt].plugin_args or task.attempts[attempt].args
    return Use(
        trace,
        task,
        attempt,
        str(path[0]),
        path[1:],
        is_argument=True,
        seen=given and given.at(*path),
    )


def loop_of(trace: Trace, task: TaskRun) -> Use:
    return Use(trace, task, None, "loop", is_loop=True)


def dependencies(start: Iterable[Use]) -> list[Use]:
    """The uses and all that they rest on, the nearest first."""
    found: dict[object, Use] = {}
    pending = deque(start)
    while pending and len(found) < MOST_USES:
        use = pending.popleft()
        key = (
            id(use.task),
            use.attempt if use.is_loop_item else None,
            use.is_argument,
            use.host,
            use.name,
            use.path,
        )
        if key not in found:
            found[key] = use
            pending.extend(itertools.islice(use.inputs(), MOST_USES))
    return list(found.values())


def source_of(
    trace: Trace, task: TaskRun, render: Render, path: ValuePath, value: Value
) -> Use | None:
    """The variable that holds `value`, which the template put out at `path`."""
    uses = list(uses_in(trace, task, render))
    for use in uses:
        if use.value and use.value.cls == "HostVarsVars" and use.name == "hostvars" and path:
            host = str(use.path[0])
            if task.variable(str(path[0]), host):
                return Use(trace, task, render.attempt, str(path[0]), path[1:], host, reader=render)
    for use in uses:
        if use.value and (held := use.value.at(*path)) and held.same_as(value):
            return use.at(*path)
    return holder(uses, path, value)


def holder(uses: list[Use], path: ValuePath, value: Value) -> Use | None:
    """Code moved the value. Trust a match only under the same key, or if it is the only one."""
    matches = [
        use.at(*inner)
        for use in uses
        if use.value
        for inner, held in itertools.islice(use.value.walk(), _MOST_SEARCHED)
        if held.same_as(value)
    ]
    same_key = [use for use in matches if path and (use.name, *use.path)[-1] == path[-1]]
    if same_key:
        return same_key[0]
    return matches[0] if len(matches) == 1 and value.kind not in ("bool", "NoneType") else None
