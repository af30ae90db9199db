"""Names that a project reads and never defines. Each is an input, unless more speaks against it.

Being like another name is not enough: `backup_hosts` may well stand beside `backup_host`. It is a
misspelling if that other name is defined and nothing reads it, if the line's own condition asks
about the other name, or if the role declares its variables and this is not among them.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from harness.diagnosis.finding import related
from harness.diagnosis.latent.hazard import Hazard, Unconfirmed, finding_at
from harness.diagnosis.latent.optional import required_and_optional
from harness.diagnosis.latent.references import Reference
from harness.diagnosis.latent.results import COMMON_KEYS
from harness.diagnosis.latent.route import Route, names_of
from harness.diagnosis.latent.triggers import Trigger, trigger_on_any_way
from harness.diagnosis.latent.vocabulary import Vocabulary, role_of
from harness.diagnosis.likeness import alike, is_slip, is_typo
from harness.diagnosis.remedies import Respell
from harness.secrets.names import is_sensitive_name
from harness.source import jinja
from harness.source.jinja_reads import mentions_in
from harness.source.plugin_names import short_name

MISSPELLED = "undefined-name"

_KEYS_OF_RESULTS = (COMMON_KEYS | {"stat"}) - {"msg", "attempts"}
_SMALLEST_SET = 3
# Shorter names of facts differ by a letter, as `ansible_lsb` and `ansible_lvm` nearly do.
_SHORTEST_FACT = len("ansible_") + 5


class _Meant(NamedTuple):
    name: str
    # Why, as a clause.
    reason: str


def undefined_on(route: Route) -> dict[str, list[Reference]]:
    """The references to each name that neither a definition nor a task gives a value."""
    found: dict[str, list[Reference]] = {}
    for reference in route.references:
        if reference.name not in route.assignments and reference.stop.lacks(reference.name):
            found.setdefault(reference.name, []).append(reference)
    return found


def misspellings_on(route: Route, vocabulary: Vocabulary) -> Iterator[Hazard]:
    undefined = undefined_on(route)
    sets = Counter(_set_of(name) for name in undefined if not vocabulary.is_declared(name))
    for name, references in undefined.items():
        if name == "item":
            yield from _without_a_loop(references)
        elif name not in vocabulary.definitions and not vocabulary.is_set_as_a_parameter(name):
            is_one_of_a_set = sets[_set_of(name)] >= _SMALLEST_SET
            yield from _Unknown(references, vocabulary, is_one_of_a_set).hazards()
        else:
            yield from _copied_from_another_role(references, vocabulary)
    yield from _unknown_handlers(route)
    for reference in route.references:
        if reference.name.startswith("ansible_") and reference.name in reference.stop.undefined:
            yield from _of_a_fact(reference, vocabulary)


def _set_of(name: str) -> str:
    """`app_ldap_host`, `app_ldap_base` and `app_ldap_filter` are inputs, and no three slips."""
    return "_".join(name.split("_")[:2])


def _without_a_loop(references: list[Reference]) -> Iterator[Hazard]:
    for reference in references:
        stop = reference.stop
        loops = [around.task for around in (*stop.includes, stop) if around.task.loop]
        is_outside = reference.is_in_the_loop_itself
        names = [
            task.loop_var or "item" for task in loops if not (is_outside and task is stop.task)
        ]
        if stop.is_astray or "item" in names or (is_outside and reference.through):
            continue
        if any(read.mention.demand == "optional" for read in (reference, *reference.chain)):
            continue
        if names:
            message = f"`item` is read here, but the loop's variable is `{names[-1]}`"
            yield from misspelling(reference, message, meant=names[-1])
        else:
            message = "`item` is read here, but no loop gives it"
            yield from misspelling(reference, message, fix="add the loop, or name a variable")


def _copied_from_another_role(
    references: list[Reference], vocabulary: Vocabulary
) -> Iterator[Hazard]:
    for reference in references:
        name, role = reference.name, role_of(reference.stop.task.origin)
        if reference.is_required and (twin := vocabulary.twin_of(name, role)):
            message = f"`{name}` belongs to another role, and this one has `{twin}`"
            yield from misspelling(reference, message, meant=twin)


def _of_a_fact(reference: Reference, vocabulary: Vocabulary) -> Iterator[Hazard]:
    """Real hosts have more facts than the made-up one, but none is a letter from one of those."""
    name = reference.name
    if len(name) < _SHORTEST_FACT or vocabulary.is_declared(name):
        return
    for other in reference.stop.route.given_by_ansible:
        if is_typo(name, other):
            message = f"Ansible has no variable `{name}`, only `{other}`"
            yield from misspelling(reference, message, meant=other)
            return


class _Unknown:
    """A name that nothing defines, with all the references to it."""

    def __init__(
        self, references: list[Reference], vocabulary: Vocabulary, is_one_of_a_set: bool
    ) -> None:
        self._references, self._vocabulary = references, vocabulary
        self._is_one_of_a_set = is_one_of_a_set
        self._name, stop = references[0].name, references[0].stop
        self._role = role_of(stop.task.origin)
        self._is_documented = vocabulary.is_documented(self._name)
        # Whether the project shows in its code that it expects the name from outside.
        self._is_expected = vocabulary.is_asked_about(self._name) or (
            stop.is_barrier and len({reference.stop.task.origin for reference in references}) > 1
        )
        # A task gives `port` the value of `__port`, unless the user has.
        self._is_expected |= any(
            f"{mark}{self._name}" in vocabulary.definitions for mark in ("_", "__")
        )
        self._is_expected |= stop.route.may_be_a_fact(self._name)
        # Such as `common_home`, where the role `acme.common` is not installed.
        absent = (short_name(one.name) for one in stop.route.trace.missing if one.kind == "role")
        self._is_expected |= self._name.startswith(tuple(f"{role}_" for role in absent))
        self._is_lone = vocabulary.mentions(self._name) <= 2 and not self._is_documented
        self._alike = vocabulary.names_like(self._name)

    def hazards(self) -> Iterator[Hazard]:
        found: list[Hazard] = []
        places = {(r.origin, r.text, r.mention.offset): r for r in reversed(self._references)}
        for reference in reversed(places.values()):
            if reference.mention.demand == "optional":
                found += self._of_optional(reference)
            else:
                found += self._of_required(reference)
        found = [one for one in found if not self._may_be_replaced(one)]
        stop = self._references[0].stop
        if stop.route.first_blind_load < self._references[-1].stop.index:
            # A task may have set it by a name that is worked out, and only a run can tell.
            is_mistyped = any(is_typo(self._name, other) for other in self._alike)
            found = found if is_mistyped else [replace(one, unconfirmed="goes") for one in found]
        yield from found or required_and_optional(self._references)

    def _may_be_replaced(self, hazard: Hazard) -> bool:
        """A default reads it, and the system that a run would need has its own value for that."""
        outer = (read.name for reference in self._references for read in reference.chain)
        places = (self._vocabulary.definitions.get(name, ()) for name in outer)
        return hazard.trigger.changes_any("clause") and any(len(made) > 1 for made in places)

    def _of_required(self, reference: Reference) -> Iterator[Hazard]:
        name = self._name
        if meant := self._unread() or self._otherwise_meant(reference):
            if reference.is_required or is_slip(name, meant.name):
                yield from self._respelled(reference, meant)
        elif self._is_a_text_without_quotes(reference):
            message = f"nothing defines `{name}`, which the project knows only as a value"
            yield from misspelling(reference, message, meant=f"'{name}'")
        elif self._is_expected or reference.stop.may_fail or not reference.is_required:
            return
        elif result := self._result_meant(reference):
            message = f"nothing defines `{name}`, and a task registers `{result}`"
            yield from misspelling(reference, message, meant=result)
        elif self._is_documented:
            yield from self._against_its_guides(reference)
        elif self._vocabulary.is_a_local(name) and not reference.stop.is_astray:
            message = f"nothing defines `{name}` here: only another template sets it, for itself"
            yield from misspelling(reference, message, fix="set it in this template too")
        elif _is_read_as_a_result(reference):
            message = f"`{name}` is read as a task's result, but no task registers it"
            yield from misspelling(reference, message, fix="register it, or correct the name")
        elif self._vocabulary.documents_its_defaults(self._role):
            yield from self._undeclared(reference)

    def _of_optional(self, reference: Reference) -> Iterator[Hazard]:
        """Nothing fails, but what the user sets has no effect."""
        meant = self._unread()
        if meant is None and self._is_lone and self._vocabulary.has_many_defaults(self._role):
            others = (other for other in self._alike if is_typo(self._name, other))
            meant = next((_Meant(o, f"the project knows only `{o}`") for o in others), None)
        if meant and not self._is_documented and is_slip(self._name, meant.name):
            yield from self._respelled(reference, meant)

    def _is_a_text_without_quotes(self, reference: Reference) -> bool:
        before = reference.text[: reference.mention.offset].rstrip()
        is_for_a_value = before.endswith(("==", "!=", "default(", "d("))
        is_plain = reference.mention.path == (self._name,) and not self._is_expected
        return is_for_a_value and is_plain and self._vocabulary.is_only_a_value(self._name)

    def _result_meant(self, reference: Reference) -> str | None:
        """A test may have the name for a result of its own, which says nothing of the role."""
        route = reference.stop.route
        for other in self._alike if _is_read_as_a_result(reference) else ():
            for made in route.assignments_before(other, reference.moment)[:1]:
                if made.value is None and made.stop.task.role == reference.stop.task.role:
                    return other
        return None

    def _unread(self) -> _Meant | None:
        vocabulary = self._vocabulary
        for other in self._alike:
            is_private = other.strip("_") == self._name
            if is_private or other not in vocabulary.definitions or vocabulary.is_read(other):
                continue
            # Otherwise there are two variables, and the project no longer needs one of them.
            is_own = self._is_documented or self._is_expected
            if not is_own or (is_slip(self._name, other) and not vocabulary.is_in_a_guide(other)):
                return _Meant(other, f"nothing reads `{other}`")
        return None

    def _otherwise_meant(self, reference: Reference) -> _Meant | None:
        vocabulary, name, role, stop = self._vocabulary, self._name, self._role, reference.stop
        if self._is_documented or self._is_expected:
            return None
        for other in alike(name, _asked_about(reference)):
            return _Meant(other, f"its condition asks whether `{other}` is defined")
        for other in alike(name, [*stop.loop_names, *stop.local_names]):
            if is_typo(self._name, other):
                return _Meant(other, f"`{other}` is at hand here")
        for other in stop.route.given_by_ansible:
            if is_typo(self._name, other):
                return _Meant(other, f"Ansible has `{other}`")
        for other in self._alike:
            scopes = {made.scope for made in vocabulary.definitions.get(other, ())}
            if "register" in scopes and (_is_read_as_a_result(reference) or is_slip(name, other)):
                return _Meant(other, f"a task registers `{other}`")
            if "set_fact" in scopes and is_typo(self._name, other):
                return _Meant(other, f"a task sets `{other}`")
        for other in self._alike:
            if is_sensitive_name(name) and not is_sensitive_name(other):
                continue
            is_in_the_line = "\n" not in reference.text and jinja.mentions(reference.text, other)
            if (self._is_one_of_a_set or is_in_the_line) and not is_typo(name, other):
                continue
            if self._is_lone and vocabulary.is_in_a_guide(other):
                return _Meant(other, f"the project's documents and tests know only `{other}`")
            is_beside = vocabulary.has_many_defaults(role) and vocabulary.is_of(other, role)
            if is_beside and (is_slip(name, other) or vocabulary.has_documents(role)):
                return _Meant(other, f"the role declares only `{other}`")
        return None

    def _respelled(self, reference: Reference, meant: _Meant) -> Iterator[Hazard]:
        fields: dict[str, Any] = {}
        for made in self._vocabulary.definitions.get(meant.name, ())[:1]:
            place = reference.stop.route.trace.sources.of_key(made.file, made.key)
            fields["related"] = related(place, "defined here")
        if self._is_documented:
            fields |= {"fix": f"rename `{meant.name}` to `{self._name}`", "remedies": ()}
        message = f"nothing defines `{self._name}`, and {meant.reason}"
        yield from misspelling(reference, message, meant=meant.name, **fields)

    def _undeclared(self, reference: Reference) -> Iterator[Hazard]:
        """A role that documents its variables asks for one that no user could know of."""
        name = self._name
        is_own = self._vocabulary.has_the_prefix_of(name, self._role)
        lacks_role = any(missing.kind == "role" for missing in reference.stop.route.trace.missing)
        if (lacks_role and not is_own) or self._is_one_of_a_set:
            return
        message = (
            f"nothing defines `{name}`, and the documents, which list its like, do not know it"
        )
        # The documents may name the role that it comes from.
        is_borrowed = not is_own and self._vocabulary.is_in_a_guide(name.partition("_")[0])
        for hazard in misspelling(reference, message, fix="give it a default, or document it"):
            # An option may bring an input, and a role among others may read what they all get.
            may_be_an_input = hazard.trigger.changes and (is_own or "/roles/" in self._role)
            if is_sensitive_name(name) or is_borrowed or may_be_an_input:
                yield replace(hazard, finding=replace(hazard.finding, severity="warning"))
            else:
                yield replace(hazard, unconfirmed="warns")

    def _against_its_guides(self, reference: Reference) -> Iterator[Hazard]:
        """The role's spec or its plainest test shows that the user need not give it."""
        vocabulary, name = self._vocabulary, self._name
        if vocabulary.has_a_default_in_a_spec(name):
            message = f"only the argument spec gives `{name}` a default, which defines nothing"
            yield from misspelling(reference, message, fix="add it to the role's defaults")
        elif vocabulary.has_many_defaults(self._role) and _is_read_as_a_switch(reference):
            message = f"`{name}` is a switch, and the role gives it no default"
            for hazard in misspelling(reference, message, fix="give it a default"):
                yield replace(hazard, unconfirmed="warns")
        elif vocabulary.is_left_out_by_tests(name, self._role) and not reference.stop.is_astray:
            message = f"nothing defines `{name}`, not even the role's own test"
            for hazard in misspelling(reference, message, fix="give it a default"):
                if not hazard.trigger.changes:
                    yield replace(hazard, unconfirmed="warns")


