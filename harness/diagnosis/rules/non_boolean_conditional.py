"""From 2.19 a condition must give a bool. Before, anything truthy would do."""

from collections.abc import Iterator
from typing import Any

from harness.diagnosis.expressions import references
from harness.diagnosis.finding import Finding, located, related
from harness.diagnosis.remedies import MakeBool, Remedy, Retype
from harness.diagnosis.steps import step, steps_to
from harness.shapes.kinds import article
from harness.shapes.texts import appearance
from harness.source import yaml
from harness.trace.events import Render
from harness.trace.failure import Failure
from harness.trace.lineage import Use, uses_in
from harness.trace.values import Value

NAME = "non-boolean-conditional"
ORDER = 60


def find_in_failure(failure: Failure) -> Iterator[Finding]:
    task, sources = failure.task, failure.trace.sources
    render = failure.broken[0] if failure.broken else None
    gave = render.expression if render and render.purpose == "condition" else None
    if failure.trace.templating != "2.19":
        return
    if render and (gave is None or gave.kind in ("bool", "undefined") or failure.operation):
        return
    if render is None and not _has_condition_that_is_no_text(failure):
        return
    common: dict[str, Any] = {
        "rule": NAME,
        "severity": "error",
        "host": task.host,
        "task": task.name,
        "expected_type": "bool",
    }
    if render is None or gave is None:
        if task.short_action == "assert":
            place = sources.in_task(task, None, ("that",))
        else:
            place = sources.in_task(task, "when")
        yield Finding(
            message="YAML did not read this condition as text, and a condition must be text or a "
            "bool",
            fix="put quotes around the whole condition; `: ` inside it makes it a dict",
            **common,
            **located(place),
        )
        return
    value = gave
    place = sources.of_text(render.origin) or sources.in_task(task, "when")
    use = _tested(failure, render, value)
    remedy: Remedy = MakeBool(place, value, use)
    label = f"gives {article(value.kind)}"
    also = related(use.root.place, article(value.kind)) if use else ()
    if use and (corrected := _as_a_bool(use)):
        also = related(place, "tested here")
        place, remedy, label = use.root.place, corrected, "a str, not a bool"
    named = use or _first_loose(failure, render)
    name = named.root.label if named else None
    subject = f"`{use.label}`" if use else "its result"
    yield Finding(
        message=f"a condition must give a bool on Ansible {failure.trace.ansible}, and {subject} "
        f"is {article(value.kind)}",
        fix="compare the value with something, so that the condition gives a bool",
        variable=name,
        actual_type=value.kind,
        label=label,
        remedies=(remedy,),
        related=also,
        steps=(
            *(steps_to(use) if use else ()),
            step("condition", render.text[:40], value, "not a bool"),
        ),
        **common,
        **located(place),
    )


def _has_condition_that_is_no_text(failure: Failure) -> bool:
    task = failure.task
    if task.short_action == "assert" and (that := task.raw_args.at("that")):
        conditions = (that.members or {}).values() if that.kind == "list" else [that]
        if not failure.assertion and any(one.kind == "dict" for one in conditions):
            return True
    has_started = failure.attempt is not None and failure.attempt.plugin_args is not None
    if has_started:
        return False
    when = yaml.at(failure.trace.sources.node_at(task.origin), "when")
    return any(isinstance(node, yaml.MappingNode) for _, node in yaml.walk(when))


def _tested(failure: Failure, render: Render, result: Value) -> Use | None:
    """The variable whose own value became the result. `a and b` gives either, so it has none."""
    uses = list(uses_in(failure.trace, failure.task, render))
    if len(set(references(render.text))) > 1 and len(uses) > 1:
        return None
    return next((use for use in uses if use.value and use.value.same_as(result)), None)


def _first_loose(failure: Failure, render: Render) -> Use | None:
    uses = list(uses_in(failure.trace, failure.task, render))
    loose = (use for use in uses if use.value and use.value.kind != "bool")
    return next(loose, next(iter(uses), None))


def _as_a_bool(use: Use) -> Retype | None:
    """A literal such as INI's `true` was meant as a bool, so it is the thing to correct."""
    place = None if use.root.production or use.root.setter else use.root.place
    apparent = appearance(use.value)
    if place is None or place.text is None or apparent is None or apparent[0] != "bool":
        return None
    return Retype(place, apparent[1])
