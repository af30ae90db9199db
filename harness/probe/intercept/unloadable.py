"""Leaves out each task that Ansible refuses to load, so that the rest of a play can be checked."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleParserError
from ansible.playbook import helpers

from .. import settings, stream
from ..observe.errors import causes, message_of, origin_of_error
from ..observe.origins import origin_of
from ..patching import around, rebind
from . import isolation


def install() -> None:
    around(helpers, "load_list_of_tasks")(_load_tasks)
    rebind(helpers, "load_list_of_tasks")


def _load_tasks(original: Any, ds: Any, *args: Any, **kwargs: Any) -> Any:
    if not (settings.salvages and isolation.is_on() and isinstance(ds, list)):
        return original(ds, *args, **kwargs)
    tasks = []
    for entry in ds:
        try:
            tasks += original([entry], *args, **kwargs)
        except AnsibleParserError as error:
            classes = " ".join(type(cause).__name__ for cause in causes(error))
            if "Undefined" in classes or "Vault" in classes:
                # A real run may have the variable or the password. The task counts as unchecked.
                continue
            origin = origin_of_error(error) or origin_of(entry)
            stream.emit(
                "unsupported", kind="task", action="", name=message_of(error), origin=origin
            )
    return tasks
