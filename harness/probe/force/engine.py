"""Asks this release's own code for one thing at a time, as its task executor would."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from ansible import template
from ansible.executor.task_executor import TaskExecutor
from ansible.playbook.conditional import Conditional
from ansible.plugins import loader as loaders
from ansible.plugins.action import ActionBase

from .. import record, settings
from ..ownership import builtin_name
from ..patching import optional_module, templating_engine
from ..plugin_loaders import scope_of_task
from ..recorded import short_name
from ..shapes import snapshot
from . import guard

# From 2.19.
_engine = templating_engine()
_contexts = optional_module("ansible._internal._task")

OMITTED = object()
# The newest releases only warn of a loop's label that cannot be rendered.
LABELS_CAN_FAIL = not hasattr(getattr(_contexts, "TaskContext", None), "_populate_item_label")
# These make variables or text. Other builtin actions only prepare a module, which is stubbed.
_RUN_AS_THEY_ARE = ("include_vars", "set_fact", "template")
_MODULE_OF_ACTION = {"gather_facts": "setup"}


class NotABool(Exception):
    """The release refused a condition for the type of its result, which is `value`."""

    def __init__(self, error: Exception, value: Any) -> None:
        super().__init__(str(error))
        self.value = value


class _MadeUpModule(ActionBase):  # type: ignore[misc]
    _original_path = __file__

    def run(self, tmp: Any = None, task_vars: Any = None) -> Any:
        name = _MODULE_OF_ACTION.get(short_name(self._task.action), self._task.action)
        try:
            return self._execute_module(module_name=name, task_vars=task_vars)
        except Exception as error:
            # That says nothing about the release, so it must not pass for its failure.
            raise guard.NotAllowed(f"no result could be made up: {type(error).__name__}") from None


def text_like(original: Any, text: str) -> Any:
    """New text that Ansible trusts as much as the original, and finds at the same place."""
    if _engine:
        return _engine.AnsibleTagHelper.tag_copy(original, text)
    return type(original)(text)


def trusted(text: str) -> Any:
    """For a part of a template that Ansible has already agreed to render."""
    return template.trust_as_template(text) if _engine else text


def load_trusted(loader: Any, file: str) -> Any:
    """From 2.19 only the text of a file that was loaded as trusted is rendered."""
    if _engine:
        return loader.load_from_file(file, trusted_as_template=True)
    return loader.load_from_file(file)


def as_module_result(result: Any) -> Any:
    """Up to 2.18 a registered result is marked, so that it is never rendered."""
    if _engine:
        return result
    from ansible.utils.unsafe_proxy import wrap_var

    return wrap_var(result)


class Engine:
    """Evaluates the parts of one task for one host, each in the variables that it is given."""

    def __init__(self, task: Any, host: Any, play_context: Any, variable_manager: Any) -> None:
        self._task = task
        self._host = host
        self._play_context = play_context
        self._variable_manager = variable_manager
        self._loader = variable_manager._loader

    def render(self, value: Any, variables: Any) -> Any:
        """As a task's argument, which may be `OMITTED`."""
        if not _engine:
            rendered = self._templar(variables).template(value)
            is_omitted = isinstance(rendered, str) and rendered == variables.get("omit")
            return OMITTED if is_omitted else rendered
        with self._context(self._task, variables):
            options = _engine.TemplateOptions(value_for_omit=OMITTED)
            return self._templar(variables).template(value, options=options)

    def render_piece(self, text: Any, folders: list[str], variables: Any) -> Any:
        """As a part of a template file, which imports from these folders, or with none as text."""
        templar = self._templar(variables)
        if folders:
            templar.environment.loader.searchpath = folders
        if not _engine:
            return templar.template(text, convert_data=False, escape_backslashes=not folders)
        with self._context(self._task, variables):
            options = _engine.TemplateOptions(escape_backslashes=not folders)
            return templar.template(text, options=options)

    def decide(self, condition: Any, variables: Any) -> bool:
        templar = self._templar(variables)
        if not _engine:
            holder = Conditional(loader=self._loader)
            holder.when = [condition]
            return bool(holder.evaluate_conditional(templar, variables))
        with self._context(self._task, variables):
            try:
                return bool(templar.evaluate_conditional(condition))
            except _engine.AnsibleBrokenConditionalError as error:
                value = condition
                with contextlib.suppress(_engine.AnsibleBrokenConditionalError):
                    value = templar._normalize_and_evaluate_conditional(condition)
                raise NotABool(error, value) from None

    def loop_items(self, variables: Any) -> Any:
        executor = object.__new__(TaskExecutor)
        vars(executor).update(
            _task=self._task,
            _job_vars=variables,
            _loader=self._loader,
            _play_context=self._play_context,
            _shared_loader_obj=loaders,
            _task_templar=self._templar(variables),
        )
        with self._context(self._task, variables):
            return list(executor._get_loop_items() or ())

    def delegate(self, variables: Any) -> Any:
        """Up to 2.14 this is part of merging the task's variables."""
        find = getattr(self._variable_manager, "get_delegated_vars_and_hostname", None)
        with self._context(self._task, variables):
            return find and find(self._templar(variables), self._task, variables)[1]

    def run(self, arguments: dict[str, Any], variables: Any) -> dict[str, Any]:
        """The action's result. A module's is made up, or comes from the user's stubs."""
        scope = scope_of_task(self._task)
        runs_its_plugin = self._runs_its_plugin(scope)
        # Making up a result means reading the module, and most results are thrown away.
        is_gathering = self._task.action.endswith(("setup", "_facts", "getent"))
        if not (runs_its_plugin or is_gathering or self._task.register or settings.stubs):
            assert record.current is not None
            record.current.attempt.setdefault("plugin_args", snapshot(arguments))
            return {}
        task = self._task.copy(exclude_parent=True, exclude_tasks=True)
        task._parent, task.args = self._task._parent, dict(arguments)
        task.async_val, task.check_mode, task.delegate_to = 0, False, None
        variables = dict(variables, ansible_search_path=list(variables["ansible_search_path"]))
        with self._context(task, variables):
            parts = {
                "task": task,
                "connection": self._connection(),
                "play_context": self._play_context,
                "loader": self._loader,
                "templar": template.Templar(loader=self._loader, variables=variables),
                "shared_loader_obj": loaders,
            }
            if runs_its_plugin:
                action = loaders.action_loader.get(task.action, **parts, **scope)
            else:
                action = _MadeUpModule(**parts)
            return dict(action.run(task_vars=variables))

    def _runs_its_plugin(self, scope: dict[str, Any]) -> bool:
        file = loaders.action_loader.find_plugin(self._task.action, **scope)
        if not file:
            return False
        if short_name(self._task.action) == "debug" and "var" in self._task.args:
            return True
        is_builtin = builtin_name(file, "action") is not None
        return not is_builtin or short_name(self._task.action) in _RUN_AS_THEY_ARE

    def _connection(self) -> Any:
        """`intercept/isolation.py` cuts it off, as it does every connection."""
        connection = loaders.connection_loader.get("local", self._play_context, os.devnull)
        connection._shell.set_options()
        return connection

    def _templar(self, variables: Any) -> Any:
        maker = _engine.TemplateEngine if _engine else template.Templar
        return maker(loader=self._loader, variables=variables)

    @contextlib.contextmanager
    def _context(self, task: Any, variables: Any) -> Iterator[None]:
        if not _engine:
            yield
        elif hasattr(_contexts.TaskContext, "create"):
            with _contexts.TaskContext.create(task, variables, self._host.name):
                if hasattr(_contexts, "PendingChanges"):
                    _contexts.TaskContext.current().pending_changes = _contexts.PendingChanges()
                yield
        else:
            with _contexts.TaskContext(task):
                yield
