"""How a page marks each cell."""

from dataclasses import dataclass
from typing import Literal

from harness.runner.result import CellResult

Tone = Literal["good", "bad", "unsure", "broken"]

_TONES: dict[str, Tone] = {
    "pass": "good",
    "fail": "bad",
    "inconclusive": "unsure",
    "error": "broken",
}


@dataclass(frozen=True)
class Verdict:
    words: str
    tone: Tone


def verdict(result: CellResult) -> Verdict:
    if result.unmet:
        return Verdict(f"unexpected {result.outcome}", "bad")
    if result.unmet is not None and result.outcome != "pass":
        return Verdict(f"expected {result.outcome}", "good")
    if result.outcome == "pass" and not result.is_success:
        return Verdict("pass!", "bad")
    return Verdict(result.outcome, _TONES[result.outcome])
