"""Tells which of two spellings is the slip."""

import re
from collections.abc import Iterator
from dataclasses import replace

from harness.diagnosis.likeness import is_slip
from harness.diagnosis.story.gaps import Gap, reason_for
from harness.diagnosis.story.record import LIKELY, PLAIN, Surprise
from harness.diagnosis.story.setters import Setters, setters_of
from harness.trace.sources import Place


def misspelt(gap: Gap, near: str, place: Place | None, *, is_given: bool) -> Iterator[Surprise]:
    setters, key = setters_of(gap.site.trace), str(gap.key)
    if not is_slip(key, near):
        if gap.is_fatal:
            yield reason_for(gap, "similar", place, LIKELY, near=near)
        return
    if not gap.is_fatal and setters.readings(near) and setters.readings(key) > 1:
        return
    is_defined_wrongly = False if is_given else _is_defined_wrongly(setters, key, near)
    weight = LIKELY if is_defined_wrongly is None else PLAIN
    reason = reason_for(gap, "misspelt", place, weight, near=near)
    if is_defined_wrongly and place:
        reason = replace(reason, place=place, other=None)
    yield reason


def _is_defined_wrongly(setters: Setters, asked: str, defined: str) -> bool | None:
    """Whether the slip is in the definition, by what the rest of the project writes.

    None if it does not say.
    """
    is_asked_used = setters.readings(asked) > 1 or bool(setters.definitions(asked))
    is_defined_used = setters.readings(defined) > 0
    if is_asked_used != is_defined_used:
        return is_asked_used
    # Each may stand only once. Then the words that they differ in may stand in other names.
    asked_words, defined_words = (set(re.split("[_-]", name)) for name in (asked, defined))
    counts = [
        sum(map(setters.occurrences, own - other))
        for own, other in ((asked_words, defined_words), (defined_words, asked_words))
    ]
    if min(counts) > 1 or counts[0] == counts[1]:
        return None
    return counts[0] > counts[1]
