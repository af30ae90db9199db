"""Describes every host's variables in place of running plays. Nothing is templated."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator
from typing import Any

from ansible.inventory.group import Group
from ansible.inventory.host import Host

from .. import stream
from . import precedence, templating

# The text of one value of each kind that some release cannot evaluate back.
_SAMPLES = {
    "str": "'text'",
    "float": "inf",
    "date": "datetime.date(2000, 1, 1)",
    "datetime": "datetime.datetime(2000, 1, 1, 0, 0)",
    "time": "datetime.time(0, 0)",
    "bytes": "b'text'",
    "set": "{1}",
    "complex": "1j",
    "ellipsis": "Ellipsis",
}


def survey(inventory: Any, manager: Any) -> int:
    # Nearly all that is made from here on is kept, and the process ends afterwards.
    gc.disable()
    refused_kinds = _refused_kinds()
    described: dict[tuple[Any, ...], str] = {}
    # The keys of `described` are ids, which must not be given to other objects.
    kept = []
    for name, host, is_group in _members(inventory):
        scope = precedence.scope_of(manager.get_vars(host=host, include_hostvars=False))
        assert scope is not None
        # Hosts that get a variable from the same groups and files share one description.
        owners: dict[Any, tuple[Any, ...]] = {}
        for owner, layer in _layers(scope, scope.root):
            kept.append(owner)
            for key in layer:
                owners[key] = (*owners.get(key, (key,)), id(owner))
        variables = []
        # YAML can make a name such as `on` or `1` that no template could spell.
        for key in (key for key in scope.variables if isinstance(key, str)):
            signature = owners.get(key, (key, id(host)))
            if signature not in described:
                described[signature] = scope.describe(key, host=None)
            variables.append(described[signature])
        kept.append(host)
        stream.emit(
            "host",
            name=name,
            groups=sorted(str(group.name) for group in host.get_groups()),
            variables=variables,
            is_group=is_group,
            refused_kinds=refused_kinds,
        )
    return 0


def _members(inventory: Any) -> Iterator[tuple[str, Any, bool]]:
    for host in inventory.get_hosts("all"):
        yield str(host.name), host, False
    for name, group in inventory.groups.items():
        if not group.get_hosts() and not group.child_groups:
            # Ansible looks for no `host_vars` under a name that begins with a slash.
            stand_in = Host(os.sep + str(name))
            for each in (group, inventory.groups["all"]):
                stand_in.add_group(each)
            yield str(name), stand_in, True


def _layers(scope: precedence.Scope, layer: Any) -> Iterator[tuple[Any, Any]]:
    """The dicts that were merged, each with an object that is the same wherever the dict is."""
    label = scope.labels.get(id(layer), (None, None))[1]
    if isinstance(label, Group):
        yield label, layer
    elif id(layer) in scope.merges:
        for part in scope.merges[id(layer)][1:]:
            yield from _layers(scope, part)
    else:
        yield layer, layer


def _refused_kinds() -> list[str]:
    if templating.kind() != "text":
        return []
    from .round_trip import evaluates

    return [kind for kind, sample in _SAMPLES.items() if not evaluates(f"[{sample}]")]
