"""Renders a template once for all the hosts, or forced tasks, for which it reads the same values.

    peers: "{% for host in groups.web %}{{ hostvars[host].address }},{% endfor %}"

This gives each of a hundred hosts the same text, from a hundred reads. The first host's result is
kept with its part of the trace, and the others get a copy of both. Only what can do nothing but
read variables is shared: no lookup, no file, no chance, no clock, no warning and no error.
"""

from __future__ import annotations

import re
from typing import Any, Callable, NamedTuple

from .. import record, settings, stored_values, tentative
from ..observe import precedence, renders
from ..patching import around, templating_engine
from ..shapes import parts_of, traits_of
from . import fingerprints, readings
from .copies import copied

# A template that reads less is rendered sooner than its sources are compared.
_FEWEST_SOURCES = 12
_MOST_RESULTS = 4
_UNSTEADY = re.compile(
    r"random|shuffle|password_hash|strftime|vault|\b(?:now|lipsum|lookup|query|q)\b"
    r"|\{%[-+]?\s*(?:include|import|from|extends)"
)
_HAS_ENGINE = bool(templating_engine())
_DATA = ("str", "int", "float", "bool", "NoneType", "list", "dict")


class _Result(NamedTuple):
    manner: tuple[Any, ...]
    fingerprints: list[tuple[readings.Source, str]]
    reading: readings.Reading
    value: Any
    # The trace's part, as the first task had it, and where that began there.
    renders: list[dict[str, Any]]
    operations: list[dict[str, Any]]
    first_render: int
    first_operation: int
    variables: list[tuple[str, str | None]]


# By the template's text.
_results: dict[str, list[_Result]] = {}
# The names and hosts of the variables that the templates in hand have had the trace describe.
_noted: list[tuple[str, str | None]] = []


def install() -> None:
    renders.shortcut = _render_once
    around(record.TaskRecord, "note_variable")(_note_variable)


def forget() -> None:
    _results.clear()
    fingerprints.forget()
    stored_values.forget()


def _note_variable(original: Any, seen: Any, name: str, other: Any = None) -> None:
    _noted.append((name, other and other.host))
    original(seen, name, other)


def _render_once(text: str, variables: Any, evaluate: Any, render: Callable[[], Any]) -> Any:
    seen = record.current
    is_in_process = tentative.is_running or settings.force
    if not is_in_process or seen is None or precedence.scope_of(variables):
        return render()
    # It leaves its variables in the task's templar, which a real worker goes on to use.
    if not settings.force and _is_classic_condition(evaluate):
        return render()
    if "local_variables" in evaluate.keywords:
        return render()
    if not renders.stack:
        _noted.clear()
    if text in _results:
        manner = _manner(text, evaluate, seen)
        for result in _results[text]:
            if result.manner == manner and _fits(result, variables, seen):
                return _repeat(result, variables, seen)
    first_render, first_operation, first_noted = (
        len(seen.renders),
        len(seen.operations),
        len(_noted),
    )
    with readings.taken() as reading, seen.noticing_warnings() as warnings:
        value = render()
    if warnings or not (settings.force or len(reading.sources) >= _FEWEST_SOURCES):
        return value
    trace = seen.renders[first_render:], seen.operations[first_operation:]
    if _is_steady(reading, value, seen) and _is_whole(*trace, first_render, first_operation):
        sources = fingerprints.Sources(variables)
        result = _Result(
            _manner(text, evaluate, seen),
            [(source, sources.fingerprint(source)) for source in reading.sources],
            reading,
            copied(value),
            *trace,
            first_render,
            first_operation,
            list(dict.fromkeys(_noted[first_noted:])),
        )
        _results[text] = [result, *_results.get(text, ())][:_MOST_RESULTS]
    return value


def _manner(text: str, evaluate: Any, seen: record.TaskRecord) -> tuple[Any, ...]:
    """All that decides the result besides the variables. `evaluate` is a method with arguments."""
    if _is_classic_condition(evaluate):
        return fingerprints.of_value(text), evaluate.func
    templar, *arguments = evaluate.args
    state = vars(templar)
    of_templar = [type(state.get("_marker_behavior")), state.get("_fail_on_undefined_errors")]
    if not _HAS_ENGINE:
        environment = state.get("_environment") or templar.environment
        of_templar += type(environment), environment.variable_start_string
    options = [*map(type, arguments[:1]), *arguments[1:], evaluate.keywords]
    purpose = renders.stack[-1].event["purpose"] if renders.stack else seen.purpose
    return fingerprints.of_value(text), evaluate.func, of_templar, options, purpose


def _is_classic_condition(evaluate: Any) -> bool:
    return bool(evaluate.func.__name__ == "_check_conditional")


def _is_steady(reading: readings.Reading, value: Any, seen: record.TaskRecord) -> bool:
    if reading.is_open_ended or seen.truncated:
        return False
    if any(kind not in ("variable", "host variable") for kind, _, _ in reading.sources):
        return False
    parts = map(traits_of, parts_of(value))
    # A lazy container and a host's variables are rendered when they are read.
    return all(
        part.is_plain and part.kind in _DATA and "Lazy" not in part.name and "Host" not in part.name
        for part in parts
    )


def _is_whole(
    own_renders: list[dict[str, Any]],
    operations: list[dict[str, Any]],
    first_render: int,
    first_operation: int,
) -> bool:
    """Whether this part of a trace shows a plain success, and refers to nothing outside itself."""
    for event in own_renders:
        if "error" in event or "untrusted" in event or _UNSTEADY.search(event["text"]):
            return False
    operands = (operand for operation in operations for operand in operation["operands"])
    if any(operand.get("operation", first_operation) < first_operation for operand in operands):
        return False
    in_renders = all(operation.get("render", -1) >= first_render for operation in operations)
    return bool(own_renders) and in_renders


def _fits(result: _Result, variables: Any, seen: record.TaskRecord) -> bool:
    if len(seen.renders) + len(result.renders) >= record.MOST_RENDERS:
        return False
    if len(seen.operations) + len(result.operations) >= record.MOST_OPERATIONS:
        return False
    sources = fingerprints.Sources(variables)
    return all(sources.fingerprint(source) == was for source, was in result.fingerprints)


def _repeat(result: _Result, variables: Any, seen: record.TaskRecord) -> Any:
    readings.current().include(result.reading)
    render_shift = len(seen.renders) - result.first_render
    operation_shift = len(seen.operations) - result.first_operation
    here = renders.place_in(seen)
    outer = renders.stack[-1].index if renders.stack else None
    for event in result.renders:
        parent = outer if event is result.renders[0] else event["parent"] + render_shift
        event = {**event, "moment": None, **here, "parent": parent}
        if event["moment"] is None:
            del event["moment"]
        seen.renders.append(event)
    for operation in result.operations:
        operands = [
            _shifted(operand, "operation", operation_shift) for operand in operation["operands"]
        ]
        operation = _shifted(operation, "render", render_shift)
        seen.operations.append({**operation, "operands": operands, "attempt": here["attempt"]})
    for name, host in result.variables:
        other = None if host is None else precedence.scope_of(variables["hostvars"].raw_get(host))
        seen.note_variable(name, other)
    return copied(result.value)


def _shifted(event: dict[str, Any], key: str, shift: int) -> dict[str, Any]:
    return {**event, key: event[key] + shift} if key in event else event
