"""Inputs and keys that one line can do without, while another that the same run reaches cannot.

- {copy: {src: "{{ chain }}"}, when: chain is defined}
- {debug: {msg: "{{ chain }}"}}
"""

from collections.abc import Iterator
from dataclasses import replace

from harness.diagnosis.finding import related
from harness.diagnosis.latent.hazard import Hazard, finding_at
from harness.diagnosis.latent.references import Reference
from harness.diagnosis.latent.route import Route
from harness.diagnosis.latent.triggers import Trigger, trigger_for
from harness.diagnosis.latent.vocabulary import Vocabulary
from harness.source import jinja

OPTIONAL_INPUT = "optional-input"


def optional_faults_on(route: Route, vocabulary: Vocabulary) -> Iterator[Hazard]:
    """`spelling.py` asks about the inputs that nothing sets, once it finds them well spelled."""
    yield from _optional_keys(route)
    for name, made in route.assignments.items():
        scopes = {definition.scope for definition in vocabulary.definitions.get(name, ())}
        if scopes == {"set_fact"} and route.is_left_to_the_user(name):
            reads = route.references_to.get(name, ())
            early = [r for r in reads if r.moment <= made[0].stop.index and r.stop.lacks(name)]
            yield from required_and_optional(early)


def required_and_optional(references: list[Reference]) -> Iterator[Hazard]:
    """One line allows for a run without the input, and such a run fails at another."""
    reached = [r for r in references if not r.stop.is_astray and not r.stop.is_barrier]
    optional = [r for r in reached if r.mention.demand == "optional" and not r.mention.path[1:]]
    required = [r for r in reached if r.is_required and not r.stop.may_fail]
    for reference in required if optional else ():
        stop, name = reference.stop, reference.name
        own = {condition[:2] for condition in reference.conditions}
        beside = (o for o in optional if own <= {condition[:2] for condition in o.conditions})
        other = next(beside, None)
        conditions = (*other.conditions, *reference.conditions) if other else reference.conditions
        trigger = trigger_for(stop, conditions, pinned=[name])
        if trigger is None:
            continue
        finding = finding_at(
            stop,
            reference.place,
            OPTIONAL_INPUT,
            f"`{name}` is required here, but optional elsewhere",
            variable=name,
            fix="allow for its absence here too, or give it a default",
            related=related((other or optional[0]).place, "optional here"),
        )
        # Where an option brings the need, the input may be for those who turn that on.
        if other is None and trigger.changes and reference.needs_a_value:
            finding = replace(finding, severity="warning")
        yield Hazard(finding, stop, trigger, "warns" if other else "goes", absent=name)


def _optional_keys(route: Route) -> Iterator[Hazard]:
    """One loop over a list can do without a key of its items, and another cannot."""
    for (_, key), reads in _reads_of_items(route).items():
        optional = next((read for read in reads if read.mention.demand == "optional"), None)
        if optional is None or any(read.stop.is_barrier for read in reads):
            continue
        for read in reads:
            is_for_some = any(jinja.mentions(c.text, read.name) for c in read.conditions)
            if read.is_required and not is_for_some and not read.stop.may_fail:
                finding = finding_at(
                    read.stop,
                    read.place,
                    OPTIONAL_INPUT,
                    f"each item needs `{key}` here, but may lack it elsewhere",
                    severity="warning",
                    fix="add a `default` here too",
                    related=related(optional.place, "optional here"),
                )
                yield Hazard(finding, read.stop, Trigger(is_known=False), "stands")


def _reads_of_items(route: Route) -> dict[tuple[str, object], list[Reference]]:
    """By the text of the loop and the key."""
    found: dict[tuple[str, object], list[Reference]] = {}
    for stop in (stop for stop in route.examined if not stop.is_astray):
        for reference in route.references_at(stop):
            path = reference.mention.path
            owner = stop.loop_giving(reference.name) if len(path) == 2 and reference.keys else None
            if owner and owner.loop and not stop.source_of_items(path):
                looped = "".join(owner.loop[0].text.split())
                found.setdefault((looped, path[1]), []).append(reference)
    return found
