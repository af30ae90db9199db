"""Finds and classifies the templates that one task rendered."""

import re

from harness.trace.events import Render, TaskRun
from harness.trace.values import Value

_TAGS = re.compile(r"\{%.*?%\}|\{#.*?#\}", re.DOTALL)
_ONE_OUTPUT = re.compile(r"\{\{(?:(?!\{\{).)*\}\}\n?", re.DOTALL)


def is_one_expression(render: Render) -> bool:
    """Whether the template puts out one `{{ }}` and no other text, so that it has one type."""
    if not _TAGS.search(render.text):
        return bool(_ONE_OUTPUT.fullmatch(render.text))
    rest = re.sub(r"\{\{.*?\}\}", "", _TAGS.sub("", render.text), flags=re.DOTALL)
    return not rest.strip() and not re.search(r"\{%-?\s*for\b[^%]*%\}[^%]*\{\{", render.text)


def yields_members(task: TaskRun, attempt: int) -> bool:
    """Whether loop item N is member N of the loop's value. Most lookups rearrange it."""
    if task.loop_with is None:
        return True
    member = task.loop and task.loop.at(attempt)
    item = task.attempts[attempt].item
    return bool(task.loop_with in ("items", "list") and member and item and member.same_as(item))


def loop_renders(task: TaskRun) -> list[Render]:
    return [render for render in task.renders if render.purpose == "loop" and render.parent is None]


def render_of(
    task: TaskRun, attempt: int | None, host: str | None, template: Value
) -> Render | None:
    """The same text may be rendered for several loop items and hosts; take the closest."""
    alike = [render for render in task.renders if render.text == template.text]
    return max(
        alike,
        key=lambda render: (
            render.host == host,
            render.attempt == attempt,
            bool(render.expression),
        ),
        default=None,
    )
