"""The result of `check`."""

from dataclasses import dataclass
from pathlib import Path

from harness.diagnosis.finding import Finding
from harness.diagnosis.latent.triggers import Trigger
from harness.errors import ExitStatus
from harness.workflows.forced import Coverage
from harness.workflows.project.extent import Dependency


@dataclass(frozen=True)
class Fault:
    """A finding, with what it takes for a real run to meet it."""

    finding: Finding
    # None for a warning that no task need fail for.
    trigger: Trigger | None = None
    # The systems that it bites on, if it spares others.
    systems: tuple[str, ...] = ()
    # What else must happen, as kinds of `Prerequisite`, such as `notified`.
    needs: frozenset[str] = frozenset()
    # Whether an ordinary run under the trigger has failed there.
    is_confirmed: bool = False
    patched: bool = False
    # Whether the baseline has it.
    known: bool = False
    # The role's test playbook, if the trigger starts from its values and not from the defaults.
    test_playbook: str | None = None

    @property
    def code(self) -> str:
        """The text of its line, by which it is known wherever that line moves."""
        excerpt = self.finding.excerpt
        return (
            " ".join((excerpt.before + excerpt.marked + excerpt.after).split()) if excerpt else ""
        )


@dataclass(frozen=True)
class Input:
    """A variable that the project expects from outside, and the first place that needs it."""

    variable: str
    file: str | None
    line: int | None
    # False if every place that reads it can do without it.
    required: bool


@dataclass(frozen=True)
class InspectedCase:
    name: str
    # Why it could not be checked, or not in full.
    problem: str | None = None
    # Whether that is not the project's doing, as a timeout is not.
    is_broken: bool = False
    # A role's test playbook, which may need things that only its own CI has.
    is_optional: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Inspection:
    # What the user asked to have checked.
    names: tuple[str, ...]
    # The folder from which files are named.
    cwd: Path
    release: str
    cases: tuple[InspectedCase, ...]
    # By file and line.
    faults: tuple[Fault, ...]
    inputs: tuple[Input, ...]
    missing: tuple[Dependency, ...]
    coverage: Coverage
    patch: str = ""
    # Where the patch applies.
    patch_folder: Path
    fails_on_warnings: bool = False
    is_interrupted: bool = False
    # The names of the cases that an interruption kept from being checked.
    left: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        return not self.is_interrupted and not any(case.is_broken for case in self.cases)

    @property
    def problems(self) -> list[str]:
        return [f"{case.name}: {case.problem}" for case in self.cases if case.problem]

    @property
    def new_faults(self) -> list[Fault]:
        return [fault for fault in self.faults if not fault.known]

    @property
    def exit_status(self) -> ExitStatus:
        if self.is_interrupted:
            return ExitStatus.INTERRUPTED
        if not self.complete:
            return ExitStatus.BROKEN
        severities = {fault.finding.severity for fault in self.new_faults}
        if "error" in severities or (severities and self.fails_on_warnings):
            return ExitStatus.FAILED
        is_unusable = any(case.problem and not case.is_optional for case in self.cases)
        if is_unusable or (self.coverage.tasks and not self.coverage.reached):
            return ExitStatus.BAD_INPUT
        return ExitStatus.PASSED
