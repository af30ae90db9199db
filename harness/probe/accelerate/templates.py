"""Compiles each template once for all in-process workers, for a forced run or for a batch of calls.

What is kept is the code that the environment's own generator made, whatever hooks it has. A forced
run also passes it on to the later ones of its command.
"""

from __future__ import annotations

import functools
import marshal
import operator
from typing import Any, Callable

from jinja2 import Environment, nodes

from .. import record, settings, tentative
from ..observe.operations import journal
from ..patching import around, optional_module

MOST_TEMPLATES = 20_000

_syntax_of = operator.attrgetter(
    *("block_start_string", "block_end_string", "variable_start_string", "variable_end_string"),
    *("comment_start_string", "comment_end_string", "line_statement_prefix", "line_comment_prefix"),
    *("trim_blocks", "lstrip_blocks", "newline_sequence", "keep_trailing_newline"),
    *("optimized", "autoescape", "code_generator_class", "__class__"),
)
# From 2.19 this says how the lexer is to read backslashes.
_COMPILE_CONTEXT: Any = getattr(
    optional_module("ansible._internal._templating._jinja_bits"), "_TemplateCompileContext", None
)


class _Compiled:
    def __init__(self, code: Any, is_partly_watched: bool) -> None:
        self.code = code
        self.is_partly_watched = is_partly_watched
        # Found out on second use, since that takes another parse. A forced run takes any one
        # result of chance for all, and sees no file change.
        self.is_reusable: bool | None = True if settings.force else None


# By the template's text, and the settings spelled out.
_compiled: dict[tuple[str, str], _Compiled] = {}
# Those of earlier runs: the marshalled code, and whether it is only partly watched.
_earlier: dict[tuple[str, str], tuple[bytes, bool]] = {}
_expression: str | None = None


def install() -> None:
    around(Environment, "compile")(_compile_once)
    around(Environment, "compile_expression")(_note_expression)


def forget() -> None:
    """Compiled code depends on which filters and tests there are."""
    _compiled.clear()


def take_over(kept: dict[tuple[str, str], tuple[bytes, bool]]) -> None:
    _earlier.update(kept)


def to_pass_on() -> dict[tuple[str, str], tuple[bytes, bool]]:
    """What this run has compiled, for `take_over` in another."""
    return {
        key: (marshal.dumps(known.code), known.is_partly_watched)
        for key, known in _compiled.items()
        if key not in _earlier
    }


def _note_expression(original: Any, environment: Any, source: str, *args: Any, **kw: Any) -> Any:
    """Jinja parses an expression itself, and passes `compile` a tree in place of the text."""
    global _expression
    outer, _expression = _expression, source
    try:
        return original(environment, source, *args, **kw)
    finally:
        _expression = outer


def _compile_once(original: Any, environment: Any, source: Any, *args: Any, **kwargs: Any) -> Any:
    compile_it: Callable[[], Any] = functools.partial(
        original, environment, source, *args, **kwargs
    )
    is_text = isinstance(source, str)
    text = source if is_text else _expression
    is_in_process = tentative.is_running or settings.force or settings.batch
    if not is_in_process or text is None or environment.extensions:
        return compile_it()
    key = str.__str__(text), repr((is_text, _settings(environment), args, kwargs))
    known = _compiled.get(key) or _of_an_earlier_run(key)
    if known is None:
        if len(_compiled) >= MOST_TEMPLATES:
            forget()
        known = _compiled[key] = _compiled_anew(compile_it)
    elif known.is_reusable is None:
        tree = environment.parse(source) if is_text else source
        known.is_reusable = not _is_partly_run_by_the_compiler(tree)
    if known.is_reusable is False:
        return compile_it()
    if known.is_partly_watched and record.current:
        record.current.truncated = True
    return known.code


def _compiled_anew(compile_it: Callable[[], Any]) -> _Compiled:
    """A generator that cannot watch all of a template says so by marking the task as truncated."""
    seen = record.current
    if seen is None:
        return _Compiled(compile_it(), False)
    was_truncated, seen.truncated = seen.truncated, False
    try:
        return _Compiled(compile_it(), seen.truncated)
    finally:
        seen.truncated = seen.truncated or was_truncated


def _of_an_earlier_run(key: tuple[str, str]) -> _Compiled | None:
    if key not in _earlier:
        return None
    code, is_partly_watched = _earlier[key]
    known = _compiled[key] = _Compiled(marshal.loads(code), is_partly_watched)
    # The code will ask the journal for its text.
    journal.key_of(key[0])
    return known


def _settings(environment: Any) -> tuple[Any, ...]:
    context = _COMPILE_CONTEXT and _COMPILE_CONTEXT.current(optional=True)
    return (*_syntax_of(environment), context and context.escape_backslashes)


def _is_partly_run_by_the_compiler(tree: Any) -> bool:
    """Jinja works out constants as it compiles, even `{{ 9 | random }}` and `'/etc' is exists`."""
    evaluated = list(tree.find_all((nodes.Filter, nodes.Test)))
    for output in tree.find_all(nodes.Output):
        evaluated += [node for node in output.nodes if not isinstance(node, nodes.TemplateData)]
    return any(map(_may_be_constant, evaluated))


def _may_be_constant(node: Any) -> bool:
    if isinstance(node, nodes.Name):
        return False
    # These may never look at their later operands.
    if isinstance(node, (nodes.And, nodes.Or)):
        return _may_be_constant(node.left)
    if isinstance(node, nodes.CondExpr):
        branches = [node.expr1, node.expr2 or node.expr1]
        return _may_be_constant(node.test) and any(map(_may_be_constant, branches))
    if isinstance(node, nodes.Compare):
        return _may_be_constant(node.expr) and _may_be_constant(node.ops[0].expr)
    return all(map(_may_be_constant, node.iter_child_nodes()))
