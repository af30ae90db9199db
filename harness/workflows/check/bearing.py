"""Tells which tasks have no bearing on a hazard, so that the run which confirms it can be short.

With stubbed modules, one task reaches another only through variables, includes and handlers, or by
ending the run. So the search goes back from the hazard, and keeps each task that sets a name which
a kept task has in its templates. What the forced run has not come by is never left out.
"""

import fnmatch
import functools
import re
from collections.abc import Iterable

from harness.diagnosis.latent.hazard import Hazard
from harness.source import jinja
from harness.source.plugin_names import OBJECTING
from harness.trace.events import Origin, TaskRun

Line = tuple[str, int]

_WORD = re.compile(r"[A-Za-z_]\w*")
_OF_THE_WHOLE_RUN = ("meta", "add_host", "group_by", "include_vars", "include_role")
# With these, a template can read a variable whose name it works out.
_ANY_NAME = ("vars", "varnames")
_LOADED_IN_THE_TIME_OF_ONE = 10


def beside_the_point(hazards: Iterable[Hazard]) -> tuple[Line, ...]:
    """The tasks that bear on none of these hazards, which are of one case."""
    seen: set[Line] = set()
    kept: set[Line] = set()
    for hazard in hazards:
        seen |= _lines(task.origin for task in hazard.stop.route.trace.tasks)
        kept |= _bearing_on(hazard)
    return tuple(sorted(seen - kept))


def cost_of_a_run(running: int, left_out: int) -> int:
    """In tasks that run. Ansible still loads the others."""
    return running + left_out // _LOADED_IN_THE_TIME_OF_ONE


def _bearing_on(hazard: Hazard) -> set[Line]:
    stop, tasks = hazard.stop, hazard.stop.route.trace.tasks
    handlers = (one for one in (stop, *stop.includes) if "notified" in one.needs)
    notifiers = (one for handler in handlers for one in stop.route.notifiers_of(handler))
    kept = _lines(one.task.origin for one in (stop, *notifiers))
    at_issue = hazard.at_issue
    # Under the trigger, an earlier include may choose a file that was forced only afterwards.
    later = tasks[tasks.index(stop.task) + 1 :]
    candidates = [*tasks[: len(tasks) - len(later)], *filter(_is_astray, later)]
    words = set(_words_of(stop.task))
    for task in reversed(candidates):
        is_objecting = task.short_action in OBJECTING and not at_issue.isdisjoint(_words_of(task))
        if is_objecting or _lines([task.origin]) <= kept or _may_set(task, words):
            kept |= _lines([task.origin, *task.includes])
            words |= _words_of(task)
    return kept


def _may_set(task: TaskRun, words: set[str]) -> bool:
    """Whether it may give a value to a variable that is among the words."""
    action = task.short_action
    if action in _OF_THE_WHOLE_RUN or (action != "set_fact" and task.stored_facts):
        return True
    if action.startswith("include") and jinja.has_tags(str(task.raw_args.to_python())):
        return True
    # A real module might set these facts, and the ruling has to know that.
    facts = {pattern for call in task.calls for pattern in call.unknowns.facts}
    if any(fnmatch.filter(words, pattern) for pattern in facts):
        return True
    names = (*task.register, *task.set_fact_names)
    is_any_read = not words.isdisjoint(_ANY_NAME)
    return any(name in words or is_any_read or not name.isidentifier() for name in names)


def _is_astray(task: TaskRun) -> bool:
    return any(need.kind == "included" for first in task.evaluations[:1] for need in first.needs)


def _words_of(task: TaskRun) -> set[str]:
    texts = {part.text for part in task.evaluations} | {render.text for render in task.renders}
    names = (read.name for render in task.renders for read in render.reads)
    return set(names).union(*map(_words_in, texts))


@functools.lru_cache(maxsize=8192)
def _words_in(text: str) -> frozenset[str]:
    """Of a template, only those inside its tags."""
    code = re.findall(r"\{\{.*?\}\}|\{%.*?%\}", text, re.S) if jinja.has_tags(text) else [text]
    return frozenset(_WORD.findall(" ".join(code)))


def _lines(origins: Iterable[Origin | None]) -> set[Line]:
    return {(origin.file, origin.line) for origin in origins if origin and origin.line}
