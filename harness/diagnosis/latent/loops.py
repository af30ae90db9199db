"""Faults in the form of a loop, which are there whatever its items turn out to be.

loop: "{{ users | dict2items }}"        # each item has only `key` and `value`
name: "{{ item.name }}"

loop: "{{ extras | dict2items }}"       # the filter fails before `when` is asked
when: extras is not none
"""

from collections.abc import Iterator

from jinja2 import nodes

from harness.diagnosis.latent.failed_try import FailedTry
from harness.diagnosis.latent.hazard import Hazard, finding_at
from harness.diagnosis.latent.members import MISSING_KEY
from harness.diagnosis.latent.optional import OPTIONAL_INPUT
from harness.diagnosis.latent.references import Reference
from harness.diagnosis.latent.route import Route
from harness.diagnosis.latent.spelling import misspelling
from harness.diagnosis.latent.triggers import trigger_for
from harness.diagnosis.latent.vocabulary import Vocabulary
from harness.diagnosis.latent.waypoint import Waypoint, sole_expression
from harness.shapes.shape import ANY, Shape
from harness.shapes.signatures import signature
from harness.source import jinja


def loop_faults_on(route: Route, vocabulary: Vocabulary) -> Iterator[Hazard]:
    for stop in route.examined:
        yield from _guarded_too_late(stop, vocabulary)
    for reference in route.references:
        yield from _wrong_member(reference)


def _guarded_too_late(stop: Waypoint, vocabulary: Vocabulary) -> Iterator[Hazard]:
    """Ansible forgives a loop only some failures in a task that it skips, so a run must tell."""
    if not stop.task.loop or stop.may_fail or not stop.task.evaluations:
        return
    evaluation = stop.task.evaluations[0]
    if evaluation.attempt is not None or evaluation.fault not in ("error", "undefined"):
        return
    tried = FailedTry(stop, evaluation, vocabulary)
    if tried.site is None or tried.site.operation.kind not in ("filter", "call"):
        return
    names = (use.name for use in tried.uses)
    asked = (name for name in names if any(jinja.mentions(c.text, name) for c in stop.when))
    name = next(asked, None)
    if name is None or stop.route.assignments_before(name, stop.index):
        return
    finding = finding_at(
        stop,
        tried.site.place,
        OPTIONAL_INPUT,
        f"this loop fails on `{name}` before `when` can skip the task",
        variable=name,
        fix="give it a `default` inside the loop, such as `| default([], true)`",
    )
    trigger = trigger_for(stop, stop.approach, pinned=[name])
    if hazard := tried.hazard_under(finding, trigger, "goes", {name}):
        yield hazard


def _wrong_member(reference: Reference) -> Iterator[Hazard]:
    path, owner = reference.mention.path, reference.stop.loop_giving(reference.name)
    is_in_its_list = owner is reference.stop and reference.is_in_the_loop_itself
    if owner is None or is_in_its_list or not reference.is_required:
        return
    item = _item_of(owner) if path[1:] and path[1] in reference.keys else ANY
    if item.kind == "tuple":
        message = f"`{path[0]}` is a list of several values, and has no key `{path[1]}`"
        fix = f"read it from one of them, as in `{path[0]}.1.{path[1]}`"
    elif item.keys and path[1] not in item.keys:
        message = f"`{path[0]}` has no key `{path[1]}`, only `key` and `value`"
        fix = f"read `{path[0]}.value.{path[1]}`, or `{path[0]}.key`"
    else:
        return
    yield from misspelling(reference, message, rule=MISSING_KEY, written=str(path[1]), fix=fix)


def _item_of(stop: Waypoint) -> Shape:
    """As far as the lookup or the last filter that makes the list says."""
    task = stop.task
    if task.loop_with:
        return signature("lookup", task.loop_with).gives.items or ANY
    node = sole_expression(task.loop.text or "") if task.loop else None
    while isinstance(node, nodes.Filter) and not node.kwargs:
        name = jinja.short_name(node)
        made = signature("filter", name)
        if made.does != "sifts" or name == "union":
            # Its arguments would give the keys other names.
            return ANY if name == "dict2items" and node.args else made.gives.items or ANY
        node = node.node
    return ANY
