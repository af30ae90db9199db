"""The check of a whole project: a forced run of each case, and then a run for each hazard.

`diagnosis/latent` says what may go wrong. This only arranges the runs, says each fault once, and
keeps those that an ordinary run has not refuted.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from harness.case import Case, StrPath
from harness.diagnosis.finding import Finding, Related
from harness.diagnosis.latent import declarations
from harness.diagnosis.latent.absences import SKIPPED_RESULT
from harness.diagnosis.latent.finders import hazards_on
from harness.diagnosis.latent.hazard import Hazard
from harness.diagnosis.latent.malformed import FAILING
from harness.diagnosis.latent.references import Reference
from harness.diagnosis.latent.route import Route, routes_of
from harness.diagnosis.latent.spelling import undefined_on
from harness.diagnosis.latent.vocabulary import Vocabulary
from harness.diagnosis.presenting import relative
from harness.diagnosis.silencing import unsilenced
from harness.environments import Target
from harness.errors import InputError
from harness.fixes.remedies import advised
from harness.outputs import Output
from harness.paths import real_shown_path
from harness.runner import ledger
from harness.runner.result import Cell, CellResult
from harness.source import yaml
from harness.trace.events import TaskRun
from harness.workflows.check import survey
from harness.workflows.check.bearing import beside_the_point, cost_of_a_run
from harness.workflows.check.confirmation import Ruling, case_under, ruling_on
from harness.workflows.check.inspection import Fault, Input, InspectedCase, Inspection
from harness.workflows.check.patching import Confirmation, Patcher
from harness.workflows.forced.expressions import forced_case
from harness.workflows.project import extent, systems
from harness.workflows.project.agenda import Agenda
from harness.workflows.project.plan import Plan, Subject, case_name
from harness.workflows.run import Progress, Runner, check_before_running
from harness.workflows.trials import Stopped

# A confirming run costs as much as its case, so a long playbook gets fewer of them.
MOST_TASKS_TO_CONFIRM = 4000
# Only to load a longer playbook for each fault would take as long as the rest of its check.
_LONGEST_CONFIRMED = 1500
_MOST_TRIES_FOR_ONE = 2
_MOST_TESTS, _MOST_FURTHER_SYSTEMS = 2, 3
_LEAST_TIMEOUT, _TIMES_AS_LONG = 30, 4


@dataclass(frozen=True, eq=False)
class _Sighting:
    hazard: Hazard
    subject: Subject


class _Ruled(NamedTuple):
    sighting: _Sighting
    ruling: Ruling = "undecided"
    confirmation: Confirmation | None = None


def check(
    runner: Runner,
    paths: Sequence[StrPath],
    base: Case,
    target: Target,
    *,
    outputs: Sequence[Output] = (),
    progress: Progress | None = None,
) -> Inspection:
    """`base` holds the inventory and options."""
    if base.modules == "run":
        raise InputError("`check` runs no module. Leave out `--modules run`.")
    with tempfile.TemporaryDirectory(prefix="ansible-harness-check-") as folder:
        project = _Project(runner, paths, base, target, Path(folder).resolve(), progress)
        cells = [Cell(subject.case, target) for subject in project.agenda.waiting]
        check_before_running(cells or [Cell(replace(base, action="ping"), target)], outputs)
        try:
            project.force()
            project.confirm()
            return project.inspection(Patcher(runner, progress))
        except KeyboardInterrupt:
            raise Stopped(replace(project.inspection(), is_interrupted=True)) from None


class _PlanForCheck(Plan):
    def of_role(self, role: Path) -> Iterator[Subject]:
        """The longest test playbooks show most of what the inputs look like."""
        subjects = list(super().of_role(role))
        tests = [subject for subject in subjects if subject.is_optional]
        yield from (subject for subject in subjects if not subject.is_optional)
        yield from self._on_further_systems(role, subjects)
        yield from sorted(tests, key=_length, reverse=True)[:_MOST_TESTS]

    def _on_further_systems(self, role: Path, subjects: list[Subject]) -> Iterator[Subject]:
        """One system stands for its family, but for those whose variables are not all there."""
        first = subjects[0]
        if not any(subject.case.system for subject in subjects):
            return
        known = (systems.system_with(subject.case.system) for subject in subjects)
        tried = {(system.distribution, system.major) for system in known}
        gaps = {(s.distribution, s.major): s for s in systems.systems_with_gaps(role)}
        untried = [system for key, system in gaps.items() if key not in tried]
        for system in untried[-_MOST_FURTHER_SYSTEMS:]:
            # In a play of its own, which the agenda does not take for done with the family.
            plays = yaml.load(Path(first.case.playbook or "").read_text("utf-8"))
            play = self._write(f"{system.label}.yml", plays)
            case = replace(first.case, playbook=play, system=system.facts)
            yield replace(first, name=f"{case_name(role)} on {system.label}", case=case)


def _length(subject: Subject) -> int:
    return (subject.case.cwd / (subject.case.playbook or "")).stat().st_size


class _Project:
    def __init__(
        self,
        runner: Runner,
        paths: Sequence[StrPath],
        base: Case,
        target: Target,
        scratch: Path,
        progress: Progress | None,
    ) -> None:
        self._runner, self._target, self._progress = runner, target, progress
        self._base = base
        self._plan = _PlanForCheck(
            paths, replace(base, fail_on=None, visits={}, salvages=True), scratch
        )
        self.agenda: Agenda[CellResult] = Agenda(self._plan)
        self._files = survey.files_of(self._plan, base)
        self._vocabulary = Vocabulary(self._files)
        self._survey = survey.Survey(self._plan)
        self._cases: list[InspectedCase] = []
        self._sightings: dict[object, list[_Sighting]] = {}
        self._rulings: dict[object, _Ruled] = {}
        self._inputs: dict[str, Reference] = {}
        self._results: list[CellResult] = []

    def force(self) -> None:
        forced = self.agenda.checked(
            self._runner, self._forced, lambda result: [result.trace], cells_at_once=1
        )
        for subject, result in forced:
            self._cases.append(survey.inspected(subject, result))
            self._survey.add(subject, result)
            self._results.append(result)
            for route in routes_of(result.trace, self._worth_examining(subject)):
                self._note(subject, route)

    def _worth_examining(self, subject: Subject) -> Callable[[TaskRun], bool]:
        """In a large project, a visit that an earlier case had counts only if it was at fault."""
        if subject.case.lent_visits is None:
            return lambda task: not task.is_borrowed
        sighted = {found[0].hazard.stop.task.origin for found in self._sightings.values()}
        return lambda task: (
            not task.is_borrowed and (not task.is_taken_over or task.origin in sighted)
        )

    def _forced(self, subject: Subject) -> CellResult:
        if self._progress:
            self._progress.say(f"checking {subject.name}")
        if ledger.may_perform(subject.case):
            # Only this run has its effects. Those that confirm a fault have invented inputs.
            self._runner.run([Cell(subject.case, self._target)], self._progress, diagnosed=False)
        case = forced_case(subject.case)
        return self._runner.run([Cell(case, self._target)], self._progress, diagnosed=False)[0]

    def _note(self, subject: Subject, route: Route) -> None:
        for hazard in hazards_on(route, self._vocabulary):
            if self._survey.is_the_projects(hazard.finding.file):
                self._sightings.setdefault(hazard.identity, []).append(_Sighting(hazard, subject))
        for name, references in undefined_on(route).items():
            for reference in references:
                known = self._inputs.setdefault(name, reference)
                if not known.needs_a_value and reference.needs_a_value:
                    self._inputs[name] = reference

    def confirm(self) -> None:
        """The nearest sighting of each fault first, and for one that this leaves open, the next."""
        budget = MOST_TASKS_TO_CONFIRM
        for attempt in range(_MOST_TRIES_FOR_ONE):
            groups: dict[str, tuple[Case, list[_Sighting]]] = {}
            for identity in self._sightings:
                sightings = self._believable(identity)
                ruled = self._rulings.get(identity)
                if (ruled and ruled.confirmation) or attempt >= len(sightings):
                    continue
                sighting = sightings[attempt]
                if case := case_under(sighting.hazard, sighting.subject.case):
                    key = repr((sighting.subject.name, case.ansible_args, case.stubs))
                    groups.setdefault(key, (case, []))[1].append(sighting)
            affordable = []
            for case, sightings in sorted(groups.values(), key=_urgency):
                tasks = sightings[0].hazard.stop.route.trace.tasks
                if len(tasks) > _LONGEST_CONFIRMED or budget <= 0:
                    continue
                left_out = beside_the_point(sighting.hazard for sighting in sightings)
                running = len({task.origin for task in tasks}) - len(left_out)
                budget -= cost_of_a_run(running, len(left_out))
                affordable.append((replace(case, left_out=left_out), sightings))
            self._put_to_runs(affordable)

    def _put_to_runs(self, groups: list[tuple[Case, list[_Sighting]]]) -> None:
        if groups and self._progress:
            self._progress.say("confirming what was found")
        # A task may retry for hours on a made-up result that never changes.
        longest = max((result.seconds for result in self._results), default=0)
        timeout = self._base.timeout or max(_LEAST_TIMEOUT, _TIMES_AS_LONG * longest)
        cells = [Cell(replace(case, timeout=timeout), self._target) for case, _ in groups]
        results = self._runner.run(cells, self._progress, diagnosed=False)
        for result, (_, sightings) in zip(results, groups, strict=True):
            for sighting in sightings:
                ruling, task = ruling_on(sighting.hazard, result)
                if ruling == "confirmed" or sighting.hazard.identity not in self._rulings:
                    shown = Confirmation(result, task) if task else None
                    self._rulings[sighting.hazard.identity] = _Ruled(sighting, ruling, shown)

    def _believable(self, identity: object) -> list[_Sighting]:
        """Those on a system that the code is meant for, the fewest changes first."""
        sightings = self._sightings[identity]
        if not sightings[0].hazard.is_unconditional:
            subjects = [found.subject for found in sightings]
            meant = self._survey.meant_for(sightings[0].hazard, subjects)
            sightings = [sighting for sighting in sightings if sighting.subject in meant]
        return sorted(sightings, key=_distance)

    def inspection(self, patcher: Patcher | None = None) -> Inspection:
        cwd = self._base.cwd
        faults = self._faults(patcher)
        at_fault = {fault.finding.variable for fault in faults} | set(self._vocabulary.definitions)
        references = (
            self._inputs[name] for name in sorted(self._inputs.keys() - at_fault - {"item"})
        )
        inputs = [_input(reference, cwd) for reference in references]
        is_cut_short = bool(self.agenda.left) or any(case.is_broken for case in self._cases)
        return Inspection(
            names=self._plan.names,
            cwd=cwd,
            release=self._target.label,
            cases=tuple(self._cases),
            faults=tuple(faults),
            inputs=tuple(inputs),
            missing=extent.missing_in(self._results),
            coverage=extent.coverage_in(self._survey.parts, self._plan, is_cut_short=is_cut_short),
            patch_folder=self._plan.patch_folder,
            patch=patcher.patch(cwd, self._plan.patch_folder) if patcher else "",
            fails_on_warnings=self._base.fail_on == "warning",
            left=tuple(self.agenda.left),
        )

    def _faults(self, patcher: Patcher | None) -> list[Fault]:
        if not self._results:
            return []
        sources, cwd = self._results[-1].trace.sources, self._base.cwd
        specs = [file for file in self._files.guides if "/meta/" in file.path]
        declared = [
            *(
                one
                for result in self._results
                for one in declarations.unreadable_file(result.trace)
            ),
            *declarations.broken_values(self._vocabulary, sources),
            *declarations.unread_variables(self._vocabulary, sources),
            *declarations.defaults_against_specs(specs, self._vocabulary, sources),
        ]
        own = (finding for finding in declared if self._survey.is_the_projects(finding.file))
        found = [*filter(None, map(self._fault, self._sightings))]
        found += ((Fault(finding), None) for finding in own)
        by_line: dict[tuple[str, int], Fault] = {}
        first_lines: dict[object, tuple[str, int]] = {}
        # One line gets one finding, the one that says the most.
        for fault, confirmation in sorted(found, key=lambda pair: _vagueness(pair[0].finding)):
            for finding in advised(unsilenced([fault.finding], sources, cwd)):
                line = (real_shown_path(finding.file or "", cwd), finding.line or 0)
                if line in by_line:
                    continue
                # What one file has wrong in the same way is one fault, however often.
                about = finding.variable if finding.rule == SKIPPED_RESULT else finding.message
                first = first_lines.setdefault((line[0], finding.rule, about), line)
                if first != line:
                    by_line[first] = _with_further_line(by_line[first], relative(finding, cwd))
                    continue
                if patcher and confirmation:
                    finding = patcher.tried(finding, confirmation)
                shown = relative(finding, cwd)
                by_line[line] = replace(fault, finding=shown, patched=finding.fix_proven)
        return [by_line[line] for line in sorted(by_line)]

    def _fault(self, identity: object) -> tuple[Fault, Confirmation | None] | None:
        sightings = self._believable(identity)
        if not sightings:
            return None
        sighting, ruling, confirmation = self._rulings.get(identity, _Ruled(sightings[0]))
        hazard = sighting.hazard
        finding: Finding = hazard.finding
        if ruling == "refuted" or (ruling == "undecided" and hazard.unconfirmed == "goes"):
            return None
        if ruling == "undecided" and hazard.unconfirmed == "warns":
            finding = replace(finding, severity="warning", confidence="suspected")
        alike = [found.subject for found in sightings if _distance(found) <= _distance(sighting)]
        labels = self._survey.telling_systems(hazard, alike)
        needs = hazard.stop.needs - {"item"}
        if hazard.stop.has_empty_loop:
            needs |= {"item"}
        is_of_a_test = sighting.subject.is_optional and not hazard.is_unconditional
        test = sighting.subject.name if is_of_a_test else None
        fault = Fault(
            finding, hazard.trigger, labels, needs, bool(confirmation), test_playbook=test
        )
        return fault, confirmation


def _with_further_line(fault: Fault, further: Finding) -> Fault:
    also = Related(further.file or "", further.line, "here too", further.excerpt)
    return replace(fault, finding=replace(fault.finding, related=(*fault.finding.related, also)))


def _vagueness(finding: Finding) -> tuple[bool, ...]:
    return finding.severity != "error", finding.rule == FAILING, finding.rule == SKIPPED_RESULT


def _input(reference: Reference, cwd: Path) -> Input:
    place, required = reference.place, reference.needs_a_value
    if place is None:
        return Input(reference.name, None, None, required)
    return Input(reference.name, real_shown_path(place.file, cwd), place.line, required)


def _distance(sighting: _Sighting) -> tuple[bool, bool, int, bool]:
    hazard = sighting.hazard
    is_supposed = hazard.trigger.changes_any("clause") or not hazard.trigger.is_known
    return (
        hazard.stop.is_astray,
        is_supposed,
        len(hazard.trigger.changes),
        sighting.subject.is_optional,
    )


def _urgency(group: tuple[Case, list[_Sighting]]) -> tuple[int, int]:
    """Short runs first, and among them those that settle the most."""
    sightings = group[1]
    return len(sightings[0].hazard.stop.route.trace.tasks), -len(sightings)
