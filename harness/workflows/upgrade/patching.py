"""Finds one patch for as many changes as it can, and keeps only what real Ansible has proven.

All edits are tried together, since most are right. Those that fail make way for the next offer for
their line, and a group that does harm which no one edit accounts for is halved. An edit that cures
today's values, but not the others that its variables can have, is left to the user as a choice.
"""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.diagnosis.finding import Choice
from harness.fixes import Fix, releases
from harness.fixes.files import edited_files
from harness.fixes.fix import together
from harness.fixes.meaning import stuck_switch
from harness.fixes.proposals import propose_for
from harness.fixes.remedies import fixes_of, leading_fixes
from harness.fixes.words import as_choice
from harness.paths import real_shown_path
from harness.runner.result import CellResult
from harness.source.file import SourceFile
from harness.trace.changes import Change
from harness.trace.events import Prerequisite
from harness.workflows.trials import patch_of, secrets_of
from harness.workflows.upgrade.deprecations import DeprecationPatch
from harness.workflows.upgrade.proof import PatchVerdict, Prover
from harness.workflows.upgrade.reach import Overlay
from harness.workflows.upgrade.results import Check, Line, UpgradeResult, changes_in, position

# Each is halved for a large project, where one trial takes many seconds.
_MOST_OFFERS = 4
_MOST_TRIALS = 12
_MOST_CHOICES = 3


@dataclass(frozen=True, eq=False)
class _Offers:
    """The fixes for the changes of one line, which are cured together or not at all."""

    changes: Sequence[Change]
    # The first is the one being tried.
    fixes: Sequence[Fix]

    @property
    def line(self) -> Line:
        return self.changes[0].file, self.changes[0].line

    def others(self) -> list["_Offers"]:
        return [_Offers(self.changes, self.fixes[1:])] if self.fixes[1:] else []


def with_patch(upgrade: UpgradeResult, prover: Prover, scratch: Path) -> UpgradeResult:
    """The same result with its patch, and with the changes that only showed behind patched ones."""
    return _PatchSearch(upgrade, prover, scratch).patched()


