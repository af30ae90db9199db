"""A failure: a failed task, narrowed to the loop item and the templates that it came from.

`sameness.py` compares the tasks and failures of two runs.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness.source import jinja
from harness.source.plugin_names import OBJECTING
from harness.source.python import strings_in
from harness.trace import errors, lineage, operations
from harness.trace.events import Attempt, Crash, Origin, Render, TaskRun
from harness.trace.lineage import Use
from harness.trace.model import Trace
from harness.trace.operation_records import Operation, StackFrame, Traceback
from harness.trace.redaction import NO_LOG_MESSAGE
from harness.trace.values import dotted

_MOST_ITEMS = 20
_MOST_BEHIND = 3
_LONGEST_RESULT = 500
_BOOKKEEPING = ("failed", "changed", "msg", "exception", "invocation")


@dataclass(frozen=True, eq=False)
class Failure:
    trace: Trace
    task: TaskRun
    # None if the task failed before its first loop item.
    index: int | None

    @property
    def host(self) -> str:
        return self.task.host

    @property
    def origin(self) -> Origin | None:
        return self.task.origin

    @property
    def attempt(self) -> Attempt | None:
        return None if self.index is None else self.task.attempts[self.index]

    @cached_property
    def renders(self) -> list[Render]:
        """Those that the task asked for itself, leaving out variables' own templates."""
        return [
            r for r in self.task.renders if r.parent is None and r.attempt in (self.index, None)
        ]

    @cached_property
    def broken(self) -> list[Render]:
        """The template that raised, then each one inside it down to where the error began."""
        raised = [render for render in self.renders if render.error]
        if self.attempt and self.attempt.item is None:
            # A loop that is undefined still has its `when` tried, which then misses the item.
            raised = [render for render in raised if render.purpose == "loop"] or raised
        chain = raised[-1:]
        # A plugin that ran has overcome any error before it.
        if chain and self.attempt and self.attempt.plugin_args and chain[0].purpose == "keyword":
            return []
        while chain:
            inner = [render for render in self.task.children(chain[-1]) if render.has_failed]
            passed_on = [
                r for r in inner if not r.error or r.error[-40:] in (chain[-1].error or r.error)
            ]
            if not passed_on:
                break
            chain.append(passed_on[-1])
        return chain

    @cached_property
    def crash(self) -> Crash | None:
        if self.broken:
            return next((render.crash for render in reversed(self.broken) if render.crash), None)
        return self.attempt.crash if self.attempt else None

    @cached_property
    def traceback(self) -> Traceback | None:
        """The failure's way through the project's own Python."""
        if found := operations.traceback_of(self.task, self.index):
            return found
        if returned := self.lookup_return:
            return Traceback(
                [StackFrame(returned.file or "", returned.line, returned.function or "")]
            )
        return self._load_failure()

    @property
    def lookup_return(self) -> Operation | None:
        """The `return` at which the failed lookup gave something other than a list."""
        return self.operation and operations.lookup_return(self.task, self.operation)

    def _load_failure(self) -> Traceback | None:
        """Ansible passes over a filter, test or lookup that does not load, and then misses it."""
        if self.operation and self.operation.kind not in ("filter", "test", "lookup"):
            return None
        text = self.broken[-1].text if self.broken else ""
        for failed in self.trace.load_failures.values():
            names = {Path(failed.file).stem, *strings_in(self.trace.sources.file(failed.file).text)}
            called = jinja.plugins_in(text) | {self.task.loop_with if self.index is None else None}
            if not names.isdisjoint(called):
                return failed.traceback
        return None

    @cached_property
    def operation(self) -> Operation | None:
        """The operation in a template that raised, or that gave the undefined value."""
        found = (operations.failing_operation(self.task, each) for each in self.broken[::-1])
        # From 2.19 a `with_` loop calls its lookup through a template of Ansible's own.
        return next((each for each in found if each and each.name != "invoke_lookup"), None)

    @property
    def is_about_undefined(self) -> bool:
        operation = self.operation
        return bool(operation and operation.result and operation.result.kind == "undefined")

    @cached_property
    def plugin_operation(self) -> Operation | None:
        """What the innermost line of the traceback was doing."""
        return operations.failing_plugin_operation(self.task, self.index)

    @cached_property
    def message(self) -> str:
        own = (self.attempt and self.attempt.message) or self.task.message
        inner = self.broken[-1].error if self.broken else self.crash.message if self.crash else ""
        return own if not inner or inner in own else f"{own}\n{inner}"

    @cached_property
    def reason(self) -> str:
        """Why the task failed, on one line: in Ansible's words, or failing that from the trace."""
        said = errors.cause_in((self.attempt and self.attempt.message) or self.task.message)
        # Some releases give no message for an exception that they did not expect.
        said = said or errors.cause_in(self.message)
        if said:
            return said
        if self.task.no_log:
            return NO_LOG_MESSAGE
        return self._result_in_words()

    @property
    def summary(self) -> str:
        """The innermost cause, cut to fit in a sentence."""
        return errors.summary_of(self.message)

    def _result_in_words(self) -> str:
        result = self.attempt and self.attempt.result
        told = [
            f"{dotted(*path)}={part.text}"
            for path, part in (result.walk() if result else ())
            if path and part.text and path[0] not in _BOOKKEEPING and str(path[0])[:1] != "_"
        ]
        details = " ".join(", ".join(told).split())[:_LONGEST_RESULT]
        return f"The task gave no reason. Its result has: {details or 'nothing else'}"

    @cached_property
    def gist(self) -> str:
        """The reason without a release's wording, for comparing."""
        if self.task.no_log:
            return self._hidden_gist()
        gist = errors.gist_of(self.reason)
        # Every `assert` fails with the same words.
        if self.assertion:
            gist += f" [{self.assertion}]"
        return gist

    def _hidden_gist(self) -> str:
        """Under `no_log` only the shape of an error is known: its class, and the types involved."""
        crashes = [attempt.crash.exception for attempt in self.task.attempts if attempt.crash]
        reads = [
            f"{read.name}={read.value.kind}"
            for render in self.task.renders
            if render.error
            for read in render.reads
        ]
        return " ".join(["hidden", *sorted({*crashes, *reads})])

    @property
    def assertion(self) -> str | None:
        """The condition of an `assert` that did not hold."""
        if self.attempt and self.attempt.result and (found := self.attempt.result.at("assertion")):
            return found.text
        return None

    @property
    def is_deliberate(self) -> bool:
        """Whether a condition that the author wrote decided the failure."""
        if self.broken or self.attempt is None or self.crash:
            return False
        result = self.attempt.result
        judged = result is not None and bool(
            result.at("failed_when_result") or result.at("attempts")
        )
        return judged or self.task.short_action in OBJECTING

    @property
    def conditions(self) -> list[Render]:
        return [render for render in self.renders if render.purpose == "condition"]

    @cached_property
    def focus(self) -> list[Render]:
        """The templates that the failure turned on."""
        if self.broken:
            return self.broken[::-1]
        if self.attempt is None:
            return [render for render in self.renders if render.purpose == "loop"]
        if self.is_deliberate:
            return self.conditions[-1:] if self.task.short_action == "assert" else self.conditions
        return [render for render in self.renders if render.purpose in ("argument", "plugin")]

    @cached_property
    def given(self) -> list[Use]:
        """The values that the failing code was handed."""
        trace, task = self.trace, self.task
        read = [use for render in self.focus for use in lineage.uses_in(trace, task, render)]
        if self.is_deliberate:
            return read
        if self.index is None:
            return [lineage.loop_of(trace, task), *read]
        arguments = [
            lineage.argument(trace, task, self.index, name) for name in task.raw_args.members or ()
        ]
        if self.broken:
            made = [
                use for use in arguments if use.production and use.production.render in self.broken
            ]
            return [*read, *made]
        in_plugin = [use for use in read if use.reader and use.reader.purpose == "plugin"]
        return [*arguments, *in_plugin, *lineage.plugin_uses(trace, task, self.index)]

    @cached_property
    def dependencies(self) -> list[Use]:
        return lineage.dependencies(self.given)

    @cached_property
    def contributing(self) -> dict[Render, TaskRun]:
        """Every template that had a part in the failure, or in the task's running at all."""
        found = dict.fromkeys((*self.focus, *self.conditions), self.task)
        for use in self.dependencies:
            if use.production:
                found.setdefault(use.production.render, use.production.task)
            if use.reader:
                found.setdefault(use.reader, use.task)
        return found


