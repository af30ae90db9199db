"""Why a name or a key is absent: where it does exist, and why that does not reach here.

Each function gives the reasons that it knows, and the first of all is the one told. If the task
failed on the gap, that reason is shown. If a `default` took the gap, it is only suspected.
"""

from collections.abc import Iterator
from dataclasses import replace

from harness.diagnosis.likeness import nearest
from harness.diagnosis.story.absent_keys import for_key
from harness.diagnosis.story.gaps import Gap, leading, reason_for
from harness.diagnosis.story.hints import Hints
from harness.diagnosis.story.links import Link, source_of
from harness.diagnosis.story.record import DECISIVE, LIKELY, PLAIN, POSSIBLE, Surprise
from harness.diagnosis.story.setters import setters_of
from harness.diagnosis.story.spelling import misspelt
from harness.diagnosis.story.templates import texts_of
from harness.diagnosis.story.walk import Walk
from harness.diagnosis.witnesses import given_as_it_is
from harness.source import jinja, yaml
from harness.source.definitions import Definition
from harness.source.jinja_scopes import bindings
from harness.source.plugin_names import GATHERING
from harness.trace.events import Origin, TaskRun
from harness.trace.lineage import Use
from harness.trace.sources import Place
from harness.trace.values import dotted

# A `default` is there for these, so they are no surprise behind one.
_EXPECTED = (
    "skipped",
    "skipped_result",
    "failed_result",
    "nowhere",
    "no_such_fact",
    "no_key",
    "sibling",
    "not_run",
    "other_inventory",
)
# Ansible knows these from the inventory or the connection, and does not gather them.
_NO_FACTS = ("ansible_host", "ansible_port", "ansible_user", "ansible_ssh_", "ansible_become")


def surprises(walk: Walk, link: Link, hints: Hints) -> Iterator[Surprise]:
    gap = link.gap
    if gap is None:
        return
    reasons = for_key(gap, gap.holder) if gap.holder else for_variable(gap, link)
    reason = next(reasons, None)
    if reason is None:
        return
    holder = gap.holder.name if gap.holder else ""
    details = {"key": str(gap.key), "holder": holder, "host": gap.host, **reason.details}
    reason = replace(reason, details=details, asked_at=gap.site.place)
    if gap.gave_none:
        yield replace(reason, weight=DECISIVE, is_shown=True)
    elif gap.is_fatal:
        yield replace(reason, is_shown=reason.weight >= PLAIN)
    elif reason.cause in _EXPECTED:
        yield replace(reason, weight=POSSIBLE)
    else:
        yield replace(reason, weight=min(reason.weight, LIKELY))


def for_variable(gap: Gap, link: Link) -> Iterator[Surprise]:
    near = [] if gap.is_in_facts else list(_near_variables(gap))
    if not gap.is_in_facts:
        yield from _in_templates(gap)
        # A definition that is misspelt is the one that should have reached here.
        yield from (reason for reason in near if reason.place != gap.site.place)
        yield from _in_tasks(gap, link)
        yield from _in_variables(gap)
    yield from _of_facts(gap)
    if not gap.is_in_facts:
        yield from _in_files(gap)
        yield from near
    else:
        yield from _near_facts(gap)
        yield reason_for(gap, "no_such_fact", weight=PLAIN)
    if gap.key == "item" and gap.site.task.loop_var != "item":
        yield reason_for(gap, "no_loop", task=gap.site.task.name)
    yield reason_for(gap, "nowhere", weight=PLAIN)


def _in_templates(gap: Gap) -> Iterator[Surprise]:
    site, task = gap.site, gap.site.task
    if site.operation.render is None or not site.operation.is_in_template or gap.other_host:
        return
    render = task.renders[site.operation.render]
    texts = texts_of(site.trace.sources, render)
    own = next((text for text in texts if text.file == site.operation.file), None)
    is_bound = any(b.name == gap.key for text in texts for b in bindings(text.template))
    while own and own.opener:
        own, inclusion = own.opener
        use = Use(site.trace, task, site.operation.attempt, str(gap.key))
        if not inclusion.has_context and (use.variable or is_bound or gap.key == task.loop_var):
            reason = reason_for(gap, "no_context", use.place, statement=inclusion.kind)
            yield leading(reason, own.place(own.line(inclusion.name)))
    if render.parent is not None:
        texts = [*texts, *texts_of(site.trace.sources, task.renders[render.parent])]
    for text in texts:
        for binding in (b for b in bindings(text.template) if b.name == gap.key):
            place = text.place(text.line(binding.target))
            if binding.scopes:
                # A `set` in a loop is blamed at its own line.
                yield reason_for(gap, "jinja_scope", place, PLAIN, scope=binding.scope_name)
            elif text.opener and site.place and site.place.file != text.file:
                opener, inclusion = text.opener
                reason = reason_for(gap, "jinja_file", place, statement=inclusion.kind)
                yield leading(reason, opener.place(opener.line(inclusion.name)))
            else:
                yield reason_for(gap, "jinja_unset", place, PLAIN)


