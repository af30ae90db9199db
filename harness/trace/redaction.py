"""Takes a run's secrets out of its trace: out of values, keys, paths, names and messages."""

import copy
from collections.abc import Collection
from typing import TypeVar

import msgspec

from harness.secrets import COMMON_WORD, MASK
from harness.trace.errors import MISSING_PLUGIN
from harness.trace.events import Crash, Render, TaskRun, Variable, WrittenFile
from harness.trace.legible_files import legible_text
from harness.trace.model import Trace
from harness.trace.operation_records import Operation, Raised
from harness.trace.operation_secrets import hide_computed
from harness.trace.secret_values import SecretValues, is_telling
from harness.trace.values import Step, Value, ValuePath

NO_LOG_MESSAGE = "The message is hidden, since the task has no_log."

T = TypeVar("T")


def redact(
    trace: Trace,
    values: Collection[Value],
    variables: Collection[Variable],
    operands: Collection[Value] = (),
) -> None:
    found = SecretValues(trace)
    found.find(values, variables)
    if trace.secrets or found.unrecorded:
        _Scrubber(trace, found).scrub([*values, *operands], variables)
    hide_computed(trace.tasks)
    for task in trace.tasks:
        if task.no_log:
            _hide_task(task)


class _Scrubber:
    def __init__(self, trace: Trace, found: SecretValues) -> None:
        self._trace = trace
        self._secrets = trace.secrets
        self._secret_keys = found.keys
        # A secret that was not recorded cannot be sought, so messages are withheld like the output.
        self._message = self._secrets.scrub_output if found.unrecorded else self._secrets.scrub
        # A name gets the same mask everywhere and no other name gets it, so paths still lead on.
        self._masks: dict[str, str] = {}
        self._mask_counts: dict[str, int] = {}
        self._rendered = {
            render.result.text for task in trace.tasks for render in task.renders if render.result
        }
        # An inventory's hosts are written there for all to read, and users select them by name.
        self._added_hosts = {
            name.text
            for task in trace.tasks
            for attempt in task.attempts
            if attempt.result and (name := attempt.result.at("add_host", "host_name"))
        }

    def scrub(self, values: Collection[Value], variables: Collection[Variable]) -> None:
        trace = self._trace
        for value in values:
            self._encoded_content(value)
        for task in trace.tasks:
            for file in (file for attempt in task.attempts for file in attempt.files):
                self._file(task, file)
        for value in values:
            self._value(value)
        for variable in variables:
            self._variable(variable)
        for task in trace.tasks:
            self._task(task)
        for heading in (*trace.tasks, *trace.unfinished):
            heading.name, heading.host = self._secrets.scrub(heading.name), self._host(heading.host)
        for missing in trace.missing:
            missing.name = self._secrets.scrub(missing.name)
        for play in trace.plays:
            play.name, play.pattern = self._secrets.scrub(play.name), self._host(play.pattern)
        failures = (attempt for source in trace.unparsed for attempt in source.attempts)
        for error in filter(None, (trace.fatal, *failures, *trace.load_failures.values())):
            error.message = self._message(error.message)
        for warning in trace.warnings:
            warning.message = self._secrets.scrub_output(warning.message)
        trace.facts = {
            self._host(host): {self._variable_name(name): value for name, value in facts.items()}
            for host, facts in trace.facts.items()
        }
        if trace.failed_hosts:
            trace.failed_hosts = set(map(self._host, trace.failed_hosts))

    def _name(self, name: str) -> str:
        if name not in self._masks:
            is_made_from_secret = name in self._secret_keys
            scrub = self._secrets.scrub if is_made_from_secret else self._secrets.scrub_name
            mask = scrub(name)
            if mask != name:
                count = self._mask_counts[mask] = self._mask_counts.get(mask, 0) + 1
                if count > 1:
                    mask = f"{mask}#{count}"
            self._masks[name] = mask
        return self._masks[name]

    def _variable_name(self, name: str) -> str:
        """A variable named `postgresql` keeps its name where that is also a secret's text."""
        is_by_chance = COMMON_WORD.fullmatch(name) and name not in self._rendered
        return name if is_by_chance else self._name(name)

    def _host(self, host: str) -> str:
        return self._name(host) if host in self._added_hosts else host

    def _step(self, step: Step) -> Step:
        mask = self._name(str(step))
        return step if mask == str(step) else mask

    def _path(self, path: ValuePath) -> ValuePath:
        return tuple(map(self._step, path))

    def _encoded_content(self, value: Value) -> None:
        """Mask the secrets in a file that `slurp` read, and leave it fit to be decoded."""
        encoding, content = value.at("encoding"), value.at("content")
        if encoding and encoding.text == "base64" and content and content.text:
            shown = self._secrets.scrub_base64(content.text)
            if shown != content.text:
                self._secrets.add_whole(content.text)
                content.hide(shown)
        for member in (value.members or {}).values():
            if member.members:
                self._encoded_content(member)

    def _value(self, value: Value) -> None:
        if value.members:
            if value.kind == "dict":
                value.members = {self._step(key): each for key, each in value.members.items()}
            if value.keys:
                value.keys = {key: each for key, each in value.keys.items() if key in value.members}
            for member in value.members.values():
                self._value(member)
        elif value.text and is_telling(value):
            shown = self._secrets.scrub(value.text)
            if shown != value.text:
                value.hide(shown)

    def _variable(self, variable: Variable) -> None:
        variable.name = self._variable_name(variable.name)
        variable.host = variable.host and self._host(variable.host)
        for layer in variable.layers:
            layer.entity = layer.entity and self._host(layer.entity)
            if layer.origin and self._trace.sources.is_encrypted(layer.origin.file):
                layer.value = _hidden(layer.value)
                if layer is variable.layers[-1]:
                    variable.value = layer.value

    def _task(self, task: TaskRun) -> None:
        task.message = task.message and self._message(task.message)
        task.register = list(map(self._variable_name, task.register))
        for attempt in task.attempts:
            attempt.message = attempt.message and self._message(attempt.message)
            self._crash(attempt.crash)
        for check in filter(None, (call.spec for call in task.calls)):
            check.reason = self._secrets.scrub(check.reason)
            for coercion in check.coercions:
                coercion.path = self._path(coercion.path)
        for render in task.renders:
            self._render(render)
        for operation in task.operations:
            self._operation(operation)
        for evaluation in task.evaluations:
            evaluation.error = evaluation.error and self._message(evaluation.error)
            evaluation.text = self._secrets.scrub(evaluation.text)
            evaluation.needs = tuple(
                need._replace(text=self._secrets.scrub(need.text)) for need in evaluation.needs
            )
            evaluation.stand_ins = tuple(
                (self._secrets.scrub(name), kind) for name, kind in evaluation.stand_ins
            )

    def _file(self, task: TaskRun, file: WrittenFile) -> None:
        content = file.content
        if content is None or not content.text:
            return
        if content.kind == "bytes":
            # A vaulted file that is no UTF-8 is known only by how it reads as UTF-8.
            if content.text.encode("latin-1").decode(errors="replace") in self._secrets:
                content.hide(MASK)
        elif not self._secrets.doubt:
            shown = legible_text(task, content.text, self._secrets)
            if shown != content.text:
                file.content = copy.copy(content)
                file.content.hide(shown)

    def _operation(self, operation: Operation) -> None:
        operation.name = self._variable_name(operation.name)
        if operation.raised:
            operation.raised.message = self._message(operation.raised.message)
        references = (operation.read, *(operand.reference for operand in operation.operands))
        for reference in filter(None, references):
            name = (self._variable_name(str(step)) for step in reference.path[:1])
            reference.path = (*name, *self._path(reference.path[1:]))
            reference.host = reference.host and self._host(reference.host)

    def _render(self, render: Render) -> None:
        render.text = self._secrets.scrub(render.text)
        render.error = render.error and self._message(render.error)
        render.host = render.host and self._host(render.host)
        self._crash(render.crash)
        for read in render.reads:
            read.name, read.path = self._variable_name(read.name), self._path(read.path)
            read.host = read.host and self._host(read.host)
        for part in render.refused or ():
            part.path = self._path(part.path)

    def _crash(self, crash: Crash | None) -> None:
        if crash:
            crash.message = self._message(crash.message)


