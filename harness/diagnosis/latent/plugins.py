"""Tells an evaluation that failed for want of a filter, test or lookup, and names the plugin."""

from harness.diagnosis.operands import words_of
from harness.shapes.signatures import FILTERS, IN_COLLECTIONS, TESTS
from harness.source import jinja
from harness.trace.errors import is_about_a_missing_lookup, plugins_not_loaded
from harness.trace.events import Evaluation, TaskRun
from harness.trace.operation_records import Operation
from harness.trace.operations import failing_operation
from harness.trace.quotations import quotes_name

_NAME_A_PLUGIN = ("map", "select", "reject", "selectattr", "rejectattr")
# What Jinja, and Ansible's table of plugins, raise for a name that they do not have.
_NOT_FOUND = ("TemplateRuntimeError", "KeyError", "TemplateSyntaxError")


def missing_plugin(task: TaskRun, evaluation: Evaluation) -> str | None:
    error = evaluation.error or ""
    failed = [render for render in task.renders[slice(*evaluation.renders)] if render.error]
    if not error or not failed:
        return None
    operation = failing_operation(task, failed[-1])
    if operation and operation.kind == "lookup":
        name = operation.operands[0].value.text or ""
        is_missing = operation.raised and "PluginNotFound" in operation.raised.cause
        return name if is_missing or is_about_a_missing_lookup(error, name) else None
    if operation:
        names = _called_by(operation)
    else:
        # The template did not compile. Some releases quote all of it.
        names = [*jinja.filters_in(failed[-1].text), *plugins_not_loaded(error)]
        error = error.replace(failed[-1].text, "")
    return next((name for name in names if quotes_name(error, name)), None)


def _called_by(operation: Operation) -> list[str]:
    if operation.kind not in ("filter", "test") or not operation.raised:
        return []
    if operation.raised.cause not in _NOT_FOUND:
        return []
    if operation.short_name in _NAME_A_PLUGIN:
        return words_of(operation)[operation.short_name.endswith("attr") :][:1]
    is_known = operation.short_name in (FILTERS if operation.kind == "filter" else TESTS)
    return [] if is_known else [operation.name]


def is_of_a_collection(plugin: str) -> bool:
    """Whether the plugin may only be waiting for its collection to be installed."""
    if "." in plugin:
        return not plugin.startswith("ansible.builtin.")
    return plugin in IN_COLLECTIONS
