"""The result of `upgrade` as text and as JSON."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import click

from harness.paths import shown_path
from harness.report.causes import by_cause
from harness.report.changes import ChangeWords, trigger
from harness.report.compare import change_json, change_lines
from harness.report.coverage import (
    coverage_json,
    how_much,
    missing_lines,
    place_lines,
    unchecked_lines,
)
from harness.report.schema import filled, upgrades
from harness.report.text import counted, location, paragraphs, printable, shortened, some_of, table
from harness.trace.changes import Change
from harness.workflows.forced import Deprecation
from harness.workflows.upgrade import Headway, UpgradeResult

_FEWEST_IN_A_LIST = 3
_MOST_CHOICES = 8
_LONG_SECONDS = 10
_LONGEST_NEWS = 120


def upgrade_document(upgrade: UpgradeResult) -> upgrades.UpgradeReport:
    old, new = upgrade.labels
    changes = [
        change_json(
            upgrades.UpgradeChange,
            change,
            ChangeWords(old, new),
            condition=trigger(change),
            choices=change.choices,
        )
        for change in upgrade.changes
    ]
    return filled(
        upgrades.UpgradeReport,
        upgrade,
        from_release=old,
        to_release=new,
        cases=upgrade.checks,
        changes=changes,
        complete=upgrade.complete,
        coverage=coverage_json(upgrade.coverage),
        patch_folder=shown_path(str(upgrade.patch_folder), upgrade.cwd),
    )


def upgrade_report(upgrade: UpgradeResult) -> str:
    """What breaks comes first, and the summary last, where a terminal leaves it in view."""
    causes = by_cause(upgrade.new_changes)
    blocks = [
        *(block for cause in causes for block in _cause_blocks(upgrade, cause, causes[cause])),
        *map(_deprecation_lines, deprecations_by_message(upgrade.new_deprecations)),
        list(missing_lines(upgrade.missing)),
        list(unchecked_lines(upgrade.problems, upgrade.left, upgrade.coverage)),
        _tally_lines(causes),
        list(summary_lines(upgrade)),
    ]
    return paragraphs(blocks)


def _cause_blocks(upgrade: UpgradeResult, cause: str, changes: list[Change]) -> Iterator[list[str]]:
    """Of many that say the same, the first stands in full and the others are a list."""
    if len(upgrade.new_changes) > 1:
        yield [click.style(f"== {printable(cause)} ({len(changes)})", bold=True)]
    alike = [change for change in changes[1:] if _needs_no_more_words(change)]
    if len(alike) < _FEWEST_IN_A_LIST:
        alike = []
    listed = set(map(id, alike))
    for change in changes:
        if id(change) not in listed:
            yield _change_lines(upgrade, change)
    if alike:
        words = ChangeWords(*upgrade.labels)
        yield ["likewise:", *(line for change in alike for line in _brief_lines(change, words))]


def _needs_no_more_words(change: Change) -> bool:
    if change.choices or change.needs_decision:
        return False
    return bool(change.clauses) or change.is_harmless or change.subject in ("module", "include")


def _brief_lines(change: Change, words: ChangeWords) -> Iterator[str]:
    yield f"  --> {location(change.file, change.line)}  {shortened(change.code, _LONGEST_NEWS)}"
    if change.patched:
        yield f"      patched: {printable(words.advice(change))}"
    elif change.clauses or change.subject == "include":
        yield f"      try: {printable(words.advice(change))}"
    if change.forced:
        yield f"      {printable(bites(change))}"


def _tally_lines(causes: dict[str, list[Change]]) -> list[str]:
    if len(causes) < 2:
        return []
    rows = []
    for cause, changes in causes.items():
        patched = sum(change.patched for change in changes)
        rows.append([str(len(changes)), printable(cause), f"{patched} patched" if patched else ""])
    return table(rows, indent="  ")


def _change_lines(upgrade: UpgradeResult, change: Change) -> list[str]:
    if not upgrade.has_real_hosts:
        change = replace(change, host=None)
    if change.clauses:
        # Its finding would only say the same again.
        change = replace(change, finding=None)
    lines = change_lines(change, ChangeWords(*upgrade.labels))
    if change.forced:
        lines.append(f"  forced: {printable(bites(change))}")
    if len(upgrade.checks) > 1:
        lines.append(f"  in: {some_of(change.cases, 3)}")
    if change.needs_decision:
        lines.append("  not patched: it was always true, so only you can say what was meant")
    elif change.patched:
        lines.append("  patched: the patch cures it")
    elif upgrade.patch:
        lines.append("  not patched: no edit that a patch may hold was proven")
    return lines


def bites(change: Change) -> str:
    """Says when a forced change matters."""
    if condition := trigger(change):
        return f"it bites {condition}"
    return "the ordinary run does not get here"


def deprecations_by_message(deprecations: Sequence[Deprecation]) -> list[list[Deprecation]]:
    groups: dict[object, list[Deprecation]] = {}
    for deprecation in deprecations:
        groups.setdefault((deprecation.message, deprecation.removal), []).append(deprecation)
    return list(groups.values())


def _deprecation_lines(group: list[Deprecation]) -> list[str]:
    removal = group[0].removal
    heading = f"deprecated[removed in {printable(removal)}]" if removal else "deprecated"
    heading = click.style(heading, fg="cyan", bold=True)
    lines = [f"{heading}: {printable(group[0].message)}", *place_lines(group, "  --> ")]
    for choice in [choice for use in group for choice in use.choices][:_MOST_CHOICES]:
        lines.append(f"  choice: {location(choice.file, choice.line)}: {printable(choice.words)}")
    if patched := sum(use.patched for use in group):
        lines.append(f"  patched: {patched} of {len(group)}")
    return lines


def summary_lines(upgrade: UpgradeResult) -> Iterator[str]:
    """The verdict never stands without how much was checked."""
    changes, coverage = upgrade.new_changes, upgrade.coverage
    known = upgrade.known
    breaking = sum(change.breaks for change in changes)
    silent = sum(change.is_silent for change in changes)
    counts = {"failure": breaking, "silent change": silent}
    counts["cured failure"] = len(changes) - breaking - silent
    verdict = ", ".join(counted(number, noun) for noun, number in counts.items() if number)
    if not upgrade.complete:
        how = "Interrupted" if upgrade.is_interrupted else "Incomplete"
        verdict = f"{how}: {verdict or 'nothing'} found so far"
    elif not coverage.reached:
        verdict = verdict or "Nothing was checked"
    verdict = verdict or ("No new changes" if known else "No changes")
    old, new = map(printable, upgrade.labels)
    checked = how_much(coverage)
    yield f"{click.style(verdict, bold=True)} from {old} to {new}, with {checked}."
    if deprecations := upgrade.new_deprecations:
        yield f"{counted(len(deprecations), 'use')} of deprecated features."
    if known:
        yield f"The baseline hides {counted(known, 'known finding')}."
    if upgrade.patch:
        shares = [_share_patched(upgrade.changes, "change")] if upgrade.changes else []
        if any(use.patched for use in upgrade.deprecations):
            shares.append(_share_patched(upgrade.deprecations, "deprecation"))
        cured = " and ".join(shares)
        yield (f"The patch cures {cured}, as tried on both releases, and changes nothing on {old}.")
        if upgrade.patch_folder != upgrade.cwd.resolve():
            yield f"It applies in {printable(str(upgrade.patch_folder))}."


def _share_patched(found: Sequence[Change] | Sequence[Deprecation], noun: str) -> str:
    return f"{sum(finding.patched for finding in found)} of {counted(len(found), noun)}"


def headway_lines(headway: Headway, words: ChangeWords) -> Iterator[str]:
    """For the time that the report is still some way off."""
    if not headway.left and headway.seconds < _LONG_SECONDS:
        return
    for change in headway.changes:
        place = location(change.file, change.line)
        yield f"found {place}: {shortened(words.message(change), _LONGEST_NEWS)}"
    if headway.left:
        seconds = math.ceil(headway.seconds / headway.done * headway.left)
        wait = f"{seconds} s" if seconds < 100 else f"{round(seconds / 60)} min"
        yield f"{headway.done} of {headway.done + headway.left} cases checked, about {wait} left"
