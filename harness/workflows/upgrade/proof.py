"""Has both releases try a project with edits, and compares that with the old release without."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeVar

from harness.case import Case
from harness.environments import Target
from harness.errors import HarnessError
from harness.fixes import Fix
from harness.runner.result import Cell, CellResult
from harness.trace.changes import Change
from harness.trace.repeats import visits_of
from harness.workflows import forced
from harness.workflows.compare.sides import Sides
from harness.workflows.compare.walk import TaskWalk
from harness.workflows.forced import Deprecation, Expression, ForcedRun
from harness.workflows.forced.checks import check_beside, deprecations_of
from harness.workflows.run import Progress, Runner
from harness.workflows.trials import Variant
from harness.workflows.upgrade.faithfulness import unfaithful_in
from harness.workflows.upgrade.reach import Overlay, Reach, Reached
from harness.workflows.upgrade.results import Check, Line

T = TypeVar("T")

_MOST_TESTS = 2


@dataclass
class PatchVerdict:
    # The cases that were checked anew in full.
    checks: list[Check] = field(default_factory=list)
    # Lines at which the releases still differ.
    differing: set[Line] = field(default_factory=set)
    # Lines that no longer give what the old release gave without the edits.
    harmed: set[Line] = field(default_factory=set)
    # Those that the new release still gives, in the cases that were not checked in full.
    deprecations: set[Deprecation] = field(default_factory=set)

    def add(self, other: "PatchVerdict") -> None:
        self.checks += other.checks
        self.differing |= other.differing
        self.harmed |= other.harmed
        self.deprecations |= other.deprecations


class Prover:
    def __init__(
        self,
        runner: Runner,
        checks: Sequence[Check],
        releases: tuple[Target, Target],
        progress: Progress | None,
    ) -> None:
        self._runner = runner
        self._checks = checks
        self._releases = releases
        self._progress = progress
        self._altered_by_release: dict[Check, set[Expression]] = {}
        # With the visits that have been evaluated anew to find them.
        self._unsteady: dict[Check, tuple[frozenset[str], set[Expression]]] = {}
        self._latest: dict[tuple[Check, bool], tuple[Overlay, PatchVerdict]] = {}
        self.trials = 0

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self._checks)

    def verdict(self, overlay: Overlay, changes: Sequence[Change]) -> PatchVerdict:
        """Tries first the cases that show these changes. Only if all is well, the others too."""
        self.trials += 1
        if self._progress:
            self._progress.say(f"proving the patch, try {self.trials}")
        try:
            return self._verdict(overlay, changes)
        except HarnessError:
            # A trial that breaks or times out proves nothing, and must not cost the report.
            return PatchVerdict(harmed={(None, None)})

    def _verdict(self, overlay: Overlay, changes: Sequence[Change]) -> PatchVerdict:
        verdict, showing = PatchVerdict(), self._showing(changes)
        for _, part in self._on_each(showing, partial(self._verdict_on, overlay, is_full=True)):
            verdict.add(part)
        if verdict.harmed or verdict.differing & {(change.file, change.line) for change in changes}:
            return verdict
        others = self._others_reached(overlay, showing)
        for _, part in self._on_each(others, partial(self._verdict_on, overlay, is_full=False)):
            verdict.add(part)
        return verdict

    def _others_reached(self, overlay: Overlay, showing: Sequence[Check]) -> list[Check]:
        """Those in which the edits reach a task that no case before them has."""
        proven: set[Reached] = set()
        others: list[Check] = []
        for check in dict.fromkeys((*showing, *self._checks)):
            reached = self._reach.tasks_in(check, overlay, since={})
            new = reached - proven
            if _is_coarse(check, others):
                tasks = {one.task for one in proven}
                new = {one for one in new if one.task not in tasks}
            if new and check not in showing:
                others.append(check)
            proven |= reached
        return others

    def _verdict_on(self, overlay: Overlay, check: Check, *, is_full: bool) -> PatchVerdict:
        """That of the case's last trial still holds, if nothing that reaches it has changed."""
        since, verdict = self._latest.get((check, is_full), ({}, None))
        if not verdict or not check.checked.forced or self._reach.tasks_in(check, overlay, since):
            verdict = self._checked(overlay, check) if is_full else self._forced(overlay, check)
            self._latest[check, is_full] = overlay, verdict
        return verdict

    def _checked(self, overlay: Overlay, check: Check) -> PatchVerdict:
        case = Variant(overlay).of(check.subject.case)
        arguments = (self._runner, case, *self._releases, self._progress)
        if check.checked.comparison.changes or self._reach.is_in_ordinary_runs(check, overlay):
            again = forced.check(*arguments)
        else:
            again = check_beside(*arguments, check.checked)
        if not again.forced:
            return PatchVerdict(harmed={(None, None)})
        edited = replace(check.subject, case=case)
        in_run = _harm_in_run(check.sides[0], again.comparison.before, overlay)
        return PatchVerdict(
            checks=[Check(edited, again)],
            differing={line for change in again.changes for line in _lines_of(change)},
            harmed={*self._harm(check, *again.forced), *in_run},
        )

    def _forced(self, overlay: Overlay, check: Check) -> PatchVerdict:
        old, new = self._trials_of(check.subject.case).evaluate(Variant(overlay), self._releases)
        differing = filter(None, forced.altered(old, new).values())
        return PatchVerdict(
            differing={now.line for now in differing if now.best.error},
            harmed=set(self._harm(check, old, new)),
            deprecations=set(deprecations_of(new.result)),
        )

    def _on_each(
        self, checks: Sequence[Check], work: Callable[[Check], T]
    ) -> list[tuple[Check, T]]:
        """Several at once, so that Ansible runs for one while the traces of another are read."""
        with ThreadPoolExecutor(self._runner.jobs) as pool:
            try:
                return list(zip(checks, pool.map(work, checks), strict=True))
            except KeyboardInterrupt:
                self._runner.close()
                raise

    def unfaithful(
        self, fixes: Mapping[Check, Mapping[Line, Fix]], patch: Fix, differing: set[Line]
    ) -> Iterator[tuple[Check, Line, str]]:
        """The lines whose fixes change what the old release did with another value, and which."""

        def tried(check: Check) -> dict[Line, str]:
            return unfaithful_in(
                check, fixes[check], patch, differing, self._runner, self._releases
            )

        for check, found in self._on_each(list(fixes), tried):
            yield from ((check, line, words) for line, words in found.items())

    def _trials_of(self, case: Case) -> forced.ForcedTrials:
        return forced.ForcedTrials(self._runner, Cell(case, self._releases[0]), self._progress)

    def _showing(self, changes: Sequence[Change]) -> list[Check]:
        """Few cases that together show all of the changes."""
        chosen, left = [], list(changes)
        while left:
            best = max(self._checks, key=lambda check: sum(check.name in c.cases for c in left))
            chosen.append(best)
            left = [change for change in left if best.name not in change.cases]
        return chosen

    def _harm(self, check: Check, old: ForcedRun, new: ForcedRun) -> Iterator[Line]:
        """The old release must give all that it gave, and the new one all that it got right."""
        if not check.checked.forced:
            return iter(())
        before, after = check.checked.forced
        if check not in self._altered_by_release:
            self._altered_by_release[check] = set(forced.altered(before, after))
        harmed = set(forced.altered(before, new)) - self._altered_by_release[check]
        harmed.update(forced.altered(before, old))
        if harmed:
            harmed -= self._unsteady_in(check, old)
        return (expression.line for expression in harmed)

    def _unsteady_in(self, check: Check, edited: ForcedRun) -> set[Expression]:
        """What differs without any edit, such as a new password, in the tasks that edits reach."""
        before = check.checked.forced[0]
        stale = frozenset(visits_of(before.trace.tasks)).difference(visits_of(edited.trace.tasks))
        tried, found = self._unsteady.get(check, (None, set()))
        if tried is None or not stale <= tried:
            trials = self._trials_of(replace(check.subject.case, stale_visits=tuple(stale)))
            [again] = trials.evaluate(Variant(), self._releases[:1])
            found = found | set(forced.altered(before, again))
            self._unsteady[check] = stale.union(tried or ()), found
        return found


