"""One evaluation of a template, an expression or a condition, and the stack of those under way."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import sys
from typing import Any, Callable

from .. import record, settings
from ..patching import harmless
from ..shapes import shape, snapshot
from .errors import builtin_cause, crash_of, message_of
from .origins import origin_of
from .precedence import Scope, scope_of
from .reads import Reads
from .tracebacks import traceback_of

_MOST_CHARACTERS = 1 << 16
# About how many frames the hooks add for each level of templates within templates.
_HOOK_FRAMES = 12
_ONE_NAME = re.compile(r"\s*(?:\{\{)?\s*(\w+)\s*(?:\}\})?\s*")
NOTHING = object()

stack: list[Render] = []
end_listeners: list[Callable[[Render, Any], None]] = []
failure_listeners: list[Callable[[BaseException, Render], None]] = []
# May answer for a template in its place. It gets what `watch` gets, and how to go on.
shortcut: Callable[[str, Any, Any, Callable[[], Any]], Any] | None = None


def place_in(task: record.TaskRecord) -> dict[str, Any]:
    """How far the task has come, as the event of a render says it."""
    place: dict[str, Any] = {"attempt": len(task.attempts) - 1 if task.attempts else None}
    if task.attempts and "args" in task.attempt:
        place["moment"] = "during" if task.purpose == "plugin" else "after"
    return place


class Render:
    def __init__(self, task: record.TaskRecord, text: str, variables: Any, purpose: str) -> None:
        self.task = task
        self.variables = variables
        self.other_host: Scope | None = scope_of(variables)
        self.reads = Reads()
        self.expression: Any = NOTHING
        # Ansible passes one text through several hooked methods before Jinja runs it.
        self.in_jinja = False
        self.index: int | None = None
        self.event: dict[str, Any] = {
            "text": str.__str__(text)[:_MOST_CHARACTERS],
            "origin": origin_of(text) or _template_file(text, variables),
            "purpose": purpose,
            "host": self.other_host.host if self.other_host else None,
            **place_in(task),
            "parent": stack[-1].index if stack else None,
        }
        if len(task.renders) < record.MOST_RENDERS:
            self._keep()
        else:
            task.truncated = True

    def _keep(self) -> None:
        self.index = len(self.task.renders)
        self.task.renders.append(self.event)

    def read_variable(self, name: str, value: Any) -> None:
        self.reads.variable(self.event["host"], name, value)
        self.task.note_variable(name, self.other_host)

    def fail(self, error: BaseException) -> None:
        if "error" not in self.event:
            self.event["error"] = message_of(error)
            self.event["exception"] = builtin_cause(error)
            # Past the limit, a failure is still worth more than anything that was kept.
            if self.index is None and len(stack) == 1:
                self._keep()
            if len(stack) < 8:
                self.event["crash"] = crash_of(error)
                self.event["traceback"] = traceback_of(error)
        for listener in failure_listeners:
            listener(error, self)

    def _read_lone_name(self, result: Any) -> None:
        """For a lone name Ansible may skip Jinja: a number, a cached result or a bare condition."""
        lone = _ONE_NAME.fullmatch(self.event["text"])
        if not lone or not isinstance(self.variables, dict) or lone.group(1) not in self.variables:
            return
        stored = dict.get(self.variables, lone.group(1))
        is_template = isinstance(stored, str) and "{" in stored
        self.read_variable(
            lone.group(1), result if is_template and result is not NOTHING else stored
        )
        if self.expression is NOTHING and not is_template:
            self.expression = stored

    def _note_host_templates(self, scope: Scope | None) -> None:
        """Ansible stopped at the host's first broken variable, and there may be more."""
        for name, value in scope.variables.items() if scope else ():
            if "{{" in str(shape(value)):
                self.task.note_variable(name, scope)

    def finish(self, result: Any) -> None:
        for listener in end_listeners:
            listener(self, result)
        if self.index is None:
            return
        if not self.reads:
            self._read_lone_name(result)
        if "error" in self.event and type(self.expression).__name__ == "HostVarsVars":
            self._note_host_templates(scope_of(self.expression._vars))
        self.event["reads"] = self.reads.describe()
        if result is not NOTHING:
            self.event["result"] = snapshot(result)
        if self.expression is not NOTHING:
            same = self.expression is result
            self.event["expression"] = self.event["result"] if same else snapshot(self.expression)


def _template_file(text: str, variables: Any) -> tuple[str, None, None] | None:
    """To 2.18 a template file's text has no position, but its variables name the file."""
    if not isinstance(variables, dict) or (stack and stack[-1].variables is variables):
        return None
    path = dict.get(variables, "template_fullpath")
    # Other texts, such as `ansible_managed`, are rendered in these variables too.
    if isinstance(path, str) and ("\n" in text or os.path.getsize(path) == len(text)):
        return str(path), None, None
    return None


@harmless
def _begin(text: str, variables: Any, purpose: str | None) -> Render:
    task = record.current
    assert task is not None
    purpose = purpose or (stack[-1].event["purpose"] if stack else task.purpose)
    return Render(task, text, variables, purpose)


_fail = harmless(Render.fail)
_finish = harmless(Render.finish)


def watch(
    text: str,
    variables: Any,
    evaluate: Any,
    *,
    purpose: str | None = None,
    runs_jinja: bool = False,
    inspect: Any = None,
    _is_shortcut_tried: bool = False,
) -> Any:
    """Return `evaluate()`, recording it as a render. `inspect(render, result)` may add to it."""
    joins = bool(stack) and not stack[-1].in_jinja
    if shortcut and not joins and not _is_shortcut_tried and (settings.force or not stack):
        go_on = functools.partial(
            watch,
            text,
            variables,
            evaluate,
            purpose=purpose,
            runs_jinja=runs_jinja,
            inspect=inspect,
            _is_shortcut_tried=True,
        )
        return shortcut(text, variables, evaluate, go_on)
    render = stack[-1] if joins else _begin(text, variables, purpose)
    if render is None:
        return evaluate()
    limit, depth = sys.getrecursionlimit(), len(stack)
    if not joins:
        stack.append(render)
        # Our frames must not be the reason that a long chain of variables overflows the stack.
        sys.setrecursionlimit(limit + _HOOK_FRAMES)
    render.in_jinja = runs_jinja
    result = NOTHING
    try:
        result = evaluate()
        if inspect:
            inspect(render, result)
        return result
    except Exception as error:
        if not joins:
            _fail(render, error)
        raise
    finally:
        render.in_jinja = False
        if not joins:
            # Near the recursion limit, a render inside this one may have failed to take itself off.
            del stack[depth:]
            _finish(render, result)
            with contextlib.suppress(RecursionError):
                sys.setrecursionlimit(limit)