def _in_tasks(gap: Gap, link: Link) -> Iterator[Surprise]:
    """The tasks of the run that set the name, or would have."""
    trace, task, name = gap.site.trace, gap.site.task, str(gap.key)
    setters = setters_of(trace)
    ran = [other for other in setters.tasks(name) if other.status != "skipped"]
    before = [other for other in ran if trace.position(other) < trace.position(task)]
    for other in before:
        if other.delegate_to and gap.host in _delegates(other) - {other.host}:
            reason = reason_for(gap, "delegated", task=other.name, first=other.host)
            place = trace.sources.in_task(other, "delegate_to")
            yield leading(reason, place)
    for other in before[::-1] if gap.is_fatal else ():
        if other.host == gap.host and setters.has_keyword(other, "delegate_facts"):
            reason = reason_for(gap, "delegated_away", task=other.name)
            yield leading(reason, trace.sources.in_task(other, "delegate_facts"))
        if other.host == gap.host and name in other.set_fact_names:
            reason = reason_for(gap, "omitted", task=other.name)
            is_omitted = any(jinja.mentions(render.text, "omit") for render in other.renders)
            if is_omitted and name not in other.stored_facts:
                yield leading(reason, setters.place_in(other, name))
    elsewhere = [other for other in before if other.host != gap.host]
    skipped = [child for child in link.children if child.kind == "skipped"]
    # Where another host ran the very task, the name was meant to be read from that host.
    if skipped and not (elsewhere and elsewhere[-1].origin == skipped[0].task.origin):
        reason = reason_for(gap, "skipped", skipped[0].place, PLAIN, task=skipped[0].task.name)
        conditions = (*skipped[0].children, *skipped[0].shared)
        yield leading(reason, next((condition.place for condition in conditions), None))
    for other in reversed(elsewhere):
        if other.short_action not in GATHERING:
            place = setters.place_in(other, name)
            yield reason_for(gap, "other_host", place, task=other.name, other=other.host)
    if name in task.set_fact_names and gap.is_fatal and not gap.other_host:
        place = setters.place_in(task, name)
        if place and gap.site.place and place.line != gap.site.place.line:
            yield reason_for(gap, "same_task", place)
        yield reason_for(gap, "no_first_value")


def _delegates(task: TaskRun) -> set[str]:
    """The hosts that a task was delegated to, as written or as rendered."""
    assert task.delegate_to is not None
    results = (render.result for render in task.renders if render.text == task.delegate_to.text)
    names = {value.text or "" for value in (task.delegate_to, *results) if value}
    items = {attempt.item.text or "" for attempt in task.attempts if attempt.item}
    return names | items if task.delegate_to.is_template else names


def _in_variables(gap: Gap) -> Iterator[Surprise]:
    """The probe records the namesakes of a variable that a task failed without."""
    trace, task = gap.site.trace, gap.site.task
    for variable in task.variables:
        if variable.name != gap.key or variable.host == gap.other_host:
            continue
        use = Use(trace, task, None, variable.name, host=variable.host)
        source = source_of(use.layer) if use.layer else "Ansible"
        if variable.host is None and gap.host == task.host:
            yield reason_for(gap, "not_in_hostvars", use.place, source=source)
        elif use.layer and use.layer.source not in ("facts", "magic"):
            is_of_play = variable.host is None and not source.startswith(("host", "group", "set_"))
            cause = "not_in_hostvars" if is_of_play else "other_inventory"
            yield reason_for(gap, cause, use.place, source=source, other=variable.host or task.host)
    if not gap.site.operation.is_in_template and task.raw_args.at(gap.key):
        yield reason_for(gap, "argument", trace.sources.in_task(task, None, (gap.key,)))


