"""Templating from 2.19: native, lazy, and only for text that is marked as trusted."""

from __future__ import annotations

import functools
import re
import sys
from typing import Any

from ansible._internal._datatag._tags import TrustedAsTemplate
from ansible._internal._templating import _jinja_bits
from ansible._internal._templating._engine import TemplateEngine

from .. import record
from ..ownership import is_users_code
from ..patching import after, around, harmless, rebind
from ..shapes import has_tags
from .renders import Render, stack, watch

_NAME = re.compile(r"[A-Za-z_]\w*")
_CALLER_DEPTH = 5


def install() -> None:
    template = TemplateEngine.template

    # Written out, since it runs for every leaf of every variable that is read.
    @functools.wraps(template)
    def watched_template(engine: Any, variable: Any, *args: Any, **kwargs: Any) -> Any:
        if record.current is None:
            return template(engine, variable, *args, **kwargs)
        # 2.22 passes expressions through here in a wrapper.
        is_expression = type(variable).__name__ == "TemplateExpressionWrapper"
        text = variable.expression if is_expression else variable
        if not issubclass(type(text), str) or not (is_expression or has_tags(text)):
            return template(engine, variable, *args, **kwargs)
        evaluate = functools.partial(template, engine, variable, *args, **kwargs)
        if TrustedAsTemplate.is_tagged_on(text):
            return watch(text, engine.available_variables, evaluate, runs_jinja=True)
        caller = _calling_plugin()
        if caller is None:
            return evaluate()
        inspect = functools.partial(_note_untrusted, caller)
        return watch(text, engine.available_variables, evaluate, runs_jinja=True, inspect=inspect)

    TemplateEngine.template = watched_template

    for method, options in (
        ("evaluate_expression", {"runs_jinja": True}),
        ("evaluate_conditional", {"purpose": "condition"}),
    ):
        around(TemplateEngine, method)(functools.partial(_watch_expression, options))

    @after(TemplateEngine, "_post_render_mutation")
    def note_expression(
        _result: Any, _engine: Any, _template: Any, result: Any, *_: Any, **__: Any
    ) -> None:
        # The value as Jinja gave it, before Ansible converts it for storage or refuses it.
        if stack:
            stack[-1].expression = result

    @after(_jinja_bits, "defer_template_error")
    def note_deferred_error(_marker: Any, error: Exception, *_: Any, **__: Any) -> None:
        if stack:
            stack[-1].fail(error)

    rebind(_jinja_bits, "defer_template_error")


def _watch_expression(
    options: dict[str, Any], original: Any, engine: Any, *args: Any, **kwargs: Any
) -> Any:
    evaluate = functools.partial(original, engine, *args, **kwargs)
    text: Any = args[0] if args else kwargs.get("expression", kwargs.get("conditional"))
    if record.current is None or not issubclass(type(text), str):
        return evaluate()
    return watch(text, engine.available_variables, evaluate, **options)


def _calling_plugin() -> tuple[str, int, None] | None:
    """The plugin line that asked for this text itself to be rendered, if one did."""
    frame: Any = sys._getframe(2)
    for _ in range(_CALLER_DEPTH):
        if frame is None or frame.f_code.co_filename.endswith("_lazy_containers.py"):
            return None
        if is_users_code(frame.f_code.co_filename):
            return (frame.f_code.co_filename, frame.f_lineno, None)
        frame = frame.f_back
    return None


@harmless
def _note_untrusted(caller: tuple[str, int, None], render: Render, _result: Any) -> None:
    render.event.update(untrusted=True, origin=caller)
    scope = render.task.scope
    for name in _NAME.findall(render.event["text"]):
        if scope and name in scope.variables:
            render.read_variable(name, scope.variables[name])
