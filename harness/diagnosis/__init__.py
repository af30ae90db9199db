"""Pure functions from a trace to findings.

A failure is narrowed to the values that its error is about (`errors_read`) or that its templates
mistook (`misuse`). Each such clue is offered to the rules, which say how the value got its type.
What no rule explains is ranked as a suspect.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harness.diagnosis.finding import Finding
    from harness.trace.model import Trace


def diagnose(trace: "Trace", passing: "Sequence[Trace]", base: Path) -> "list[Finding]":
    """Findings, the most likely first, with paths relative to `base`.

    `passing` holds traces of the same playbook that passed, to compare types with.
    """
    from harness.diagnosis.investigation import investigate
    from harness.diagnosis.presenting import presented

    return presented(investigate(trace, passing), trace, base)
