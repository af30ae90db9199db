"""Evaluates one expression, with stand-ins if it needs them, and records what came of it."""

from __future__ import annotations

import re
from typing import Any, Callable, NamedTuple, Tuple

from .. import record
from ..observe.errors import causes, message_of
from ..shapes import snapshot
from . import guard
from .engine import OMITTED, NotABool
from .stand_ins import Path, StandIns

_MOST_TRIES = 24
_RECURSION = re.compile(r"[Rr]ecursive loop detected|maximum recursion depth")
# Python's own errors name the class of an undefined value that an operator met. Up to 2.18
# the `template` action leaves only the name of the error's class.
_UNDEFINED_OPERAND = re.compile(r"\b(UndefinedMarker|(Ansible|Strict)Undefined(Variable)?)\b")

Evaluate = Callable[[Any], Any]
# Each is a kind and a text, as in the event `Prerequisite`.
Needs = Tuple[Tuple[str, str], ...]


class Outcome(NamedTuple):
    """`fault` is as in the event `Evaluation`. A condition that gave no bool still has a value."""

    value: Any = None
    fault: str | None = None
    error: str | None = None
    stand_ins: tuple[tuple[Path, str], ...] = ()

    @property
    def is_endless(self) -> bool:
        """A value is made from itself. No stand-in cures that, and each try takes long."""
        return bool(_RECURSION.search(self.error or ""))


class Evaluations:
    """Those of one task on one host."""

    def __init__(self, seen: record.TaskRecord) -> None:
        self.events: list[dict[str, Any]] = []
        self._seen = seen

    def evaluate(self, evaluate: Evaluate, variables: Any, **fields: Any) -> Outcome:
        """Records the try in these variables, and the best with stand-ins. Returns the last."""
        stand_ins = StandIns(self._seen.host)
        outcome = self.once(evaluate, variables, stand_ins, **fields)
        if outcome.fault in (None, "refused", "not a bool") or outcome.is_endless:
            return outcome
        best = self._best(evaluate, variables, stand_ins, outcome)
        if best is outcome:
            return outcome
        stand_ins = StandIns(self._seen.host, dict(best.stand_ins))
        return self.once(evaluate, variables, stand_ins, **fields)

    def _best(self, evaluate: Evaluate, variables: Any, given: StandIns, first: Outcome) -> Outcome:
        """The first try that gives a value, or else the first that fails for no missing one."""
        best = outcome = first
        for _ in range(_MOST_TRIES):
            if not given.adapt(outcome.error or "", is_undefined=outcome.fault == "undefined"):
                break
            outcome = self.unrecorded(evaluate, variables, given)
            if outcome.fault == "not a bool":
                # That is the stand-in's doing, if a bool in its place passes.
                others = (
                    self.unrecorded(evaluate, variables, each) for each in given.with_a_bool()
                )
                return next((other for other in others if other.fault is None), outcome)
            if outcome.fault in (None, "refused"):
                return outcome
            if best.fault == "undefined" and outcome.fault == "error":
                best = outcome
        return best

    def once(self, evaluate: Evaluate, variables: Any, given: StandIns, **fields: Any) -> Outcome:
        seen, first_render = self._seen, len(self._seen.renders)
        warnings = dict(seen.warnings)
        outcome = _outcome(evaluate, variables, given)
        # What a clause alone or a stand-in gives rise to, no real run would say.
        if given.kinds or "clause" in fields or "supposes" in fields:
            seen.warnings = warnings
        has_value = outcome.fault in (None, "not a bool") and outcome.value is not OMITTED
        self.events.append(
            {
                "attempt": len(seen.attempts) - 1 if seen.attempts else None,
                "renders": (first_render, len(seen.renders)),
                "value": snapshot(outcome.value) if has_value else None,
                "truth": bool(outcome.value) if has_value else None,
                "fault": outcome.fault,
                "error": outcome.error,
                "stand_ins": [(".".join(map(str, path)), kind) for path, kind in outcome.stand_ins],
                **fields,
            }
        )
        return outcome

    def give_up(self, reason: str) -> None:
        """Record that the rest of the task was not evaluated."""

        def refuse(_variables: Any) -> None:
            raise guard.NotAllowed(reason)

        self.once(refuse, {}, StandIns(""), path=("task",), needs=())

    def unrecorded(self, evaluate: Evaluate, variables: Any, given: StandIns) -> Outcome:
        """A try of which nothing reaches the trace."""
        seen = self._seen
        aside = record.current = record.TaskRecord(seen.host, seen.name, seen.origin, None)
        aside.attempts.append({"calls": []})
        try:
            return _outcome(evaluate, variables, given)
        finally:
            record.current = seen


def _outcome(evaluate: Evaluate, variables: Any, given: StandIns) -> Outcome:
    stand_ins = tuple(given.kinds.items())
    try:
        with guard.noticing():
            return Outcome(evaluate(given.over(variables)), stand_ins=stand_ins)
    except guard.NotAllowed as refusal:
        return Outcome(None, "refused", str(refusal), stand_ins)
    except NotABool as error:
        return Outcome(error.value, "not a bool", str(error), stand_ins)
    except Exception as error:
        message = message_of(error)
        classes = (type(cause).__name__ for cause in causes(error))
        is_undefined = "Undefined" in " ".join(classes) or _UNDEFINED_OPERAND.search(message)
        return Outcome(None, "undefined" if is_undefined else "error", message, stand_ins)
