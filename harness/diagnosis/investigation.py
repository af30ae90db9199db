"""Puts the rules to a trace: first to each failure, then to the tasks that went wrong silently."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence

from harness.diagnosis import lost_digits, rules
from harness.diagnosis.definitions import in_tasks
from harness.diagnosis.doubt import stub_behind
from harness.diagnosis.ends import explain, finding_for, likeliest
from harness.diagnosis.evidence import mismatches_of
from harness.diagnosis.finding import Finding
from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.misuse import misuses
from harness.diagnosis.operands import Site
from harness.diagnosis.rules import plugin_failure
from harness.diagnosis.story import blame
from harness.diagnosis.story.mistaken_types import behind_skip, misuses_behind, suspects
from harness.diagnosis.story.walk import Walk, from_failure
from harness.trace.events import TaskRun
from harness.trace.failure import Failure, failures_behind, failures_of, first_failure
from harness.trace.influence.flow import influence_of
from harness.trace.model import Trace


def investigate(trace: Trace, passing: Sequence[Trace]) -> Iterator[Finding]:
    of_whole_run = [finding for find in rules.FOR_RUNS for finding in find(trace)]
    yield from plugin_failure.of_run(trace)
    for task in trace.failures:
        found = list(_of_task(trace, task, of_whole_run, passing))
        is_explained = any(finding.severity == "error" for finding in found)
        for earlier in () if is_explained else failures_behind(trace, task):
            yield from _of_task(trace, earlier, of_whole_run, passing)
        yield from found
    yield from of_whole_run
    yield from _silent(trace)
    yield from blame.of_leaks(trace)
    yield from in_tasks.find(trace)


def _of_task(
    trace: Trace, task: TaskRun, of_whole_run: list[Finding], passing: Sequence[Trace]
) -> Iterator[Finding]:
    if task.status != "failed":
        return
    own = [
        f for f in of_whole_run if (f.host, f.task, f.severity) == (task.host, task.name, "error")
    ]
    if not own and stub_behind(trace, task):
        yield from blame.despite_doubt(first_failure(trace, task))
        return
    # Loop items that fail on one line fail for one reason.
    lines: set[object] = set()
    for failure in failures_of(trace, task):
        found = plugin_failure.with_frame(own or _explain(failure, passing), failure)
        yield from (new for new in found if (new.rule, new.file, new.line) not in lines)
        lines.update((new.rule, new.file, new.line) for new in found if new.line)


def _explain(failure: Failure, passing: Sequence[Trace]) -> list[Finding]:
    walk = from_failure(failure)
    if found := list(_of_misuses(behind_skip(walk), passing, is_fatal=True)):
        return found
    return blame.blamed(walk, _of_types(failure, walk, passing))


def _of_types(failure: Failure, walk: Walk, passing: Sequence[Trace]) -> list[Finding]:
    for find in rules.FOR_FAILURES:
        if found := list(find(failure)):
            return found
    if mismatches_of(failure) and not mismatches_of(failure)[0].lacks_key:
        mismatch = likeliest(mismatches_of(failure), passing)
        # In `"2" * 2 + 1` it is the `*` that should have had a number.
        before = misuses(maker) if (maker := mismatch.met.origin) else ()
        causes = (
            each for each in before if each.is_firm and each.expected in mismatch.wanted.kinds
        )
        return [finding_for(next(causes, mismatch), passing, is_fatal=True)]
    # No operation refused a value, so one may have mistaken it on the way.
    found = [
        *_explained(lost_digits.behind_failure(failure)),
        *_of_misuses(misuses_behind(failure, walk), passing, is_fatal=True),
    ]
    if certain := [each for each in found if each.severity == "error"]:
        return certain
    if len({each.cause for each in found}) == 1 and failure.is_deliberate:
        # Of all that the condition rests on, only this value is mistaken.
        return [dataclasses.replace(found[0], severity="error")]
    return found or suspects(failure, walk, passing, explain)


def _explained(mismatches: Iterable[Mismatch]) -> list[Finding]:
    return list(filter(None, map(explain, mismatches)))


def _of_misuses(
    mismatches: Iterable[Mismatch], passing: Sequence[Trace], *, is_fatal: bool
) -> Iterator[Finding]:
    """One finding for each comparison, either of whose sides may be the wrong one."""
    for site, group in itertools.groupby(mismatches, key=lambda each: each.site):
        found = list(group)
        if site and site.operation.kind == "comparison":
            found = [likeliest(found, passing)]
        yield from (finding_for(each, passing, is_fatal=is_fatal) for each in found)


def _silent(trace: Trace) -> Iterator[Finding]:
    for task in trace.tasks:
        sites = (Site(trace, task, operation) for operation in task.operations)
        mistaken = (
            each
            for site in sites
            for each in misuses(site)
            if each.is_firm and not influence_of(trace).values.behind(site.uses, "gives")
        )
        yield from _of_misuses(mistaken, (), is_fatal=False)
        for render in task.renders:
            if render.reads and not render.error:
                yield from _explained(lost_digits.in_render(trace, task, render))
