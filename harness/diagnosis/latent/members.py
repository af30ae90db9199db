"""Keys that are misspelled, in values that the forced run did not have or only made up.

    when: config.stat.exist         # `stat` documents `exists`
    name: "{{ item.nmae }}"         # the word stands nowhere else, and `name` is read beside it

No list of a value's keys is known to be whole, so a key is only at fault beside one nearly like it.
"""

from collections.abc import Iterable, Iterator

from harness.diagnosis.latent.hazard import Hazard
from harness.diagnosis.latent.references import Reference
from harness.diagnosis.latent.results import COMMON_KEYS
from harness.diagnosis.latent.route import Route
from harness.diagnosis.latent.spelling import misspelling
from harness.diagnosis.latent.vocabulary import Vocabulary
from harness.diagnosis.likeness import is_slip, is_typo
from harness.trace.events import TaskRun
from harness.trace.values import dotted

MISSING_KEY = "missing-key"

_SHORTEST = 4
_METHODS = frozenset({*dir(str), *dir(list), *dir(dict)})


def misspelled_keys_on(route: Route, vocabulary: Vocabulary) -> Iterator[Hazard]:
    every = [r for stop in route.examined for r in route.references_at(stop) if _keys_of(r)]
    read = {key for reference in every for key in _keys_of(reference)}
    seen: set[object] = set()
    for reference in every:
        place = (reference.origin, reference.text, reference.mention.offset)
        if place in seen:
            continue
        seen.add(place)
        before = route.assignments_before(reference.name, reference.moment)
        if before and before[0].value is None and not reference.mention.is_local:
            yield from _of_a_result(reference, before[0].stop.task)
        else:
            yield from _of_a_lone_word(reference, read, vocabulary)


def _keys_of(reference: Reference) -> list[str]:
    steps = (*reference.mention.path[1:], *reference.mention.further)
    return [step for step in steps if isinstance(step, str) and step not in _METHODS]


def _of_a_result(reference: Reference, setter: TaskRun) -> Iterator[Hazard]:
    name, *path = reference.mention.path
    known = {key for call in setter.calls for key in call.unknowns.documented}
    for attempt in setter.attempts:
        walked = attempt.result.walk() if attempt.result else ()
        known.update(dotted(*steps) for steps, _ in walked if 0 < len(steps) <= 2)
    known |= COMMON_KEYS
    for length, key in enumerate(map(str, path[:2])):
        owner = dotted(*path[:length], "")
        if owner + key in known or key in _METHODS:
            continue
        beside = [other.removeprefix(owner) for other in known if other.startswith(owner)]
        meant = _slipped_from(key, beside)
        if meant is None and setter.short_action == "stat" and f"stat.{key}" in known:
            meant = f"stat.{key}"
        if meant:
            message = f"`{dotted(name, *path[:length])}` has no key `{key}`, only `{meant}`"
            yield from misspelling(reference, message, rule=MISSING_KEY, written=key, meant=meant)
        return


def _of_a_lone_word(
    reference: Reference, read: set[str], vocabulary: Vocabulary
) -> Iterator[Hazard]:
    for key in _keys_of(reference):
        if vocabulary.mentions(key) > 1 or vocabulary.is_documented(key):
            continue
        known = [*read, *vocabulary.keys, *COMMON_KEYS]
        if reference.name in ("hostvars", "ansible_facts"):
            given = reference.stop.route.given_by_ansible
            known += (*given, *(name.removeprefix("ansible_") for name in given))
        if key in reference.stop.route.keys_met or key in COMMON_KEYS:
            continue
        others = (other for other in known if is_typo(key, other) and vocabulary.mentions(other))
        meant = _slipped_from(key, others)
        if meant:
            message = f"the key `{key}` stands nowhere else in the project, and `{meant}` does"
            yield from misspelling(reference, message, rule=MISSING_KEY, written=key, meant=meant)
            return


def _slipped_from(key: str, known: Iterable[str]) -> str | None:
    if len(key) < _SHORTEST:
        return None
    return min((other for other in known if other != key and is_slip(key, other)), default=None)
