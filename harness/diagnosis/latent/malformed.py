"""Code that Ansible cannot read, whatever the values are: bad Jinja, unknown plugins, bad tasks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from harness.diagnosis.finding import Finding
from harness.diagnosis.latent.failed_try import FailedTry
from harness.diagnosis.latent.hazard import Hazard, finding_at
from harness.diagnosis.latent.references import written_text
from harness.diagnosis.latent.route import Route
from harness.diagnosis.latent.triggers import Trigger
from harness.diagnosis.likeness import is_slip, nearest
from harness.diagnosis.remedies import Respell
from harness.secrets import MASK
from harness.shapes.signatures import FILTERS, TESTS
from harness.source import jinja
from harness.trace.errors import cause_in, gist_of, summary_of
from harness.trace.events import Render
from harness.trace.sources import Place

SYNTAX, UNKNOWN_PLUGIN, FAILING = "template-syntax", "unknown-plugin", "failing-expression"
KEEP_AS_TEXT = "correct it, or keep it as text with `{% raw %}` or `!unsafe`"
MADE_FROM_ITSELF: dict[str, Any] = {
    "rule": FAILING,
    "message": "this value is made from itself, so Ansible never finishes rendering it",
    "fix": "read it from a variable of another name",
}

_LIKENESS = 0.75


def unloadable_tasks(route: Route) -> Iterator[Hazard]:
    """The run went on without them. Each stops a real one as soon as its file is read."""
    trace = route.trace
    for use in trace.unsupported:
        if use.kind != "task" or use.origin is None or not route.stops:
            continue
        beside = [s for s in route.stops if s.task.origin and s.task.origin.file == use.origin.file]
        stop = min(beside or route.stops[:1], key=lambda stop: stop.is_astray)
        # No run has shown which parts of it are secret, so none is quoted but the keys at fault.
        reason, _, quoted = summary_of(use.name).partition(": ")
        reason += f": {quoted}" if re.fullmatch(r"[\w.]+, [\w.]+", quoted) else ""
        message = f"Ansible {trace.ansible} cannot load this task: {reason}"
        place = Place(use.origin.file, use.origin.line)
        finding = finding_at(stop, place, FAILING, message.rstrip("."), fix="", task=None)
        yield Hazard(finding, stop, Trigger(is_known=False), "stands", is_unconditional=True)


def syntax_error_in(tried: FailedTry) -> Finding | None:
    for render in tried.failed[::-1] if tried.evaluation.clause is None else ():
        is_piece = tried.evaluation.path[0] == "branch" and render.parent is None
        text = written_text(tried.stop, render) if MASK in render.text else render.text
        is_code = jinja.has_tags(text) or (text and render.purpose == "condition")
        line = jinja.syntax_error(text) if is_code and not (render.reads or is_piece) else None
        if line and not _has_own_delimiters(tried, render):
            lines = text.splitlines(keepends=True)
            offset = sum(map(len, lines[: _first_line_of_fault(lines, line) - 1]))
            message = "this is no valid Jinja"
            if not tried.task.no_log:
                message += f": {gist_of(cause_in(render.error or ''))}"
            place = tried.place(render, offset, text)
            return finding_at(tried.stop, place, SYNTAX, message, fix=KEEP_AS_TEXT)
    return None


def _first_line_of_fault(lines: list[str], reported: int) -> int:
    """A quote that is left open takes in the lines up to the next one, where Jinja then stops."""
    own = lines[reported - 1] if reported <= len(lines) else ""
    if "{{" not in own or jinja.syntax_error(own):
        return reported
    for number in range(reported - 1, 0, -1):
        line = lines[number - 1]
        if "{{" in line and "}}" in line and "{%" not in line and jinja.syntax_error(line):
            return number
    return reported


def _has_own_delimiters(tried: FailedTry, render: Render) -> bool:
    file = tried.trace.sources.file(render.origin.file) if render.origin else None
    names = (str(name) for name in tried.task.raw_args.members or ())
    has_header = file is not None and "_string" in file.line(1) and "#jinja2:" in file.line(1)
    return has_header or any(name.endswith("_string") for name in names)


def unknown_plugin(tried: FailedTry, plugin: str) -> Hazard | None:
    render = next((r for r in tried.failed[::-1] if jinja.mentions(r.text, plugin)), None)
    render = render or tried.failed[-1]
    offset = next((token.start for token in jinja.mentions(render.text, plugin)), 0)
    place = tried.place(render, offset)
    message = f"Ansible {tried.trace.ansible} has no filter, test or lookup `{plugin}` for this"
    fix, remedies = "correct its name, or add the plugin to the project", []
    if plugin in TESTS:
        fix = f"it is a test: write `is {plugin}`"
    elif plugin in FILTERS:
        fix = f"it is a filter: write `| {plugin}`"
    elif meant := nearest(plugin, [*FILTERS, *TESTS], _LIKENESS):
        fix, remedies = f"write `{meant}`", [Respell(place, plugin, meant)]
    finding = finding_at(
        tried.stop, place, UNKNOWN_PLUGIN, message, fix=fix, remedies=tuple(remedies)
    )
    # A role that is not installed may bring it, and the project's own may need a library.
    lacks_role = any(missing.kind == "role" for missing in tried.trace.missing)
    lacks_role = lacks_role and not any(is_slip(plugin, known) for known in (*FILTERS, *TESTS))
    if tried.trace.load_failures or tried.vocabulary.is_in_a_plugin(plugin):
        return None
    return tried.unconditional(replace(finding, severity="warning") if lacks_role else finding)
