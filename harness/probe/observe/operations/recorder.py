"""Follows the operations of the task at hand, as rewritten code reports them.

`start`, `operand` and `finish` run for every operation, and decide what watching costs. So they
guard themselves, and repeat the usual case of `is_on` and `close`, each of which saves a call.
"""

from __future__ import annotations

import functools
import itertools
import sys
import traceback
from threading import get_ident
from types import FrameType, GeneratorType
from typing import Any

from ansible.executor import task_executor

from ... import record, tentative
from ...patching import harmless
from ...shapes import address_of, kind_of, traits_of, unwrap
from .. import renders
from ..tracebacks import project_frames
from . import tethers
from .journal import Journal
from .keys import CONTAINER_OPERATIONS, Keys
from .provenance import Provenance
from .sites import Site
from .steps import Held, Reference, Step
from .unfinished import Unfinished, describe_error

_NO_LISTS = ("dict", "str", "int", "float", "bool")
# What these return is recorded elsewhere, or is no data.
_ENTRY_POINTS = ("run", "filters", "tests")
_CALLS = ("call", "filter", "test", "lookup")
_EXECUTOR = vars(task_executor)

_site_of = functools.lru_cache(maxsize=None)(Site._make)


class Recorder:
    def __init__(self) -> None:
        self._follow(record.TaskRecord("", "", None, None))

    def _follow(self, task: record.TaskRecord) -> None:
        tethers.forget()
        self._task = task
        self._thread = get_ident()
        self._journal = Journal(task)
        self._keys = Keys()
        self._provenance = Provenance(task, self._keys)
        self._unfinished = Unfinished(self._journal)
        self._open = self._unfinished.steps
        self._last_result: Held | None = None
        # For each function, the outcome of its latest test, or what it has just caught.
        self._decisions: dict[tuple[str, str], Held] = {}
        self._last_output: Step | None = None
        self._failed_result: Held | None = None
        self._results: set[tuple[Site, type]] = set()

    def is_on(self) -> bool:
        """Whether a task runs in this thread. Others' operations would not nest with its own."""
        if record.current is None:
            return False
        if record.current is not self._task:
            self._follow(record.current)
        return self._thread == get_ident()

    def unwatched(self, *call: Any, **kwargs: Any) -> Any:
        """Calls the first with the rest, as if in another thread.

        This is for a plugin's import, which meets no variable and may well parse a large table.
        """
        function, *args = call
        if not self.is_on():
            return function(*args, **kwargs)
        self._thread = 0
        try:
            return function(*args, **kwargs)
        finally:
            self._thread = get_ident()

    def start(self, site: tuple[Any, ...]) -> Step | None:
        try:
            if (record.current is self._task and self._thread == get_ident()) or self.is_on():
                step = Step(_site_of(site), sys._getframe(1), self._task)
                if not step.is_in_template:
                    # However a project's code was reached, it may keep state.
                    tentative.require_fork()
                    tethers.is_watching = True
                if tethers.is_watching:
                    tethers.release_dropped()
                self._open.append(step)
                self._last_result = None
                return step
        except Exception as error:
            _report(error)
        return None

    def operand(self, serial: int, label: str, value: Any) -> Any:
        try:
            if not self._open or self._thread != get_ident():
                return value
            step = self._open[-1]
            if step.site.serial != serial:
                if not self._unfinished.return_to(serial):
                    return value
                step = self._open[-1]
            held = self._last_result or self._provenance.by_name.get(label)
            self._last_result = None
            if not held or held.identity != address_of(value):
                held = self._provenance.find(value, label, self._open)
            step.labels.append(label)
            step.operands.append(held)
            if held.step or held.reference:
                step.is_traced = True
            if step.site.name in CONTAINER_OPERATIONS or step.is_in_template:
                self._keys.note_operand(step)
        except Exception as error:
            _report(error)
        return value

    def finish(self, step: Step | None, value: Any) -> Any:
        try:
            if step is None:
                return value
            if tethers.is_watching and step.site.kind in _CALLS:
                tethers.release_dropped()
            if step.is_in_template:
                self._finish_in_template(step, value)
                return value
            if self._open and self._open[-1] is step:
                self._open.pop()
            else:
                self._unfinished.close(step, None)
            held = self._last_result = self._provenance.of_result(step, value)
            if held.step is step:
                self._journal.offer(step, held)
            if step.site.kind == "truth":
                self._decisions[step.site.file, step.function] = held
        except Exception as error:
            _report(error)
        return value

    def _finish_in_template(self, step: Step, value: Any) -> None:
        error = _captured_error(step, value)
        self._unfinished.close(step, error)
        if step.site.kind == "variable":
            self._finish_variable(step, value)
            return
        if step.read:
            _correct_template_read(step, value)
        held = self._last_result = self._provenance.of_result(step, value)
        if held.step is step:
            if error is not None:
                step.raised = describe_error(error)
            self._journal.offer(step, held)
            if type(value) is GeneratorType and value.gi_frame:
                self._unfinished.lazy[value.gi_frame] = step

    def _finish_variable(self, step: Step, value: Any) -> None:
        """A name in a template is only a source, unless it has no value."""
        name, render = step.site.name, step.render
        held = self._provenance.find(value, name, [])
        is_undefined = kind_of(value) == "undefined"
        is_variable = render and render.reads.is_variable(name, value)
        if render and (is_variable or (is_undefined and not held.is_traced)):
            reference = Reference("variable", (name,), render.other_host)
            held = Held(value, held.reference if name == "vars" else reference)
            if is_undefined:
                step.read, step.is_missing = reference, not is_variable
                held.step = step
                self._journal.offer(step, held)
        if held.is_traced:
            self._provenance.assign(held, step.site.targets)
            self._provenance.remember(held)
        self._last_result = held

    def meet(self, step: Step | None, *values: Any) -> Any:
        """The statement at hand is about to iterate, change or put out the step's operands."""
        if step:
            self._meet(step, sys._getframe(1))
        return values[-1]

    @harmless
    def _meet(self, step: Step, frame: FrameType) -> None:
        self._unfinished.close(step, None)
        if not step.operands:
            return
        if step.site.kind == "iteration":
            self._provenance.begin_loop(step)
        self._unfinished.by_line[frame.f_code, frame.f_lineno] = step
        if step.site.kind == "output":
            self._last_output = step
            if kind_of(step.operands[0].value) == "undefined":
                self._journal.offer(step)
        elif step.is_traced:
            self._journal.offer(step)

    def leave(self, site: tuple[Any, ...], value: Any) -> Any:
        """A function is about to raise or return the value."""
        self._leave(_site_of(site), value, sys._getframe(1))
        return value

    @harmless
    def _leave(self, site: Site, value: Any, frame: FrameType) -> None:
        if not self.is_on():
            return
        is_entry = frame.f_code.co_name in _ENTRY_POINTS and not _is_in_lookup(frame)
        if site.kind == "return" and not is_entry:
            self._note_result(site, value, frame)
        if site.kind == "return" and _is_in_lookup(frame):
            if kind_of(value) in _NO_LISTS:
                step = Step(site._replace(name="lookup"), frame, self._task)
                step.labels, step.operands = [""], [Held(value)]
                self._journal.insist(step)
            return
        if site.kind == "return":
            if not self._task.attempts or not issubclass(type(value), dict):
                return
            if self._failed_result and self._failed_result.identity == address_of(value):
                return
            failed = unwrap(dict.get(value, "failed"))
            has_failed = kind_of(failed) in ("bool", "int") and bool(failed)
            if self._task.purpose != "plugin" or not (has_failed or frame.f_code.co_name == "run"):
                return
            frames = project_frames(_stack_in_task(frame))
            frames[-1]["line"] = site.line
            self._task.attempt["returned"] = {"frames": frames}
            if not has_failed:
                return
            self._failed_result = Held(value)
        step = Step(site, frame, self._task)
        decision = self._decisions.get((site.file, step.function))
        if decision and decision.step:
            step.labels, step.operands = [""], [decision]
        self._journal.insist(step)

    def _note_result(self, site: Site, value: Any, frame: FrameType) -> None:
        """Keep the line that gave a function's result, once for each type that it gives."""
        key = (site, type(value))
        if key in self._results:
            return
        self._results.add(key)
        step = Step(site._replace(kind="result"), frame, self._task)
        held = self._last_result
        if not held or held.identity != address_of(value):
            held = self._provenance.find(value, "", [])
        step.labels, step.operands = [""], [held]
        self._journal.offer(step)

    @harmless
    def caught(self) -> None:
        """Code is handling an error, so the operations in the frames that it left are over."""
        error = sys.exc_info()[1]
        if error is None or not self.is_on():
            return
        frames = {address_of(frame) for frame, _ in traceback.walk_tb(error.__traceback__)}
        depths = (depth for depth, step in enumerate(self._open) if step.frame in frames)
        raised = self._unfinished.unwind(next(depths, len(self._open)), error)
        handler = error.__traceback__ and error.__traceback__.tb_frame.f_code
        if handler:
            step = raised[0] if raised else None
            self._decisions[handler.co_filename, handler.co_name] = Held(None, None, step)

    @harmless
    def fail(self, error: BaseException, render: renders.Render | None = None) -> None:
        """The error ends this render, or with none, the action plugin."""
        if not self.is_on():
            return
        depths = (i for i, step in enumerate(self._open) if not render or step.render is render)
        self._unfinished.unwind(next(depths, len(self._open)), error)
        if render and self._last_output and self._last_output.render is render:
            self._journal.insist(self._last_output)


@harmless
def _report(error: Exception) -> None:
    raise error


def _stack_in_task(frame: FrameType) -> list[tuple[FrameType, int]]:
    """The outermost frame first, without the controller's, which a worker has from its fork."""
    stack = traceback.walk_stack(frame)
    own = itertools.takewhile(lambda entry: entry[0].f_globals is not _EXECUTOR, stack)
    return list(own)[::-1]


def _is_in_lookup(frame: FrameType) -> bool:
    return frame.f_code.co_name == "run" and "LookupModule" in frame.f_globals


def _correct_template_read(step: Step, value: Any) -> None:
    """Jinja's dot also finds methods, and gives an undefined value for what a list lacks."""
    if kind_of(value) != "undefined":
        if callable(value):
            step.read, step.is_missing = None, False
    elif step.operands[0].kind != "dict":
        step.is_missing = True


def _captured_error(step: Step, value: Any) -> BaseException | None:
    """From 2.19 an operation may give a marker that holds its exception, in place of raising."""
    if traits_of(value).name != "CapturedExceptionMarker":
        return None
    if any(operand.value is value for operand in step.operands):
        return None
    error: BaseException = value._marker_captured_exception
    return error
