"""The project's own Python failed, and no value is shown to be wrong. Its innermost line leads."""

from dataclasses import replace

from harness.diagnosis.evidence import missing_member, touched_by
from harness.diagnosis.finding import Finding, located, related
from harness.shapes.kinds import article
from harness.trace.errors import summary_of
from harness.trace.events import Origin
from harness.trace.failure import Failure
from harness.trace.model import Trace
from harness.trace.operation_records import Traceback
from harness.trace.sources import Place

NAME = "plugin-failure"
_MOST_MET = 3


def of_run(trace: Trace) -> list[Finding]:
    """An action plugin that does not load ends the whole run."""
    if trace.fatal is None or trace.fatal.traceback is None:
        return []
    return [_at_frame(trace, trace.fatal.traceback, trace.fatal.message)]


def with_frame(findings: list[Finding], failure: Failure) -> list[Finding]:
    """The findings, with the innermost frame as a related place, or as a finding of its own."""
    if failure.traceback is None:
        return findings
    if not any(finding.severity == "error" for finding in findings):
        return [*findings, _of_failure(failure, failure.traceback)]
    first, place = findings[0], _innermost(failure.trace, failure.traceback)
    shown = [(first.file, first.line), *((each.file, each.line) for each in first.related)]
    if place and (place.file, place.line) not in shown:
        first = replace(first, related=(*first.related, *related(place, "the plugin fails here")))
    return [first, *findings[1:]]


def _innermost(trace: Trace, traceback: Traceback) -> Place | None:
    frame = traceback.frames[-1]
    return trace.sources.of_line(Origin(frame.file, frame.line, None))


def _of_failure(failure: Failure, traceback: Traceback) -> Finding:
    said = failure.crash.message if failure.crash else failure.reason
    for unloaded in failure.trace.load_failures.values():
        if unloaded.traceback == traceback:
            said = unloaded.message
    finding = _at_frame(failure.trace, traceback, said)
    finding = replace(finding, host=failure.host, task=failure.task.name)
    if not failure.plugin_operation:
        return finding
    met = [use for use in touched_by(failure) if use.value][:_MOST_MET]
    kinds = [article(use.value.kind) for use in met if use.value]
    clauses = [f"`{use.label}`, {kind}" for use, kind in zip(met, kinds, strict=True)]
    missing = missing_member(failure)
    if missing and missing.lacks_key:
        clauses = [f"{missing.met.name}, which has no `{missing.key}`"]
        finding = replace(finding, fix=f"allow for a missing `{missing.key}`, or supply it")
    elif met:
        finding = replace(finding, fix=f"check `{met[0].root.label}` against what this line takes")
    if not clauses:
        return finding
    places = (related(use.root.place, kind) for use, kind in zip(met, kinds, strict=True))
    return replace(
        finding,
        message=f"{finding.message}; it met {' and '.join(clauses)}",
        variable=met[0].root.label if met else None,
        related=tuple(each for place in places for each in place),
    )


def _at_frame(trace: Trace, traceback: Traceback, message: str) -> Finding:
    what, fix = f"raised {traceback.exception}", "correct this line; no variable was traced to it"
    is_loading = any(frame.function == "<module>" for frame in traceback.frames)
    if is_loading:
        what = f"does not load on Ansible {trace.ansible}"
        fix = "correct this line; if it imports a library, add that with `--with`"
    elif not traceback.accident:
        what, fix = "failed the task", "the plugin's own message says what it wants"
    return Finding(
        rule=NAME,
        severity="error" if is_loading or traceback.accident else "warning",
        message=f"the plugin {what}: {summary_of(message).rstrip('.')}",
        fix=fix,
        label=traceback.exception or "returns a failure",
        **located(_innermost(trace, traceback)),
    )
