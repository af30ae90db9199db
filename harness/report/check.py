"""The result of `check` as text and as JSON."""

from collections.abc import Iterator

import click

from harness.diagnosis.latent.results import SOME_TEXT
from harness.diagnosis.latent.triggers import Setting
from harness.paths import shown_path
from harness.report.coverage import coverage_json, how_much, missing_lines, unchecked_lines
from harness.report.findings import finding_lines
from harness.report.json_report import finding_json
from harness.report.schema import checks, filled
from harness.report.text import counted, paragraphs, printable, some_of
from harness.trace.values import dotted
from harness.workflows.check import Fault, Inspection

_MOST_INPUTS = 12


def check_document(inspection: Inspection) -> checks.CheckReport:
    findings = [
        finding_json(
            checks.LatentFinding,
            fault.finding,
            trigger=trigger_words(fault),
            confirmed=fault.is_confirmed,
            patched=fault.patched,
            known=fault.known,
        )
        for fault in inspection.faults
    ]
    return filled(
        checks.CheckReport,
        inspection,
        ansible=inspection.release,
        findings=findings,
        coverage=coverage_json(inspection.coverage),
        patch_folder=shown_path(str(inspection.patch_folder), inspection.cwd),
    )


def check_report(inspection: Inspection) -> str:
    """Errors come first, and the summary last, where a terminal leaves it in view."""
    faults = sorted(inspection.new_faults, key=lambda fault: fault.finding.severity != "error")
    blocks = [
        *map(fault_lines, faults),
        list(_input_lines(inspection)),
        list(missing_lines(inspection.missing)),
        list(unchecked_lines(inspection.problems, inspection.left, inspection.coverage)),
        list(summary_lines(inspection)),
    ]
    return paragraphs(blocks)


def fault_lines(fault: Fault) -> list[str]:
    lines = finding_lines(fault.finding)
    if trigger := trigger_words(fault):
        how = "a run with stubbed modules fails there" if fault.is_confirmed else "not run"
        lines.append(f"  {click.style('trigger:', bold=True)} {printable(trigger)} ({how})")
    return lines


def trigger_words(fault: Fault) -> str | None:
    """Such as "when `use_tls` is true, on RedHat 9.4"."""
    if fault.trigger is None:
        return None
    if not fault.trigger.is_known:
        return "when a run gets there"
    settings = fault.trigger.settings
    # That a task succeeds goes without saying.
    results = [
        s for s in fault.trigger.of_kind("result") if s.switch.path[1] not in ("failed", "rc")
    ]
    told = [s for s in settings if s.is_change or s in results]
    # That an input is given goes without saying beside what one of its members is.
    owners = {s.switch.path[:1] for s in told if len(s.switch.path) > 1}
    told = [s for s in told if s.switch.path not in owners]
    clauses = [_setting_words(s) for s in told if s.switch.kind != "check mode"]
    clauses += (words for kind, words in _CIRCUMSTANCES.items() if kind in fault.needs)
    parts = [f"when {' and '.join(clauses)}"] if clauses else []
    if fault.trigger.changes_any("check mode"):
        parts.append("in check mode")
    if fault.test_playbook:
        parts.append(f"with the values of {fault.test_playbook}")
    if not parts:
        parts.append("with the defaults")
    if fault.systems:
        parts.append(f"on {some_of(fault.systems, 3)}")
    return ", ".join(parts)


_CIRCUMSTANCES = {
    "item": "its loop has an item",
    "notified": "the handler is notified",
    "rescued": "a task of the block fails",
    "included": "its file is included",
    "rendered": "the template is rendered",
}


def _setting_words(setting: Setting) -> str:
    name, value = dotted(*setting.switch.path), setting.value
    if isinstance(value, list) and value and value[-1] != SOME_TEXT:
        return f"`{name}` has {value[-1]!r}"
    if isinstance(value, list | dict):
        return f"`{name}` is {'not empty' if value else 'empty'}"
    if isinstance(value, bool):
        return f"`{name}` is {str(value).lower()}"
    if value == SOME_TEXT:
        return f"`{name}` {'is given' if setting.switch.kind == 'input' else 'has some other text'}"
    return f"`{name}` is {'empty' if value == '' else repr(value)}"


def _input_lines(inspection: Inspection) -> Iterator[str]:
    required = [given.variable for given in inspection.inputs if given.required]
    optional = [given.variable for given in inspection.inputs if not given.required]
    for heading, names in (("inputs", required), ("optional inputs", optional)):
        if names:
            yield f"{click.style(heading, bold=True)}: {some_of(names, _MOST_INPUTS)}"


def summary_lines(inspection: Inspection) -> Iterator[str]:
    """The verdict never stands without how much was checked."""
    faults, coverage = inspection.new_faults, inspection.coverage
    known = len(inspection.faults) - len(faults)
    errors = sum(fault.finding.severity == "error" for fault in faults)
    counts = {"error": errors, "warning": len(faults) - errors}
    verdict = ", ".join(counted(number, noun) for noun, number in counts.items() if number)
    if not inspection.complete:
        how = "Interrupted" if inspection.is_interrupted else "Incomplete"
        verdict = f"{how}: {verdict or 'nothing'} found so far"
    elif not coverage.reached:
        verdict = verdict or "Nothing was checked"
    verdict = verdict or ("No new faults" if known else "No faults")
    checked = how_much(coverage)
    yield f"{click.style(verdict, bold=True)} on {printable(inspection.release)}, with {checked}."
    if known:
        yield f"The baseline hides {counted(known, 'known finding')}."
    if inspection.patch:
        cured = sum(fault.patched for fault in inspection.faults)
        yield f"The patch cures {cured} of {counted(len(inspection.faults), 'finding')}."
        if inspection.patch_folder != inspection.cwd.resolve():
            yield f"It applies in {printable(str(inspection.patch_folder))}."
