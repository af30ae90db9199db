"""Tells the texts that a run made from those that were written down for it.

    material: "{{ lookup('file', 'deploy.key') }}"      # made: a lookup gave it
    short: "{{ material[:8] }}"                         # made: its template read a made text
    banner: "{{ site_name | upper }}"                   # written: so is all that it read

The run is followed in order, and a text keeps the origin that it had where it was first met. So
it needs no following through `register`, `set_fact`, loops or `hostvars`. In a template or plugin
that met a made text, whatever is new counts as made, unless an operation is seen to compute it
from written texts alone.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from harness.shapes.texts import FALSE_WORDS, TRUE_WORDS
from harness.source.plugin_names import short_name
from harness.trace.events import Attempt, ModuleCall, Render, TaskRun
from harness.trace.operation_records import Operation
from harness.trace.sources import Sources
from harness.trace.values import Value

_SHORT_NUMBER = re.compile(r"[-+]?\d{1,5}(\.\d{1,3})?")
_SAYS_NOTHING = TRUE_WORDS | FALSE_WORDS | {"", "none", "null"}
# A key is mostly a name, such as `SecretString`. One like this is data.
_KEY_LIKE_A_TOKEN = re.compile(r"(?=.*\d[A-Za-z]+\d)[\w+/=-]{12,}")
_LOOKUP = re.compile(r"\b(?:lookup|query|q)\s*\(")
_GATHERERS = frozenset({"setup", "gather_facts", "package_facts", "service_facts"})
# Python's own, which give nothing that their arguments do not hold.
_CONVERTERS = frozenset(
    {"str", "repr", "int", "float", "list", "tuple", "set", "dict", "sorted", "to_text"}
)
# Ansible's words about a task, in any result.
_ANSIBLES_KEYS = ("ansible_loop_var", "ansible_index_var", "skip_reason", "skipped_reason")


def is_plain(text: str) -> bool:
    """Whether it reads as a short number or a bool. Types turn on these, and few are secrets."""
    text = text.strip()
    return len(text) < 12 and (text.lower() in _SAYS_NOTHING or bool(_SHORT_NUMBER.fullmatch(text)))


class MadeTexts:
    """`earlier` has those of the runs from which this one took over its other tasks."""

    def __init__(
        self, tasks: list[TaskRun], sources: Sources, earlier: "Iterable[MadeTexts]" = ()
    ) -> None:
        self.made: set[str] = set()
        self.written: set[str] = set()
        # Those of `made` that came straight from a lookup, a module or a plugin.
        self.fetched: set[str] = set()
        for other in earlier:
            self.made |= other.made
            self.written |= other.written
            self.fetched |= other.fetched
        self.written -= self.made
        self._sources = sources
        self._holds_made: dict[Value, bool] = {}
        self._definitions = _files_by_text(tasks)
        for task in tasks:
            self._meet(task.raw_args, is_made=False)
        for task in tasks:
            self._follow(task)

    def _meet(self, value: Value | None, *, is_made: bool, is_fetched: bool = False) -> bool:
        """Give the value's new texts this origin, and say whether it holds a made one."""
        if value is None:
            return False
        if value not in self._holds_made:
            if value.members is not None:
                members = value.members.values()
                held = [self._meet(m, is_made=is_made, is_fetched=is_fetched) for m in members]
                self._holds_made[value] = any(held)
                if value.kind == "dict":
                    self._note_keys(set(map(str, value.members)), is_made)
            else:
                self._note(value.text or "", is_made, is_fetched)
                self._holds_made[value] = value.text in self.made
        return self._holds_made[value]

    def _note(self, text: str, is_made: bool, is_fetched: bool) -> None:
        if text in self.made or text in self.written:
            return
        if not is_made or is_plain(text) or self._is_defined_somewhere(text):
            self.written.add(text)
            return
        self.made.add(text)
        if is_fetched:
            self.fetched.add(text)

    def _note_keys(self, keys: set[str], is_made: bool) -> None:
        for key in keys:
            self._note(key, is_made and bool(_KEY_LIKE_A_TOKEN.fullmatch(key)), is_fetched=False)

    def _is_defined_somewhere(self, text: str) -> bool:
        """A module may well give `nginx` before any task reads the variable that says so."""
        files = self._definitions.get(text, ())
        return any(text in self._sources.file(file).text for file in files)

    def _follow(self, task: TaskRun) -> None:
        # A task's variables are recorded at its end, by when these hold what it made itself.
        own = {task.loop_var or "", "ansible_loop", *task.register, *task.stored_facts}
        for variable in task.variables:
            if variable.name not in own and variable.name != "ansible_facts":
                for layer in variable.layers:
                    self._meet(layer.value, is_made=False)
        operations: dict[int | None, list[Operation]] = defaultdict(list)
        for operation in task.operations:
            operations[operation.render].append(operation)
        tainted: set[int | None] = set()
        for index in _innermost_first(task.renders):
            render = task.renders[index]
            if self._render(task, render, operations[index], own, index in tainted):
                tainted.add(render.parent)
        self._meet(task.loop, is_made=True, is_fetched=True)
        for attempt in task.attempts:
            self._attempt(attempt, has_met_made=None in tainted)
        self._operations(operations[None], is_fetched=True)
        for attempt in task.attempts:
            self._outcome(task, attempt, has_met_made=None in tainted)
        for evaluation in task.evaluations:
            self._meet(evaluation.value, is_made=None in tainted)
        for variable in task.variables:
            self._meet(variable.value, is_made=False)

    def _render(
        self,
        task: TaskRun,
        render: Render,
        operations: list[Operation],
        own: set[str],
        has_made_child: bool,
    ) -> bool:
        """Whether the template met a made text."""
        self.written.add(render.text)
        looks_up = bool(_LOOKUP.search(render.text)) or any(o.kind == "lookup" for o in operations)
        is_made = looks_up or has_made_child
        is_by_plugin = render.purpose == "plugin" and _has_users_plugin(task)
        for read in render.reads:
            is_new = is_by_plugin or read.name in own
            for value in (read.value, read.missing_from):
                is_made |= self._meet(value, is_made=is_new, is_fetched=is_new)
        # A read does not record the members of a container that the template only went through.
        operands = (operand for o in operations for operand in o.operands if operand.reference)
        whole = (operand.value for operand in operands if not operand.value.members)
        is_made = is_made or any(value.text in self.made for value in whole)
        if is_made:
            self._operations(operations, is_fetched=False)
        else:
            for value in (value for operation in operations for value in _values(operation)):
                self._meet(value, is_made=False)
        crash_locals = render.crash.locals.values() if render.crash else ()
        for value in (render.expression, render.result, *crash_locals):
            self._meet(value, is_made=is_made)
        return is_made

    def _operations(self, operations: Iterable[Operation], *, is_fetched: bool) -> None:
        for operation in operations:
            is_made = not _gives_only_what_it_got(operation)
            for operand in operation.operands:
                is_new = not operand.is_literal
                is_made |= self._meet(operand.value, is_made=is_new, is_fetched=is_fetched)
                # An open file, or a lazy filter's generator.
                is_made |= operand.value.text is None and operand.value.members is None
            is_source = is_fetched or operation.kind == "lookup"
            self._meet(operation.result, is_made=is_made, is_fetched=is_source)

    def _attempt(self, attempt: Attempt, *, has_met_made: bool) -> None:
        """What the task was given, and what its modules answered."""
        has_met_made |= self._meet(attempt.item, is_made=True, is_fetched=True)
        for value in (attempt.args, attempt.plugin_args):
            has_met_made |= self._meet(value, is_made=has_met_made)
        for call in attempt.calls:
            if short_name(call.module) in _GATHERERS:
                self._meet(call.result.at("ansible_facts"), is_made=False)
            if not attempt.is_users_plugin:
                self._meet(call.args, is_made=has_met_made)
            if _is_real(call):
                self._result(call.result, is_made=True, is_fetched=True)

    def _outcome(self, task: TaskRun, attempt: Attempt, *, has_met_made: bool) -> None:
        """What its plugin made of that."""
        is_fetched = attempt.is_users_plugin
        is_made = is_fetched or has_met_made or self._meet(attempt.item, is_made=True)
        for call in attempt.calls:
            is_echo = self._meet(call.args, is_made=is_made, is_fetched=is_fetched)
            self._result(call.result, is_made=is_echo)
            for coercion in call.spec.coercions if call.spec else ():
                self._meet(coercion.after, is_made=self._meet(coercion.before, is_made=is_echo))
        is_made |= any(map(_is_real, attempt.calls))
        for file in attempt.files:
            for value in (file.path, file.content):
                self._meet(value, is_made=is_made)
        for value in attempt.crash.locals.values() if attempt.crash else ():
            self._meet(value, is_made=is_made, is_fetched=is_fetched)
        # These are in the user's files, even if a lookup found the file.
        is_loaded = task.short_action == "include_vars" and not is_fetched
        self._result(attempt.result, is_made=is_made and not is_loaded, is_fetched=is_fetched)

    def _result(self, result: Value | None, *, is_made: bool, is_fetched: bool = False) -> None:
        for key in _ANSIBLES_KEYS if result else ():
            self._meet(result and result.at(key), is_made=False)
        self._meet(result, is_made=is_made, is_fetched=is_fetched)


