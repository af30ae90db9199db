"""Finds containers that templating left as text, and what became of that text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from harness.diagnosis.evidence import failing_sites, mismatches_of, touched_by
from harness.diagnosis.finding import Finding, Step, related
from harness.diagnosis.steps import production_steps, step
from harness.trace import lineage
from harness.trace.events import Attempt, Render, TaskRun
from harness.trace.failure import Failure, failures_of
from harness.trace.lineage import Production, Use, uses_of
from harness.trace.model import Trace
from harness.trace.quotations import quotes_class
from harness.trace.renders import is_one_expression
from harness.trace.sources import Place

_NAMES = {"dict": "a mapping", "list": "a list"}
# Text is what these are for.
_TEXT_ARGUMENTS = re.compile(r"(debug|fail|assert)\.\w*msg")


@dataclass(frozen=True, eq=False)
class KeptText:
    trace: Trace
    task: TaskRun
    render: Render
    # The failure that it had a part in.
    failure: Failure | None

    @cached_property
    def argument(self) -> Use | None:
        """The task argument that the text became."""
        if self.render.attempt is None:
            return None
        for path, raw in self.task.raw_args.walk():
            if raw.text == self.render.text:
                return lineage.argument(self.trace, self.task, self.render.attempt, *path)
        return None

    @cached_property
    def subject(self) -> str:
        if self.argument:
            return self.argument.label
        holders = (v.name for v in self.task.variables if v.value.text == self.render.text)
        return next(holders, "loop" if self.render.purpose == "loop" else self.render.text[:60])

    @property
    def place(self) -> Place | None:
        if self.argument:
            return self.argument.place
        return self.trace.sources.of_text(self.render.origin)

    @property
    def expected(self) -> str:
        assert self.render.expression is not None
        return self.render.expression.kind

    @property
    def arrival(self) -> str:
        expected = _NAMES.get(self.expected, self.expected)
        if self.argument:
            return f"`{self.subject}` reached {self.task.action} as str, not as {expected}"
        return f"`{self.subject}` became a str, not {expected}"

    @property
    def _handed_over_in(self) -> Attempt | None:
        """The execution in which the text was an argument of one of the user's own plugins."""
        if self.render.attempt is None or self.argument is None:
            return None
        attempt = self.task.attempts[self.render.attempt]
        return attempt if attempt.is_users_plugin else None

    @property
    def is_recovered(self) -> bool:
        attempt = self._handed_over_in
        text = self.argument.value if self.argument else None
        if attempt is None or text is None:
            return False
        return any(leaf.same_as(text) for given in attempt.recovered for leaf in given.leaves())

    def steps(self) -> Iterator[Step]:
        use = self.argument or Use(self.trace, self.task, self.render.attempt, self.subject)
        yield from production_steps(use, Production(self.task, self.render, ()))
        if self.argument and self.argument.value:
            note = ""
            if self.failure and (crash := self.failure.crash):
                note = crash.summary
            yield step("plugin", self.subject, self.argument.value, note)

    def finding(self, rule: str, message: str, **fields: Any) -> Finding:
        # A plugin that takes the text for the container and says nothing is the worst case.
        is_error = bool(self.failure) or bool(self._handed_over_in and not self.is_recovered)
        if self.is_recovered and not self.failure:
            message += "; the plugin's guard recovered it"
        elif not self.failure:
            message += "; nothing failed, so it went on as text"
        own = (fields.get("file"), fields.get("line"))
        elsewhere = self.place if self.place and (self.place.file, self.place.line) != own else None
        task = self.failure.task if self.failure else self.task
        return Finding(
            rule=rule,
            severity="error" if is_error else "warning",
            message=message,
            host=task.host,
            task=task.name,
            expected_type=self.expected,
            actual_type="str",
            related=related(elsewhere, "rendered to text here"),
            **fields,
        )


def kept_texts(trace: Trace) -> Iterator[KeptText]:
    renders = [
        (task, render)
        for task in trace.tasks
        for render in task.renders
        if (render.refused or render.evaluator_broken) and is_one_expression(render)
    ]
    if not renders:
        return
    failures = [failure for task in trace.failures for failure in failures_of(trace, task)]
    blamed = {render: failure for failure in failures for render in _text_behind(failure)}
    for task, render in renders:
        kept = KeptText(trace, task, render, blamed.get(render))
        if kept.failure or not _is_harmless(kept):
            yield kept


def _text_behind(failure: Failure) -> list[Render]:
    """The templates that fed a failure, unless it plainly has another cause."""
    if mismatches_of(failure):
        met = [each.met.use for each in mismatches_of(failure) if each.met.use]
    elif failure.task.no_log or failure.is_deliberate:
        return list(failure.contributing)
    elif failing_sites(failure) or _quotes_a_text(failure):
        met = touched_by(failure)
    else:
        return []
    texts = lineage.dependencies(use for use in met if use.value and use.value.kind == "str")
    return [use.production.render for use in texts if use.production]


def _quotes_a_text(failure: Failure) -> bool:
    texts = (use.value for use in failure.given if use.value and use.value.kind == "str")
    return any(quotes_class(failure.message, text) for text in texts)


def _is_harmless(kept: KeptText) -> bool:
    if kept.argument:
        return bool(_TEXT_ARGUMENTS.fullmatch(f"{kept.task.short_action}.{kept.argument.label}"))
    # Ansible renders a variable whole, so most of these are never looked at.
    if kept.render.purpose == "keyword" or kept.task.short_action == "debug":
        return True
    uses = uses_of(kept.trace, kept.task, kept.task.renders)
    return not any(
        use.production and use.production.render is kept.render
        for use in lineage.dependencies(uses)
    )
