"""Hides what operations computed from secrets.

A slice or a digest of a secret is in no other record, so it cannot be sought. In a template or
plugin that met a secret, a computed value therefore shows only what the trace holds elsewhere.
"""

import copy
import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from harness.secrets import MASK, could_be_secret, is_sensitive_name
from harness.trace.events import TaskRun
from harness.trace.operation_records import OperandPath, Operation
from harness.trace.values import Step, Value

COMPUTED_MESSAGE = "The message is hidden, since it may quote part of a secret."


def hide_computed(tasks: Iterable[TaskRun]) -> None:
    """Call this once the known secrets are masked, since the masks show where they were met."""
    # Many tasks read the same large values.
    texts, holds_secret = functools.cache(_texts), functools.cache(_holds_secret)
    for task in tasks:
        _hide_in(task, texts, holds_secret)


def _hide_in(
    task: TaskRun, texts: Callable[[Value], set[str]], holds_secret: Callable[[Value], bool]
) -> None:
    by_template: dict[int | None, list[Operation]] = defaultdict(list)
    for operation in task.operations:
        by_template[operation.render if operation.is_in_template else None].append(operation)

    # A loop has templates for each item, and each may meet the whole list. So what concerns the
    # whole task, or one value, is worked out once.
    @functools.cache
    def in_task() -> set[str]:
        names = {task.loop_var or "", *(variable.name for variable in task.variables)}
        return names.union(*map(texts, set(_recorded_elsewhere(task))))

    @functools.cache
    def beyond_task(value: Value) -> set[str]:
        return texts(value) - in_task()

    for index, operations in by_template.items():
        # A plugin may get a secret from any template.
        renders = task.renders if index is None else [task.renders[index]]
        given = {read.value for render in renders for read in render.reads}
        given |= {value for render in renders if (value := render.result)}
        met = {value for operation in operations for value in _values(operation)}
        if not any(map(holds_secret, given | met)):
            continue
        operands = (operand for operation in operations for operand in operation.operands)
        given.update(operand.value for operand in operands if operand.is_literal)
        known = {operation.name for operation in operations}.union(*map(beyond_task, given))
        masker = _Masker(known, in_task(), beyond_task)
        for operation in operations:
            masker.mask(operation)


class _Masker:
    def __init__(
        self, in_template: set[str], in_task: set[str], beyond_task: Callable[[Value], set[str]]
    ) -> None:
        self._in_template = in_template
        self._in_task = in_task
        self._beyond_task = beyond_task
        self._masked: dict[Value, Value] = {}

    def mask(self, operation: Operation) -> None:
        operation.result = operation.result and self._value(operation.result)
        self._reference(operation.read)
        for operand in operation.operands:
            operand.value = self._value(operand.value)
            self._reference(operand.reference)
        if operation.raised:
            operation.raised.message = COMPUTED_MESSAGE

    def _is_known(self, text: str) -> bool:
        return text in self._in_task or text in self._in_template

    def _reference(self, reference: OperandPath | None) -> None:
        if reference:
            reference.path = tuple(map(self._step, reference.path))

    def _step(self, step: Step) -> Step:
        if isinstance(step, int) or self._is_known(step):
            return step
        return MASK

    def _value(self, value: Value) -> Value:
        """A copy, since values are shared."""
        if self._beyond_task(value) <= self._in_template:
            return value
        if value in self._masked:
            return self._masked[value]
        masked = self._masked[value] = copy.copy(value)
        if value.members is not None:
            masked.members, masked.keys = {}, None
            for position, (step, member) in enumerate(value.members.items()):
                is_shown = value.kind != "dict" or self._is_known(str(step))
                masked.members[step if is_shown else f"{MASK}#{position}"] = self._value(member)
        elif value.text and value.kind not in ("bool", "NoneType"):
            masked.hide(MASK)
        return masked


def _holds_secret(value: Value) -> bool:
    if value.is_secret or value.kind == "vault":
        return True
    for step, member in (value.members or {}).items():
        is_named = member.kind == "str" and isinstance(step, str) and is_sensitive_name(step)
        if (is_named and could_be_secret(member.text or "")) or _holds_secret(member):
            return True
    return False


def _values(operation: Operation) -> Iterator[Value]:
    yield from (operand.value for operand in operation.operands)
    if operation.result:
        yield operation.result


def _recorded_elsewhere(task: TaskRun) -> Iterator[Value]:
    yield from (variable.value for variable in task.variables)
    yield from (call.result for call in task.calls)
    for attempt in task.attempts:
        yield from filter(None, (attempt.item, attempt.plugin_args))


def _texts(value: Value) -> set[str]:
    return {*value.all_keys(), *(leaf.text for leaf in value.leaves() if leaf.text is not None)}