class _PatchSearch:
    def __init__(self, upgrade: UpgradeResult, prover: Prover, scratch: Path) -> None:
        self._upgrade = upgrade
        self._prover = prover
        self._scratch = scratch
        self._secrets = secrets_of(result for check in upgrade.checks for result in check.results)
        share = 2 if any(check.subject.is_large for check in upgrade.checks) else 1
        self._most_offers, self._most_trials = _MOST_OFFERS // share, _MOST_TRIALS // share
        self._overlay: Overlay = {}
        self._cured: set[Line] = set()
        self._fixes: dict[Line, Fix] = {}
        self._faithful: set[_Offers] = set()
        self._refuted: set[object] = set()
        self._choices: dict[Line, dict[str, Choice]] = {}

    def patched(self) -> UpgradeResult:
        changes = list(self._upgrade.changes)
        pending, checks = list(changes), self._upgrade.checks
        while pending and (verdict := self._patch(pending, checks)):
            checks = tuple(verdict.checks)
            names = {check.name for check in checks}
            seen = {(change.file, change.line) for change in pending if names & set(change.cases)}
            known = {(change.file, change.line) for change in changes}
            found = changes_in(checks, self._scratch)
            for old, new in itertools.product(pending, found):
                if _is_told_at_its_source(old, new):
                    seen.discard((old.file, old.line))
                    known.add((new.file, new.line))
            self._cured |= seen - verdict.differing
            pending = [_uncovered(new) for new in found if (new.file, new.line) not in known]
            changes += pending
        changes.sort(key=position)
        rewrites = DeprecationPatch(self._upgrade, self._overlay, self._is_usable)
        rewrites.prove(self._prover, self._cured)
        self._overlay = rewrites.overlay
        return replace(
            self._upgrade,
            changes=tuple(map(self._marked, changes)),
            deprecations=tuple(map(rewrites.marked, self._upgrade.deprecations)),
            patch=self._text(self._overlay),
        )

    def _patch(self, changes: list[Change], checks: Sequence[Check]) -> PatchVerdict | None:
        """Adds what can be proven to the overlay, and gives the verdict on that."""
        by_line = itertools.groupby(changes, position)
        lines = [self._offers(list(on_line), checks) for _, on_line in by_line]
        groups = [[offers for offers in lines if offers.fixes]]
        proven: list[_Offers] = []
        accepted = None
        while groups and self._prover.trials < self._most_trials:
            group = groups.pop(0)
            if not group:
                continue
            tried = [*proven, *group]
            aims = [change for offers in tried for change in offers.changes]
            verdict = self._prover.verdict(self._with(tried), aims)
            at_fault = verdict.differing | verdict.harmed
            if bad := self._bad(group, tried, verdict, checks):
                good = [offers for offers in group if offers not in bad]
                others = [other for offers in bad for other in offers.others()]
                # Near the end the good ones go first, to be safe whatever becomes of the rest.
                is_early = self._prover.trials + 2 <= self._most_trials
                groups[:0] = [[*good, *others]] if is_early else [good, others]
            elif not verdict.harmed and not any(offers.line in at_fault for offers in proven):
                proven, accepted = tried, verdict
            elif len(group) == 1:
                groups.append(group[0].others())
            else:
                groups[:0] = [group[: len(group) // 2], group[len(group) // 2 :]]
        self._overlay = self._with(proven)
        self._fixes.update((offers.line, offers.fixes[0]) for offers in proven)
        return accepted

    def _bad(
        self,
        group: list[_Offers],
        tried: list[_Offers],
        verdict: PatchVerdict,
        checks: Sequence[Check],
    ) -> list[_Offers]:
        """Those whose own lines object to them, with today's values or else with others."""
        bad = [offers for offers in group if offers.line in verdict.differing | verdict.harmed]
        self._refuted.update(offers.fixes[0].edits for offers in bad)
        if verdict.harmed and not bad:
            return []
        new = {offers.line: offers for offers in group if offers not in (*self._faithful, *bad)}
        if not new:
            return bad
        patch = together([offers.fixes[0] for offers in tried if offers not in bad])
        fixes: dict[Check, dict[Line, Fix]] = {}
        for line, offers in new.items():
            fixes.setdefault(_first_showing(offers.changes[0], checks), {})[line] = offers.fixes[0]
        for check, line, words in self._prover.unfaithful(fixes, patch, verdict.differing):
            self._leave_open(line, new[line].fixes[0], f"not as before with {words}", check)
            bad.append(new[line])
        self._faithful.update(offers for offers in new.values() if offers not in bad)
        return bad

    def _offers(self, changes: list[Change], checks: Sequence[Check]) -> _Offers:
        own = [self._usable(change, checks) for change in changes]
        return _Offers(changes, [together(fixes) for fixes in zip(*own, strict=False)])

    def _usable(self, change: Change, checks: Sequence[Check]) -> list[Fix]:
        check = _first_showing(change, checks)
        results = check.results[1::2]
        usable: dict[object, Fix] = {}
        for fix in _fixes_for(change, results):
            edited = edited_files(fix.edits, self._upgrade.cwd, self._overlay)
            if not fix.edits or not self._is_usable(edited):
                continue
            reason = stuck_switch(fix, results[-1].trace)
            if reason or _is_a_guess(fix):
                self._leave_open((change.file, change.line), fix, reason, check)
            else:
                usable.setdefault(frozenset(edited.items()), fix)
            if len(usable) == self._most_offers:
                break
        return list(usable.values())

    def _leave_open(self, line: Line, fix: Fix, reason: str | None, check: Check) -> None:
        """One choice for each reason, since `is truthy` and its like all come to the same."""
        choice = as_choice(fix, check.results[-1].trace, self._upgrade.cwd, [self._secrets], reason)
        self._choices.setdefault(line, {}).setdefault(reason or fix.words, choice)

    def _is_usable(self, edited: Overlay) -> bool:
        """Whether a patch can hold these contents, and they leave each line its number."""
        if any(not file.is_relative_to(self._upgrade.patch_folder) for file in edited):
            return False
        if any(
            text.count(b"\n") != file.read_bytes().count(b"\n") for file, text in edited.items()
        ):
            return False
        # What a patch must leave out, such as a line beside a secret, becomes a comment.
        return not any(line.startswith("#") for line in self._text(edited).split("\n"))

    def _with(self, lines: list[_Offers]) -> Overlay:
        edits = [edit for offers in lines for edit in offers.fixes[0].edits]
        return {**self._overlay, **edited_files(edits, self._upgrade.cwd, self._overlay)}

    def _text(self, overlay: Overlay) -> str:
        return patch_of(overlay, self._secrets, self._upgrade.patch_folder)

    def _marked(self, change: Change) -> Change:
        """A cured change shows the line as the patch has it, in place of untried advice."""
        if (change.file, change.line) not in self._cured or change.needs_decision:
            return self._uncured(change)
        code = self._patched_line(change.file or "", change.line or 0)
        fix = self._fixes.get((change.file, change.line))
        if fix and not code:
            edit = fix.edits[0]
            number = SourceFile(str(self._upgrade.cwd / edit.file)).line_at(edit.start)
            if code := self._patched_line(edit.file, number):
                code = f"{real_shown_path(edit.file, self._upgrade.cwd)}:{number}: {code}"
        return replace(change, patched=True, patched_code=code)

    def _patched_line(self, name: str, number: int) -> str | None:
        """None if the patch leaves it as it is."""
        file = Path(os.path.realpath(self._upgrade.cwd / name))
        now = SourceFile(str(file), self._overlay.get(file)).line(number)
        return None if now == SourceFile(str(file)).line(number) else now.strip()

    def _uncured(self, change: Change) -> Change:
        """With its choices, and without the advice that a trial refuted."""
        choices = self._choices.get((change.file, change.line), {})
        change = replace(change, choices=tuple(choices.values())[:_MOST_CHOICES])
        if change.fix and change.fix.edits in self._refuted:
            change = replace(change, fix=None)
        leading = leading_fixes([change.finding] if change.finding else [])
        if change.finding and any(fix.edits in self._refuted for fix in leading):
            change = replace(change, finding=replace(change.finding, fix=""))
        return change


def _first_showing(change: Change, checks: Sequence[Check]) -> Check:
    return next(check for check in checks if check.name in change.cases)


def _is_a_guess(fix: Fix) -> bool:
    """A stand-in for a template's None is none: the proof holds it to the old release's text."""
    return fix.is_choice and (fix.reshapes or fix.actual_type != "NoneType")


def _fixes_for(change: Change, results: Sequence[CellResult]) -> Iterator[Fix]:
    """The best first. `results` are runs on the new release of a case that shows the change."""
    if change.needs_decision or change.kind == "passes" or not change.file or not change.line:
        return
    if change.is_harmless:
        # To turn a number back into text would only make the code worse.
        return
    yield from releases.for_loose_clauses(change.place, change.clauses)
    if change.breaks:
        file = results[0].trace.sources.file(str(results[0].cell.case.cwd / change.file))
        yield from releases.for_stricter_rules(change.place, file, change.line)
    if change.fix:
        yield change.fix
    if change.finding:
        yield from fixes_of(change.finding)
    for result in results:
        yield from _proposed(change, result)


def _proposed(change: Change, result: CellResult) -> list[Fix]:
    """For the first template that was rendered from the change's line."""
    kind = "bool" if change.clauses else change.from_type
    # Otherwise only forcing has left something undefined, and a default would cure nothing.
    may_lack_a_value = change.to_type == "undefined" or (change.breaks and not change.clauses)
    for task in result.trace.tasks:
        for render in task.renders:
            is_on_line = render.origin and render.origin.line == change.line
            if is_on_line and result.place_of(render.origin)[0] == change.file:
                fixes = propose_for(result.trace, task, render, kind)
                return [fix for fix in fixes if may_lack_a_value or fix.actual_type != "undefined"]
    return []


def _is_told_at_its_source(old: Change, new: Change) -> bool:
    """Once an ordinary run gets to a fault that was forced, it names the variable's own line."""
    if not old.forced or not old.variable or old.variable != new.variable:
        return False
    return any((link.file, link.line) == (new.file, new.line) for link in old.links)


def _uncovered(change: Change) -> Change:
    needs = change.prerequisites or (Prerequisite("fixed"),)
    return replace(change, forced=True, prerequisites=needs)