def _is_coarse(check: Check, taken: Sequence[Check]) -> bool:
    """Whether a task that only has other values in this case is not worth a proof of its own."""
    tests = sum(other.subject.is_optional for other in taken)
    is_one_of_many = check.subject.is_optional and tests >= _MOST_TESTS
    return is_one_of_many or check.subject.case.lent_visits is not None


def _lines_of(change: Change) -> Iterator[Line]:
    """A condition is not cured as long as a value that it uses has another type."""
    yield change.file, change.line
    if change.is_silent:
        yield from ((link.file, link.line) for link in change.links if link.role == "use")


def _harm_in_run(before: CellResult, after: CellResult, overlay: Overlay) -> Iterator[Line]:
    """What the edits do to the old release's ordinary run, which has the project's plugins too.

    A silent change counts only if an edited line is its cause, since chance makes others.
    """
    edited = set()
    for file, content in overlay.items():
        lines = zip(file.read_bytes().splitlines(), content.splitlines(), strict=False)
        edited |= {(file, number) for number, (old, new) in enumerate(lines, 1) if old != new}
    for change in TaskWalk(Sides(before, after)).changes:
        file = (before.cell.case.cwd / (change.file or "")).resolve()
        if not change.is_silent or (file, change.line) in edited:
            yield change.file, change.line
