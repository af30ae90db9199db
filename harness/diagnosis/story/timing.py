"""When a template was rendered, and who ran the task.

Ansible renders a variable's template anew at each use, and asks a block's condition again for each
task. `run_once` and `delegate_to` part the host that works from the host that keeps the result.
"""

from collections.abc import Iterator

from harness.diagnosis.operands import Site
from harness.diagnosis.story.hints import Hints
from harness.diagnosis.story.links import Link
from harness.diagnosis.story.record import BACKED, DECISIVE, LIKELY, POSSIBLE, UNUSUAL, Surprise
from harness.diagnosis.story.setters import setters_of
from harness.diagnosis.story.walk import Walk
from harness.source import jinja
from harness.source.plugin_names import GATHERING
from harness.trace.events import Render, TaskRun
from harness.trace.lineage import Use
from harness.trace.model import Trace
from harness.trace.operations import operations_in
from harness.trace.sources import Place

_OF_ONE_HOST = ("inventory_hostname", "inventory_hostname_short", "group_names", "ansible_facts")
_MOST_SEARCHED = 2000


def surprises(walk: Walk, link: Link, hints: Hints) -> Iterator[Surprise]:
    use = link.use
    if link.kind == "skipped" or (link.kind == "register" and link.task.status == "skipped"):
        yield from _of_skip(walk.trace, link, hints)
    if use is None:
        return
    if use.is_loop_item:
        yield from _inner_item(link, use)
    elif link.kind in ("definition", "include_vars"):
        yield from _recursive(link, use)
        yield from _rendered_anew(walk, link, use, hints)
    elif link.kind in ("set_fact", "register", "facts"):
        yield from _who_ran(walk.trace, link, use)
        yield from _stale(link, use)
    yield from template_keys(link)


def _inner_item(link: Link, use: Use) -> Iterator[Surprise]:
    setters = setters_of(use.trace)
    outer = next((t for t in setters.loops_around(use.task) if t.loop_var == use.name), None)
    holder = link.parent
    if outer is None:
        return
    details = {"item": use.name, "task": use.task.name}
    if (
        holder
        and holder.kind == "definition"
        and not setters.lies_in(holder.place, use.task.origin)
    ):
        weight = DECISIVE if setters.lies_in(holder.place, outer.origin) else LIKELY
        yield Surprise(
            "late_item", holder.subject, holder.place, weight, link.place, details, task=use.task
        )
        return
    asked = use.trace.sources.of_mention(use.reader.origin, use.name) if use.reader else None
    weight = UNUSUAL
    gap = link.parent.gap if link.parent else None
    if gap and any(ran.item and ran.item.at(*use.path, gap.key) for ran in outer.attempts):
        asked, weight = gap.site.place, DECISIVE
    other = use.trace.sources.of_line(outer.origin)
    yield Surprise("inner_item", use.name, asked or link.place, weight, other, details)


def _recursive(link: Link, use: Use) -> Iterator[Surprise]:
    for render in link.renders:
        reads = (read for read in render.reads if read.name == use.name and read.host == use.host)
        if render.has_failed and any(reads) and "recurs" in _error(link.task, render):
            lost = next(
                (child.place for child in link.children if child.kind == "overridden"), None
            )
            is_member = use.stored is not None and use.stored.members is not None
            place = use.trace.sources.of_text(render.origin) if is_member else link.place
            yield Surprise("recursive", use.name, place, DECISIVE, lost, is_shown=True)


def _error(task: TaskRun, render: Render) -> str:
    return f"{render.error} {task.message}".lower()


def _rendered_anew(walk: Walk, link: Link, use: Use, hints: Hints) -> Iterator[Surprise]:
    """The variable gave another value at an earlier use."""
    made = use.production
    if made is None or made.render.result is None or made.render.has_failed:
        return
    behind = [below for below in link.behind() if below is not link]
    if any(
        below.kind == "loop" or below.source.endswith(("task vars", "params")) for below in behind
    ):
        return
    trace, now = walk.trace, made.render
    for task, render in _earlier_renders(trace, made.task, now):
        if render.result is None or render.has_failed or render.result.same_as(made.render.result):
            continue
        later = [
            below
            for below in behind
            if below.kind in ("set_fact", "register", "include_vars")
            and trace.position(below.task) >= trace.position(task)
        ]
        if _reads_differ(render, now) and not later:
            return
        is_in_story = any(render in other.renders for other in walk.links)
        details = {"then": render.result.preview(30), "now": made.render.result.preview(30)}
        details["task"] = task.name
        other = later[0].place if later else trace.sources.of_line(task.origin)
        weight = BACKED if is_in_story or hints.wants(render.result) else LIKELY
        yield Surprise("rendered_anew", use.name, link.place, weight, other, details, task=task)
        return


def _earlier_renders(trace: Trace, task: TaskRun, now: Render) -> Iterator[tuple[TaskRun, Render]]:
    """The same template for the same host, the first use first."""
    for other in trace.tasks_by_host.get(task.host, [])[:_MOST_SEARCHED]:
        if trace.position(other) > trace.position(task):
            return
        for render in other.renders:
            is_same = (render.text, render.origin, render.host) == (now.text, now.origin, now.host)
            if is_same and render is not now:
                yield other, render


