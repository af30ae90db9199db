"""Finds a template's operation in the harness's own parse of the same text."""

import functools

from jinja2 import nodes

from harness.source import jinja
from harness.trace.events import TaskRun
from harness.trace.operation_records import Operation

# A statement's use of an expression may have any node. Of the rest, these can be checked.
_NAMED_BY = {"filter": "name", "test": "name", "variable": "name", "attribute": "attr"}


def text_of(task: TaskRun, operation: Operation) -> str | None:
    """The template or bare expression that the operation is written in."""
    if not operation.is_in_template or operation.render is None:
        return None
    if operation.template:
        return operation.template.text
    return task.renders[operation.render].text


def node_of(task: TaskRun, operation: Operation) -> tuple[jinja.Template, nodes.Expr] | None:
    """The operation's expression. For a test, loop or output, the expression that it uses.

    None if the text does not parse as it did in the run, as with delimiters of its own.
    """
    text = text_of(task, operation)
    template = jinja.parse(text) if text else None
    if template is None or operation.node is None:
        return None
    numbered = _numbered_in(template)
    if operation.node >= len(numbered):
        return None
    node = numbered[operation.node]
    field = _NAMED_BY.get(operation.kind)
    if field and getattr(node, field, None) != operation.name:
        return None
    return template, node


@functools.lru_cache(maxsize=1024)
def _numbered_in(template: jinja.Template) -> list[nodes.Expr]:
    return [node for node in template.tree.find_all(nodes.Expr) if _is_numbered(node)]


def _is_numbered(node: nodes.Expr) -> bool:
    """The nodes that the probe's `jinja_code.py` counts."""
    if isinstance(node, nodes.Const | nodes.TemplateData | nodes.NSRef):
        return False
    return getattr(node, "ctx", "load") == "load"
