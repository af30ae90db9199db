"""What a failure itself says of the value that it wanted. Surprises are weighed by it."""

from dataclasses import dataclass

from harness.diagnosis.evidence import failing_sites, mismatches_of
from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.misuse import misuses
from harness.trace.failure import Failure
from harness.trace.operations import operations_in
from harness.trace.values import Value

_OUTPUTS = ("stderr", "stdout", "msg")


@dataclass(frozen=True)
class Hints:
    # The literals of the author's own failed condition.
    wanted: tuple[Value, ...] = ()
    # The error, and what the task's program printed.
    said: str = ""
    # The values whose type an operation refused or mistook.
    misfits: tuple[Mismatch, ...] = ()

    def wants(self, value: Value | None) -> bool:
        """Whether the condition has the value written out, alone or as a part of a text."""
        if value is None or value.text == "" or value.is_secret:
            return False
        if any(value.same_as(literal) for literal in self.wanted):
            return True
        text = value.text or ""
        return len(text) > 1 and any(_has_word(literal.text or "", text) for literal in self.wanted)

    def quotes(self, value: Value | None) -> bool:
        return value is not None and len(value.text or "") > 2 and (value.text or "") in self.said

    def refused(self, value: Value | None) -> bool:
        return value is not None and any(value.same_as(m.value) for m in self.misfits)

    def would_take(self, value: Value | None, other: Value | None) -> bool:
        """Whether the value was refused, where the other has the type that was needed."""
        refusals = (misfit for misfit in self.misfits if value and value.same_as(misfit.value))
        return other is not None and any(misfit.would_fit(other.kind) for misfit in refusals)


def hints_of(failure: Failure) -> Hints:
    mistaken = (mismatch for site in failing_sites(failure) for mismatch in misuses(site))
    misfits = (*mismatches_of(failure), *mistaken)
    wanted: list[Value] = []
    for render in failure.focus if failure.is_deliberate else ():
        for operation in operations_in(failure.task, render):
            literals = (operand.value for operand in operation.operands if operand.is_literal)
            if operation.kind in ("comparison", "test", "operator"):
                wanted += literals
    result = failure.attempt and failure.attempt.result
    outputs = (result.at(key) for key in _OUTPUTS) if result else ()
    said = "\n".join([failure.message, *(output.text or "" for output in outputs if output)])
    return Hints(tuple(wanted), said, misfits)


def _has_word(text: str, word: str) -> bool:
    before, found, after = text.partition(word)
    return bool(found) and not before[-1:].isalnum() and not after[:1].isalnum()