def _of_facts(gap: Gap) -> Iterator[Surprise]:
    trace, task, name = gap.site.trace, gap.site.task, str(gap.key)
    if not gap.is_in_facts and (not name.startswith("ansible_") or name.startswith(_NO_FACTS)):
        return
    gathered = setters_of(trace).of_actions(GATHERING, task)
    for other in gathered:
        if other.delegate_to and other.host != gap.host and gap.host in _delegates(other):
            if not setters_of(trace).has_keyword(other, "delegate_facts"):
                reason = reason_for(gap, "delegated", task=other.name, first=other.host)
                place = trace.sources.in_task(other, "delegate_to")
                yield leading(reason, place)
            return
    own = [other for other in gathered if other.host == gap.host or other.run_once]
    play = trace.plays[task.play].origin if 0 <= task.play < len(trace.plays) else None
    if not own and gap.host != task.host:
        yield reason_for(gap, "peer_not_gathered", _in_play(gap, play, "hosts"))
    elif not own:
        yield leading(reason_for(gap, "not_gathered"), _in_play(gap, play, "gather_facts"))
    elif place := _narrowing(gap, own[-1]):
        yield leading(reason_for(gap, "subset", weight=LIKELY), place)
    if own and gap.is_in_facts and name.startswith("ansible_"):
        yield reason_for(gap, "fact_prefix", near=name.removeprefix("ansible_"))


def _in_play(gap: Gap, play: Origin | None, keyword: str) -> Place | None:
    node = gap.site.trace.sources.node_at(play)
    entry = yaml.child(node, keyword) if node else None
    if play is None or entry is None:
        return None
    return gap.site.trace.sources.of_text(Origin(play.file, *yaml.position(entry[1])))


def _narrowing(gap: Gap, gathering: TaskRun) -> Place | None:
    """Where a play or a `setup` task asks for only some of the facts."""
    trace = gap.site.trace
    for keyword in ("filter", "gather_subset"):
        if place := _in_play(gap, trace.plays[gathering.play].origin, keyword):
            return place
        if gathering.short_action == "setup" and gathering.raw_args.at(keyword):
            return trace.sources.in_task(gathering, None, (keyword,))
    return None


def _in_files(gap: Gap) -> Iterator[Surprise]:
    """The project's definitions that the trace does not have, the most telling first."""
    setters = setters_of(gap.site.trace)
    reasons = [_out_of_reach(gap, found) for found in setters.definitions(str(gap.key))]
    yield from sorted(filter(None, reasons), key=lambda reason: -reason.weight)


def _out_of_reach(gap: Gap, definition: Definition) -> Surprise | None:
    trace, task = gap.site.trace, gap.site.task
    setters = setters_of(trace)
    place = setters.place(definition)
    if gap.other_host and definition.scope in ("play", "role", "task"):
        return reason_for(gap, "not_in_hostvars", place, source=f"{definition.scope} vars")
    if definition.scope == "inventory":
        return reason_for(gap, "other_group", place, entity=definition.entity)
    if definition.scope == "role":
        return reason_for(gap, "other_role", place, role=definition.entity)
    if definition.scope == "play":
        return reason_for(gap, "other_play", place)
    if definition.scope == "task":
        return reason_for(gap, "other_task", place, PLAIN)
    if definition.scope == "file":
        return reason_for(gap, "unloaded", place, PLAIN)
    if setters.lies_in(place, task.origin):
        return reason_for(gap, "same_task", place) if gap.is_fatal else None
    for origin in filter(None, (task.origin, *task.includes)):
        if origin.file == place.file and (origin.line or 0) < definition.line:
            return reason_for(gap, "later_task", place, DECISIVE if gap.is_fatal else POSSIBLE)
    return leading(reason_for(gap, "not_run", weight=PLAIN), place)


def _near_variables(gap: Gap) -> Iterator[Surprise]:
    trace, task, name = gap.site.trace, gap.site.task, str(gap.key)
    variables = (variable for variable in task.variables if variable.host == gap.other_host)
    uses = {v.name: Use(trace, task, None, v.name, host=v.host) for v in variables}
    for use in uses.values() if gap.is_fatal else ():
        for key in (name, name.removeprefix("ansible_")):
            if use.stored and use.stored.at(key) and use.name != "vars":
                yield reason_for(
                    gap, "nested", use.at(key).place, PLAIN, path=dotted(use.name, key)
                )
    setters = setters_of(trace)
    names = {*uses, *setters.inventory_names} if gap.is_fatal else {*setters.inventory_names}
    near = nearest(name, names, cutoff=0.85)
    if near in uses:
        is_given = any(given_as_it_is(uses[near]))
        yield from misspelt(gap, near, uses[near].place, is_given=is_given)
    elif near:
        place = setters.place(setters.definitions(near)[0])
        yield from misspelt(gap, near, place, is_given=False)


def _near_facts(gap: Gap) -> Iterator[Surprise]:
    facts = gap.site.task.variable("ansible_facts", gap.other_host)
    names = [str(name) for name in facts.value.members or ()] if facts else []
    if near := nearest(str(gap.key), names, cutoff=0.85):
        yield from misspelt(gap, near, None, is_given=True)
