"""Finds and classifies the templates that one task rendered."""

from itertools import pairwise

from harness.source import jinja
from harness.trace.events import Render, TaskRun
from harness.trace.values import Value


def is_one_expression(render: Render) -> bool:
    """Whether the template puts out one `{{ }}` and no other text, so that it has one type."""
    segments = jinja.segments(render.text)
    tags = [segment for segment in segments if segment.kind != "text"]
    if all(tag.kind == "output" for tag in tags):
        return len(tags) == 1 and render.text.removesuffix("\n") == tags[0].text
    has_text = any(segment.kind == "text" and segment.text.strip() for segment in segments)
    is_repeated = any(
        tag.keyword == "for" and following.kind == "output" for tag, following in pairwise(tags)
    )
    return not has_text and not is_repeated


def yields_members(task: TaskRun, attempt: int) -> bool:
    """Whether loop item N is member N of the loop's value. Most lookups rearrange it."""
    if task.loop_with is None:
        return True
    member = task.loop and task.loop.at(attempt)
    item = task.attempts[attempt].item
    return bool(task.loop_with in ("items", "list") and member and item and member.same_as(item))


def loop_renders(task: TaskRun) -> list[Render]:
    return [render for render in task.renders if render.purpose == "loop" and render.parent is None]


def looked_up(task: TaskRun, render: Render) -> list[Render]:
    """The files that a template had the `template` lookup render."""
    if "template" not in render.text:
        return []
    stored = {leaf.text for variable in task.variables for leaf in variable.value.leaves()}
    return [each for each in task.children(render) if each.text not in stored]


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
