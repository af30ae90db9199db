"""Ways to hook Ansible without changing what it does."""

from __future__ import annotations

import functools
import importlib
import sys
import traceback
from typing import Any, Callable, TypeVar

from . import stream

Hook = TypeVar("Hook", bound=Callable[..., Any])


def harmless(observer: Hook) -> Hook:
    """Report the observer's own exceptions: Ansible would swallow them or fail a task with them."""

    @functools.wraps(observer)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        try:
            return observer(*args, **kwargs)
        except RecursionError:
            # A template that refers to itself has used up the stack; Ansible reports that.
            return None
        except Exception as error:
            # The exception's text might quote a secret, so only its type and place are given.
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{place.filename}:{place.lineno}"
            stream.emit("probe_failure", message=f"{type(error).__name__} at {where}")
            return None

    return guarded  # type: ignore[return-value]


def around(owner: Any, name: str) -> Callable[[Hook], Hook]:
    """Replace `owner.name` with the decorated hook, which gets the original as first argument."""

    def install(hook: Hook) -> Hook:
        original = getattr(owner, name)

        @functools.wraps(original)
        def hooked(*args: Any, **kwargs: Any) -> Any:
            return hook(original, *args, **kwargs)

        setattr(owner, name, hooked)
        return hook

    return install


def after(owner: Any, name: str) -> Callable[[Hook], Hook]:
    """Call the decorated observer with the result and arguments of each call of `owner.name`."""

    def install(observer: Hook) -> Hook:
        original = getattr(owner, name)
        observe = harmless(observer)

        @functools.wraps(original)
        def hooked(*args: Any, **kwargs: Any) -> Any:
            result = original(*args, **kwargs)
            observe(result, *args, **kwargs)
            return result

        setattr(owner, name, hooked)
        return observer

    return install


def rebind(module: Any, name: str) -> None:
    """Pass a hooked function on to the Ansible modules that imported it by name."""
    hooked = getattr(module, name)
    for module_name, other in list(sys.modules.items()):
        if module_name.startswith("ansible.") and vars(other).get(name) is hooked.__wrapped__:
            setattr(other, name, hooked)


def optional_module(name: str) -> Any:
    """A module that only some releases have, or None."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return None


def templating_engine() -> Any:
    """The module that renders templates from 2.19, or None on an earlier release."""
    return optional_module("ansible._internal._templating._engine")