def _hidden(value: Value) -> Value:
    """A copy with kinds only. Values are shared, so the original must stay as it is."""
    hidden = copy.copy(value)
    if value.members is not None:
        hidden.members = {step: _hidden(member) for step, member in value.members.items()}
    elif value.text is not None and not (value.is_template and not value.is_secret):
        hidden.hide(MASK)
    return hidden


def _hide_task(task: TaskRun) -> None:
    _hide_values(task)
    for outcome in (task, *task.attempts):
        outcome.message = outcome.message and NO_LOG_MESSAGE  # type: ignore[attr-defined]
    for render in task.renders:
        render.error = render.error and NO_LOG_MESSAGE
    for evaluation in task.evaluations:
        if evaluation.error and evaluation.fault != "refused":
            # A filter's name that is written in the template is code, and no value.
            missing = MISSING_PLUGIN.search(evaluation.error)
            is_code = missing and any(missing[1] in render.text for render in task.renders)
            evaluation.error = missing[0] if missing and is_code else NO_LOG_MESSAGE
    for file in (file for attempt in task.attempts for file in attempt.files):
        # Also where the text looks like a template.
        if file.content:
            file.content.hide(MASK)
    for warning in task.warnings:
        # A deprecation is about code, where a warning often quotes a value.
        if warning.kind == "warning":
            warning.message = NO_LOG_MESSAGE


def _hide_values(part: T) -> T:
    if isinstance(part, Value):
        return _hidden(part)  # type: ignore[return-value]
    if isinstance(part, Crash):
        part.message = NO_LOG_MESSAGE
        part.locals = {name: _hidden(value) for name, value in part.locals.items()}
    elif isinstance(part, Raised):
        part.message = NO_LOG_MESSAGE
    elif isinstance(part, msgspec.Struct) and not part.__struct_config__.frozen:
        for name in part.__struct_fields__:
            setattr(part, name, _hide_values(getattr(part, name)))
    elif isinstance(part, list):
        part[:] = map(_hide_values, part)
    return part