def _reads_differ(first: Render, second: Render) -> bool:
    values = {(read.name, read.path): read.value for read in first.reads}
    return any(
        (read.name, read.path) not in values or not values[read.name, read.path].same_as(read.value)
        for read in second.reads
    )


def template_keys(link: Link) -> Iterator[Surprise]:
    use = link.use
    if use is None or use.value is None or link.kind in ("register", "facts"):
        return
    for path, _ in use.value.walk():
        if path and jinja.has_tags(str(path[-1])):
            root = use.at(*path).root
            place = root.place
            if root.layer and not root.setter:
                place = use.trace.sources.of_variable(root.layer, root.name, root.path, key=True)
            gap = link.parent.gap if link.parent else None
            weight = DECISIVE if gap and len(path) == 1 else LIKELY
            yield Surprise(
                "template_key", use.label, place, weight, details={"text": str(path[-1])}
            )
            return


def _of_skip(trace: Trace, link: Link, hints: Hints) -> Iterator[Surprise]:
    """Why a task was skipped. It weighs most where a name is absent for that reason."""
    task, parent = link.task, link.parent
    condition = next((child for child in link.children[::-1] if child.kind == "condition"), None)
    place = condition.place if condition else trace.sources.in_task(task, "when")
    is_fatal = bool(parent and parent.gap and parent.gap.is_fatal)
    weight = DECISIVE if is_fatal else LIKELY
    details = {"task": task.name, "first": task.host}
    if any(call.result.at("skipped") for call in task.calls):
        weight = max(weight, BACKED) if link.use and link.use.path else weight
        place = trace.sources.of_line(task.origin)
        yield Surprise("check_mode", link.subject, place, weight, None, details, is_fatal)
    elif task.run_once and condition and _is_about_one_host(condition):
        other = trace.sources.in_task(task, "run_once")
        yield Surprise("run_once_skipped", link.subject, place, weight, other, details, is_fatal)
    elif condition and (turner := _turner(trace, condition)):
        details["other"] = turner.subject
        other = turner.place
        yield Surprise("condition_turned", link.subject, place, weight, other, details, is_fatal)
    elif link.use and (asked := _asks_if_defined(link.use)):
        yield Surprise("skipped_is_defined", link.subject, asked, LIKELY, link.place, details)
    elif link.kind == "skipped" and not is_fatal:
        # It may have been there to add the key that is absent.
        lacks_key = any(above.gap and above.gap.is_fatal for above in list(link.above())[:2])
        weight = LIKELY if lacks_key or hints.wants(task.raw_args.at(link.subject)) else POSSIBLE
        yield Surprise("skipped_setter", link.subject, place, weight, link.place, details)


def _is_about_one_host(link: Link) -> bool:
    for below in link.behind():
        if below.use and below.use.name in _OF_ONE_HOST:
            return True
        if below.kind in ("facts", "register") or below.source.startswith("host"):
            return True
        if below.source.startswith("group") and below.source != "group all":
            return True
    return link.kind == "condition" and any(below.gap for below in link.behind())


def _turner(trace: Trace, condition: Link) -> Link | None:
    """What a task under the very same condition set, so that the condition no longer holds."""
    origin = condition.renders[0].origin
    for below in condition.behind():
        is_set = below.kind in ("set_fact", "register", "facts")
        is_other = is_set and below.task.origin != condition.task.origin
        if is_other and origin and any(render.origin == origin for render in below.task.renders):
            return below
    return None


def _asks_if_defined(use: Use) -> Place | None:
    for operation in operations_in(use.task, use.reader) if use.reader and not use.path else ():
        asks = operation.short_name in ("defined", "undefined", "default", "d")
        reference = operation.operands[0].reference if asks else None
        if reference and reference.path == (use.name,):
            return Site(use.trace, use.task, operation).place
    return None


def _who_ran(trace: Trace, link: Link, use: Use) -> Iterator[Surprise]:
    task, host = link.task, use.host or use.task.host
    details = {"task": task.name, "first": task.host, "host": host}
    if task.run_once and task.host != host and task.status != "skipped":
        behind = (child for child in (*link.children, *link.shared) if child.kind != "condition")
        is_of_host = link.kind != "set_fact" or any(map(_is_about_one_host, behind))
        weight = POSSIBLE
        if is_of_host and task.delegate_to is None:
            weight = LIKELY if link.kind == "set_fact" else UNUSUAL
        place = trace.sources.in_task(task, "run_once")
        yield Surprise("run_once", use.label, place, weight, link.place, details)
    elif task.delegate_to and task.host == host and task.short_action in GATHERING:
        place = trace.sources.in_task(task, "delegate_to")
        yield Surprise("foreign_facts", use.label, place, LIKELY, None, details)


def _stale(link: Link, use: Use) -> Iterator[Surprise]:
    """A fact outlives the include or role that set it, and so greets the next run of that."""
    behind = (*link.children, *link.shared) if link.kind == "set_fact" else ()
    for other in behind:
        if other.task.origin != link.task.origin or other.task is link.task:
            continue
        # A fact that grows with each run is meant to last.
        is_kept = bool(other.value and link.value and other.value.same_as(link.value))
        if other.kind == "skipped" or (other.kind == "set_fact" and is_kept):
            yield Surprise("stale_fact", use.name, link.place, LIKELY)
            return