def _asked_about(reference: Reference) -> list[str]:
    """The names for which the nearest conditions ask whether they are defined."""
    texts = (condition.text for condition in reference.conditions[-3:] if condition.truth)
    return [m.name for text in texts for m in mentions_in(text) if m.demand == "optional"]


def _is_read_as_a_switch(reference: Reference) -> bool:
    after = reference.text[reference.mention.offset :].removeprefix(reference.name)
    return bool(re.match(r"\s*\|\s*bool\b", after))


def _is_read_as_a_result(reference: Reference) -> bool:
    path = reference.mention.path
    return len(path) > 1 and path[1] in _KEYS_OF_RESULTS and not reference.stop.is_astray


def _unknown_handlers(route: Route) -> Iterator[Hazard]:
    """Another role may bring the handler, so only one that is spelled nearly alike is evidence."""
    handlers = (stop for stop in route.stops if "notified" in stop.needs)
    known = {name for handler in handlers for name in names_of(handler)}
    for name, notifiers in route.notifiers.items():
        others = () if name in known else sorted(known)
        meant = next((other for other in others if is_slip(name, other)), None)
        for stop in notifiers if meant else ():
            place = route.trace.sources.in_task(stop.task, "notify")
            message = f"no handler is called `{name}`, and one is called `{meant}`"
            finding = finding_at(stop, place, MISSPELLED, message, fix=f"write `{meant}`")
            yield Hazard(finding, stop, Trigger(is_known=False), "stands", is_unconditional=True)


def misspelling(
    reference: Reference,
    message: str,
    *,
    rule: str = MISSPELLED,
    written: str | None = None,
    meant: str | None = None,
    **fields: Any,
) -> Iterator[Hazard]:
    """A fault on any way there. It is a warning where the read can do without a value."""
    stop, name = reference.stop, reference.name
    if meant:
        remedy = Respell(reference.place, written or name, meant)
        fields = {"fix": f"write `{meant}`", "remedies": (remedy,), **fields}
    finding = finding_at(stop, reference.place, rule, message, variable=name, **fields)
    trigger = None
    if reference.mention.demand != "optional":
        trigger = trigger_on_any_way(stop, reference.conditions, [] if written else [name])
    if trigger:
        unconfirmed: Unconfirmed = "stands" if reference.is_required else "warns"
        yield Hazard(finding, stop, trigger, unconfirmed, name, is_unconditional=True)
    elif meant and reference.mention.demand == "optional":
        finding = replace(finding, severity="warning", confidence="suspected")
        yield Hazard(finding, stop, Trigger(is_known=False), "stands", name, is_unconditional=True)
