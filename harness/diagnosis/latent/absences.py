"""Reads of a variable or a result that some way to them leaves without a value.

    - {command: make, register: build, when: rebuild}
    - {debug: {msg: "{{ build.stdout }}"}}              # unless `rebuild` is false

The project must give the name a value somewhere: on another path, for another operating system,
or only later. A name that it never sets is for `spelling.py`.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from harness.diagnosis.finding import Related, related
from harness.diagnosis.latent import results
from harness.diagnosis.latent.expressions import ABSENT
from harness.diagnosis.latent.hazard import Hazard, Unconfirmed, finding_at
from harness.diagnosis.latent.members import MISSING_KEY
from harness.diagnosis.latent.references import Reference
from harness.diagnosis.latent.route import Route
from harness.diagnosis.latent.spelling import misspelling
from harness.diagnosis.latent.switches import CHECK_MODE, Switch
from harness.diagnosis.latent.triggers import Test, Trigger, trigger_for
from harness.diagnosis.latent.vocabulary import Vocabulary, role_of
from harness.diagnosis.latent.waypoint import Assignment, Waypoint
from harness.diagnosis.latent.worlds import World
from harness.source.jinja_reads import mentions_in
from harness.trace.sources import Place
from harness.trace.values import dotted

SKIPPED_RESULT, MAYBE_UNDEFINED = "skipped-result", "maybe-undefined"
IN_CHECK_MODE_TOO = "give that task `check_mode: false` if it changes nothing"


def absences_on(route: Route, vocabulary: Vocabulary) -> Iterator[Hazard]:
    # References that are alike in all that decides whether they have a value.
    settled: set[object] = set()
    for reference in route.references:
        stop, mention = reference.stop, reference.mention
        if mention.demand == "optional" or stop.may_fail:
            continue
        if reference.name == "hostvars" and not stop.is_astray:
            yield from _of_another_host(reference, vocabulary)
            continue
        before = route.assignments_before(reference.name, reference.moment)
        if source := stop.source_of_items(mention.path):
            before = [Assignment(source, None)]
        if not before and not stop.lacks(reference.name):
            continue
        if stop.is_astray and not _is_registered_beside(stop, before):
            continue
        texts = tuple(condition[:2] for condition in reference.conditions)
        setter = before[0].stop if before else None
        is_own = setter is stop and reference.part
        key = (mention.path[:4], setter and setter.task.origin, is_own, texts, stop.needs)
        if key in settled or (key, reference.origin, mention.offset) in settled:
            continue
        if before:
            hazard = _of_set(reference, before, vocabulary)
        else:
            hazard = _of_unset(reference, vocabulary)
        settled.add((key, reference.origin, mention.offset) if hazard else key)
        if hazard:
            yield hazard


def _is_registered_beside(stop: Waypoint, before: list[Assignment]) -> bool:
    """However a run gets to a stray file, it takes the tasks in it in their order."""
    return bool(before) and before[0].value is None and before[0].stop.stray_file == stop.stray_file


def _of_set(
    reference: Reference, before: list[Assignment], vocabulary: Vocabulary
) -> Hazard | None:
    stop, name, setter = reference.stop, reference.name, before[0].stop
    is_result = before[0].value is None
    if setter is stop:
        return _of_own_result(reference)
    if stop.is_barrier and reference.part[0] == "when" and not is_result:
        # It is there to stop the run in which the variable was not set.
        return None
    if setter.task.is_borrowed:
        # Its conditions are those of another playbook.
        return None
    path = reference.mention.path[:2] if is_result else (name,)
    if is_result and _may_miss_its_file(reference, setter):
        path = reference.mention.path[:3]
    elif is_result and results.is_of_one_item(setter, reference.mention.path):
        path = reference.mention.path[:4]
    elif any(_surely_gives(made, reference) for made in (before[:1] if is_result else before)):
        return None
    if not is_result and (stop.written_layer(name) or _is_defined_outside(name, vocabulary)):
        return None
    if setter.task.short_action == "set_fact" and not is_result and vocabulary.is_in_a_guide(name):
        # The user is meant to give it where the task does not.
        return None
    causes: list[Switch] = []

    def lacks_it(world: World) -> bool:
        is_absent = world.value_of(path, stop) is ABSENT
        causes[:] = world.consulted
        return is_absent

    trigger = _in_check_mode(reference, setter, lacks_it) if len(path) > 1 else None
    is_firm = trigger is not None
    trigger = trigger or trigger_for(stop, reference.conditions, pinned=[name], also=lacks_it)
    if trigger is None or (not is_firm and _has_unrelated_results(trigger, causes)):
        return None
    fields: dict[str, Any] = {"related": _setters(before, name)}
    if not is_result and trigger.changes_any("clause"):
        # Some other task may well set it just when that clause does not hold.
        return None
    if len(path) == 1:
        message = f"`{name}` is read here, but only set on some ways to this task"
        fields["fix"] = "give it a default, or read it under the condition that sets it"
        inputs = (str(switch.path[0]) for switch in causes if switch.kind == "input")
        if any(map(vocabulary.is_in_a_test, inputs)) and not trigger.changes:
            # It is made from an input that the user may simply have to give.
            fields["severity"] = "warning"
        return _hazard(reference, MAYBE_UNDEFINED, message, trigger, **fields)
    if any(
        s.switch.path[1:] == ("stat", "exists") and s.switch.stop is setter for s in trigger.changes
    ):
        message = f"`{dotted(*path)}` is read here, but the file may not exist"
        fields["fix"] = f"read it only when `{name}.stat.exists`"
        return _hazard(reference, MISSING_KEY, message, trigger, **fields)
    message = f"`{dotted(*path)}` is read here, but task `{setter.task.name}` may be skipped"
    fields["fix"] = f"read it only when `{name} is not skipped`"
    if is_firm:
        fields["fix"] = f"{IN_CHECK_MODE_TOO}, or {fields['fix']}"
    elif path[1:] == ("skipped",):
        message = f"`{name}` has a `skipped` only if task `{setter.task.name}` was skipped"
        fields["fix"] = f"write `{name} is skipped`"
    return _hazard(reference, SKIPPED_RESULT, message, trigger, is_firm, **fields)


def _in_check_mode(reference: Reference, setter: Waypoint, lacks_it: Test) -> Trigger | None:
    """Check mode skips the task whatever else holds, so no condition of its own can save it."""
    if not results.is_skipped_in_check_mode(setter):
        return None

    def is_skipped(world: World) -> object:
        return world.is_check_mode() and lacks_it(world)

    conditions = (*reference.conditions, *setter.general_conditions)
    return trigger_for(reference.stop, conditions, pinned=[reference.name], also=is_skipped)


def _of_own_result(reference: Reference) -> Hazard | None:
    """`until` is evaluated also on the result of a task that check mode has skipped."""
    stop, path = reference.stop, reference.mention.path
    if reference.part[0] != "until" or not path[1:] or not results.is_skipped_in_check_mode(stop):
        return None
    is_there = path[1] in results.in_check_mode(stop)
    if is_there and not (path[1] in results.OUTPUTS and _waits_for_output(reference)):
        return None
    trigger = trigger_for(stop, reference.conditions, also=World.is_check_mode)
    if trigger is None:
        return None
    message = f"`{dotted(*path[:2])}` is {'waited for' if is_there else 'read'} here"
    message += ", but check mode skips this task"
    fix = "give it `check_mode: false` if it changes nothing, or skip it when `ansible_check_mode`"
    hazard = _hazard(reference, SKIPPED_RESULT, message, trigger, is_firm=True, fix=fix)
    return replace(hazard, is_slow=is_there)


def _waits_for_output(reference: Reference) -> bool:
    """Whether `until` is false for a command that prints nothing, as the made-up one does."""
    tries = [e for e in reference.stop.task.evaluations if e.path == reference.part]
    telling = (CHECK_MODE.path, (reference.name,), (reference.name, "skipped"))
    asks = (m for m in mentions_in(reference.text) if m.path in telling)
    return not any(asks) and any(
        one.clause is None and one.truth is False and not (one.stand_ins or one.supposes)
        for one in tries
    )


def _may_miss_its_file(reference: Reference, setter: Waypoint) -> bool:
    """Whether the project itself asks if the file exists, and so reckons with its absence."""
    if not results.needs_the_file(setter, reference.mention.path):
        return False
    route, name = setter.route, reference.name
    return any(
        route.assignments_before(name, asking.moment)[:1] == [Assignment(setter, None)]
        for asking in route.references_to.get(name, ())
        if asking.mention.path[1:] == ("stat", "exists")
    )


def _surely_gives(made: Assignment, reference: Reference) -> bool:
    """A quick look, which spares most references the search."""
    setter, key = made.stop, reference.mention.path[1:2]
    own = {condition[:2] for condition in reference.conditions}
    if made.value is None and key in ((), ("changed",)):
        return all(condition[:2] in own for condition in setter.approach)
    is_implied = all(condition[:2] in own for condition in setter.conditions)
    return is_implied and not results.is_skipped_in_check_mode(setter) and key != ("skipped",)


def _is_defined_outside(name: str, vocabulary: Vocabulary) -> bool:
    scopes = {made.scope for made in vocabulary.definitions.get(name, ())}
    return not scopes.isdisjoint({"inventory", "play", "role"})


def _has_unrelated_results(trigger: Trigger, causes: list[Switch]) -> bool:
    """What two modules report may well go together, in a way that only the host knows."""
    stops = {setting.switch.stop for setting in trigger.of_kind("result")}
    return len(stops) > 1 and any(switch.kind == "result" for switch in causes)


def _of_unset(reference: Reference, vocabulary: Vocabulary) -> Hazard | None:
    stop, name = reference.stop, reference.name
    route, role = stop.route, role_of(stop.task.origin)
    if _is_defined_outside(name, vocabulary):
        return None
    later = [made for made in route.assignments.get(name, ()) if not made.stop.is_astray]
    fields: dict[str, Any]
    if _is_only_registered_below(reference, later, vocabulary):
        message = f"`{name}` is read before the task that registers it"
        fields = {"related": _setters(later, name), "fix": "read the result of an earlier task"}
        return next(misspelling(reference, message, rule=MAYBE_UNDEFINED, **fields), None)
    others = [
        made
        for made in vocabulary.definitions.get(name, ())
        if made.scope == "file"
        and made.file.path.startswith((f"{role}/vars/", f"{role}/defaults/"))
    ]
    if others and route.first_load < stop.index <= route.first_blind_load:
        message = f"`{name}` is not defined here, though other variable files of the role have it"
        places = [route.trace.sources.of_key(made.file, made.key) for made in others[:3]]
        also = tuple(note for place in places for note in related(place, "defined here"))
        fields = {"related": also, "fix": "define it in this case too, or in the role's defaults"}
    elif later and all(made.stop.task.role == stop.task.role for made in later):
        is_an_input = vocabulary.is_asked_about(name) and route.is_left_to_the_user(name)
        if is_an_input or vocabulary.is_in_a_guide(name):
            return None
        message = f"`{name}` is read before the task that sets it"
        fields = {"related": _setters(later, name), "fix": "set it first, or give it a default"}
    else:
        return None
    # With another value, another file would be loaded.
    pinned = {name, *(route.choosing_variables - {"item"} if others else ())}
    trigger = trigger_for(stop, reference.conditions, pinned=pinned)
    if trigger is None:
        return None
    hazard = _hazard(reference, MAYBE_UNDEFINED, message, trigger, **fields)
    if others and route.loads_by_system and reference.is_required:
        return replace(hazard, unconfirmed="warns", is_of_its_system=True)
    return hazard


def _is_only_registered_below(
    reference: Reference, later: list[Assignment], vocabulary: Vocabulary
) -> bool:
    """In the same file, which no loop goes through again. Then no way to the read has a value."""
    stop, written = reference.stop, vocabulary.definitions.get(reference.name, [])
    origins = (stop.task.origin, *(made.stop.task.origin for made in later))
    files = {origin and origin.file for origin in origins} | {made.file.path for made in written}
    is_result = {made.scope for made in written} == {"register"} and reference.needs_a_value
    is_repeated = any(outer.task.loop for outer in stop.includes) or "notified" in stop.needs
    is_below = bool(later) and later[0].stop.index > stop.index and len(files) == 1
    return is_result and is_below and not is_repeated


def _of_another_host(reference: Reference, vocabulary: Vocabulary) -> Iterator[Hazard]:
    """`hostvars` has no variable of a role, so a default is no fallback there."""
    stop, mention = reference.stop, reference.mention
    steps = [*mention.path[2:], *mention.further]
    name = str(steps[0]) if steps else ""
    if name not in vocabulary.defaults or vocabulary.is_in_a_test(name):
        return
    if any("/defaults/" not in made.file.path for made in vocabulary.definitions[name]):
        return
    if trigger := trigger_for(stop, reference.conditions, pinned=[name]):
        message = f"`{name}` is only a role's default, and `hostvars` has none of those"
        fix = f"add `| default({name})`, or store it with `set_fact`"
        fields = {"variable": name, "fix": fix}
        finding = finding_at(stop, reference.place, MAYBE_UNDEFINED, message, **fields)
        yield Hazard(finding, stop, trigger, "goes", absent=name)


def _setters(assignments: list[Assignment], name: str) -> tuple[Related, ...]:
    places: dict[Place | None, None] = {}
    for made in assignments[:3]:
        sources, task = made.stop.route.trace.sources, made.stop.task
        keyword = "register" if made.value is None else None
        places[sources.in_task(task, keyword, () if keyword else (name,))] = None
    return tuple(note for place in places for note in related(place, "set here"))


def _without_a_run(rule: str, trigger: Trigger) -> Unconfirmed:
    """Nothing but its task gives a result, where a variable may still come from elsewhere."""
    if rule == SKIPPED_RESULT and not trigger.changes_any("clause"):
        return "stands"
    is_plain = trigger.changes and not trigger.changes_any("check mode", "result")
    return "warns" if is_plain else "goes"


def _hazard(
    reference: Reference,
    rule: str,
    message: str,
    trigger: Trigger,
    is_firm: bool = False,
    **fields: Any,
) -> Hazard:
    stop, name = reference.stop, reference.name
    for outer in reference.chain[-1:]:
        also = related(outer.place, f"reads `{outer.name}`, and so this")
        fields["related"] = (*fields.get("related", ()), *also)
    finding = finding_at(stop, reference.place, rule, message, variable=name, **fields)
    unconfirmed: Unconfirmed = "goes"
    if reference.is_required:
        unconfirmed = "stands" if is_firm else _without_a_run(rule, trigger)
    return Hazard(finding, stop, trigger, unconfirmed, absent=name)
