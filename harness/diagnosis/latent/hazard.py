"""A fault that waits, with the trigger under which it bites."""

from dataclasses import dataclass
from typing import Any, Literal

from harness.diagnosis.finding import Finding, located
from harness.diagnosis.latent.triggers import Trigger
from harness.diagnosis.latent.waypoint import Waypoint
from harness.trace.failure import Failure
from harness.trace.operation_records import Operation
from harness.trace.sources import Place

# What becomes of it if no ordinary run can show or refute it.
Unconfirmed = Literal["stands", "warns", "goes"]


@dataclass(frozen=True, eq=False)
class Hazard:
    finding: Finding
    stop: Waypoint
    trigger: Trigger
    unconfirmed: Unconfirmed
    # The variable that has no value, or lacks a member.
    absent: str | None = None
    # The operation that failed in the forced run.
    operation: Operation | None = None
    # The variables that went into that.
    names: frozenset[str] = frozenset()
    # Whether it fails whatever the values and the operating system are.
    is_unconditional: bool = False
    # Whether the operating system has chosen a file of variables that lacks it.
    is_of_its_system: bool = False
    # Whether a run would take too long to fail, as one that retries does.
    is_slow: bool = False

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for one fault, as other hosts, systems and playbooks show it."""
        finding = self.finding
        return finding.file, finding.line, finding.rule, self.absent

    @property
    def at_issue(self) -> set[object]:
        """The variables to which the project's own `assert` or `fail` may object first."""
        changed = (setting.switch.path[0] for setting in self.trigger.changes)
        return {self.absent, *self.names, *changed}

    def is_shown_by(self, failure: Failure) -> bool:
        """Whether a failure of its task in an ordinary run is this one, and no other."""
        if self.absent:
            reads = (read for render in failure.broken for read in render.reads)
            return any(read.name == self.absent for read in reads) and self._lacks_it(failure)
        failed = failure.operation
        if self.operation is None or failed is None:
            return self.operation is failed and not failure.is_deliberate
        return (failed.kind, failed.name) == (self.operation.kind, self.operation.name)

    def _lacks_it(self, failure: Failure) -> bool:
        failed = failure.operation
        if failed and failed.kind == "variable":
            return failed.name == self.absent
        return True


def finding_at(
    stop: Waypoint, place: Place | None, rule: str, message: str, **fields: Any
) -> Finding:
    """An error at the expression that fails."""
    place = place or stop.route.trace.sources.of_line(stop.task.origin)
    fields = {"severity": "error", "task": stop.task.name, **located(place), **fields}
    return Finding(rule=rule, message=message, **fields)