@dataclass(frozen=True)
class Stop:
    """An error that ended the whole run outside any task. It can stand where a `Failure` does."""

    origin: Origin | None
    reason: str
    task: None = None
    host: None = None

    @property
    def gist(self) -> str:
        return errors.gist_of(self.reason)


Ending = Failure | Stop


def failures_of(trace: Trace, task: TaskRun) -> list[Failure]:
    failed = [index for index, attempt in enumerate(task.attempts) if attempt.status == "failed"]
    found = [Failure(trace, task, index) for index in failed[:_MOST_ITEMS]]
    return found or [Failure(trace, task, None)]


def first_failure(trace: Trace, task: TaskRun) -> Failure:
    """That of the first loop item that failed, or of the task as a whole."""
    return failures_of(trace, task)[0]


def failures_behind(trace: Trace, task: TaskRun) -> list[TaskRun]:
    """Those that led to a task of a `rescue` or an `always`, the first of them first."""

    def parts(run: TaskRun) -> set[str]:
        origins = (run.origin, *run.includes)
        planned = (other for other in trace.outline.values() if other.origin in origins)
        return {part for other in planned for _, part in other.sections}

    chain = [task]
    for other in trace.earlier(task, task.host) if trace.outline else ():
        if other.failed and not other.ignore_errors:
            was_overcome = "block" in parts(other) and "rescue" not in parts(chain[-1])
            if was_overcome or len(chain) > _MOST_BEHIND:
                break
            chain.append(other)
    return chain[:0:-1]
