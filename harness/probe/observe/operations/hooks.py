"""Has templates and the project's plugins compiled in watched form, which calls the recorder."""

from __future__ import annotations

import builtins
import functools
import marshal
import os
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from ansible.executor.task_executor import TaskExecutor
from jinja2 import Environment
from jinja2.compiler import CodeGenerator
from jinja2.parser import Parser

from ... import settings
from ...ownership import is_users_code
from ...patching import after, around, optional_module
from ...shared_files import remembered
from .. import renders
from . import journal, sites, tethers
from .jinja_code import TemplateWriter
from .python_code import compile_watched
from .recorder import Recorder

recorder = Recorder()
_writers: list[TemplateWriter] = []
# The text that Jinja parsed last, and whether as a bare expression.
_parsed = ("", False)


def install() -> None:
    vars(builtins).update(
        {
            sites.START: recorder.start,
            sites.OPERAND: recorder.operand,
            sites.FINISH: recorder.finish,
            sites.MEET: recorder.meet,
            sites.LEAVE: recorder.leave,
            sites.CAUGHT: recorder.caught,
        }
    )
    renders.failure_listeners.append(recorder.fail)
    after(TaskExecutor, "_execute")(lambda *_, **__: tethers.release_dropped())
    _watch_templates()
    _watch_plugins()


def _watch_templates() -> None:
    @after(Parser, "__init__")
    def note_text(
        _: None, _parser: Any, _environment: Any, source: str, *args: Any, **kwargs: Any
    ) -> None:
        global _parsed
        _parsed = (str.__str__(source), kwargs.get("state") == "variable")

    @around(Environment, "_generate")
    def generate_watched(
        original: Any, environment: Any, tree: Any, name: Any, file: Any, **options: Any
    ) -> Any:
        if not renders.stack or not recorder.is_on():
            return original(environment, tree, name, file, **options)
        text, is_expression = _parsed
        _writers.append(
            TemplateWriter(tree, str(file or ""), journal.key_of(text), is_expression=is_expression)
        )
        try:
            return original(environment, tree, name, file, **options)
        finally:
            if _writers.pop().is_partial:
                renders.stack[-1].task.truncated = True

    visit = CodeGenerator.visit

    def visit_watched(generator: Any, node: Any, *args: Any, **kwargs: Any) -> Any:
        if not _writers:
            return visit(generator, node, *args, **kwargs)
        write_node = functools.partial(visit, generator, node, *args, **kwargs)
        return _writers[-1].visit(generator, node, write_node)

    CodeGenerator.visit = visit_watched  # type: ignore[method-assign,assignment]

    # Jinja is about to replace the traceback's frames with made-up ones.
    @around(Environment, "handle_exception")
    def note_real_frames(original: Any, *args: Any, **kwargs: Any) -> Any:
        recorder.caught()
        return original(*args, **kwargs)


def _watch_plugins() -> None:
    # The first answer needs an import, which must not come to ask the question again.
    is_users_code(os.__file__)

    # In place of the whole method, so that no bytecode is read or written.
    @around(SourceFileLoader, "get_code")
    def get_watched_code(original: Any, loader: Any, name: str) -> Any:
        file = loader.get_filename(name)
        # The folder first: its answer is cached, and most imports are Ansible's own.
        if not is_users_code(os.path.join(os.path.dirname(file), "any.py")) or not is_users_code(
            file
        ):
            return original(loader, name)
        return _watched_code(loader.get_data(file), file)

    def compile_in_collection(source: Any, filename: str, *args: Any, **kwargs: Any) -> Any:
        if is_users_code(filename):
            return _watched_code(source, filename)
        return compile(source, filename, *args, **kwargs)

    # The collection loader calls `compile` itself. It became a package in 2.10.
    loader = optional_module("ansible.utils.collection_loader")
    if loader:
        vars(getattr(loader, "_collection_finder", loader))["compile"] = compile_in_collection


def _watched_code(source: str | bytes, file: str) -> CodeType:
    """Each worker loads filters anew, so the code is kept for as long as the server lasts."""
    # A batch of calls records no operations.
    if settings.batch:
        return compile(source, file, "exec", dont_inherit=True)
    try:
        kept = remembered(
            settings.server_home,
            (file, source),
            lambda: marshal.dumps(compile_watched(source, file)),
        )
    except RecursionError:
        return compile(source, file, "exec", dont_inherit=True)
    code: CodeType = marshal.loads(kept)
    return code
