"""What a project uses that the old release had, and the new one has not.

That is a module which moved to a collection, an option that a module lost, or `include:`. The
probe goes on past each of them, so no run fails there. They are failures all the same. A special
method in a template is lost too, whatever its values are and whether or not forcing got to it.
"""

from collections.abc import Iterator
from dataclasses import replace

from harness.fixes import removals
from harness.trace.changes import Change
from harness.trace.events import Origin, TaskRun, Unsupported
from harness.workflows.compare.sides import Sides


def removals_between(sides: Sides) -> Iterator[Change]:
    trace = sides.after.trace
    # What both lack is no change. They may know a module under different names.
    lacking = {_what(use) for use in sides.before.trace.unsupported}
    tasks = {task.origin[:2]: task for task in trace.tasks if task.origin}
    uses = {(_what(use), use.origin): use for use in reversed(trace.unsupported)}
    for use in reversed(uses.values()):
        if use.origin and _what(use) not in lacking:
            yield _change(sides, use, use.origin, tasks.get(use.origin[:2]))


def special_methods_between(sides: Sides) -> Iterator[Change]:
    """One for each template that the new release has been given."""
    trace = sides.after.trace
    if trace.templating != "2.19" or sides.before.trace.templating == "2.19":
        return
    seen: set[object] = set()
    for task in trace.tasks:
        for render in task.renders:
            name = None if render.origin in seen else removals.special_method_in(render.text)
            if name and (place := trace.sources.of_mention(render.origin, name)):
                seen.add(render.origin)
                change = sides.change(task, "value", "special method", place)
                yield replace(change, name=name, fix=removals.for_special_method(place, name))


def _what(use: Unsupported) -> tuple[str, ...]:
    return use.kind, use.action, use.name if use.kind == "option" else ""


def _change(sides: Sides, use: Unsupported, origin: Origin, task: TaskRun | None) -> Change:
    sources = sides.after.trace.sources
    change = Change(kind="fails", subject=use.kind, name=use.name, detail=use.action)
    place = sources.of_line(origin)
    if task:
        change = replace(change, task=sides.scrub_code(task.name))
        if use.kind == "option":
            place = sources.in_task(task, None, (use.name,))
    key = removals.key_of_action(sources.file(origin.file), origin.line, use.action)
    if key and use.kind != "option":
        place = sources.of_line(Origin(origin.file, key.start_mark.line + 1, None))
    if use.kind == "include":
        fix = removals.for_include(sources.file(origin.file), origin.line, use.action, use.name)
        change = replace(change, fix=fix)
    return sides.at(change, place)
