"""Copies the data of a YAML file without copying its scalars, which nothing can change.

Ansible makes a deep copy each time that a play loads a file. With a role that many others depend
on, that is most of the time that a playbook takes to load.
"""

from __future__ import annotations

import copy
import types
from typing import Any

from ansible.parsing import dataloader

from ..patching import templating_engine
from ..shapes import address_of

_SCALARS = (str, int, float, bytes, type(None))


def install() -> None:
    dataloader.copy = types.SimpleNamespace(**{**vars(copy), "deepcopy": copied})
    engine = templating_engine()
    if engine:
        engine.TemplateEngine.__deepcopy__ = _copy_engine


def _copy_engine(engine: Any, _twins: object) -> Any:
    """From 2.19 a lazy list holds its engine, and a deep copy of one would copy all variables."""
    twin = copy.copy(engine)
    twin._variables = copy.copy(engine._variables)
    return twin


def copied(value: Any, twins: dict[int, Any] | None = None) -> Any:
    """As `copy.deepcopy`. What a YAML alias shares in the original, it shares in the copy."""
    twins = {} if twins is None else twins
    if address_of(value) in twins:
        return twins[address_of(value)]
    members: Any
    if isinstance(value, dict):
        members = value.items()
    elif isinstance(value, list):
        members = enumerate(value)
    else:
        return copy.deepcopy(value)
    twin = twins[address_of(value)] = copy.copy(value)
    for key, member in members:
        if not isinstance(member, _SCALARS):
            twin[key] = copied(member, twins)
    return twin