def _files_by_text(tasks: list[TaskRun]) -> dict[str, set[str]]:
    """Where the texts of variables may be written. One that a task set is not written there."""
    found: dict[str, set[str]] = defaultdict(set)
    variables = {variable for task in tasks for variable in task.variables}
    layers = (layer for variable in variables for layer in variable.layers)
    for value, file in {(layer.value, layer.origin.file) for layer in layers if layer.origin}:
        for leaf in value.leaves():
            found[leaf.text or ""].add(file)
    return found


def _innermost_first(renders: list[Render]) -> Iterator[int]:
    """The indexes in the order that the renders ended. They are listed as they began."""
    under_way: list[int] = []
    for index, render in enumerate(renders):
        while under_way and under_way[-1] != render.parent:
            yield under_way.pop()
        under_way.append(index)
    yield from reversed(under_way)


def _gives_only_what_it_got(operation: Operation) -> bool:
    if operation.kind == "call":
        return operation.name.startswith(".") or operation.name in _CONVERTERS
    return operation.kind not in ("lookup", "return") and bool(operation.operands)


def _values(operation: Operation) -> Iterator[Value | None]:
    yield from (operand.value for operand in operation.operands)
    yield operation.result


def _is_real(call: ModuleCall) -> bool:
    """Whether the result is a module's, or stands for one. The harness's own hold no secret."""
    return call.source in ("real", "replay", "supplied")


def _has_users_plugin(task: TaskRun) -> bool:
    return bool(task.attempts) and task.attempts[0].is_users_plugin
