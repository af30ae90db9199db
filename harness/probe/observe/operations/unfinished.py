"""Holds the operations that have started and not finished, and finds the ones that raised."""

from __future__ import annotations

import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

from ...shapes import address_of
from ..errors import causes, message_of
from .journal import Journal
from .steps import Step

_MOST_MESSAGE = 2000


class Unfinished:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        # The innermost is last.
        self.steps: list[Step] = []
        # Operations that a statement performs, by code and line. They never report an end.
        self.by_line: dict[tuple[Any, int], Step] = {}
        # The filters that gave a generator, by its frame, which runs only when something draws.
        self.lazy: dict[FrameType, Step] = {}

    def return_to(self, serial: int) -> Step | None:
        """The innermost step of this site. Unwatched code swallowed the errors of those above."""
        while self.steps and self.steps[-1].site.serial != serial:
            self.unwind(len(self.steps) - 1, None)
        return self.steps[-1] if self.steps else None

    def close(self, step: Step, error: BaseException | None) -> None:
        if self.steps and self.steps[-1] is step:
            self.steps.pop()
        elif step in self.steps:
            self.unwind(self.steps.index(step) + 1, error)
            self.steps.pop()

    def unwind(self, depth: int, error: BaseException | None) -> list[Step]:
        """Close the operations from `depth` on, and keep those that raised, the innermost first."""
        unfinished, self.steps[depth:] = self.steps[depth:], []
        kept = []
        for step, reason in reversed(list(self._running(unfinished, error))):
            is_waiting = len(step.operands) < step.site.least_operands
            if is_waiting or isinstance(reason, NameError) or step.raised:
                continue
            step.raised = describe_error(reason)
            if step.is_traced:
                kept.append(step)
                self._journal.insist(step)
        return kept

    def _running(
        self, unfinished: list[Step], error: BaseException | None
    ) -> Iterator[tuple[Step, BaseException | None]]:
        """What each frame was doing, outermost first, with the exception as it passed there."""
        # In each frame, the others were still waiting for the innermost one's result.
        innermost = {step.frame: step for step in unfinished}
        busy = set(innermost)
        for cause in () if error is None else causes(error):
            for frame, line in traceback.walk_tb(cause.__traceback__):
                step = innermost.pop(address_of(frame), None)
                if address_of(frame) not in busy:
                    step = self.lazy.get(frame) or self.by_line.get((frame.f_code, line))
                if step and not step.is_in_template:
                    # Of an expression's several lines, the one that the traceback names.
                    step.site = step.site._replace(line=line)
                if step:
                    yield step, cause
        for step in innermost.values():
            yield step, error


def describe_error(error: BaseException | None) -> dict[str, str]:
    """With no error, something that is not watched has swallowed it."""
    if error is None:
        return {"exception": "", "message": "", "cause": ""}
    return {
        "exception": type(error).__name__,
        "message": message_of(error)[:_MOST_MESSAGE],
        "cause": type(causes(error)[-1]).__name__,
    }
