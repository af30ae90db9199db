"""Keys that are misspelled, in values that the forced run did not have or only made up.

    when: config.stat.exist         # `stat` documents `exists`
    name: "{{ item.nmae }}"         # the word stands nowhere else, and `name` is read beside it

Few lists of keys are known to be whole, so most are only at fault beside a key nearly like them.
"""

from collections.abc import Iterable, Iterator

from harness.diagnosis.latent.hazard import Hazard
from harness.diagnosis.latent.references import METHODS, Reference
from harness.diagnosis.latent.results import COMMON_KEYS, OUTPUTS
from harness.diagnosis.latent.route import Route
from harness.diagnosis.latent.spelling import misspelling
from harness.diagnosis.latent.vocabulary import Vocabulary
from harness.diagnosis.likeness import is_slip, is_typo
from harness.trace.events import TaskRun
from harness.trace.values import dotted

MISSING_KEY = "missing-key"

_SHORTEST, _MOST_SETTERS, _MOST_COPIES = 4, 8, 2
_FULLY_DOCUMENTED = ("command", "shell", "stat", "win_stat", "slurp", "find")
# Ansible adds these to a result in one case or another.
_SOMETIMES = frozenset(
    {"ansible_facts", "ansible_job_id", "finished", "started", "results_file", "invocation", "diff"}
    | {"warnings", "deprecations", "exception", "unreachable", "retries", "failed_when_result"}
    | {"skip_reason", "skipped_reason", "false_condition", "module_stdout", "module_stderr"}
    | {"ansible_loop_var", "ansible_index_var"}
)


def misspelled_keys_on(route: Route, vocabulary: Vocabulary) -> Iterator[Hazard]:
    every = [r for stop in route.examined for r in route.references_at(stop) if r.keys]
    read = {key for reference in every for key in reference.keys}
    seen: set[object] = set()
    for reference in every:
        place = (reference.origin, reference.text, reference.mention.offset)
        if place in seen:
            continue
        seen.add(place)
        before = route.assignments_before(reference.name, reference.moment)
        if source := reference.stop.source_of_items(reference.mention.path):
            yield from _of_a_result(reference, [source.task])
        elif before and before[0].value is None and not reference.mention.is_local:
            yield from _of_a_result(reference, [made.stop.task for made in before[:_MOST_SETTERS]])
        else:
            yield from _of_a_lone_word(reference, read, vocabulary)


def _of_a_result(reference: Reference, setters: list[TaskRun]) -> Iterator[Hazard]:
    name, *path = reference.mention.path
    known = {key for task in setters for call in task.calls for key in call.unknowns.documented}
    for attempt in (attempt for task in setters for attempt in task.attempts):
        walked = attempt.result.walk() if attempt.result else ()
        known.update(dotted(*steps) for steps, _ in walked if 0 < len(steps) <= 2)
    known |= _SOMETIMES
    # A module that is not known in full may run a command.
    is_closed = all(map(_has_known_keys, setters))
    known |= COMMON_KEYS - {*OUTPUTS, "rc", "results"} if is_closed else COMMON_KEYS
    for length, key in enumerate(map(str, path[:2])):
        owner = dotted(*path[:length], "")
        if owner + key in known or key in METHODS:
            continue
        beside = [other.removeprefix(owner) for other in known if other.startswith(owner)]
        meant = _slipped_from(key, beside)
        if meant is None and not owner and f"stat.{key}" in known:
            meant = f"stat.{key}"
        if meant:
            message = f"`{dotted(name, *path[:length])}` has no key `{key}`, only `{meant}`"
            yield from misspelling(reference, message, rule=MISSING_KEY, written=key, meant=meant)
        elif not owner and reference.is_required and is_closed:
            message = f"the result of `{setters[0].short_action}` has no key `{key}`"
            fix = "read a key that the module returns"
            yield from misspelling(reference, message, rule=MISSING_KEY, written=key, fix=fix)
        return


def _has_known_keys(task: TaskRun) -> bool:
    is_plain = task.loop is None and bool(task.calls)
    return is_plain and task.short_action in _FULLY_DOCUMENTED


def _of_a_lone_word(
    reference: Reference, read: set[str], vocabulary: Vocabulary
) -> Iterator[Hazard]:
    for key in reference.keys:
        if (count := vocabulary.mentions(key)) > _MOST_COPIES or vocabulary.is_documented(key):
            continue
        known = [*read, *vocabulary.keys, *COMMON_KEYS]
        if reference.name in ("hostvars", "ansible_facts"):
            given = reference.stop.route.given_by_ansible
            known += (*given, *(name.removeprefix("ansible_") for name in given))
        if key in vocabulary.keys or key in COMMON_KEYS or key in reference.stop.route.keys_met:
            continue
        others = (
            other for other in known if is_typo(key, other) and vocabulary.mentions(other) >= count
        )
        meant = _slipped_from(key, others)
        if meant:
            message = f"the project gives nothing a key `{key}`, and knows `{meant}`"
            yield from misspelling(reference, message, rule=MISSING_KEY, written=key, meant=meant)
            return


def _slipped_from(key: str, known: Iterable[str]) -> str | None:
    if len(key) < _SHORTEST:
        return None
    return min((other for other in known if other != key and is_slip(key, other)), default=None)
